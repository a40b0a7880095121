/* The callbacks of OMPT, as LLVM's and Intel's runtimes make them. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include <timemory/gotcha.h>

#include "../common/unseen.h"
#include "openmp.h"

#include TIM_OMPT_HEADER

/* In a task's data. */
#define IS_EXPLICIT 1
#define IS_INITIAL 2

enum kind {
    IMPLICIT_TASK,
    WORK,
    WAIT,
    LAST_WAIT,
    TASK,
};

/* Something that has begun on a thread. Each is here whether or not it is being measured. */
struct frame {
    enum kind kind;
    struct timemory_bundle bundle;
    struct tim_team *team; /* of an implicit task, and of a task run in its last barrier */
    unsigned number;
    bool has_arrived;
    const void *task;
    uint64_t started;
};

static __thread struct stack {
    struct frame *frames;
    size_t count;
    size_t capacity;
    bool is_broken; /* a frame found no memory, so ends would no longer match */
    uint64_t asked_for_lock;
} stack;

/* The regions that this thread has begun. The runtime's word for one will not do at its end: LLVM
 * has released a nested team by then, and another thread may be using it. */
static __thread size_t region_depth;
static __thread struct region {
    struct tim_team team;
    size_t depth;
    struct region *outer;
} * measured_region;

static pthread_key_t frames_key;
static bool reports_initial_tasks;
static __thread bool has_had_task;

static void free_frames(void *frames)
{
    tim_resize_unseen(frames, 0);
    stack = (struct stack){ .is_broken = true };
}

static struct frame *top(void)
{
    return stack.count && !stack.is_broken ? &stack.frames[stack.count - 1] : NULL;
}

static bool is_on_top(enum kind kind)
{
    return top() && top()->kind == kind;
}

/* With a NULL label nothing is begun. */
static struct frame *push(enum kind kind, const char *label)
{
    if (stack.count == stack.capacity && !stack.is_broken) {
        struct frame *grown = tim_resize_unseen(
            stack.frames, (stack.capacity = 2 * stack.capacity + 16) * sizeof *grown);
        if (!(stack.is_broken = !tim_needed(grown)))
            pthread_setspecific(frames_key, stack.frames = grown);
    }
    if (stack.is_broken)
        return NULL;
    struct frame *frame = &stack.frames[stack.count++];
    *frame = (struct frame){ .kind = kind };
    if (label)
        tim_begin(&frame->bundle, label);
    return frame;
}

static void pop(void)
{
    struct frame *frame = &stack.frames[--stack.count];
    timemory_bundle_end(&frame->bundle);
    if (frame->kind == IMPLICIT_TASK && frame->team && !frame->has_arrived && frame->number > 0)
        timemory_context_leave();
    if (frame->kind == TASK && frame->team) {
        timemory_context_leave();
        if (frame->number < frame->team->size)
            __atomic_fetch_add(&frame->team->members[frame->number].arrived,
                               tim_recorder->ticks() - frame->started, __ATOMIC_RELEASE);
    }
}

/* Code compiled by GCC reports no end of `single`, and cancelling skips those of loops. */
static void end_work(void)
{
    if (is_on_top(WORK))
        pop();
}

static bool see_fork(const uintptr_t *arguments, const void *caller)
{
    (void) caller;
    tim_next_region = (struct tim_place){ .code = (const void *) arguments[2],
                                          .source = (const struct tim_source *) arguments[0] };
    return false;
}

/* The helpers for `target nowait` idle in a region that lasts until the exit. Only the thread that
 * begins it is in no task. */
static bool is_hidden_helper(void)
{
    return !has_had_task && __atomic_load_n(&reports_initial_tasks, __ATOMIC_RELAXED);
}

/* Each team of a league runs in a region of the runtime's own, which has no address. */
static const char *label_of(struct tim_place body, const ompt_data_t *task, const char *code)
{
    if (!body.code && !code && task && task->value == IS_INITIAL)
        return "ompt_teams";
    return tim_label_of_region(body.code || !code ? body : (struct tim_place){ .code = code - 1 });
}

static void on_parallel_begin(ompt_data_t *task, const ompt_frame_t *frame, ompt_data_t *parallel,
                              unsigned threads, int flags, const void *code)
{
    (void) frame;
    struct tim_place body = tim_next_region;
    tim_next_region = (struct tim_place){ 0 };
    bool is_wanted = tim_is_measuring() && !(flags & ompt_parallel_league) && !is_hidden_helper();
    struct region *region = is_wanted ? tim_needed(tim_resize_unseen(NULL, sizeof *region)) : NULL;
    region_depth++;
    parallel->ptr = NULL;
    if (!region || !tim_team_begin(&region->team, label_of(body, task, code), threads)) {
        tim_resize_unseen(region, 0);
        return;
    }
    region->team.return_address = code;
    region->depth = region_depth;
    region->outer = measured_region;
    measured_region = region;
    parallel->ptr = &region->team;
}

static void on_parallel_end(ompt_data_t *parallel, ompt_data_t *task, int flags, const void *code)
{
    (void) parallel, (void) task, (void) flags, (void) code;
    struct region *region = measured_region;
    if (region && region->depth == region_depth) {
        measured_region = region->outer;
        tim_team_end(&region->team);
        tim_resize_unseen(region, 0);
    }
    region_depth--;
}

static void on_implicit_task(ompt_scope_endpoint_t end, ompt_data_t *parallel, ompt_data_t *task,
                             unsigned threads, unsigned number, int flags)
{
    (void) threads;
    has_had_task = true;
    if (flags & ompt_task_initial) {
        __atomic_store_n(&reports_initial_tasks, true, __ATOMIC_RELAXED);
        if (end == ompt_scope_begin && task)
            task->value = IS_INITIAL;
        return;
    }
    if (end != ompt_scope_begin) {
        while (top() && !is_on_top(IMPLICIT_TASK))
            pop();
        if (top())
            pop();
        return;
    }
    task->value = 0;
    struct frame *frame = push(IMPLICIT_TASK, NULL);
    if (frame && (frame->team = parallel->ptr))
        tim_team_join(frame->team, frame->number = number, &frame->bundle);
}

static void on_work(ompt_work_t kind, ompt_scope_endpoint_t end, ompt_data_t *parallel,
                    ompt_data_t *task, uint64_t count, const void *code)
{
    (void) parallel, (void) task, (void) count, (void) code;
    if (kind == ompt_work_taskloop || kind == ompt_work_distribute ||
        kind == ompt_work_single_other)
        return;
    end_work();
    if (end == ompt_scope_begin)
        push(WORK, kind == ompt_work_sections          ? "ompt_work_sections"
                   : kind == ompt_work_single_executor ? "ompt_work_single"
                   : kind == ompt_work_workshare       ? "ompt_work_workshare"
                                                       : "ompt_work_loop");
}

/* Before OpenMP 5.1 it is of the same kind as those after loops, and only its address tells. If
 * a nested region and its closing loop's barrier are both tail calls, two barriers have that. */
static bool is_last_barrier(int kind, const struct frame *task, const void *code)
{
    enum {
        IMPLICIT = 2,
        OF_PARALLEL = 9
    };
    return task && task->kind == IMPLICIT_TASK && task->team &&
           (kind == OF_PARALLEL ||
            (kind == IMPLICIT && (!code || code == task->team->return_address)));
}

static void on_wait(ompt_sync_region_t kind, ompt_scope_endpoint_t end, ompt_data_t *parallel,
                    ompt_data_t *task, const void *code)
{
    (void) parallel, (void) task;
    if (end != ompt_scope_begin) {
        if (is_on_top(WAIT) || is_on_top(LAST_WAIT))
            pop();
        return;
    }
    if (kind == ompt_sync_region_taskwait || kind == ompt_sync_region_taskgroup) {
        push(WAIT, kind == ompt_sync_region_taskwait ? TIM_TASKWAIT : TIM_TASKGROUP);
        return;
    }
    end_work();
    struct frame *own = top();
    bool is_last = is_last_barrier(kind, own, code);
    if (is_last && !own->has_arrived) {
        tim_team_arrive(own->team, own->number, &own->bundle);
        own->has_arrived = true;
    }
    /* A team that began unmeasured has a last barrier too. */
    push(is_last ? LAST_WAIT : WAIT,
         is_last || !own || (own->kind == IMPLICIT_TASK && !own->team) ? NULL : TIM_BARRIER);
}

static void on_task_create(ompt_data_t *parent, const ompt_frame_t *frame, ompt_data_t *task,
                           int flags, int has_dependences, const void *code)
{
    (void) parent, (void) frame, (void) has_dependences, (void) code;
    task->value = flags & ompt_task_explicit ? IS_EXPLICIT : 0;
}

static void begin_task(const ompt_data_t *task)
{
    bool is_in_last_wait = is_on_top(LAST_WAIT);
    struct frame *frame = push(TASK, NULL);
    if (!frame)
        return;
    frame->task = task;
    if (is_in_last_wait) {
        frame->team = frame[-2].team;
        frame->number = frame[-2].number;
        frame->started = tim_recorder->ticks();
        timemory_context_enter(&frame->team->context);
    }
    tim_begin(&frame->bundle, "ompt_task");
}

/* Whether this is the task beneath the one on top, to which an untied task returns between its
 * parts. */
static bool is_beneath(const ompt_data_t *task)
{
    for (size_t i = stack.count - 1; i-- > 0;)
        if (stack.frames[i].kind == TASK || stack.frames[i].kind == IMPLICIT_TASK)
            return stack.frames[i].task == task;
    return false;
}

static void on_task_schedule(ompt_data_t *prior, ompt_task_status_t status, ompt_data_t *next)
{
    if (!next)
        return;
    bool is_prior_on_top = is_on_top(TASK) && top()->task == prior;
    if ((status == ompt_task_switch || status == ompt_task_yield) && next->value == IS_EXPLICIT &&
        !(is_prior_on_top && is_beneath(next)))
        begin_task(next);
    else if (is_prior_on_top)
        pop();
}

/* A test that fails is reported without an end, so no region can be open meanwhile. */
static void on_acquire(ompt_mutex_t kind, unsigned hint, unsigned how, ompt_wait_id_t id,
                       const void *code)
{
    (void) kind, (void) hint, (void) how, (void) id, (void) code;
    stack.asked_for_lock = tim_is_measuring() ? tim_recorder->ticks() : 0;
}

static void on_acquired(ompt_mutex_t kind, ompt_wait_id_t id, const void *code)
{
    (void) id, (void) code;
    if (!stack.asked_for_lock)
        return;
    uint64_t now = tim_recorder->ticks();
    struct timemory_context here;
    timemory_context_capture(&here);
    tim_recorder->add_wait(tim_recorder->thread(), &here,
                           kind == ompt_mutex_critical  ? TIM_MUTEX(critical)
                           : kind == ompt_mutex_atomic  ? TIM_MUTEX(atomic)
                           : kind == ompt_mutex_ordered ? TIM_MUTEX(ordered)
                                                        : TIM_MUTEX(lock),
                           stack.asked_for_lock, now);
}

static int initialize(ompt_function_lookup_t look_up, int device, ompt_data_t *data)
{
    (void) device, (void) data;
    ompt_set_callback_t set = (ompt_set_callback_t) look_up("ompt_set_callback");
    if (!set || pthread_key_create(&frames_key, free_frames) != 0)
        return 0;
#define SET(event, type, function) \
    set(ompt_callback_##event, (ompt_callback_t) (ompt_callback_##type##_t){ function })
    SET(parallel_begin, parallel_begin, on_parallel_begin);
    SET(parallel_end, parallel_end, on_parallel_end);
    SET(implicit_task, implicit_task, on_implicit_task);
    SET(work, work, on_work);
    SET(sync_region_wait, sync_region, on_wait);
    SET(task_create, task_create, on_task_create);
    SET(task_schedule, task_schedule, on_task_schedule);
    SET(mutex_acquire, mutex_acquire, on_acquire);
    SET(mutex_acquired, mutex, on_acquired);
    return 1;
}

static void finalize(ompt_data_t *data)
{
    (void) data;
}

static ompt_start_tool_result_t tool = { .initialize = initialize, .finalize = finalize };

/* The runtime finds this if the library is linked or preloaded. */
TIMEMORY_EXPORT ompt_start_tool_result_t *ompt_start_tool(unsigned version, const char *runtime);
ompt_start_tool_result_t *ompt_start_tool(unsigned version, const char *runtime)
{
    (void) version, (void) runtime;
    return tim_find_recorder() ? &tool : NULL;
}

static bool is_start(const char *symbol)
{
    return strcmp(symbol, "ompt_start_tool") == 0;
}

static ompt_start_tool_result_t *start_in_place(unsigned version, const char *runtime);

static struct timemory_wrapper wrapper = { .matches = is_start,
                                           .function = (void (*)(void)) start_in_place };

/* Otherwise it calls its own, through the dynamic linker. A runtime takes only one tool. */
static ompt_start_tool_result_t *start_in_place(unsigned version, const char *runtime)
{
    ompt_start_tool_result_t *(*original)(unsigned, const char *) =
        tim_recorder->take_call(&wrapper).original;
    ompt_start_tool_result_t *other = original(version, runtime);
    if (other && other != &tool)
        tim_recorder->warn("OpenMP is not measured: the program has another OMPT tool");
    return other ? other : &tool;
}

void tim_ompt_wrap(void)
{
    tim_recorder->wrap(&wrapper);
    tim_recorder->observe("__kmpc_fork_call", see_fork);
}
