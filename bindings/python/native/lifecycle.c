/* Initializing, pausing and finalizing. */
#include "native.h"

static PyObject *initialize(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    int count = (int) PyTuple_GET_SIZE(arguments);
    char **words = PyMem_Calloc((size_t) count + 1, sizeof *words);
    if (!words)
        return PyErr_NoMemory();
    int done = 0;
    while (done < count &&
           PyBytes_AsStringAndSize(PyTuple_GET_ITEM(arguments, done), &words[done], NULL) == 0)
        done++;
    if (done == count) {
        tim_python_call_begin();
        timemory_init_library(count, words);
        tim_python_call_end();
    }
    PyMem_Free(words);
    return done == count ? Py_NewRef(Py_None) : NULL;
}

static PyObject *is_initialized(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(none))
{
    return PyBool_FromLong(timemory_library_is_initialized());
}

static PyObject *finalize(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(none))
{
    static bool is_under_way;

    /* A hook may let another thread in, which would wait for the library's lock with the GIL. */
    if (is_under_way)
        Py_RETURN_NONE;
    is_under_way = true;
    tim_python_call_begin();
    timemory_finalize_library();
    tim_python_call_end();
    is_under_way = false;
    Py_RETURN_NONE;
}

static PyObject *set_enabled(PyObject *Py_UNUSED(module), PyObject *on)
{
    if (!PyLong_Check(on))
        return PyErr_Format(PyExc_TypeError, "expected a bool, not %s", Py_TYPE(on)->tp_name);
    int is_on = PyObject_IsTrue(on);
    if (is_on < 0)
        return NULL;
    (is_on ? timemory_resume : timemory_pause)();
    Py_RETURN_NONE;
}

static PyObject *is_enabled(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(none))
{
    return PyBool_FromLong(c_timemory_enabled());
}

int tim_add_lifecycle(PyObject *module)
{
    static PyMethodDef functions[] = {
        { "initialize", initialize, METH_VARARGS, NULL },
        { "is_initialized", is_initialized, METH_NOARGS, NULL },
        { "finalize", finalize, METH_NOARGS, NULL },
        { "set_enabled", set_enabled, METH_O, NULL },
        { "is_enabled", is_enabled, METH_NOARGS, NULL },
        { 0 },
    };
    return PyModule_AddFunctions(module, functions);
}
