#include "cli/time.h"

#include <stdlib.h>
#include <string.h>

#include "base/emit.h"
#include "base/log.h"
#include "os/clock.h"
#include "os/file.h"
#include "settings/launch.h"
#include "settings/settings.h"

#define NAP_NS (TIM_NS_PER_SECOND / 100)

/* Empty if this is the only rank, or the others cannot be met. */
static char folder[TIM_LAUNCH_NAME_SIZE + sizeof ".timem-"];

struct path {
    char text[sizeof folder + 32];
};

static struct path path_of(int rank, const char *stage)
{
    struct path path;
    snprintf(path.text, sizeof path.text, "%s/%d.%s", folder, rank, stage);
    return path;
}

/* With a NULL result the file is empty. */
static bool leave(const char *stage, struct tim_time_result *result)
{
    struct path path = path_of(tim_launch_rank(), stage);
    struct tim_emitter out;
    struct tim_time_sample sample;
    int error = tim_emit_to_file(&out, path.text);
    if (error == 0) {
        if (result) {
            const struct tim_time_events *events = &result->events;
            tim_emit_bytes(&out, &result->totals, sizeof result->totals);
            tim_emit_bytes(&out, &events->count, sizeof events->count);
            tim_emit_bytes(&out, events->items, events->count * sizeof *events->items);
        }
        for (size_t cursor = 0;
             result && tim_time_history_next(&result->history, &cursor, &sample);)
            tim_emit_bytes(&out, &sample, sizeof sample);
        error = tim_emit_close(&out);
    }
    if (error < 0)
        tim_inform("rank %d reports by itself: cannot write '%s': %s", tim_launch_rank(), path.text,
                   tim_error_text(error));
    return error == 0;
}

void tim_time_ranks_begin(void)
{
    tim_settings_read_environment();
    if (tim_launch_rank() >= 0 && !tim_launch_run_is_shared() && tim_launch_rank() == 0)
        tim_inform("each rank reports by itself: this launcher gives the job no name; set "
                   "TIMEMORY_RUN_ID");
    if (tim_launch_rank() >= 0 && tim_launch_run_is_shared())
        snprintf(folder, sizeof folder, ".timem-%s", tim_launch_run_id());
    if (folder[0] && !leave("started", NULL))
        folder[0] = '\0';
}

static bool fetch_events(FILE *file, struct tim_time_events *events)
{
    size_t count;
    if (fread(&count, sizeof count, 1, file) != 1 || count > TIM_MOST_EVENTS)
        return false;
    if (count && (events->items = calloc(count, sizeof *events->items)))
        events->count = fread(events->items, sizeof *events->items, count, file);
    return events->count == count;
}

/* A rank that has started is waited for however long it runs. */
static void fetch(int rank, struct tim_time_result *result, int64_t deadline)
{
    FILE *file;
    while (!(file = fopen(path_of(rank, "ended").text, "re")) &&
           (tim_file_exists(path_of(rank, "started").text) ||
            tim_file_exists(path_of(rank, "ended").text) ||
            tim_clock_ns(CLOCK_MONOTONIC) < deadline))
        tim_clock_sleep(NAP_NS);
    if (!file || fread(&result->totals, sizeof result->totals, 1, file) != 1 ||
        !fetch_events(file, &result->events)) {
        memset(&result->totals, TIM_TIME_UNKNOWN, sizeof result->totals);
        tim_inform("rank %d left no result; all ranks need the same working directory", rank);
    }
    for (struct tim_time_sample sample; file && fread(&sample, sizeof sample, 1, file) == 1;)
        tim_time_history_add(&result->history, &sample);
    if (file)
        fclose(file);
    tim_file_remove(path_of(rank, "ended").text);
}

size_t tim_time_ranks_gather(struct tim_time_result *own, struct tim_time_result **all)
{
    size_t count = folder[0] && tim_launch_rank() == 0 ? (size_t) tim_launch_size() : 1;
    bool has_left = folder[0] && tim_launch_rank() > 0 && leave("ended", own);
    if (folder[0])
        tim_file_remove(path_of(tim_launch_rank(), "started").text);
    *all = has_left ? NULL : calloc(count, sizeof **all);
    if (*all)
        **all = *own;
    int64_t deadline =
        tim_clock_ns(CLOCK_MONOTONIC) + (int64_t) (1e9 * tim_setting_real(TIM_SETTING_MPI_TIMEOUT));
    for (size_t rank = 1; *all && rank < count; rank++)
        fetch((int) rank, &(*all)[rank], deadline);
    if (folder[0])
        tim_folder_remove(folder); /* whoever is last */
    return *all ? count : 0;
}

/* Times and counts add up. Peaks, and the traffic that a node's ranks share, are the largest. */
static void add_rank(struct tim_time_sample *sum, const struct tim_time_sample *rank)
{
    for (int i = 0; i < TIM_TIME_READINGS; i++) {
        bool is_level = i == TIM_TIME_PEAK_RSS || i == TIM_TIME_TREE_PEAK_RSS ||
                        (i >= TIM_TIME_NETWORK && i < TIM_TIME_TREE_PEAK_RSS);
        sum->of[i] = is_level || sum->of[i] < 0 || rank->of[i] < 0
                         ? TIM_MAX(sum->of[i], rank->of[i])
                         : sum->of[i] + rank->of[i];
    }
}

void tim_time_ranks_print(const char *title, const struct tim_time_result *all, size_t count,
                          bool each)
{
    char remark[48];
    struct tim_event_total events[TIM_MOST_EVENTS];
    struct tim_time_result sum = { .totals = all->totals, .events.items = events };
    size_t known = 0;
    for (size_t rank = 0; rank < count; rank++) {
        if (all[rank].totals.of[TIM_TIME_WALL] < 0)
            continue;
        snprintf(remark, sizeof remark, " (rank %zu)",
                 rank + (size_t) TIM_MAX(tim_launch_rank(), 0));
        if (each)
            tim_time_print(title, remark, &all[rank]);
        if (known++)
            add_rank(&sum.totals, &all[rank].totals);
        tim_time_events_add(&sum.events, &all[rank].events);
    }
    snprintf(remark, sizeof remark, " (# ranks = %zu)", known);
    if (!each)
        tim_time_print(title, remark, &sum);
}

void tim_time_ranks_end(struct tim_time_result *all, size_t count)
{
    for (size_t rank = 1; rank < count; rank++) {
        tim_time_history_free(&all[rank].history);
        free(all[rank].events.items);
    }
    free(all);
}
