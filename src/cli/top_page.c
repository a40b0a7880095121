/* The page of `timemory top`, for the screen and for a snapshot alike. */
#include "cli/top.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "report/formats/readable.h"
#include "report/formats/unfinished.h"

#define SNAPSHOT_REGIONS 20
#define BAR_WIDTH 10
#define WIDE 76        /* from this many columns, there is room for the bars */
#define NARROW 56      /* below this many, there is none for the laps */
#define LEAST_LABEL 12 /* an outer region is left out rather than cut shorter */

struct census {
    size_t running;
    size_t unknown;
    size_t finished;
    size_t died;
    size_t threads; /* of those that have not ended */
    size_t lines;
    size_t checkpoints;
    double oldest_checkpoint_ns;
    double elapsed_ns;
    bool has_ranks;
};

static bool is_utf8(const struct tim_top_page *page)
{
    return strlen(page->terminal.symbols->rule) > 1;
}

static int room(const struct tim_top_page *page)
{
    return page->terminal.width - page->column;
}

static int measure(const struct tim_top_page *page, const char *text)
{
    return tim_terminal_measure(&page->terminal, text, strlen(text));
}

static void put_within(struct tim_top_page *page, enum tim_top_style style, const char *text,
                       int most)
{
    if (page->restyle)
        page->restyle(page, style);
    page->column +=
        tim_terminal_write(&page->terminal, text, strlen(text), TIM_MIN(most, room(page)));
}

static TIM_PRINTF(3) void put(struct tim_top_page *page, enum tim_top_style style,
                              const char *format, ...)
{
    char text[PATH_MAX + 256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    put_within(page, style, text, room(page));
}

static void end_line(struct tim_top_page *page)
{
    page->end_line(page);
    page->column = 0;
}

static bool is_shown(const struct tim_top_process *process)
{
    return process->is_read && !process->is_launcher && !process->finished;
}

static struct census take_census(const struct tim_top_job *job)
{
    struct census census = { 0 };
    for (size_t i = 0; i < job->processes.count; i++) {
        const struct tim_top_process *process = &job->processes.items[i];
        double late_ns = (double) process->started_ns - (double) job->processes.items->started_ns;
        if (process->is_read)
            census.elapsed_ns = TIM_MAX(census.elapsed_ns, late_ns + process->elapsed_ns);
        census.finished += process->finished && !process->is_launcher;
        if (!is_shown(process))
            continue;
        const struct tim_process *described = tim_top_described(process);
        census.running += described->fate == TIM_FATE_RUNNING;
        census.unknown += described->fate == TIM_FATE_UNKNOWN;
        census.died += described->fate == TIM_FATE_DIED;
        census.threads += process->has_ended ? 0 : process->activity.threads.count;
        census.lines += TIM_MAX(process->activity.threads.count, 1);
        census.has_ranks |= process->rank >= 0;
        if (described->checkpoint_ns) {
            census.checkpoints++;
            census.oldest_checkpoint_ns =
                TIM_MAX(census.oldest_checkpoint_ns, tim_checkpoint_age_ns(described));
        }
    }
    return census;
}

static void put_count(struct tim_top_page *page, enum tim_top_style style, size_t count,
                      const char *state)
{
    if (count == 0)
        return;
    bool is_first = page->column == 0;
    put(page, TIM_TOP_PLAIN, "%s", is_first ? "" : ", ");
    put(page, style, "%s%s%s %s", tim_readable_count(count).number, is_first ? " process" : "",
        is_first ? tim_plural(count, "es") : "", state);
}

/* Returns the number of lines. */
static int draw_heading(struct tim_top_page *page, const struct tim_top_job *job,
                        const struct census *census)
{
    char state[96];
    struct tim_readable time = tim_readable_duration(census->elapsed_ns);
    bool only_elsewhere = census->unknown && !census->running;
    snprintf(state, sizeof state, "%s %s %s",
             job->has_ended   ? "ended after"
             : only_elsewhere ? "last seen after"
                              : "running for",
             time.number, time.unit);
    put_within(page, TIM_TOP_STRONG, job->command, room(page) - measure(page, state) - 2);
    put(page, TIM_TOP_PLAIN, "%*s", TIM_MAX(room(page) - measure(page, state), 0), "");
    put(page, job->has_ended || only_elsewhere ? TIM_TOP_STRONG : TIM_TOP_GOOD, "%s", state);
    end_line(page);

    put_count(page, TIM_TOP_PLAIN, census->running, "running");
    put_count(page, TIM_TOP_PLAIN, census->unknown, "on another host");
    put_count(page, TIM_TOP_PLAIN, census->finished, "finished");
    put_count(page, TIM_TOP_BAD, census->died, "died");
    if (page->column == 0)
        put(page, TIM_TOP_PLAIN, "No process has recorded%s", job->has_ended ? "" : " yet");
    if (census->threads > 0)
        put(page, TIM_TOP_PLAIN, "; %s thread%s", tim_readable_count(census->threads).number,
            tim_plural(census->threads, "s"));
    end_line(page);

    int lines = 2;
    if (census->checkpoints > 0) {
        time = tim_readable_duration(census->oldest_checkpoint_ns);
        put(page, TIM_TOP_BAD, "! Only a checkpoint of %s process%s, %s%s %s old",
            tim_readable_count(census->checkpoints).number, tim_plural(census->checkpoints, "es"),
            census->checkpoints > 1 ? "up to " : "", time.number, time.unit);
        end_line(page);
        lines++;
    }
    if (job->problem[0]) {
        put(page, TIM_TOP_BAD, "! %s", job->problem);
        end_line(page);
        lines++;
    }
    if (job->has_ended) {
        put(page, TIM_TOP_PLAIN, "The job has ended. More: timemory report %s",
            job->hint ? job->hint : "<output folder>");
        end_line(page);
        lines++;
    }
    return lines;
}

static void end_titles(struct tim_top_page *page, const struct tim_top_pane *pane,
                       enum tim_top_style style)
{
    char range[128] = "";
    if (pane->height < pane->count && pane->height > 0)
        snprintf(range, sizeof range, "%ld-%ld of %s", pane->first + 1, pane->first + pane->height,
                 tim_readable_count((uint64_t) pane->count).number);
    if (measure(page, range) >= room(page))
        range[0] = '\0';
    if (page->height || range[0])
        put(page, style, "%*s", room(page), range);
    end_line(page);
}

/* A line has the innermost region, and then as many of those around it as fit. */
static void put_outer(struct tim_top_page *page, bool is_first, const char *label, const char *more)
{
    const char *joint = is_first ? "  in " : is_utf8(page) ? " ‹ " : " < ";
    put(page, TIM_TOP_FAINT, "%s", joint);
    put_within(page, TIM_TOP_FAINT, label, room(page) - measure(page, more) - 2);
    put(page, TIM_TOP_FAINT, "%s", more);
}

static bool outer_fits(struct tim_top_page *page, const char *label, const char *more)
{
    if (room(page) >= TIM_MIN(measure(page, label), LEAST_LABEL) + measure(page, more) + 7)
        return true;
    if (room(page) >= 2)
        put(page, TIM_TOP_FAINT, " %s", page->terminal.symbols->cut);
    return false;
}

static void draw_thread(struct tim_top_page *page, const struct tim_top_process *process,
                        size_t index, bool with_rank)
{
    const struct tim_process *described = tim_top_described(process);
    const struct tim_activity *activity = &process->activity;
    struct tim_thread_place place = { 0 };
    if (index < activity->threads.count)
        place = activity->threads.items[index];
    if (with_rank)
        put(page, TIM_TOP_PLAIN, "%5d ", TIM_MAX(process->rank, 0));
    put(page, TIM_TOP_PLAIN, "%7d ", process->pid);
    if (place.thread < TIM_OTHER_THREADS)
        put(page, TIM_TOP_PLAIN, "%6u ", place.thread);
    else
        put(page, TIM_TOP_PLAIN, "%6s ", "other");

    const struct tim_open_lap *laps =
        place.lap_count ? &activity->laps.items[place.first_lap] : NULL;
    struct tim_readable time = { "", "" };
    if (laps)
        time = tim_readable_duration(laps[place.lap_count - 1].ns);
    bool is_current = described->fate == TIM_FATE_RUNNING && !described->is_copy;
    const char *mark = laps && !is_current ? page->terminal.symbols->at_least : "";
    put(page, TIM_TOP_PLAIN, "%*s%s%s %-3s ",
        TIM_MAX(6 - measure(page, mark) - measure(page, time.number), 0), "", mark, time.number,
        time.unit);
    if (!is_current)
        put(page, TIM_TOP_BAD, "%s ",
            process->has_ended   ? "(died)"
            : described->is_copy ? "(checkpoint)"
                                 : "(last seen)");
    put_within(page, laps ? TIM_TOP_STRONG : TIM_TOP_FAINT,
               laps ? laps[place.lap_count - 1].label->text : "(no region)", room(page));
    for (size_t i = place.lap_count; laps && i-- > 1;) {
        char more[sizeof time.number + 16];
        time = tim_readable_duration(laps[i - 1].ns);
        snprintf(more, sizeof more, " (%s %s)", time.number, time.unit);
        if (!outer_fits(page, laps[i - 1].label->text, more))
            break;
        put_outer(page, i + 1 == place.lap_count, laps[i - 1].label->text, more);
    }
    end_line(page);
}

static void draw_threads(struct tim_top_page *page, const struct tim_top_job *job,
                         const struct census *census)
{
    const struct tim_top_pane *pane = &page->threads;
    enum tim_top_style style = page->scrolls_threads ? TIM_TOP_FOCUSED_TITLES : TIM_TOP_TITLES;
    put(page, style, "%s    pid thread      for   now in", census->has_ranks ? " rank " : "");
    end_titles(page, pane, style);
    long line = 0;
    for (size_t i = 0; i < job->processes.count; i++) {
        const struct tim_top_process *process = &job->processes.items[i];
        size_t count = is_shown(process) ? TIM_MAX(process->activity.threads.count, 1) : 0;
        for (size_t thread = 0; thread < count; thread++, line++)
            if (line >= pane->first && line < pane->first + pane->height)
                draw_thread(page, process, thread, census->has_ranks);
    }
}

static void put_bar(struct tim_top_page *page, double share)
{
    static const char *const parts[] = { " ", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█" };
    int eighths = (int) (TIM_MIN(share, 1) * BAR_WIDTH * 8 + 0.5);
    for (int i = 0; i < BAR_WIDTH; i++, eighths -= 8) {
        int part = TIM_MIN(TIM_MAX(eighths, 0), 8);
        put(page, TIM_TOP_BAR, "%s", is_utf8(page) ? parts[part] : part >= 4 ? "#" : " ");
    }
}

static void draw_region(struct tim_top_page *page, const struct tim_top_job *job,
                        const struct tim_top_work *work, double full_bar_ns)
{
    if (page->terminal.width >= WIDE)
        put_bar(page, work->self_ns / full_bar_ns);
    put(page, TIM_TOP_PLAIN, "%7s %7s ",
        tim_readable_percent(100 * work->self_ns / job->window_ns).number,
        tim_readable_percent(100 * work->total_ns / job->window_ns).number);
    double rate = work->laps * 1e9 / job->window_ns;
    if (page->terminal.width >= NARROW && rate > 0 && rate < 9.95)
        put(page, TIM_TOP_PLAIN, "%11.1f ", rate);
    else if (page->terminal.width >= NARROW)
        put(page, TIM_TOP_PLAIN, "%11s ",
            rate > 0 ? tim_readable_count((uint64_t) TIM_MIN(rate + 0.5, 1e18)).number : "-");
    put(page, TIM_TOP_PLAIN, " ");

    const struct tim_top_path *paths = job->paths.items;
    put_within(page, TIM_TOP_STRONG, paths[work->path].label->text, room(page));
    for (uint32_t first = paths[work->path].parent, outer = first;
         outer && outer_fits(page, paths[outer].label->text, ""); outer = paths[outer].parent)
        put_outer(page, outer == first, paths[outer].label->text, "");
    end_line(page);
}

static void draw_regions(struct tim_top_page *page, const struct tim_top_job *job)
{
    const struct tim_top_pane *pane = &page->regions;
    struct tim_readable window = tim_readable_duration(job->window_ns);
    if (job->window_ns > 0)
        put(page, TIM_TOP_PLAIN, "Busiest in the last %s %s", window.number, window.unit);
    else
        put(page, TIM_TOP_PLAIN, "Measuring...");
    if (job->window_ns > 0 && page->terminal.width >= NARROW)
        put(page, TIM_TOP_FAINT, " (100%% is one thread)");
    end_line(page);

    const char *marks[TIM_TOP_ORDERS] = { " ", " ", " ", "" };
    marks[job->order] = !page->height ? " " : is_utf8(page) ? "▾" : "*";
    enum tim_top_style style = page->scrolls_threads ? TIM_TOP_TITLES : TIM_TOP_FOCUSED_TITLES;
    put(page, style, "%*s   self%s  total%s", page->terminal.width >= WIDE ? BAR_WIDTH : 0, "",
        marks[TIM_TOP_BY_SELF], marks[TIM_TOP_BY_TOTAL]);
    if (page->terminal.width >= NARROW)
        put(page, style, "     laps/s%s", marks[TIM_TOP_BY_LAPS]);
    put(page, style, " region%s", marks[TIM_TOP_BY_NAME]);
    end_titles(page, pane, style);

    double full_bar_ns = job->window_ns;
    for (size_t i = 0; i < job->busiest.count; i++)
        full_bar_ns = TIM_MAX(full_bar_ns, job->busiest.items[i].self_ns);
    for (long i = pane->first; i < pane->first + pane->height; i++)
        draw_region(page, job, &job->busiest.items[i], full_bar_ns);
}

static void draw_keys(struct tim_top_page *page)
{
    const char *const keys[][2] = { { "q", "quit" },
                                    { "s", "sort" },
                                    { is_utf8(page) ? "↑↓" : "j k", "scroll" },
                                    { "tab", "other list" } };
    for (size_t i = 0; i < TIM_COUNT_OF(keys); i++) {
        if (room(page) < measure(page, keys[i][0]) + measure(page, keys[i][1]) + 4)
            break;
        put(page, TIM_TOP_STRONG, "%s", keys[i][0]);
        put(page, TIM_TOP_FAINT, " %s   ", keys[i][1]);
    }
    end_line(page);
}

static void fit(struct tim_top_pane *pane, size_t count, long most)
{
    pane->count = (long) count;
    pane->height = TIM_MAX(TIM_MIN(pane->count, most), 0);
    pane->first = TIM_MAX(TIM_MIN(pane->first, pane->count - pane->height), 0);
}

void tim_top_draw(struct tim_top_page *page, const struct tim_top_job *job)
{
    struct census census = take_census(job);
    bool has_threads = census.lines > 0;
    bool has_regions = !job->has_ended || job->busiest.count > 0;
    long left =
        page->height - draw_heading(page, job, &census) - 2 * has_threads - 3 * has_regions - 1;

    /* Each list gets half of the lines, and what the other does not need. */
    long for_threads = TIM_MAX((left + 1) / 2, left - (long) job->busiest.count);
    fit(&page->threads, census.lines, page->height ? for_threads : LONG_MAX);
    left -= page->threads.height;
    fit(&page->regions, job->busiest.count, page->height ? left : SNAPSHOT_REGIONS);
    left -= page->regions.height;

    if (has_threads) {
        end_line(page);
        draw_threads(page, job, &census);
    }
    if (has_regions) {
        end_line(page);
        draw_regions(page, job);
    }
    for (; left > 0; left--)
        end_line(page);
    if (page->height)
        draw_keys(page);
}
