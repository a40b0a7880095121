#include "common/binding.h"
#include "common/range.h"

static struct {
    uint64_t (*roctxRangeStartA)(const char *message);
    void (*roctxRangeStop)(uint64_t id);
} roctx;

/* rocprofv3 listens to the first, and the older profilers to roctracer's. */
static struct tim_binding binding = {
    .system = "ROCTX",
    .files = "librocprofiler-sdk-roctx.so.1:librocprofiler-sdk-roctx.so.0:"
             "librocprofiler-sdk-roctx.so:libroctx64.so.4:libroctx64.so",
    .remedy = "add ROCm's lib folder to LD_LIBRARY_PATH",
    TIM_SYMBOLS(TIM_NEEDED(roctx, roctxRangeStartA), TIM_NEEDED(roctx, roctxRangeStop)),
};

static const char *unavailable(void)
{
    return tim_look_for(&binding);
}

static const char *prepare(struct timemory_component *component)
{
    (void) component;
    return tim_bind(&binding);
}

static void begin(struct tim_range *range)
{
    range->number = roctx.roctxRangeStartA(range->text);
}

static void end(struct tim_range *range)
{
    roctx.roctxRangeStop(range->number);
}

static struct tim_tool tool = { .name = "ROCTX", .order = TIM_ANYWHERE };
static const struct tim_range_kind ranges = { .tool = &tool, .begin = begin, .end = end };

const struct timemory_adapted tim_roctx_marker = {
    .component = { .name = "roctx_marker", .unavailable = unavailable, TIM_FORWARDS_LABEL(ranges) },
    .prepare = prepare,
};
