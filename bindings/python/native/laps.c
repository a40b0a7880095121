#include "laps.h"

#include "events.h"
#include "lap_holder.h"
#include "profilers.h"

#define LONGEST_LINEAGE 256
#define LONGEST_REPORT 2048
#define NO_RECORD UINT64_MAX

TIMEMORY_DEFINE_TAG(python, TIM_PYTHON_TAG, 1);

struct tim_lap {
    PyObject ob_base;
    struct timemory_bundle bundle;
    uint64_t record; /* in place of the bundle; else NO_RECORD */
    struct tim_thread *thread;
    struct tim_laps *list; /* NULL once it is over */
    struct tim_lap *older; /* there, or among the thread's laps to end */
    struct tim_lap *newer;
    uint64_t over_at;
    const _PyErr_StackItem *plain_runner; /* in which it began, if it does not float */
    bool prints;

    /* The rest is for one that floats. */
    bool is_watched;
    bool is_inheritable; /* by the tasks and callbacks that are created now */
    unsigned lineage;
    const _PyErr_StackItem *runner;
    struct tim_lap *next_in_bucket;
    struct tim_lap *outer;
    PyObject *label;
    struct timemory_context outside, inside;
};

size_t tim_floating_laps;

/* The open ones that float, by runner and newest first. */
static struct tim_lap **buckets;
static size_t bucket_count;

/* A context variable, which asyncio copies for each new task; NULL until it is needed. */
static PyObject *task_lap;

static void lap_dealloc(PyObject *self)
{
    struct tim_lap *lap = (struct tim_lap *) self;
    tim_thread_release(lap->thread);
    Py_XDECREF(lap->outer);
    Py_XDECREF(lap->label);
    PyObject_Free(lap);
}

static PyTypeObject lap_type = {
    .ob_base = { PyObject_HEAD_INIT(NULL) 0 },
    .tp_name = "timemory._native.Lap",
    .tp_basicsize = sizeof(struct tim_lap),
    .tp_dealloc = lap_dealloc,
};

/* By the top bits, so that doubling the count splits each bucket in two. */
static struct tim_lap **bucket_of(const _PyErr_StackItem *runner)
{
    uint64_t hash = (uintptr_t) runner * UINT64_C(0x9e3779b97f4a7c15) >> 32;
    return &buckets[hash * bucket_count >> 32];
}

static bool reserve_bucket(void)
{
    size_t old_count = bucket_count;
    if (!tim_grow(&buckets, tim_floating_laps, &bucket_count, sizeof *buckets))
        return false;
    if (bucket_count == old_count)
        return true;
    memset(buckets + old_count, 0, (bucket_count - old_count) * sizeof *buckets);
    for (size_t i = old_count; i-- > 0;) {
        struct tim_lap *lap = buckets[i];
        for (buckets[i] = NULL; lap;) {
            struct tim_lap **end = bucket_of(lap->runner);
            while (*end)
                end = &(*end)->next_in_bucket;
            *end = lap;
            lap = lap->next_in_bucket;
            (*end)->next_in_bucket = NULL;
        }
    }
    return true;
}

/* Of these laps, or with NULL of any. */
static struct tim_lap *innermost_running(const _PyErr_StackItem *runner,
                                         const struct tim_laps *laps)
{
    for (; runner && tim_floating_laps; runner = runner->previous_item)
        for (struct tim_lap *lap = *bucket_of(runner); lap; lap = lap->next_in_bucket)
            if (lap->runner == runner && (!laps || lap->list == laps))
                return lap;
    return NULL;
}

static bool is_running(const struct tim_lap *lap, const _PyErr_StackItem *runner)
{
    while (runner && runner != lap->runner)
        runner = runner->previous_item;
    return runner && lap->list;
}

static void leave_one(struct tim_thread *thread)
{
    struct tim_lap *lap = thread->entered[--thread->entered_count];
    timemory_context_leave();
    Py_DECREF(lap);
}

void tim_laps_leave_all(struct tim_thread *thread)
{
    while (thread->entered_count)
        leave_one(thread);
}

/* The contexts of generators that still run stay entered, since each keeps the regions that were
 * opened in it. */
void tim_laps_settle_slowly(struct tim_thread *thread, bool is_yielding)
{
    if (thread->is_in_component)
        return;
    const _PyErr_StackItem *runner = PyThreadState_Get()->exc_info;
    runner = is_yielding && runner->previous_item ? runner->previous_item : runner;
    struct tim_lap *wanted = innermost_running(runner, NULL);
    size_t kept = thread->entered_count;
    while (kept && thread->entered[kept - 1] != wanted)
        kept--;
    while (thread->entered_count > kept &&
           (kept || !is_running(thread->entered[thread->entered_count - 1], runner)))
        leave_one(thread);
    if (!wanted || kept ||
        !tim_grow(&thread->entered, thread->entered_count, &thread->entered_capacity,
                  sizeof *thread->entered))
        return;
    Py_INCREF(wanted);
    thread->entered[thread->entered_count++] = wanted;
    timemory_context_enter(&wanted->inside);
}

/* Borrowed from the current context; NULL if no lap has been begun in that or its ancestors. */
static PyObject *value_of_task(void)
{
    PyObject *value = NULL;
    if (task_lap)
        PyContextVar_Get(task_lap, NULL, &value);
    Py_XDECREF(value);
    return value;
}

/* The program can reach the variable, and so set it. */
static struct tim_lap *as_lap(PyObject *value)
{
    return value && Py_IS_TYPE(value, &lap_type) ? (struct tim_lap *) value : NULL;
}

static void set_lap_of_task(struct tim_lap *lap)
{
    if (!task_lap)
        task_lap = PyContextVar_New("timemory", NULL);
    PyObject *token = task_lap ? PyContextVar_Set(task_lap, lap ? &lap->ob_base : Py_None) : NULL;
    if (!token)
        PyErr_Clear();
    Py_XDECREF(token);
}

static bool descends_from(const struct tim_lap *lap, const struct tim_lap *ancestor)
{
    while (lap && lap->outer != ancestor)
        lap = lap->outer;
    return lap != NULL;
}

/* A task that schedules its own successor would otherwise deepen the tree for ever. */
static struct tim_lap *predecessor_of(const struct tim_lap *lap, struct tim_lap *inherited)
{
    struct tim_lap *found = NULL;
    for (struct tim_lap *each = inherited; each; each = each->outer)
        if (!each->list &&
            strcmp(PyBytes_AS_STRING(each->label), PyBytes_AS_STRING(lap->label)) == 0)
            found = each;
    return found;
}

static void choose_parent(struct tim_lap *lap, struct tim_lap *inherited)
{
    struct tim_lap *outer = innermost_running(PyThreadState_Get()->exc_info, NULL);
    if (inherited && (!outer || descends_from(inherited, outer))) {
        struct tim_lap *predecessor = predecessor_of(lap, inherited);
        lap->outside = predecessor ? predecessor->outside : inherited->inside;
        outer = predecessor ? predecessor->outer : inherited;
    } else {
        timemory_context_capture(&lap->outside);
    }
    if (outer && outer->lineage < LONGEST_LINEAGE) {
        Py_INCREF(outer);
        lap->outer = outer;
        lap->lineage = outer->lineage + 1;
    }
}

/* For the thread's current components, only a record takes the recorder's inlined path. */
static void begin_measuring(struct tim_lap *lap, struct timemory_bundle_type *type)
{
    lap->thread->library_calls++;
    if (type->components || type->options || lap->prints)
        timemory_bundle_begin(&lap->bundle, type, PyBytes_AS_STRING(lap->label));
    else if (TIMEMORY_TAG_IS_ON(python))
        lap->record = timemory_get_begin_record(PyBytes_AS_STRING(lap->label));
    lap->thread->library_calls--;
}

/* Under the function profiler the tree is that of the calls, so tasks inherit nothing. */
static void begin_in_place(struct tim_lap *lap, struct timemory_bundle_type *type)
{
    struct tim_holder holder = tim_holder_find(value_of_task() != NULL);
    bool has_tasks = !tim_profiler_is_on(TIM_FUNCTIONS);
    struct tim_lap *inherited = has_tasks ? as_lap(value_of_task()) : NULL;
    lap->is_inheritable = has_tasks && holder.is_in_task;
    if (!holder.suspendable && !lap->is_inheritable && !inherited) {
        lap->plain_runner = holder.runner;
        begin_measuring(lap, type);
        return;
    }
    choose_parent(lap, inherited);
    lap->is_watched = holder.suspendable && tim_events_watch(lap->thread, holder.suspendable);
    timemory_context_enter(&lap->outside);
    begin_measuring(lap, type);
    timemory_context_capture(&lap->inside);
    timemory_context_leave();
    if (!reserve_bucket())
        return;
    lap->runner = holder.runner;
    lap->next_in_bucket = *bucket_of(lap->runner);
    *bucket_of(lap->runner) = lap;
    tim_floating_laps++;
    if (lap->is_inheritable)
        set_lap_of_task(lap);
}

int tim_lap_begin(struct tim_laps *laps, struct timemory_bundle_type *type, PyObject *label,
                  bool prints)
{
    struct tim_thread *thread = tim_thread();
    struct tim_lap *lap = thread ? PyObject_New(struct tim_lap, &lap_type) : NULL;
    if (!lap)
        return -1;
    *lap = (struct tim_lap){ lap->ob_base, .record = NO_RECORD, .thread = thread,
                             .label = Py_NewRef(label), .prints = prints };
    thread->references++;
    tim_laps_settle(thread, false);
    if (!thread->is_in_component)
        begin_in_place(lap, type);
    /* Only now, since a component's Python code may have let another thread use the marker. */
    lap->list = laps;
    if ((lap->older = laps->newest))
        lap->older->newer = lap;
    laps->newest = lap;
    laps->plain_count += !lap->runner;
    if (lap->runner)
        tim_laps_settle(thread, false);
    return 0;
}

/* A later lap may also belong to the code that has resumed the generator. */
static bool lies_inside(const struct tim_lap *plain, const struct tim_lap *floating)
{
    const _PyErr_StackItem *runner = PyThreadState_Get()->exc_info;
    while (runner != plain->plain_runner && runner != floating->runner)
        runner = runner->previous_item;
    return runner == plain->plain_runner;
}

static struct tim_lap *find_own(const struct tim_laps *laps)
{
    struct tim_lap *floating =
        laps->newest->older ? innermost_running(PyThreadState_Get()->exc_info, laps) : NULL;
    for (struct tim_lap *lap = laps->newest; laps->plain_count && lap && lap != floating;
         lap = lap->older)
        if (!lap->runner && lap->thread == tim_current_thread &&
            (!floating || lies_inside(lap, floating)))
            return lap;
    return floating ? floating : laps->newest;
}

static void unlist(struct tim_lap *lap)
{
    *(lap->newer ? &lap->newer->older : &lap->list->newest) = lap->older;
    if (lap->older)
        lap->older->newer = lap->newer;
    lap->list->plain_count -= !lap->runner;
    lap->list = NULL;
    if (!lap->runner)
        return;
    struct tim_lap **link = bucket_of(lap->runner);
    while (*link != lap)
        link = &(*link)->next_in_bucket;
    *link = lap->next_in_bucket;
    tim_floating_laps--;
}

static void hand_task_back(struct tim_lap *lap)
{
    if (as_lap(value_of_task()) != lap) {
        lap->is_inheritable = false; /* it has ended out of order */
        return;
    }
    struct tim_lap *outer = lap->outer;
    while (outer && !outer->is_inheritable)
        outer = outer->outer;
    set_lap_of_task(outer);
}

static void print_lap(struct tim_lap *lap)
{
    char text[LONGEST_REPORT];
    timemory_bundle_stop(&lap->bundle);
    size_t length = timemory_bundle_format(&lap->bundle, text, sizeof text);
    timemory_bundle_destroy(&lap->bundle);
    if (length)
        PySys_FormatStdout("%s\n", text);
}

static void finish(struct tim_lap *lap)
{
    struct tim_thread *thread = tim_current_thread;
    if (thread) {
        tim_laps_settle(thread, false);
        thread->library_calls++;
    }
    if (lap->record != NO_RECORD && lap->over_at)
        tim_recorder->end_record_at(lap->record, lap->over_at);
    else if (lap->record != NO_RECORD)
        timemory_end_record(lap->record);
    else if (lap->over_at)
        tim_recorder->bundle_destroy_at(&lap->bundle, lap->over_at);
    else if (lap->prints)
        print_lap(lap);
    else
        timemory_bundle_end(&lap->bundle);
    if (thread)
        thread->library_calls--;
    if (lap->is_watched)
        tim_events_unwatch(lap->thread);
    Py_DECREF(lap);
}

void tim_lap_end(struct tim_laps *laps)
{
    if (tim_current_thread)
        tim_thread();
    if (!laps->newest)
        return;
    struct tim_lap *lap = find_own(laps);
    struct tim_thread *owner = lap->thread;
    unlist(lap);
    if (lap->is_inheritable)
        hand_task_back(lap);
    if (owner->has_ended || (owner == tim_current_thread && !owner->is_in_component)) {
        finish(lap);
        return;
    }
    lap->over_at = tim_recorder->ticks();
    lap->older = owner->laps_to_end;
    owner->laps_to_end = lap;
    owner->has_chores = true;
}

void tim_laps_end_deferred(struct tim_thread *thread)
{
    for (struct tim_lap *lap; (lap = thread->laps_to_end);) {
        thread->laps_to_end = lap->older;
        finish(lap);
    }
}

int tim_add_laps(PyObject *module)
{
    (void) module;
    return PyType_Ready(&lap_type);
}
