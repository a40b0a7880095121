/* What differs between the versions of CPython. */
#ifndef TIM_PYTHON_INTERPRETER_H
#define TIM_PYTHON_INTERPRETER_H

#include "native.h"

#include <frameobject.h>

#define TIM_PYTHON_AT_LEAST(minor) (PY_MINOR_VERSION >= (minor))

/* Flags of a code object. */
#define TIM_YIELDS (CO_GENERATOR | CO_ASYNC_GENERATOR)
#define TIM_SUSPENDS (TIM_YIELDS | CO_COROUTINE)

#if !TIM_PYTHON_AT_LEAST(12)
#define PyUnstable_Code_GetExtra _PyCode_GetExtra
#define PyUnstable_Code_SetExtra _PyCode_SetExtra
#define PyUnstable_Eval_RequestCodeExtraIndex _PyEval_RequestCodeExtraIndex
#endif

#if !TIM_PYTHON_AT_LEAST(11)
static inline void PyThreadState_EnterTracing(PyThreadState *state)
{
    state->tracing++;
    state->cframe->use_tracing = 0;
}

static inline void PyThreadState_LeaveTracing(PyThreadState *state)
{
    state->cframe->use_tracing =
        --state->tracing == 0 && (state->c_tracefunc || state->c_profilefunc);
}
#endif

/* Only to be compared. Asking for a frame object would make one. */
static inline const void *tim_current_frame(void)
{
#if TIM_PYTHON_AT_LEAST(13)
    return PyThreadState_Get()->current_frame;
#elif TIM_PYTHON_AT_LEAST(11)
    return PyThreadState_Get()->cframe->current_frame;
#else
    return PyThreadState_Get()->frame;
#endif
}

/* Borrowed. */
static inline PyCodeObject *tim_frame_code(PyFrameObject *frame)
{
    PyCodeObject *code = PyFrame_GetCode(frame);
    Py_DECREF(code);
    return code;
}

static inline void tim_allow_deeper_calls(PyThreadState *state, int levels)
{
#if TIM_PYTHON_AT_LEAST(12)
    state->py_recursion_remaining += levels;
#elif TIM_PYTHON_AT_LEAST(11)
    state->recursion_remaining += levels;
#else
    state->recursion_depth -= levels;
#endif
}

#endif
