/* This process's part in a run of several. */
#include "native.h"

static PyObject *run_folder(PyObject *module, PyObject *unused)
{
    (void) module, (void) unused;
    char path[PATH_MAX];
    tim_python_call_begin();
    int result = tim_recorder->run_folder(path);
    tim_recorder->save_profile();
    tim_python_call_end();
    return result < 0 ? tim_raise_error(result) : PyUnicode_DecodeFSDefault(path);
}

static PyObject *finalize_abruptly(PyObject *module, PyObject *unused)
{
    (void) module, (void) unused;
    tim_python_call_begin();
    tim_recorder->finalize_abruptly();
    tim_python_call_end();
    Py_RETURN_NONE;
}

static PyObject *note_profiled(PyObject *module, PyObject *unused)
{
    (void) module, (void) unused;
    tim_recorder->note_python_profiled();
    Py_RETURN_NONE;
}

static PyObject *suppress_wrappers(PyObject *module, PyObject *on)
{
    (void) module;
    timemory_gotcha_suppress(on == Py_True);
    Py_RETURN_NONE;
}

int tim_add_process(PyObject *module)
{
    static PyMethodDef functions[] = {
        { "run_folder", run_folder, METH_NOARGS, NULL },
        { "finalize_abruptly", finalize_abruptly, METH_NOARGS, NULL },
        { "note_profiled", note_profiled, METH_NOARGS, NULL },
        { "suppress_wrappers", suppress_wrappers, METH_O, NULL },
        { 0 },
    };

    return PyModule_AddFunctions(module, functions);
}
