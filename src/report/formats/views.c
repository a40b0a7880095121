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
    bool joins_laps; /* for a reader that knows a row by its path */
};

/* The files can tell processes apart only as ranks. */
static bool number_processes(struct tim_profile *profile, struct tim_arena *arena)
{
    const struct tim_process *own = profile->processes.items;
    size_t count = profile->processes.count;
    bool share_rank = false;
    for (size_t i = 1; i < count; i++)
        share_rank |= own[i].stands_for && TIM_MAX(own[i].rank, 0) == TIM_MAX(own[i - 1].rank, 0);
    if (!share_rank)
        return true;
    struct tim_process *numbered = tim_arena_allocate(arena, count * sizeof *numbered);
    for (size_t i = 0; numbered && i < count; i++) {
        numbered[i] = own[i];
        numbered[i].rank = i ? numbered[i - 1].rank + (own[i].stands_for > 0) : 0;
    }
    profile->processes.items = numbered;
    return numbered != NULL;
}

static int write_views(const struct request *request, struct tim_emitter *out)
{
    enum tim_grouping grouping = request->report->grouping;
    struct tim_profile profile = *request->report->profile;
    profile.joins_laps = request->joins_laps;
    struct tim_arena processes = { 0 };
    if (grouping >= TIM_BY_PROCESS && !number_processes(&profile, &processes))
        return -ENOMEM;
    const struct timemory_component **components = tim_report_components(request->report);
    int result = components ? 0 : -ENOMEM;
    const char *separator = "";
    for (size_t i = 0; result == 0 && components[i]; i++) {
        struct tim_arena arena = { 0 };
        struct tim_view view;
        result = tim_view_open(&view, &profile, components[i], grouping, &arena);
        if (result == 0 && view.tree.rows.count > 1) {
            view.ranks_per_part = view.ranks > 1 && !tim_profile_has_summary(&profile) &&
                                  (request->parts_ranks || grouping != TIM_MERGE_ALL);
            if (view.ranks_per_part)
                tim_view_show_ranks(&view);
            tim_emit_text(out, separator);
            separator = request->separator;
            request->write(&view, out);
        }
        tim_view_close(&view);
        tim_arena_free(&arena);
    }
    free(components);
    tim_arena_free(&processes);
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
    write_document(&(struct request){ report, tim_write_tree_member, ",", .parts_ranks = true,
                                      .joins_laps = true },
                   out);
    return 0;
}

static int write_xml(const struct tim_report *report, struct tim_emitter *out)
{
    tim_restyle(out, TIM_AS_XML, write_document,
                &(struct request){ report, tim_write_flat_member, ",", .parts_ranks = false });
    return 0;
}

static void write_all_measurements(const struct tim_view *view, struct tim_emitter *out)
{
    if (view->tree.component->values->quantity != TIMEMORY_QUANTITY_INSTANT)
        tim_write_measurements(view, out, 0, false);
}

static int write_cdash(const struct tim_report *report, struct tim_emitter *out)
{
    return write_views(&(struct request){ report, write_all_measurements, "", .joins_laps = true },
                       out);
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
