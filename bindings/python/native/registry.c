/* Which components there are, and what they measure. */
#include "native.h"

#define UNIT_SIZE 32

const struct timemory_component *tim_component_of(PyObject *name)
{
    const char *text = tim_text_of(name);
    const struct timemory_component *component = text ? timemory_component_find(text) : NULL;
    if (text && !component)
        PyErr_Format(PyExc_ValueError, "%R is not a component", name);
    return component;
}

static const char *label_of(const struct timemory_component *component)
{
    return component->label ? component->label : component->name;
}

static PyObject *describe(const struct timemory_component *component)
{
    return Py_BuildValue("siNNN", component->name, component->enumerator,
                         tim_str_of(label_of(component)),
                         tim_str_of(component->description ? component->description : ""),
                         PyBool_FromLong(component->flags & TIMEMORY_TRACKS_DATA));
}

static PyObject *component_find(PyObject *Py_UNUSED(module), PyObject *name)
{
    const char *text = tim_text_of(name);
    if (!text)
        return NULL;
    const struct timemory_component *component = timemory_component_find(text);
    return component ? describe(component) : Py_NewRef(Py_None);
}

static PyObject *component_table(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(none))
{
    PyObject *table = PyList_New(0);
    for (const struct timemory_component *each = NULL;
         table && (each = timemory_component_next(each));)
        if (tim_append_new(table, describe(each)) < 0)
            Py_CLEAR(table);
    return table;
}

static PyObject *component_labels(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(none))
{
    PyObject *labels = PyList_New(0);
    for (int number = 0; labels && number < tim_recorder->component_numbers; number++) {
        const struct timemory_component *each = tim_recorder->component_at(number);
        if (each && each->enumerator == number &&
            tim_append_new(labels, tim_str_of(label_of(each))) < 0)
            Py_CLEAR(labels);
    }
    return labels;
}

static PyObject *component_unavailable(PyObject *Py_UNUSED(module), PyObject *name)
{
    const struct timemory_component *component = tim_component_of(name);
    if (!component)
        return NULL;
    tim_python_call_begin();
    const char *reason = timemory_component_unavailable(component);
    tim_python_call_end();
    return reason ? tim_str_of(reason) : Py_NewRef(Py_None);
}

static PyObject *component_units(PyObject *Py_UNUSED(module), PyObject *name)
{
    const struct timemory_component *component = tim_component_of(name);
    PyObject *units = component ? PyList_New(0) : NULL;
    for (uint32_t i = 0; units && i < component->value_count; i++) {
        char unit[UNIT_SIZE];
        double size = tim_recorder->unit(&component->values[i], unit, sizeof unit);
        if (tim_append_new(units, Py_BuildValue("Nd", tim_str_of(unit), size)) < 0)
            Py_CLEAR(units);
    }
    return units;
}

int tim_add_registry(PyObject *module)
{
    static PyMethodDef functions[] = {
        { "component_find", component_find, METH_O, NULL },
        { "component_table", component_table, METH_NOARGS, NULL },
        { "component_labels", component_labels, METH_NOARGS, NULL },
        { "component_unavailable", component_unavailable, METH_O, NULL },
        { "component_units", component_units, METH_O, NULL },
        { 0 },
    };
    return PyModule_AddFunctions(module, functions);
}
