/* The 3.3 files that other tools read, with all components in one. */
#include <errno.h>
#include <stdlib.h>

#include "profile/ranks.h"
#include "report/cdash.h"
#include "report/formats/format.h"
#include "report/restyle.h"
#include "report/view.h"

struct request {
    const struct tim_report *report;
    void (*write)(const struct tim_view *view, struct tim_emitter *out);
    const char *separator;
    bool parts_ranks;
};

static int write_views(const struct request *request, struct tim_emitter *out)
{
    const struct tim_profile *profile = request->report->profile;
    const struct timemory_component **components = tim_report_components(request->report);
    int result = components ? 0 : -ENOMEM;
    const char *separator = "";
    for (size_t i = 0; result == 0 && components[i]; i++) {
        struct tim_arena arena = { 0 };
        struct tim_view view;
        result = tim_view_open(&view, profile, components[i], request->report->grouping, &arena);
        if (result == 0 && view.tree.rows.count > 1) {
            view.ranks_per_part = view.ranks > 1 && !tim_profile_has_summary(profile) &&
                                  (request->parts_ranks || view.tree.grouping != TIM_MERGE_ALL);
            tim_emit_text(out, separator);
            separator = request->separator;
            request->write(&view, out);
        }
        tim_view_close(&view);
        tim_arena_free(&arena);
    }
    free(components);
    return result;
}

static void write_document(const void *request, struct tim_emitter *out)
{
    tim_emit_text(out, TIM_JSON_OPENING);
    int result = write_views(request, out);
    out->error = out->error ? out->error : result;
    tim_emit_text(out, TIM_JSON_CLOSING);
}

static int write_hatchet(const struct tim_report *report, struct tim_emitter *out)
{
    write_document(&(struct request){ report, tim_write_tree_member, ",", true }, out);
    return 0;
}

static int write_xml(const struct tim_report *report, struct tim_emitter *out)
{
    tim_restyle(out, TIM_AS_XML, write_document,
                &(struct request){ report, tim_write_flat_member, ",", false });
    return 0;
}

static void write_all_measurements(const struct tim_view *view, struct tim_emitter *out)
{
    tim_write_measurements(view, out, 0, false);
}

static int write_cdash(const struct tim_report *report, struct tim_emitter *out)
{
    return write_views(&(struct request){ report, write_all_measurements, "", false }, out);
}

const struct tim_format tim_format_hatchet = {
    .name = "hatchet",
    .summary = "3.3's tree JSON, for Hatchet's GraphFrame.from_timemory",
    .options = TIM_TAKES_COMPONENTS | TIM_TAKES_GROUPS,
    .write = write_hatchet,
};

const struct tim_format tim_format_xml = {
    .name = "xml",
    .summary = "3.3's flat rows, as the XML of the cereal library",
    .options = TIM_TAKES_COMPONENTS | TIM_TAKES_GROUPS,
    .write = write_xml,
};

const struct tim_format tim_format_cdash = {
    .name = "cdash",
    .summary = "Measurements that CTest picks out of a test's output",
    .options = TIM_TAKES_COMPONENTS,
    .write = write_cdash,
};
