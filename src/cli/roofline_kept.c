#include "cli/roofline_kept.h"

#include <stdio.h>

#include "base/json.h"
#include "base/log.h"
#include "os/file.h"
#include "report/formats/format.h"
#include "report/formats/members.h"

static const struct tim_document_limits limits = { .deepest = 32, .megabytes = 200 };

const char *const tim_mode_names[] = { "ai", "op" };

void tim_kept_roofline_init(struct tim_kept_roofline *kept)
{
    *kept = (struct tim_kept_roofline){
        .roofline = { .type = tim_roofline_types, .levels = 1U << TIM_DRAM, .rank = -1 }
    };
}

static bool is_text(const struct tim_document *document, const void *node, const char *text)
{
    const char *found = tim_document_text(document, node);
    return found && strcmp(found, text) == 0;
}

/* What is not known stays as it was, since a later release may have written it. */
static void read_choices(struct tim_kept_roofline *kept, const struct tim_document *document)
{
    struct tim_roofline *roofline = &kept->roofline;
    const void *choices = tim_document_member(document, document->root, "roofline");
    for (size_t i = 0; i < TIM_ROOFLINE_TYPES; i++)
        if (is_text(document, tim_document_member(document, choices, "type"),
                    tim_roofline_types[i].name))
            roofline->type = &tim_roofline_types[i];
    unsigned levels = 0;
    struct tim_cursor list = { .parent = tim_document_member(document, choices, "levels") };
    for (const void *level; (level = tim_document_next(document, &list));)
        for (int i = 0; i < TIM_LEVELS; i++)
            levels |= (unsigned) is_text(document, level, tim_level_names[i]) << i;
    roofline->levels = levels ? levels : roofline->levels;
    double threads =
        tim_document_number(document, tim_document_member(document, choices, "threads"));
    roofline->threads = threads >= 1 && threads <= UINT16_MAX ? (uint32_t) threads : 0;
    for (int mode = 0; mode < TIM_MODES; mode++) {
        const char *run = tim_document_text(
            document, tim_document_member(document, choices, tim_mode_names[mode]));
        snprintf(kept->runs[mode], sizeof kept->runs[mode], "%s",
                 run && !strchr(run, '/') ? run : "");
    }
}

static bool read_file(const char *path, tim_roofs *roofs, struct tim_kept_roofline *kept)
{
    char problem[TIM_PROBLEM_SIZE];
    struct tim_document document = { 0 };
    roofs->count = 0;
    bool is_read = tim_document_open(&document, path, limits, problem);
    if (is_read) {
        if (kept)
            read_choices(kept, &document);
        is_read = tim_roofs_read(roofs, &document, problem);
        tim_document_close(&document);
    }
    if (!is_read) {
        roofs->count = 0;
        tim_inform("%.800s: %s", path, problem);
    }
    return is_read;
}

bool tim_read_roofs(tim_roofs *roofs, const char *path)
{
    return read_file(path, roofs, NULL);
}

bool tim_kept_roofline_read(struct tim_kept_roofline *kept, const char *folder)
{
    char path[PATH_MAX];
    snprintf(kept->folder, sizeof kept->folder, "%s", folder);
    if (snprintf(path, sizeof path, "%s/" TIM_KEPT_ROOFS, folder) >= PATH_MAX ||
        !tim_file_exists(path))
        return true;
    return kept->was_read = read_file(path, &kept->roofline.roofs, kept);
}

/* Several runs have no roofs in common, and a file of 3.3 is in no run's folder. */
bool tim_kept_roofline_read_beside(struct tim_kept_roofline *kept, const struct tim_inputs *inputs)
{
    const struct tim_process *processes = inputs->profile.processes.items;
    for (size_t i = 0; i < inputs->profile.processes.count; i++)
        if (processes[i].is_imported || strcmp(processes[i].run, processes[0].run) != 0)
            return true;
    char folder[PATH_MAX];
    if (!inputs->files || tim_path_absolute(folder, inputs->files->path) < 0)
        return true;
    *strrchr(folder, '/') = '\0';
    return strcmp(folder, TIM_NODE_LOCAL_FOLDER) == 0 || tim_kept_roofline_read(kept, folder);
}

static void write_document(const struct tim_kept_roofline *kept, struct tim_emitter *out)
{
    const struct tim_roofline *roofline = &kept->roofline;
    tim_emit_text(out, "{\"roofline\": {\"type\": ");
    tim_json_string(out, roofline->type->name);
    tim_member_count(out, "threads", roofline->threads);
    for (int i = 0, written = 0; i < TIM_LEVELS; i++) {
        if (roofline->levels & 1U << i) {
            tim_emit_text(out, written++ ? ", " : ", \"levels\": [");
            tim_json_string(out, tim_level_names[i]);
        }
    }
    tim_emit_char(out, ']');
    for (int mode = 0; mode < TIM_MODES; mode++) {
        tim_emit_text(out, ", ");
        tim_json_string(out, tim_mode_names[mode]);
        tim_emit_text(out, ": ");
        tim_json_string(out, kept->runs[mode]);
    }
    tim_emit_text(out, "},\n ");
    tim_roofs_write(&roofline->roofs, out);
    tim_emit_text(out, "}\n");
}

static bool has_two_runs(const struct tim_kept_roofline *kept)
{
    return *kept->runs[TIM_MODE_AI] && *kept->runs[TIM_MODE_OP];
}

static bool name_neighbour(char path[PATH_MAX], const struct tim_kept_roofline *kept, int mode,
                           const char *file)
{
    return snprintf(path, PATH_MAX, "%s/../%s%s", kept->folder, kept->runs[mode], file) < PATH_MAX;
}

void tim_kept_roofline_write(const struct tim_kept_roofline *kept)
{
    for (int mode = has_two_runs(kept) ? 0 : TIM_MODE_OP; *kept->folder && mode < TIM_MODES;
         mode++) {
        char path[PATH_MAX];
        if (has_two_runs(kept)
                ? !name_neighbour(path, kept, mode, "/" TIM_KEPT_ROOFS)
                : snprintf(path, sizeof path, "%s/" TIM_KEPT_ROOFS, kept->folder) >= PATH_MAX)
            continue;
        struct tim_emitter out;
        int result = tim_emit_to_file(&out, path);
        if (result == 0) {
            write_document(kept, &out);
            result = tim_emit_close(&out);
        }
        if (result < 0)
            tim_warn("cannot keep the roofs in '%.800s': %s", path, tim_error_text(result));
    }
}

/* Returns 0, or a negative errno value. */
static int find_counted(struct tim_kept_roofline *kept, const struct tim_profile *profile)
{
    struct tim_roofline *roofline = &kept->roofline;
    bool is_op = tim_roofline_is_counted(roofline->type, profile, roofline->type->operations);
    char path[PATH_MAX];
    if ((!is_op && !tim_roofline_is_counted(roofline->type, profile, roofline->type->traffic)) ||
        !name_neighbour(path, kept, is_op ? TIM_MODE_AI : TIM_MODE_OP, ""))
        return 0;
    struct tim_inputs other;
    tim_inputs_read(&other, &(char *){ path }, 1, false);
    int result = other.profile.processes.count == 0 ? 0
                 : is_op ? tim_roofline_find_regions(roofline, profile, &other.profile)
                         : tim_roofline_find_regions(roofline, &other.profile, profile);
    roofline->is_incomplete |= other.failures > 0;
    tim_profile_free(&other.profile);
    return result;
}

bool tim_kept_roofline_find_regions(struct tim_kept_roofline *kept,
                                    const struct tim_profile *profile, bool is_declared)
{
    int result = !is_declared && has_two_runs(kept) ? find_counted(kept, profile) : 0;
    if (result == 0 && kept->roofline.points.count == 0 &&
        !kept->roofline.type->counts_instructions)
        result = tim_roofline_find_regions(&kept->roofline, profile, NULL);
    if (result < 0)
        tim_inform("cannot place the regions: %s", tim_error_text(result));
    return result == 0;
}
