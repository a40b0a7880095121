#include <errno.h>

#include "common/binding.h"
#include "common/range.h"

static struct {
    void (*Tau_start)(const char *name);
    void (*Tau_stop)(const char *name);
    void (*Tau_init)(int argc, char **argv);
    void (*Tau_set_node)(int node);
    int (*Tau_get_node)(void);
    void (*Tau_register_thread)(void);
    void (*Tau_create_top_level_timer_if_necessary)(void);
} tau;

/* TAU wraps the creation of threads and MPI, which a library that is loaded late cannot. */
static struct tim_binding binding = {
    .system = "TAU",
    .files = "libTAU.so",
    .only_if_loaded = true,
    .remedy = "run it under tau_exec, or link it to libTAU",
    TIM_SYMBOLS(TIM_NEEDED(tau, Tau_start), TIM_NEEDED(tau, Tau_stop), TIM_NEEDED(tau, Tau_init),
                TIM_NEEDED(tau, Tau_set_node), TIM_OPTIONAL(tau, Tau_get_node),
                TIM_NEEDED(tau, Tau_register_thread),
                TIM_OPTIONAL(tau, Tau_create_top_level_timer_if_necessary)),
};

static const char *unavailable(void)
{
    return tim_bind(&binding);
}

/* The node names TAU's files. Without one it writes none, and a TAU that was built without MPI may
 * give 0 to every rank. */
static const char *prepare(struct timemory_component *component)
{
    (void) component;
    static char *arguments[2];
    arguments[0] = program_invocation_name;
    tau.Tau_init(1, arguments);
    int node = tau.Tau_get_node ? tau.Tau_get_node() : -1;
    int rank = tim_recorder()->rank();
    if (node < 0 || (node == 0 && rank > 0))
        tau.Tau_set_node(rank > 0 ? rank : 0);
    return NULL;
}

static void thread_init(void)
{
    if (!tim_is_first_thread())
        tau.Tau_register_thread();
    if (tau.Tau_create_top_level_timer_if_necessary)
        tau.Tau_create_top_level_timer_if_necessary();
}

static void begin(struct tim_range *range)
{
    tau.Tau_start(range->text);
}

static void end(struct tim_range *range)
{
    tau.Tau_stop(range->text);
}

static struct tim_tool tool = { .name = "TAU", .order = TIM_NESTED, .thread_init = thread_init };
static const struct tim_range_kind timers = { .tool = &tool, .begin = begin, .end = end };

const struct timemory_adapted tim_tau_marker = {
    .component = { .name = "tau_marker", .unavailable = unavailable, TIM_FORWARDS_LABEL(timers) },
    .prepare = prepare,
};
