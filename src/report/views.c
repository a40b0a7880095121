#include "report/views.h"

#include <errno.h>
#include <stdio.h>

#include "base/log.h"
#include "base/spelling.h"
#include "build_options.h"
#include "os/dying.h"
#include "os/file.h"
#include "os/system.h"
#include "profile/ranks.h"
#include "profile/trace.h"
#include "report/cdash.h"
#include "report/earlier.h"
#include "report/exchange.h"
#include "report/functions.h"
#include "report/metadata.h"
#include "report/plain_text.h"
#include "report/plots.h"
#include "report/restyle.h"
#include "report/view.h"
#include "settings/settings.h"

enum moment {
    WITH_THREADS_MERGED, /* also those of a component that keeps them apart */
    WITH_TABLE,
    WITH_DIFF,
};

static const struct data_format {
    const char *extension;
    enum tim_setting setting;
    uint32_t needed_flags; /* of the component */
    enum moment moment;
    void (*write)(const struct tim_view *view, struct tim_emitter *out);
} data_formats[] = {
    { ".json", TIM_SETTING_JSON_OUTPUT, 0, WITH_TABLE, tim_write_flat_member },
    { ".xml", TIM_SETTING_XML_OUTPUT, 0, WITH_TABLE, tim_write_flat_member },
    { ".tree.json", TIM_SETTING_TREE_OUTPUT, 0, WITH_THREADS_MERGED, tim_write_tree_member },
    { ".flamegraph.json", TIM_SETTING_FLAMEGRAPH_OUTPUT, TIMEMORY_WRITE_FLAMEGRAPH, WITH_TABLE,
      tim_write_flamegraph },
    { ".diff.json", TIM_SETTING_JSON_OUTPUT, 0, WITH_DIFF, tim_write_flat_member },
};

struct output {
    const struct tim_profile *profile;
    const struct tim_views_request *request;
    struct tim_arena arena;
    struct tim_emitter *terminal;  /* NULL if nothing is printed */
    struct tim_emitter *dashboard; /* the same, for measurements */
    struct tim_functions functions;
    struct tim_metadata metadata;
    struct tim_written_file **written_end;
    int error;
};

static void fail(struct output *output, const char *what, int error)
{
    tim_warn("cannot write %s: %s", what, tim_error_text(error));
    output->error = output->error ? output->error : error;
}

/* NULL without memory. */
static char *make_path(struct output *output, const char *stem, bool with_pid,
                       const char *extension)
{
    const struct tim_views_request *request = output->request;
    char suffix[16] = "";
    if ((with_pid || request->shares_folder) && output->profile->processes.count)
        snprintf(suffix, sizeof suffix, "-%d", (int) output->profile->processes.items->pid);
    char *path = tim_arena_allocate(
        &output->arena, strlen(request->folder) + strlen(request->prefix) + strlen(stem) +
                            strlen(suffix) + strlen(extension) + sizeof "/");
    if (!path)
        return NULL;
    char *end = stpcpy(stpcpy(stpcpy(path, request->folder), "/"), request->prefix);
    for (; *stem; stem++)
        *end++ = (char) (!TIM_SUITS_FILE_NAME(*stem) || (unsigned char) *stem < ' ' ? '_' : *stem);
    stpcpy(stpcpy(end, suffix), extension);
    return path;
}

static bool open_file(struct output *output, struct tim_emitter *file, const char *stem,
                      bool with_pid, const char *extension)
{
    const char *path = make_path(output, stem, with_pid, extension);
    int result = path ? tim_emit_to_file(file, path) : -ENOMEM;
    if (result < 0)
        fail(output, path ? path : stem, result);
    return result == 0;
}

static bool close_file(struct output *output, struct tim_emitter *file)
{
    int result = tim_emit_close(file);
    if (result < 0)
        fail(output, file->path, result);
    return result == 0;
}

static bool open_component_file(struct output *output, struct tim_emitter *file, const char *label,
                                const char *extension)
{
    if (!open_file(output, file, label, tim_setting_flag(TIM_SETTING_USE_OUTPUT_SUFFIX), extension))
        return false;
    if (output->terminal) {
        tim_emit_char(output->terminal, '[');
        tim_emit_plain(output->terminal, label, strlen(label));
        tim_emit_text(output->terminal, "]|0> Outputting '");
        tim_emit_plain(output->terminal, file->path, strlen(file->path));
        tim_emit_text(output->terminal, "'...\n");
    }
    return true;
}

static void close_component_file(struct output *output, struct tim_emitter *file, const char *label,
                                 const char *kind, bool is_flat_json)
{
    if (!close_file(output, file))
        return;
    struct tim_written_file *written = tim_arena_allocate(&output->arena, sizeof *written);
    if (!written)
        return;
    *written = (struct tim_written_file){
        .label = label, .kind = kind, .path = file->path, .is_flat_json = is_flat_json
    };
    *output->written_end = written;
    output->written_end = &written->next;
}

static bool wants_file(const struct output *output, enum tim_setting kind)
{
    return output->request->components && tim_setting_flag(TIM_SETTING_FILE_OUTPUT) &&
           tim_setting_flag(kind);
}

struct data_file {
    const struct data_format *format;
    const struct tim_view *view;
};

static void write_json(const void *context, struct tim_emitter *out)
{
    const struct data_file *file = context;
    bool is_member = file->format->write != tim_write_flamegraph;
    tim_emit_text(out, is_member ? TIM_JSON_OPENING : "");
    file->format->write(file->view, out);
    tim_emit_text(out, is_member ? TIM_JSON_CLOSING : "");
}

static void write_data_files(struct output *output, const struct tim_view *view, enum moment moment)
{
    const struct timemory_component *component = view->tree.component;
    for (size_t i = 0; i < TIM_COUNT_OF(data_formats); i++) {
        const struct data_format *format = &data_formats[i];
        bool is_xml = format->setting == TIM_SETTING_XML_OUTPUT;
        struct tim_emitter file;
        if (format->moment == moment && wants_file(output, format->setting) &&
            (component->flags & format->needed_flags) == format->needed_flags &&
            open_component_file(output, &file, component->label, format->extension)) {
            tim_restyle(&file,
                        is_xml                                      ? TIM_AS_XML
                        : tim_setting_flag(TIM_SETTING_JSON_INDENT) ? TIM_AS_INDENTED_JSON
                                                                    : TIM_AS_COMPACT_JSON,
                        write_json, &(struct data_file){ format, view });
            close_component_file(output, &file, component->label, is_xml ? "xml" : "json",
                                 moment == WITH_TABLE &&
                                     format->setting == TIM_SETTING_JSON_OUTPUT);
        }
    }
}

static void write_table(struct output *output, const struct tim_view *view)
{
    const char *label = view->tree.component->label;
    struct tim_emitter file;
    bool to_file = wants_file(output, TIM_SETTING_TEXT_OUTPUT) &&
                   open_component_file(output, &file, label, view->earlier ? ".diff.txt" : ".txt");
    if (!to_file && !output->terminal)
        return;
    int result = tim_write_table(view, to_file ? &file : NULL, output->terminal);
    if (to_file) {
        file.error = file.error ? file.error : result;
        close_component_file(output, &file, label, "text", false);
    } else if (result < 0) {
        fail(output, label, result);
    }
    if (output->terminal)
        tim_emit_char(output->terminal, '\n');
}

/* How many ranks each group of rows stands for; 0 for all. */
static uint32_t ranks_per_group(const struct tim_profile *profile, bool by_thread)
{
    uint32_t ranks = tim_profile_rank_count(profile);
    uint32_t groups = (uint32_t) tim_setting_integer(TIM_SETTING_NODE_COUNT);
    if (ranks == 1 || tim_profile_has_summary(profile))
        return 0;
    if (by_thread || !tim_setting_flag(TIM_SETTING_COLLAPSE_PROCESSES))
        return 1;
    return groups > 1 ? (ranks - 1) / groups + 1 : 0;
}

/* A profile in which each process has the first rank of its group. */
static const struct tim_profile *group_ranks(struct output *output, uint32_t size)
{
    const struct tim_profile *profile = output->profile;
    struct tim_profile *grouped = tim_arena_allocate(&output->arena, sizeof *grouped);
    struct tim_process *processes =
        tim_arena_allocate(&output->arena, profile->processes.count * sizeof *processes);
    if (!grouped || !processes)
        return NULL;
    *grouped = *profile;
    grouped->processes.items = processes;
    for (size_t i = 0; i < profile->processes.count; i++) {
        processes[i] = profile->processes.items[i];
        processes[i].rank -= TIM_MAX(processes[i].rank, 0) % (int32_t) size;
    }
    return grouped;
}

/* False if there is nothing to write, and then nothing to close. */
static bool open_view(struct output *output, struct tim_view *view, const struct tim_profile *whole,
                      const struct timemory_component *component, bool by_thread,
                      uint32_t group_size)
{
    const struct tim_profile *profile = group_size > 1 ? group_ranks(output, group_size) : whole;
    enum tim_grouping grouping = by_thread    ? TIM_BY_THREAD
                                 : group_size ? TIM_BY_RANK
                                              : TIM_MERGE_ALL;
    int result =
        profile ? tim_view_open(view, profile, component, grouping, &output->arena) : -ENOMEM;
    if (result < 0) {
        fail(output, component->label, result);
        return false;
    }
    view->ranks = tim_profile_rank_count(output->profile);
    view->ranks_per_part = group_size;
    if (group_size)
        tim_view_show_ranks(view);
    if (view->tree.rows.count > 1)
        return true;
    tim_view_close(view);
    return false;
}

static void print_measurements(const struct output *output, const struct tim_view *view)
{
    const struct timemory_component *component = view->tree.component;
    struct tim_word only = tim_word_of(tim_setting_text(TIM_SETTING_DART_TYPE));
    if (!only.length || tim_word_equals(only, tim_word_of(component->label)) ||
        tim_word_equals(only, tim_word_of(component->name)))
        tim_write_measurements(view, output->dashboard,
                               (uint64_t) tim_setting_integer(TIM_SETTING_DART_COUNT),
                               tim_setting_flag(TIM_SETTING_DART_LABEL));
}

/* Measurements and diffs know a row by its path. This comes before the earlier run's files are
 * replaced. Reading them allocates, so there is no diff after a crash. */
static void write_by_path(struct output *output, const struct timemory_component *component)
{
    bool wants_diff =
        tim_setting_flag(TIM_SETTING_DIFF_OUTPUT) && output->request->components && !tim_is_dying();
    struct tim_profile joined = *output->profile;
    joined.joins_laps = true;
    struct tim_view view;
    if (!(wants_diff || output->dashboard) ||
        component->values->quantity == TIMEMORY_QUANTITY_INSTANT ||
        !open_view(output, &view, &joined, component, false, 0))
        return;
    if (output->dashboard)
        print_measurements(output, &view);
    struct tim_tree earlier = { 0 };
    if (wants_diff && tim_earlier_subtract(&view, &earlier, output->request->folder)) {
        write_data_files(output, &view, WITH_DIFF);
        write_table(output, &view);
    }
    tim_view_close(&view);
    tim_tree_free(&earlier);
}

/* A summary can keep nothing apart. */
static bool keeps_threads_apart(const struct tim_profile *profile, uint32_t component_flags)
{
    return !tim_profile_has_summary(profile) && (component_flags & TIMEMORY_KEEP_THREADS_APART ||
                                                 !tim_setting_flag(TIM_SETTING_COLLAPSE_THREADS));
}

/* The tree's file always keeps ranks apart. */
static void write_component(struct output *output, const struct timemory_component *component)
{
    bool by_thread = keeps_threads_apart(output->profile, 0);
    struct tim_view view;
    write_by_path(output, component);
    if (!open_view(output, &view, output->profile, component, by_thread, 0))
        return;
    tim_functions_collect(&output->functions, &view);
    view.ranks_per_part = ranks_per_group(output->profile, true);
    write_data_files(output, &view, WITH_THREADS_MERGED);
    view.ranks_per_part = 0;

    bool parts_threads = !by_thread && keeps_threads_apart(output->profile, component->flags);
    uint32_t group_size = ranks_per_group(output->profile, by_thread || parts_threads);
    if (parts_threads || group_size) {
        tim_view_close(&view);
        if (!open_view(output, &view, output->profile, component, by_thread || parts_threads,
                       group_size))
            return;
    }
    write_data_files(output, &view, WITH_TABLE);
    write_table(output, &view);
    tim_view_close(&view);
}

static void write_run_files(struct output *output)
{
    struct tim_emitter file;
    /* Sorting the events calls malloc. */
    bool wants_trace = TIM_USE_PERFETTO && tim_trace_totals(output->profile).wants_file &&
                       !tim_is_dying() && wants_file(output, TIM_SETTING_FILE_OUTPUT);
    const struct tim_exchange *exchange = wants_trace ? tim_exchange("file for Perfetto") : NULL;
    if (exchange && open_component_file(output, &file, "perfetto_trace_timemory", ".pftrace")) {
        exchange->write_perfetto(output->profile, &file);
        close_file(output, &file);
    }
    if (wants_file(output, TIM_SETTING_CTEST_NOTES) &&
        open_file(output, &file, "CTestNotes", false, ".txt")) {
        tim_write_ctest_notes(output->metadata.files, &file);
        close_file(output, &file);
    }
    if (open_file(output, &file, "functions", false, ".json")) {
        tim_write_functions(&output->functions, &file);
        close_file(output, &file);
    }
    if (open_file(output, &file, "metadata", false, ".json")) {
        tim_write_metadata(&output->metadata, &file);
        close_file(output, &file);
    }
}

int tim_views_write(const struct tim_profile *profile, const struct tim_views_request *request)
{
    struct output output = { .profile = profile, .request = request };
    output.written_end = &output.metadata.files;
    tim_metadata_gather(&output.metadata);
    struct tim_emitter terminal = { 0 };
    if (request->components && request->stdout_fd >= 0) {
        int result = tim_emit_to_descriptor(&terminal, request->stdout_fd);
        if (result < 0)
            fail(&output, "the tables", result);
        if (result == 0 && !request->hides_tables && tim_setting_flag(TIM_SETTING_COUT_OUTPUT))
            output.terminal = &terminal;
        if (result == 0 && tim_setting_flag(TIM_SETTING_DART_OUTPUT))
            output.dashboard = &terminal;
    }

    for (size_t i = 0; i < profile->components.count; i++)
        write_component(&output, profile->components.items[i]);
    write_run_files(&output);

    /* A stdout that is closed, or whose reader has gone, is the user's choice. */
    int printed = terminal.buffer ? tim_emit_close(&terminal) : 0;
    if (printed < 0 && printed != -EPIPE && printed != -EBADF)
        fail(&output, "the tables", printed);
    tim_plots_draw(output.metadata.files, &output.arena);
    tim_functions_free(&output.functions);
    tim_arena_free(&output.arena);
    return output.error;
}

int tim_views_render(const struct tim_profile *profile, const struct timemory_component *component,
                     enum timemory_rendering rendering, struct tim_emitter *out)
{
    struct output output = { .profile = profile };
    bool is_tree = rendering == TIMEMORY_RENDER_TREE_JSON;
    bool by_thread = keeps_threads_apart(profile, is_tree ? 0 : component->flags);
    uint32_t group_size = ranks_per_group(profile, is_tree || by_thread);
    struct tim_view view;
    if (open_view(&output, &view, profile, component, by_thread, is_tree ? 0 : group_size)) {
        view.ranks_per_part = group_size;
        if (rendering == TIMEMORY_RENDER_TABLES)
            output.error = tim_write_table(&view, out, NULL);
        else
            (is_tree ? tim_write_tree_member : tim_write_flat_member)(&view, out);
        tim_emit_char(out, rendering == TIMEMORY_RENDER_TABLES ? '\n' : ',');
        tim_view_close(&view);
    }
    tim_arena_free(&output.arena);
    return output.error;
}
