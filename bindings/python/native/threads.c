#include "threads.h"

#include "laps.h"

#define CAPSULE_NAME "timemory.thread"

TIM_THREAD_LOCAL struct tim_thread *tim_current_thread;
struct tim_thread *tim_live_threads;

bool tim_grow(void *items, size_t count, size_t *capacity, size_t item_size)
{
    if (count < *capacity)
        return true;
    size_t wanted = count ? 2 * count : 64;
    timemory_gotcha_suppress(true);
    void *grown = realloc(*(void **) items, wanted * item_size);
    timemory_gotcha_suppress(false);
    if (grown) {
        *(void **) items = grown;
        *capacity = wanted;
    } else {
        tim_recorder->warn("out of memory; some of Python's calls are not measured");
    }
    return grown != NULL;
}

static void do_chores(struct tim_thread *thread)
{
    thread->has_chores = false;
    thread->library_calls++;
    tim_laps_end_deferred(thread);
    for (struct tim_calls *calls = thread->calls; calls < thread->calls + TIM_PROFILERS; calls++) {
        uint64_t tick = calls->stopped_at;
        calls->stopped_at = 0;
        while (tick && calls->count)
            tim_recorder->bundle_destroy_at(&calls->items[--calls->count].bundle, tick);
    }
    thread->library_calls--;
}

void tim_thread_release(struct tim_thread *thread)
{
    if (--thread->references)
        return;
    for (int profiler = 0; profiler < TIM_PROFILERS; profiler++)
        free(thread->calls[profiler].items);
    free(thread->entered);
    PyMem_Free(thread);
}

/* Another thread comes here after a fork and at the interpreter's end. The state then stays, since
 * a daemon thread may be in the middle of using it. */
static void end_thread(PyObject *capsule)
{
    struct tim_thread *thread = PyCapsule_GetPointer(capsule, CAPSULE_NAME);
    struct tim_thread **link = &tim_live_threads;
    while (*link != thread)
        link = &(*link)->next;
    *link = thread->next;
    thread->has_ended = true;
    if (thread != tim_current_thread)
        return;
    for (struct tim_calls *calls = thread->calls; calls < thread->calls + TIM_PROFILERS; calls++)
        calls->stopped_at = calls->stopped_at ? calls->stopped_at : tim_recorder->ticks();
    tim_laps_leave_all(thread);
    do_chores(thread);
    tim_current_thread = NULL;
    tim_thread_release(thread);
}

static PyObject *muted_idents;

static void mute_if_listed(struct tim_thread *thread)
{
    for (Py_ssize_t i = 0; muted_idents && i < PyTuple_GET_SIZE(muted_idents); i++)
        thread->is_muted |=
            PyLong_AsUnsignedLongMask(PyTuple_GET_ITEM(muted_idents, i)) == thread->ident;
}

PyObject *tim_mute_threads(PyObject *Py_UNUSED(module), PyObject *idents)
{
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(idents); i++)
        if (!PyLong_Check(PyTuple_GET_ITEM(idents, i)))
            return PyErr_Format(PyExc_TypeError, "a thread's ident is an int");
    Py_XSETREF(muted_idents, Py_NewRef(idents));
    for (struct tim_thread *thread = tim_live_threads; thread; thread = thread->next)
        mute_if_listed(thread);
    Py_RETURN_NONE;
}

static struct tim_thread *begin_thread(void)
{
    PyObject *dictionary = PyThreadState_GetDict();
    struct tim_thread *thread = dictionary ? PyMem_Calloc(1, sizeof *thread) : NULL;
    PyObject *capsule = thread ? PyCapsule_New(thread, CAPSULE_NAME, NULL) : NULL;
    if (capsule && PyDict_SetItem(dictionary, capsule, Py_None) == 0) {
        PyCapsule_SetDestructor(capsule, end_thread);
        thread->references = 1;
        thread->ident = PyThread_get_thread_ident();
        mute_if_listed(thread);
        thread->next = tim_live_threads;
        tim_live_threads = tim_current_thread = thread;
    } else {
        PyMem_Free(thread);
        PyErr_NoMemory();
    }
    Py_XDECREF(capsule);
    return tim_current_thread;
}

struct tim_thread *tim_thread_slowly(void)
{
    struct tim_thread *thread = tim_current_thread;
    if (!thread)
        return begin_thread();
    if (!thread->is_in_component)
        do_chores(thread);
    return thread;
}

void tim_python_call_begin(void)
{
    struct tim_thread *thread = tim_thread();
    if (!thread) {
        PyErr_Clear(); /* the call itself does not depend on it */
        return;
    }
    tim_laps_settle(thread, false);
    thread->library_calls++;
}

void tim_python_call_end(void)
{
    if (tim_current_thread && tim_current_thread->library_calls)
        tim_current_thread->library_calls--;
}
