#include <ucontext.h>

#include "hazards/programs/resident.h"
#include "threading.h"
#include "warm.h"

static struct timemory_context captured_in(const char *label)
{
    struct timemory_context context;
    timemory_push_region(label);
    timemory_context_capture(&context);
    timemory_pop_region(label);
    return context;
}

static void laps_under(const struct timemory_context *context, const char *label, long count)
{
    timemory_context_enter(context);
    laps(label, count);
    timemory_context_leave();
}

static void *one_task(void *context)
{
    laps_under(context, "task", 1);
    return NULL;
}

static void *unplaced(void *label)
{
    laps(label, WARM);
    return NULL;
}

#define TASKS 3000

static struct timemory_context sources[3];
static int next_task;

static void *serve(void *unused)
{
    for (int task; (task = __atomic_fetch_add(&next_task, 1, __ATOMIC_RELAXED)) < TASKS;)
        laps_under(&sources[task % 3], "task", 2);
    return unused;
}

/* The main thread has run the same label at the top, where a guessed parent would be moved to. */
static void pool(void)
{
    laps("task", 1);
    sources[0] = captured_in("a");
    timemory_push_region("b");
    timemory_context_capture(&sources[1]);
    sources[2] = captured_in("c");
    timemory_pop_region("b");
    TIMEMORY_REGION("elsewhere");
    pthread_t workers[3];
    for (int i = 0; i < 3; i++)
        workers[i] = start_thread(serve, NULL);
    serve(NULL);
    for (int i = 0; i < 3; i++)
        join(workers[i]);
}

static void *nest(void *unused)
{
    laps("before", WARM);
    timemory_context_enter(&sources[0]);
    timemory_push_region("x");
    laps_under(&sources[1], "y", WARM);
    laps_under(NULL, "top", WARM);
    laps("z", WARM);
    timemory_pop_region("x");
    timemory_context_leave();
    laps("after", WARM);
    return unused;
}

static void nested(void)
{
    sources[0] = captured_in("a");
    sources[1] = captured_in("b");
    TIMEMORY_REGION("main");
    on_another_thread(nest, NULL);
    nest(NULL);
}

static void *pass_on(void *context)
{
    for (int i = 0; i < 100000; i++) {
        timemory_context_enter(context);
        timemory_context_capture(context);
        timemory_context_leave();
    }
    timemory_context_enter(context);
    *(struct timemory_context *) context = captured_in("link");
    timemory_context_leave();
    return NULL;
}

static void *capture(void *context)
{
    timemory_context_capture(context);
    return NULL;
}

static void chained(void)
{
    struct timemory_context context;
    timemory_push_region("main");
    on_another_thread(capture, &context);
    timemory_pop_region("main");
    on_another_thread(pass_on, &context);
    pass_on(&context);
    on_another_thread(one_task, &context);
}

static void main_thread_in_a_context(void)
{
    struct timemory_context context = captured_in("source");
    TIMEMORY_REGION("main");
    timemory_context_enter(&context);
    on_another_thread(unplaced, "worker");
    timemory_push_region("body");
    on_another_thread(unplaced, "body");
    timemory_pop_region("body");
    timemory_context_leave();
    on_another_thread(unplaced, "worker");
}

static void outer_ends_inside(void)
{
    struct timemory_context context = captured_in("source");
    for (int i = 0; i < WARM; i++) {
        timemory_push_region("a");
        timemory_push_region("b");
        timemory_context_enter(&context);
        timemory_push_region("x");
        timemory_context_enter(NULL);
        timemory_pop_region("b");
        laps("top", 1);
        timemory_context_leave();
        laps("y", 1);
        timemory_pop_region("x");
        timemory_context_leave();
        laps("after", 1);
        timemory_pop_region("a");
    }
}

static struct fiber {
    ucontext_t registers;
    struct timemory_context place;
    bool done;
    char stack[1 << 18];
} fibers[2], *running;
static ucontext_t scheduler;

static void yield(void)
{
    timemory_context_capture(&running->place);
    swapcontext(&running->registers, &scheduler);
}

static void run_fiber(void)
{
    for (int i = 0; i < WARM; i++) {
        uint64_t request = timemory_get_begin_record("request");
        yield();
        uint64_t wait = timemory_get_begin_record("wait");
        yield();
        timemory_end_record(wait);
        laps("reply", 1);
        yield();
        timemory_end_record(request);
        laps("idle", 1);
    }
    running->done = true;
}

static void create_fiber(struct fiber *fiber, const char *label)
{
    fiber->place = captured_in(label);
    getcontext(&fiber->registers);
    fiber->registers.uc_stack = (stack_t){ .ss_sp = fiber->stack, .ss_size = sizeof fiber->stack };
    fiber->registers.uc_link = &scheduler;
    makecontext(&fiber->registers, run_fiber, 0);
}

static void fibers_that_yield(void)
{
    create_fiber(&fibers[0], "a");
    create_fiber(&fibers[1], "b");
    TIMEMORY_REGION("scheduler");
    for (running = fibers; !running->done; running = &fibers[running == fibers]) {
        timemory_context_enter(&running->place);
        swapcontext(&scheduler, &running->registers);
        timemory_context_leave();
        laps("poll", 1);
    }
}

static uint64_t begin_and_yield(struct timemory_context *fiber, const char *label)
{
    timemory_context_enter(fiber);
    uint64_t id = timemory_get_begin_record(label);
    timemory_context_capture(fiber);
    timemory_context_leave();
    return id;
}

/* One fiber cancels another, which is in the same rows. */
static void fibers_of_one_row(void)
{
    for (int i = 0; i < WARM; i++) {
        struct timemory_context own = { { 0 } }, other = own;
        uint64_t request = begin_and_yield(&own, "request");
        uint64_t other_request = begin_and_yield(&other, "request");
        uint64_t wait = begin_and_yield(&own, "wait");
        uint64_t other_wait = begin_and_yield(&other, "wait");
        timemory_context_enter(&own);
        timemory_end_record(other_wait);
        laps("poll", 1);
        timemory_end_record(wait);
        timemory_end_record(other_request);
        laps("reply", 1);
        timemory_end_record(request);
        laps("idle", 1);
        timemory_context_leave();
    }
}

static void *two_levels(void *context)
{
    timemory_context_enter(context);
    timemory_push_region("task");
    laps("deep", 1);
    timemory_pop_region("task");
    timemory_context_leave();
    return NULL;
}

static void for_settings(void)
{
    for (int i = 0; i < 2; i++) {
        struct timemory_context context = captured_in("source");
        on_another_thread(two_levels, &context);
    }
    on_another_thread(capture, &sources[0]);
}

static void *never_leave(void *context)
{
    laps("before", 1);
    timemory_context_enter(context);
    timemory_push_region("task");
    timemory_context_enter(NULL);
    return NULL;
}

static void many_threads(void)
{
    sources[0] = captured_in("a");
    sources[1] = captured_in("b");
    TIMEMORY_REGION("main");
    for (int i = 0; i < 300; i++)
        on_another_thread(never_leave, &sources[i % 2]);
}

/* With an argument, the child records nothing before it leaves the context. */
static void forks(void)
{
    struct timemory_context context = captured_in("source");
    timemory_push_region("main");
    timemory_push_region("inner");
    timemory_context_enter(&context);
    if (!is_forked_child())
        return;
    laps("inside", scenario_arguments[0] ? 0 : 1);
    timemory_pop_region("inner");
    timemory_context_leave();
    laps_under(&context, "stale", 1);
    context = captured_in("fresh");
    timemory_pop_region("main");
    on_another_thread(one_task, &context);
}

static void unbalanced(void)
{
    struct timemory_context context = captured_in("source");
    timemory_context_capture(NULL);
    timemory_push_region("main");
    timemory_context_leave();
    laps("still", 1);
    for (int i = 0; i < 1000; i++)
        timemory_context_enter(&context);
    timemory_push_region("open");
    timemory_finalize_library();
    timemory_context_capture(&context);
    laps_under(&context, "late", 1);
}

static void millions(void)
{
    struct timemory_context context = captured_in("source");
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < 500000; i++) {
            laps_under(&context, "task", 1);
            timemory_context_capture(&sources[0]);
        }
        print_resident();
    }
}

SCENARIO_MAIN(SCENARIO(pool), SCENARIO(nested), SCENARIO(chained),
              SCENARIO(main_thread_in_a_context), SCENARIO(outer_ends_inside),
              SCENARIO(fibers_that_yield), SCENARIO(fibers_of_one_row), SCENARIO(for_settings),
              SCENARIO(many_threads), SCENARIO(forks), SCENARIO(unbalanced), SCENARIO(millions))
