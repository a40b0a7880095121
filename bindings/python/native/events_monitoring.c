#include "events.h"

#include "profilers.h"

#if TIM_PYTHON_AT_LEAST(12)

enum event {
    START,
    RESUME,
    THROW,
    RETURN,
    YIELD,
    UNWIND,
    LINE,
    CALL,
    C_RETURN,
    C_RAISE,
    EVENTS,
};

static PyObject *monitoring, *disable;
static int tool = -1;
static long bits[EVENTS];
static long global_events;
static bool has_watched;

static bool has_code(PyObject *const *arguments, Py_ssize_t count, Py_ssize_t needed)
{
    if (count >= needed && PyCode_Check(arguments[0]))
        return true;
    PyErr_SetString(PyExc_TypeError, "these are not the arguments of an event");
    return false;
}

static PyObject *none_unless_failed(int result)
{
    return result < 0 ? NULL : Py_NewRef(Py_None);
}

static PyObject *on_enter(PyObject *self, PyObject *const *arguments, Py_ssize_t count)
{
    (void) self;
    return has_code(arguments, count, 1)
               ? none_unless_failed(tim_profile_enter(tim_running((PyCodeObject *) arguments[0])))
               : NULL;
}

static PyObject *on_leave(PyObject *self, PyObject *const *arguments, Py_ssize_t count)
{
    (void) self;
    return has_code(arguments, count, 1)
               ? none_unless_failed(tim_profile_leave(tim_running((PyCodeObject *) arguments[0])))
               : NULL;
}

static PyObject *on_line(PyObject *self, PyObject *const *arguments, Py_ssize_t count)
{
    (void) self;
    long line = has_code(arguments, count, 2) ? PyLong_AsLong(arguments[1]) : -1;
    if (line == -1 && PyErr_Occurred())
        return NULL;
    int result = tim_profile_line((PyCodeObject *) arguments[0], (int) line);
    return result == TIM_NOT_CHOSEN ? Py_NewRef(disable) : none_unless_failed(result);
}

static PyObject *on_call(PyObject *self, PyObject *const *arguments, Py_ssize_t count)
{
    (void) self;
    return has_code(arguments, count, 3)
               ? none_unless_failed(tim_profile_builtin(arguments[2], true))
               : NULL;
}

static PyObject *on_call_end(PyObject *self, PyObject *const *arguments, Py_ssize_t count)
{
    (void) self;
    return has_code(arguments, count, 3)
               ? none_unless_failed(tim_profile_builtin(arguments[2], false))
               : NULL;
}

static int call_monitoring(const char *function, const char *format, ...)
{
    va_list list;
    va_start(list, format);
    PyObject *arguments = Py_VaBuildValue(format, list);
    va_end(list);
    PyObject *callable = arguments ? PyObject_GetAttrString(monitoring, function) : NULL;
    PyObject *result = callable ? PyObject_Call(callable, arguments, NULL) : NULL;
    Py_XDECREF(arguments);
    Py_XDECREF(callable);
    Py_XDECREF(result);
    return result ? 0 : -1;
}

static int register_callbacks(int id)
{
#define CALLBACK(name, function)                        \
    {                                                   \
        name, TIM_METHOD(function), METH_FASTCALL, NULL \
    }
    static PyMethodDef callbacks[EVENTS] = {
        [START] = CALLBACK("PY_START", on_enter),
        [RESUME] = CALLBACK("PY_RESUME", on_enter),
        [THROW] = CALLBACK("PY_THROW", on_enter),
        [RETURN] = CALLBACK("PY_RETURN", on_leave),
        [YIELD] = CALLBACK("PY_YIELD", on_leave),
        [UNWIND] = CALLBACK("PY_UNWIND", on_leave),
        [LINE] = CALLBACK("LINE", on_line),
        [CALL] = CALLBACK("CALL", on_call),
        [C_RETURN] = CALLBACK("C_RETURN", on_call_end),
        [C_RAISE] = CALLBACK("C_RAISE", on_call_end),
    };

    disable = PyObject_GetAttrString(monitoring, "DISABLE");
    PyObject *events = disable ? PyObject_GetAttrString(monitoring, "events") : NULL;
    int result = events ? 0 : -1;
    for (int event = 0; event < EVENTS && result == 0; event++) {
        PyObject *bit = PyObject_GetAttrString(events, callbacks[event].ml_name);
        bits[event] = bit ? PyLong_AsLong(bit) : 0;
        Py_XDECREF(bit);
        result = bit ? call_monitoring("register_callback", "ilN", id, bits[event],
                                       PyCFunction_New(&callbacks[event], NULL))
                     : -1;
    }
    Py_XDECREF(events);
    return result;
}

/* The ids that have no customary owner come first, so that cProfile can run beside us. */
static int become_tool(void)
{
    static const int ids[] = { 4, 3, 2 };

    if (tool >= 0)
        return 0;
    if (!monitoring && !(monitoring = Py_XNewRef(PySys_GetObject("monitoring")))) {
        PyErr_SetString(PyExc_RuntimeError, "sys.monitoring is gone");
        return -1;
    }
    for (size_t i = 0; i < Py_ARRAY_LENGTH(ids); i++) {
        PyErr_Clear();
        if (call_monitoring("use_tool_id", "is", ids[i], "timemory") == 0) {
            tool = register_callbacks(ids[i]) == 0 ? ids[i] : -1;
            break;
        }
    }
    return tool < 0 ? -1 : 0;
}

/* Each change makes the interpreter instrument all code anew. */
static int set_global_events(void)
{
    long leaving = bits[RETURN] | bits[YIELD] | bits[UNWIND];
    long wanted = has_watched ? bits[THROW] : 0;
    if (tim_profiler_is_on(TIM_FUNCTIONS))
        wanted |= bits[START] | bits[RESUME] | bits[THROW] | leaving;
    if (tim_profiles_builtins())
        wanted |= bits[CALL] | bits[C_RETURN] | bits[C_RAISE];
    if (tim_profiler_is_on(TIM_LINES))
        wanted |= bits[LINE] | leaving;
    if (wanted == global_events)
        return 0;
    global_events = wanted;
    return call_monitoring("set_events", "il", tool, wanted);
}

int tim_events_follow_profilers(bool has_new_choice)
{
    if (become_tool() < 0 || set_global_events() < 0)
        return -1;
    return has_new_choice ? call_monitoring("restart_events", "()") : 0;
}

/* The code stays watched, and throws do too, since they cost little and changes cost much. */
bool tim_events_watch(struct tim_thread *thread, PyCodeObject *code)
{
    (void) thread;
    struct tim_code *known = tim_code_of(code);
    if (known && !known->is_watched) {
        known->is_watched = true;
        has_watched = true;
        if (become_tool() == 0 && set_global_events() == 0)
            call_monitoring("set_local_events", "iOl", tool, code, bits[RESUME] | bits[YIELD]);
    }
    PyErr_Clear();
    return false;
}

void tim_events_unwatch(struct tim_thread *thread)
{
    (void) thread;
}

#endif
