/* Starting and stopping the tool libraries. */
#include "native.h"

/* As in 3.3, no header declares these. */
uint64_t timemory_start_mallocp(void), timemory_stop_mallocp(uint64_t id);
uint64_t timemory_start_mpip(void), timemory_stop_mpip(uint64_t id);
uint64_t timemory_start_ncclp(void), timemory_stop_ncclp(uint64_t id);
uint64_t timemory_start_ompt(void), timemory_stop_ompt(uint64_t id);

static PyObject *start(uint64_t (*function)(void))
{
    tim_python_call_begin();
    uint64_t id = function();
    tim_python_call_end();
    return PyLong_FromUnsignedLongLong(id);
}

static PyObject *stop(uint64_t (*function)(uint64_t), PyObject *argument)
{
    uint64_t id = PyLong_AsUnsignedLongLong(argument);
    if (PyErr_Occurred())
        return NULL;
    tim_python_call_begin();
    uint64_t remaining = function(id);
    tim_python_call_end();
    return PyLong_FromUnsignedLongLong(remaining);
}

#define TOOL(name, starter, stopper)                                                      \
    static PyObject *start_##name(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(none)) \
    {                                                                                     \
        return start(starter);                                                            \
    }                                                                                     \
    static PyObject *stop_##name(PyObject *Py_UNUSED(module), PyObject *id)               \
    {                                                                                     \
        return stop(stopper, id);                                                         \
    }
TOOL(mallocp, timemory_start_mallocp, timemory_stop_mallocp)
TOOL(mpip, timemory_start_mpip, timemory_stop_mpip)
TOOL(ncclp, timemory_start_ncclp, timemory_stop_ncclp)
TOOL(ompt, timemory_start_ompt, timemory_stop_ompt)

int tim_add_tools(PyObject *module)
{
    static PyMethodDef functions[] = {
        { "start_mallocp", start_mallocp, METH_NOARGS, "Measures the heap. Returns an id." },
        { "start_mpip", start_mpip, METH_NOARGS, "Measures MPI calls. Returns an id." },
        { "start_ncclp", start_ncclp, METH_NOARGS, "Measures NCCL calls. Returns an id." },
        { "start_ompt", start_ompt, METH_NOARGS, "Measures OpenMP. Returns an id." },
        { "stop_mallocp", stop_mallocp, METH_O, "Ends what gave this id." },
        { "stop_mpip", stop_mpip, METH_O, "Ends what gave this id." },
        { "stop_ncclp", stop_ncclp, METH_O, "Ends what gave this id." },
        { "stop_ompt", stop_ompt, METH_O, "Ends what gave this id." },
        { 0 },
    };
    return PyModule_AddFunctions(module, functions);
}
