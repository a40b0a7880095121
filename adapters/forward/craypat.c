#include "forward/craypat.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>

#include "common/binding.h"
#include "common/labels.h"
#include "common/range.h"
#include "common/switch.h"

#define DEFAULT_REGION_MAX 100

enum {
    STATE_OFF,
    STATE_ON
};

struct tim_craypat tim_craypat;

static struct tim_binding binding = {
    .system = "CrayPat",
    .files = "",
    .only_if_loaded = true,
    .remedy = "run it under pat_run, or instrument it with pat_build",
    TIM_SYMBOLS(TIM_NEEDED(tim_craypat, PAT_record), TIM_NEEDED(tim_craypat, PAT_region_begin),
                TIM_NEEDED(tim_craypat, PAT_region_end), TIM_NEEDED(tim_craypat, PAT_heap_stats),
                TIM_NEEDED(tim_craypat, PAT_flush_buffer), TIM_NEEDED(tim_craypat, PAT_counters)),
};

const char *tim_craypat_unavailable(void)
{
    return tim_bind(&binding);
}

/* Downwards from the largest, since the program's own regions tend to count from 1. */
static uintptr_t next_id(const char *label)
{
    (void) label;
    static long taken;
    const char *text = getenv("PAT_RT_REGION_MAX");
    long largest = text ? strtol(text, NULL, 10) : 0;
    largest = largest > 0 && largest <= INT_MAX ? largest : DEFAULT_REGION_MAX;
    if (taken < largest)
        return (uintptr_t) (largest - taken++);
    tim_recorder()->warn("CrayPat gets only the first %ld labels; raise PAT_RT_REGION_MAX",
                         largest);
    return 0;
}

static void begin_region(struct tim_range *range)
{
    static struct tim_labels ids = { .create = next_id, .lock = PTHREAD_MUTEX_INITIALIZER };
    int id = (int) tim_label_handle(&ids, range->text);
    bool is_begun = id && tim_craypat.PAT_region_begin(id, range->text) == TIM_PAT_OK;
    range->number = is_begun ? (uint64_t) id : 0;
    if (id && !is_begun)
        tim_recorder()->warn("CrayPat refused a region; it needs a tracing experiment, as from "
                             "pat_build -w");
}

static void end_region(struct tim_range *range)
{
    if (range->number)
        tim_craypat.PAT_region_end((int) range->number);
}

static struct tim_tool nesting = { .name = "CrayPat", .order = TIM_NESTED };
static const struct tim_range_kind regions = { .tool = &nesting,
                                               .begin = begin_region,
                                               .end = end_region };

const struct timemory_adapted tim_craypat_region = {
    .component = { .name = "craypat_region",
                   .unavailable = tim_craypat_unavailable,
                   .start_priority = -1,
                   .stop_priority = 1,
                   TIM_FORWARDS_LABEL(regions) },
};

static void begin_recording(struct tim_range *range)
{
    (void) range;
    tim_craypat.PAT_record(STATE_ON);
}

static void end_recording(struct tim_range *range)
{
    (void) range;
    tim_craypat.PAT_record(STATE_OFF);
}

static struct tim_tool tool = { .name = "CrayPat", .order = TIM_PER_THREAD };

static void start_recording(struct timemory_instance *self)
{
    static const struct tim_range_kind recording = { &tool, begin_recording, end_recording,
                                                     .joins_equals = true };
    *(struct tim_range **) self->state = tim_range_open(&recording, "", 0);
}

const struct timemory_adapted tim_craypat_record = {
    .component = { .name = "craypat_record",
                   .unavailable = tim_craypat_unavailable,
                   .start_priority = -TIM_OUTERMOST,
                   .stop_priority = TIM_OUTERMOST,
                   TIM_RANGE_HOOKS(start_recording) },
};

static void record_heap(struct timemory_instance *self)
{
    (void) self;
    if (tim_tool_enter(&tool)) {
        tim_craypat.PAT_heap_stats();
        tim_tool_leave(&tool);
    }
}

const struct timemory_adapted tim_craypat_heap_stats = {
    .component = { .name = "craypat_heap_stats",
                   .unavailable = tim_craypat_unavailable,
                   .operations = { [TIMEMORY_STOP] = record_heap } },
};

static void flush_buffer(struct timemory_instance *self)
{
    if (!tim_tool_enter(&tool))
        return;
    unsigned long bytes = 0;
    if (tim_craypat.PAT_flush_buffer(&bytes) != TIM_PAT_OK)
        self->error = -EIO;
    self->value->integer = (int64_t) bytes;
    tim_tool_leave(&tool);
}

static const struct timemory_value flushed = { .unit = "bytes flushed",
                                               .type = TIMEMORY_TYPE_UNSIGNED };

const struct timemory_adapted tim_craypat_flush_buffer = {
    .component = { .name = "craypat_flush_buffer",
                   .unavailable = tim_craypat_unavailable,
                   .values = &flushed,
                   .value_count = 1,
                   .stop_priority = TIM_OUTERMOST - 1,
                   .operations = { [TIMEMORY_STOP] = flush_buffer } },
};
