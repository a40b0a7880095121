/* The C interface's regions, records, traces and stack of components. */
#include "native.h"

static PyObject *call_with_label(void (*function)(const char *), PyObject *text)
{
    PyObject *label = tim_label_of(text);
    if (!label)
        return NULL;
    tim_python_call_begin();
    function(PyBytes_AS_STRING(label));
    tim_python_call_end();
    Py_DECREF(label);
    Py_RETURN_NONE;
}

#define FOR_EACH_FUNCTION_OF_A_TEXT(X) \
    X(push_region)                     \
    X(pop_region)                      \
    X(push_trace)                      \
    X(pop_trace)                       \
    X(set_default)                     \
    X(add_components)                  \
    X(remove_components)               \
    X(push_components)

#define DEFINE(name)                                        \
    static PyObject *name(PyObject *module, PyObject *text) \
    {                                                       \
        (void) module;                                      \
        return call_with_label(timemory_##name, text);      \
    }
FOR_EACH_FUNCTION_OF_A_TEXT(DEFINE)

static PyObject *pop_components(PyObject *module, PyObject *unused)
{
    (void) module, (void) unused;
    timemory_pop_components();
    Py_RETURN_NONE;
}

static PyObject *begin_record(PyObject *module, PyObject *arguments)
{
    (void) module;
    PyObject *text;
    const char *components;
    PyObject *label =
        PyArg_ParseTuple(arguments, "Oz", &text, &components) ? tim_label_of(text) : NULL;
    if (!label)
        return NULL;
    tim_python_call_begin();
    uint64_t id = components ? timemory_get_begin_record_types(PyBytes_AS_STRING(label), components)
                             : timemory_get_begin_record(PyBytes_AS_STRING(label));
    tim_python_call_end();
    Py_DECREF(label);
    return PyLong_FromUnsignedLongLong(id);
}

static PyObject *end_record(PyObject *module, PyObject *number)
{
    (void) module;
    uint64_t id = PyLong_AsUnsignedLongLong(number);
    if (PyErr_Occurred())
        return NULL;
    tim_python_call_begin();
    timemory_end_record(id);
    tim_python_call_end();
    Py_RETURN_NONE;
}

static PyObject *trace_init(PyObject *module, PyObject *arguments)
{
    (void) module;
    const char *components, *command;
    int read_command_line;
    if (!PyArg_ParseTuple(arguments, "sps", &components, &read_command_line, &command))
        return NULL;
    timemory_trace_init(components, read_command_line, command);
    Py_RETURN_NONE;
}

static PyObject *trace_finalize(PyObject *module, PyObject *unused)
{
    (void) module, (void) unused;
    tim_python_call_begin();
    timemory_trace_finalize();
    tim_python_call_end();
    Py_RETURN_NONE;
}

static PyObject *is_throttled(PyObject *module, PyObject *text)
{
    (void) module;
    PyObject *label = tim_label_of(text);
    PyObject *answer =
        label ? PyBool_FromLong(timemory_is_throttled(PyBytes_AS_STRING(label))) : NULL;
    Py_XDECREF(label);
    return answer;
}

static PyObject *declare_work(PyObject *module, PyObject *arguments, PyObject *keywords)
{
    (void) module;
    static char *names[] = { (char *) "operations", (char *) "bytes", NULL };
    double operations, bytes;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "dd:declare_work", names, &operations,
                                     &bytes))
        return NULL;
    tim_python_call_begin();
    timemory_declare_work(operations, bytes);
    tim_python_call_end();
    Py_RETURN_NONE;
}

int tim_add_regions(PyObject *module)
{
#define LIST(name) { #name, name, METH_O, NULL },
    static PyMethodDef functions[] = {
        { "pop_components", pop_components, METH_NOARGS, NULL },
        { "begin_record", begin_record, METH_VARARGS, NULL },
        { "end_record", end_record, METH_O, NULL },
        { "trace_init", trace_init, METH_VARARGS, NULL },
        { "trace_finalize", trace_finalize, METH_NOARGS, NULL },
        { "is_throttled", is_throttled, METH_O, NULL },
        { "declare_work", TIM_METHOD(declare_work), METH_VARARGS | METH_KEYWORDS,
          "declare_work(operations, bytes)\n--\n\n"
          "Adds work to this thread's innermost open region, for the roofline." },
        FOR_EACH_FUNCTION_OF_A_TEXT(LIST){ 0 },
    };

    return PyModule_AddFunctions(module, functions);
}
