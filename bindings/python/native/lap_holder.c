#include "lap_holder.h"

#include "interpreter.h"

/* Borrowed, since a running frame keeps it. */
static PyFrameObject *caller_of(PyFrameObject *frame)
{
    PyFrameObject *caller = PyFrame_GetBack(frame);
    Py_XDECREF(caller);
    return caller;
}

static bool is_named(const PyCodeObject *code, const char *name)
{
    return PyUnicode_CompareWithASCIIString(code->co_name, name) == 0;
}

static bool is_entry_method(const PyCodeObject *code)
{
    return is_named(code, "__enter__") || is_named(code, "__aenter__");
}

/* Such code leaves the lap open for its caller. The generator of a @contextmanager is suspended
 * for just the time in which its lap is the parent. */
static bool acts_for_caller(PyFrameObject *frame)
{
    const PyCodeObject *code = tim_frame_code(frame);
    if (code->co_flags & TIM_YIELDS)
        return caller_of(frame) && is_entry_method(tim_frame_code(caller_of(frame)));
    return is_entry_method(code) ||
           (code->co_flags & CO_COROUTINE
                ? is_named(code, "enter_async_context")
                : is_named(code, "enter_context") || is_named(code, "start"));
}

static bool loop_is_running(void)
{
    static PyObject *module_name, *get_loop;

    if (!module_name)
        module_name = PyUnicode_InternFromString("asyncio.events");
    if (!get_loop && module_name) {
        PyObject *module = PyDict_GetItem(PyImport_GetModuleDict(), module_name);
        get_loop = module ? PyObject_GetAttrString(module, "_get_running_loop") : NULL;
    }
    PyObject *loop = get_loop ? PyObject_CallNoArgs(get_loop) : NULL;
    bool is_running = loop && loop != Py_None;
    Py_XDECREF(loop);
    return is_running;
}

struct tim_holder tim_holder_find(bool was_in_task)
{
    struct tim_holder holder = { .runner = PyThreadState_Get()->exc_info };
    PyFrameObject *frame = holder.runner->previous_item ? PyEval_GetFrame() : NULL;
    if (!frame)
        return holder;
    for (; acts_for_caller(frame) && caller_of(frame); frame = caller_of(frame))
        if (tim_frame_code(frame)->co_flags & TIM_SUSPENDS && holder.runner->previous_item)
            holder.runner = holder.runner->previous_item;
    PyCodeObject *code = tim_frame_code(frame);
    holder.suspendable = code->co_flags & TIM_SUSPENDS ? code : NULL;
    holder.is_in_task = !(code->co_flags & TIM_YIELDS) && (was_in_task || loop_is_running());
    PyErr_Clear();
    return holder;
}
