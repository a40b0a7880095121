#include "events_frames.h"

#include "laps.h"
#include "profilers.h"

#if !TIM_PYTHON_AT_LEAST(12)

#include <pthread.h>

bool tim_evaluates_frames;

#if TIM_PYTHON_AT_LEAST(11)
#include <internal/pycore_frame.h>

typedef _PyInterpreterFrame frame_type;

/* Earlier ones call a __getitem__ without the evaluator. */
#define IS_RELIABLE (Py_Version >= 0x030b0400)

/* Calling a generator function only makes the generator, and a call past the limit fails first. */
static bool will_run(const PyThreadState *state, const frame_type *frame)
{
    return state->recursion_remaining > 0 &&
           (!(frame->f_code->co_flags & TIM_SUSPENDS) || frame->owner == FRAME_OWNED_BY_GENERATOR);
}

static __attribute__((noinline)) uintptr_t middle_of_stack(void)
{
    pthread_attr_t attributes;
    void *lowest = NULL;
    size_t size = 0;
    timemory_gotcha_suppress(true);
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &lowest, &size);
        pthread_attr_destroy(&attributes);
    }
    timemory_gotcha_suppress(false);
    return lowest ? (uintptr_t) lowest + size / 2 : UINTPTR_MAX;
}

/* With an evaluator each Python call takes room on the C stack, and without one none does. */
static bool stack_is_low(struct tim_thread *thread)
{
    if (!thread->middle_of_stack)
        thread->middle_of_stack = middle_of_stack();
    return (uintptr_t) __builtin_frame_address(0) < thread->middle_of_stack;
}
#else
typedef PyFrameObject frame_type;

#define IS_RELIABLE true

static bool will_run(const PyThreadState *state, const frame_type *frame)
{
    (void) frame;
    return state->recursion_depth < Py_GetRecursionLimit();
}

static bool stack_is_low(const struct tim_thread *thread)
{
    (void) thread;
    return false;
}
#endif

/* A frame that is being thrown into, or that has raised, has an exception set. */
static __attribute__((noinline)) void notify_under_exception(int (*notify)(struct tim_frame),
                                                             struct tim_frame frame)
{
    PyObject *kind, *error, *traceback;
    PyErr_Fetch(&kind, &error, &traceback);
    if (notify(frame) == 0) {
        PyErr_Restore(kind, error, traceback);
        return;
    }
    Py_XDECREF(kind);
    Py_XDECREF(error);
    Py_XDECREF(traceback);
}

/* If the profiler fails, as by an interrupt, the exception is thrown into the frame. */
static PyObject *evaluate(PyThreadState *state, frame_type *frame, int is_thrown)
{
    struct tim_thread *thread = tim_current_thread;
    if (state->tracing || !will_run(state, frame))
        return _PyEval_EvalFrameDefault(state, frame, is_thrown);
    if (thread && !is_thrown && stack_is_low(thread))
        return _PyEval_EvalFrameDefault(state, frame, tim_fall_back_on_profile_hooks() < 0);

    struct tim_frame seen = { frame->f_code, frame, frame->f_globals };
    if (is_thrown)
        notify_under_exception(tim_profile_enter, seen);
    else
        is_thrown = tim_profile_enter(seen) < 0;
    Py_INCREF(seen.code);
    PyObject *result = _PyEval_EvalFrameDefault(state, frame, is_thrown);
    if (!result)
        notify_under_exception(tim_profile_leave, seen);
    else if (tim_profile_leave(seen) < 0)
        PyErr_Clear();
    Py_DECREF(seen.code);
    return result;
}

void tim_evaluate_frames(bool is_wanted)
{
    PyInterpreterState *interpreter = PyInterpreterState_Get();
    _PyFrameEvalFunction present = _PyInterpreterState_GetEvalFrameFunc(interpreter);
    bool is_free = present == evaluate || present == _PyEval_EvalFrameDefault;
    tim_evaluates_frames = is_wanted && is_free && IS_RELIABLE;
    if (is_free)
        _PyInterpreterState_SetEvalFrameFunc(
            interpreter, tim_evaluates_frames ? evaluate : _PyEval_EvalFrameDefault);
}

#endif
