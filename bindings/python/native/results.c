/* Reading and clearing the results. */
#include "native.h"

static PyObject *values_of(const struct timemory_row *row,
                           const struct timemory_component *component)
{
    PyObject *values = PyList_New(0);
    for (uint32_t i = 0; values && i < row->value_count && i < component->value_count; i++) {
        const struct timemory_figures *each = row->values[i];
        PyObject *value = Py_BuildValue("NNddd", tim_str_of(each->name), tim_str_of(each->unit),
                                        tim_recorder->unit(&component->values[i], NULL, 0),
                                        each->total, each->self);
        if (tim_append_new(values, value) < 0)
            Py_CLEAR(values);
    }
    return values;
}

static PyObject *rows(PyObject *Py_UNUSED(module), PyObject *name)
{
    const struct timemory_component *component = tim_component_of(name);
    if (!component)
        return NULL;
    struct timemory_results *results;
    int result = timemory_results_read(component->name, 0, &results);
    PyObject *list = result < 0 ? tim_raise_error(result) : PyList_New(0);
    for (const struct timemory_row *row; list && (row = timemory_results_next(results));)
        if (tim_append_new(list, Py_BuildValue("NIKN", tim_str_of(row->label), row->depth,
                                               (unsigned long long) row->count,
                                               values_of(row, component))) < 0)
            Py_CLEAR(list);
    timemory_results_free(results);
    return list;
}

/* It is filled without the GIL. */
struct buffer {
    char *bytes;
    size_t size;
    size_t capacity;
};

static int append(void *context, const char *bytes, size_t size)
{
    struct buffer *buffer = context;
    if (size > buffer->capacity - buffer->size) {
        size_t capacity = 2 * buffer->size + size;
        char *grown = realloc(buffer->bytes, capacity);
        if (!grown)
            return -ENOMEM;
        buffer->bytes = grown;
        buffer->capacity = capacity;
    }
    memcpy(buffer->bytes + buffer->size, bytes, size);
    buffer->size += size;
    return 0;
}

static PyObject *snapshot(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    int all_ranks;
    if (!PyArg_ParseTuple(arguments, "p", &all_ranks))
        return NULL;
    struct buffer buffer = { 0 };
    PyThreadState *thread = PyEval_SaveThread();
    int result = tim_recorder->snapshot(all_ranks, append, &buffer);
    PyEval_RestoreThread(thread);
    PyObject *bytes = result < 0
                          ? tim_raise_error(result)
                          : PyBytes_FromStringAndSize(buffer.bytes, (Py_ssize_t) buffer.size);
    free(buffer.bytes);
    return bytes;
}

static PyObject *render(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *taken;
    int rendering;
    const char *components;
    if (!PyArg_ParseTuple(arguments, "Siz", &taken, &rendering, &components))
        return NULL;
    struct buffer buffer = { 0 };
    PyThreadState *thread = PyEval_SaveThread();
    int result = tim_recorder->render(PyBytes_AS_STRING(taken), (size_t) PyBytes_GET_SIZE(taken),
                                      rendering, components, append, &buffer);
    PyEval_RestoreThread(thread);
    PyObject *text = result < 0
                         ? tim_raise_error(result)
                         : PyUnicode_DecodeUTF8(buffer.bytes, (Py_ssize_t) buffer.size, "replace");
    free(buffer.bytes);
    return text;
}

static PyObject *clear(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const char *components;
    if (!PyArg_ParseTuple(arguments, "z", &components))
        return NULL;
    timemory_results_clear(components);
    Py_RETURN_NONE;
}

int tim_add_results(PyObject *module)
{
    static PyMethodDef functions[] = {
        { "rows", rows, METH_O, NULL },
        { "snapshot", snapshot, METH_VARARGS, NULL },
        { "render", render, METH_VARARGS, NULL },
        { "clear", clear, METH_VARARGS, NULL },
        { 0 },
    };
    if (PyModule_AddIntConstant(module, "FLAT_JSON", TIMEMORY_RENDER_FLAT_JSON) < 0 ||
        PyModule_AddIntConstant(module, "TREE_JSON", TIMEMORY_RENDER_TREE_JSON) < 0 ||
        PyModule_AddIntConstant(module, "TABLES", TIMEMORY_RENDER_TABLES) < 0)
        return -1;
    return PyModule_AddFunctions(module, functions);
}
