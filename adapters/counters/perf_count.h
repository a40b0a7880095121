/* Reading a counter from the page that the kernel shares, and making up for the time that it was
 * off. Nothing here touches the machine, so tests supply both the page and the processor. */
#ifndef TIM_COUNTERS_PERF_COUNT_H
#define TIM_COUNTERS_PERF_COUNT_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>

/* As read(2) gives it for one event with both times, which are in nanoseconds. */
struct tim_perf_count {
    uint64_t count;
    uint64_t enabled;
    uint64_t running;
};

struct tim_perf_processor {
    uint64_t (*read_counter)(uint32_t number);
    uint64_t (*read_ticks)(void);
};

/* The protocol of <linux/perf_event.h>, for the thread that is counted. False if the kernel has to
 * be asked: the event is not on a counter now, or the page cannot tell the time. */
static inline bool tim_perf_read_page(const volatile struct perf_event_mmap_page *page,
                                      struct tim_perf_processor processor,
                                      struct tim_perf_count *result)
{
    uint32_t sequence;
    do {
        sequence = page->lock;
        __atomic_signal_fence(__ATOMIC_SEQ_CST);
        uint32_t index = page->index;
        unsigned width = page->pmc_width, shift = page->time_shift;
        if (!page->cap_user_rdpmc || !page->cap_user_time || !index || !width || width > 64)
            return false;
        uint64_t ticks = processor.read_ticks();
        uint64_t elapsed = page->time_offset + (ticks >> shift) * page->time_mult +
                           ((ticks & ((UINT64_C(1) << shift) - 1)) * page->time_mult >> shift);
        int64_t counter = (int64_t) (processor.read_counter(index - 1) << (64 - width));
        result->count = (uint64_t) page->offset + (uint64_t) (counter >> (64 - width));
        result->enabled = page->time_enabled + elapsed;
        result->running = page->time_running + elapsed;
        __atomic_signal_fence(__ATOMIC_SEQ_CST);
    } while (page->lock != sequence);
    return true;
}

/* The page's clock and the kernel's can differ by a little, so the time that the counter was off,
 * on which they agree, is kept exact. */
static inline struct tim_perf_count tim_perf_between(struct tim_perf_count start,
                                                     struct tim_perf_count stop)
{
    int64_t running = (int64_t) (stop.running - start.running);
    int64_t off = (int64_t) (stop.enabled - start.enabled) - running;
    running = running > 0 ? running : 0;
    return (struct tim_perf_count){ stop.count - start.count,
                                    (uint64_t) (running + (off > 0 ? off : 0)),
                                    (uint64_t) running };
}

/* The count, plus what the time off would have added: at the lap's own rate, or at that of `usual`
 * if the counter was never on during the lap. */
static inline int64_t tim_perf_estimate(struct tim_perf_count lap, struct tim_perf_count usual)
{
    struct tim_perf_count rate = lap.running ? lap : usual;
    if (lap.enabled <= lap.running || !rate.running)
        return (int64_t) lap.count;
    double missed =
        (double) (lap.enabled - lap.running) * (double) rate.count / (double) rate.running;
    return (int64_t) (lap.count + (uint64_t) (missed < 0x1p62 ? missed + 0.5 : 0x1p62));
}

#endif
