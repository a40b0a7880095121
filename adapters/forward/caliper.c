#include "common/binding.h"
#include "common/range.h"
#include "common/switch.h"

struct manager {
    void *address;
    int destructor;
};

static struct {
    void (*cali_begin_region)(const char *name);
    void (*cali_end_region)(const char *name);
    void (*cali_init)(void);
    int (*cali_is_initialized)(void);
    uint64_t (*cali_find_attribute)(const char *name);
    uint64_t (*cali_make_loop_iteration_attribute)(const char *loop);
    void (*cali_begin_string)(uint64_t attribute, const char *value);
    void (*cali_begin_int)(uint64_t attribute, int value);
    void (*cali_end)(uint64_t attribute);
    struct manager *(*cali_ConfigManager_new)(struct manager *manager);
    void (*cali_ConfigManager_add)(struct manager *manager, const char *config);
    bool (*cali_ConfigManager_error)(struct manager *manager);
    void (*cali_ConfigManager_start)(struct manager *manager);
    void (*cali_ConfigManager_stop)(struct manager *manager);
    void (*cali_ConfigManager_flush)(struct manager *manager);
} cali;

static struct tim_binding binding = {
    .system = "Caliper",
    .files = "libcaliper.so.2:libcaliper.so",
    .remedy = "add the folder of libcaliper.so to LD_LIBRARY_PATH",
    TIM_SYMBOLS(
        TIM_NEEDED(cali, cali_begin_region), TIM_NEEDED(cali, cali_end_region),
        TIM_NEEDED(cali, cali_init), TIM_NEEDED(cali, cali_is_initialized),
        TIM_NEEDED(cali, cali_find_attribute), TIM_NEEDED(cali, cali_make_loop_iteration_attribute),
        TIM_NEEDED(cali, cali_begin_string), TIM_NEEDED(cali, cali_begin_int),
        TIM_NEEDED(cali, cali_end), TIM_NEEDED(cali, cali_ConfigManager_new),
        TIM_NEEDED(cali, cali_ConfigManager_add), TIM_NEEDED(cali, cali_ConfigManager_error),
        TIM_NEEDED(cali, cali_ConfigManager_start), TIM_NEEDED(cali, cali_ConfigManager_stop),
        TIM_NEEDED(cali, cali_ConfigManager_flush)),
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

/* Caliper frees itself when the thread that started it ends, and any later call would crash. */
static bool is_ready(void)
{
    if (cali.cali_is_initialized())
        return true;
    if (tim_is_first_thread())
        cali.cali_init();
    else
        tim_recorder()->warn("Caliper misses the regions before the main thread's first, since it "
                             "lasts only as long as the thread that starts it");
    return cali.cali_is_initialized();
}

static void flush(void);

/* Caliper's object for this thread has to be older than our hook for its end. */
static void thread_init(void)
{
    cali.cali_init();
}

static struct tim_tool tool = { .name = "Caliper",
                                .order = TIM_NESTED,
                                .is_ready = is_ready,
                                .thread_init = thread_init,
                                .at_exit = flush };

static void begin_region(struct tim_range *range)
{
    cali.cali_begin_region(range->text);
}

static void end_region(struct tim_range *range)
{
    cali.cali_end_region(range->text);
}

static const struct tim_range_kind regions = { .tool = &tool,
                                               .begin = begin_region,
                                               .end = end_region };

const struct timemory_adapted tim_caliper_marker = {
    .component = { .name = "caliper_marker",
                   .unavailable = unavailable,
                   .start_priority = -1,
                   .stop_priority = 1,
                   TIM_FORWARDS_LABEL(regions) },
    .prepare = prepare,
};

static void begin_loop(struct tim_range *range)
{
    cali.cali_begin_string(cali.cali_find_attribute("loop"), range->text);
}

static void end_loop(struct tim_range *range)
{
    (void) range;
    cali.cali_end(cali.cali_find_attribute("loop"));
}

static void begin_iteration(struct tim_range *range)
{
    cali.cali_begin_int(cali.cali_make_loop_iteration_attribute(range->text), (int) range->number);
}

static void end_iteration(struct tim_range *range)
{
    cali.cali_end(cali.cali_make_loop_iteration_attribute(range->text));
}

static const struct tim_range_kind loops = { .tool = &tool, .begin = begin_loop, .end = end_loop };
static const struct tim_range_kind iterations = { .tool = &tool,
                                                  .begin = begin_iteration,
                                                  .end = end_iteration };

struct loop {
    struct tim_range *whole;
    struct tim_range *iteration;
    uint64_t next;
};

static void start_loop(struct timemory_instance *self)
{
    *(struct loop *) self->state = (struct loop){ .whole = tim_range_open(&loops, self->label, 0) };
}

static void mark_end(struct timemory_instance *self)
{
    tim_range_close(&((struct loop *) self->state)->iteration);
}

static void mark_begin(struct timemory_instance *self)
{
    struct loop *loop = self->state;
    mark_end(self);
    if (self->argument_count > 0 && self->arguments->type <= TIMEMORY_TYPE_UNSIGNED)
        loop->next = (uint64_t) self->arguments->as.integer;
    if (loop->whole)
        loop->iteration = tim_range_open(&iterations, self->label, loop->next++);
}

static void stop_loop(struct timemory_instance *self)
{
    mark_end(self);
    tim_range_close(&((struct loop *) self->state)->whole);
}

const struct timemory_adapted tim_caliper_loop_marker = {
    .component = { .name = "caliper_loop_marker",
                   .unavailable = unavailable,
                   .state_size = sizeof(struct loop),
                   .operations = { [TIMEMORY_START] = start_loop,
                                   [TIMEMORY_STOP] = stop_loop,
                                   [TIMEMORY_MARK_BEGIN] = mark_begin,
                                   [TIMEMORY_MARK_END] = mark_end } },
    .prepare = prepare,
};

static struct manager manager;
static bool is_refused;
static bool has_results;

static void configure(void)
{
    const char *config = timemory_setting_get("CALIPER_CONFIG");
    cali.cali_ConfigManager_new(&manager);
    cali.cali_ConfigManager_add(&manager, config);
    is_refused = cali.cali_ConfigManager_error(&manager);
    if (is_refused)
        tim_recorder()->warn("Caliper refuses TIMEMORY_CALIPER_CONFIG='%s'; see cali-query "
                             "--help=configs",
                             config);
}

static bool turn_on(void)
{
    if (is_refused || !tim_tool_enter(&tool))
        return false;
    if (!manager.address)
        configure();
    if (!is_refused) {
        cali.cali_ConfigManager_start(&manager);
        __atomic_store_n(&has_results, true, __ATOMIC_RELEASE);
    }
    tim_tool_leave(&tool);
    return !is_refused;
}

static void turn_off(void)
{
    if (tim_tool_enter(&tool)) {
        cali.cali_ConfigManager_stop(&manager);
        tim_tool_leave(&tool);
    }
}

/* One report for all regions: each flush would print another, or overwrite the last one's file. */
static void flush(void)
{
    if (__atomic_exchange_n(&has_results, false, __ATOMIC_ACQ_REL) && cali.cali_is_initialized())
        cali.cali_ConfigManager_flush(&manager);
}

static void finalize(const struct timemory_component *component)
{
    tim_switch_finalize(component);
    if (tim_tool_enter(&tool)) {
        flush();
        tim_tool_leave(&tool);
    }
}

static const char *prepare_config(struct timemory_component *component)
{
    component->global_finalize = finalize;
    return prepare(component);
}

static struct tim_switch configuration = TIM_SWITCH(turn_on, turn_off);

const struct timemory_adapted tim_caliper_config = {
    .component = { .name = "caliper_config",
                   .unavailable = unavailable,
                   TIM_SWITCHES(configuration, TIM_OUTERMOST) },
    .prepare = prepare_config,
};
