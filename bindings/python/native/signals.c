/* Signal detection, and the Python function that runs before a fatal signal ends the process. */
#include "native.h"

static PyObject *exit_action;

/* Nothing here is safe in a signal handler: the GIL may never come, and the heap may be half way
 * through a change. The library abandons an action that crashes or takes too long. */
static void run_exit_action(int number)
{
    if (!Py_IsInitialized())
        return;
    PyGILState_STATE state = PyGILState_Ensure();
    PyErr_Clear(); /* the interrupted code never goes on */
    PyObject *action = Py_XNewRef(exit_action);
    if (action && !PyObject_CallFunction(action, "i", number))
        PyErr_WriteUnraisable(action);
    PyGILState_Release(state);
}

static PyObject *set_exit_action(PyObject *Py_UNUSED(module), PyObject *action)
{
    timemory_signals_set_action(action == Py_None ? NULL : run_exit_action);
    Py_XSETREF(exit_action, action == Py_None ? NULL : Py_NewRef(action));
    Py_RETURN_NONE;
}

static PyObject *signals_enable(PyObject *Py_UNUSED(module), PyObject *set)
{
    struct timemory_signals_options options = { sizeof options, PyLong_AsUnsignedLongLong(set) };
    if (PyErr_Occurred())
        return NULL;
    int result = timemory_signals_enable(&options);
    if (result == -EINVAL)
        return PyErr_Format(PyExc_ValueError, "not all of these signals can be detected");
    return result < 0 && result != -EPERM ? tim_raise_error(result) : Py_NewRef(Py_None);
}

static PyObject *signals_disable(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(none))
{
    timemory_signals_disable();
    Py_RETURN_NONE;
}

int tim_add_signals(PyObject *module)
{
    static PyMethodDef functions[] = {
        { "set_exit_action", set_exit_action, METH_O, NULL },
        { "signals_enable", signals_enable, METH_O, NULL },
        { "signals_disable", signals_disable, METH_NOARGS, NULL },
        { 0 },
    };
    return PyModule_AddFunctions(module, functions);
}
