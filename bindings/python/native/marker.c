/* The base of timemory.marker. It does here what the usual marker needs, and calls the subclass's
 * _bundle_type and _label for the rest. */
#include "laps.h"

#include <structmember.h>

#define TYPE_CAPSULE "timemory.bundle_type"

struct marker {
    PyObject ob_base;
    PyObject *components;
    PyObject *key;
    PyObject *mode;
    char add_args, is_class, report_at_exit;
    struct timemory_bundle_type *type; /* these two are NULL if they may differ from lap to lap */
    PyObject *label;
    struct tim_laps laps;
};

/* By their components, as a tuple or a str. The subclass fills it. */
static PyObject *known_types;
static PyObject *no_components, *no_key, *deferred_mode;

struct timemory_bundle_type *tim_bundle_type_of(PyObject *capsule)
{
    return PyCapsule_GetPointer(capsule, TYPE_CAPSULE);
}

/* Never freed, since a bundle's plan is not either. */
static PyObject *bundle_type(PyObject *module, PyObject *arguments)
{
    (void) module;
    const char *components;
    unsigned long long options;
    if (!PyArg_ParseTuple(arguments, "zK", &components, &options))
        return NULL;
    size_t size = components ? strlen(components) + 1 : 0;
    struct timemory_bundle_type *type = PyMem_Malloc(sizeof *type + size);
    if (!type)
        return PyErr_NoMemory();
    *type = (struct timemory_bundle_type) TIMEMORY_BUNDLE_TYPE_WITH(
        components ? memcpy(type + 1, components, size) : NULL, TIM_PYTHON_TAG, options);
    return PyCapsule_New(type, TYPE_CAPSULE, NULL);
}

PyObject *tim_label_of(PyObject *text)
{
    if (!PyUnicode_Check(text))
        return PyErr_Format(PyExc_TypeError, "a label is a str, not %s", Py_TYPE(text)->tp_name);
    PyObject *label = PyUnicode_AsEncodedString(text, "utf-8", "backslashreplace");
    if (label && PyBytes_AsStringAndSize(label, &(char *){ NULL }, NULL) < 0)
        Py_CLEAR(label);
    return label;
}

/* With NULL in `type` if the components are not to be asked for yet. */
static int ask_for_type(struct marker *self, bool is_lap, struct timemory_bundle_type **type)
{
    PyObject *capsule = PyObject_CallMethod(&self->ob_base, "_bundle_type", "i", is_lap);
    bool is_left = capsule == Py_None && !is_lap;
    *type = capsule && !is_left ? tim_bundle_type_of(capsule) : NULL;
    Py_XDECREF(capsule);
    return *type || is_left ? 0 : -1;
}

static int find_type(struct marker *self)
{
    PyObject *key = PyList_CheckExact(self->components) ? PyList_AsTuple(self->components)
                                                        : Py_NewRef(self->components);
    PyObject *capsule = key && !self->report_at_exit ? PyDict_GetItem(known_types, key) : NULL;
    Py_XDECREF(key);
    if (capsule)
        return (self->type = tim_bundle_type_of(capsule)) ? 0 : -1;
    return key ? ask_for_type(self, false, &self->type) : -1;
}

static bool mode_is(const struct marker *self, const char *mode)
{
    return PyUnicode_CompareWithASCIIString(self->mode, mode) == 0;
}

static int find_label(struct marker *self)
{
    Py_CLEAR(self->label);
    if (self->mode != deferred_mode && !mode_is(self, "defer") && !mode_is(self, "blank")) {
        if (mode_is(self, "basic") || mode_is(self, "full"))
            return 0;
        PyErr_Format(PyExc_ValueError, "the mode %R is not blank, basic, full or defer",
                     self->mode);
        return -1;
    }
    PyObject *label = tim_label_of(self->key);
    if (!label)
        return -1;
    const char *text = PyBytes_AS_STRING(label);
    if (self->add_args || !*text || *text == '/' || text[PyBytes_GET_SIZE(label) - 1] == '/')
        Py_DECREF(label);
    else
        self->label = label;
    return 0;
}

enum parameter {
    COMPONENTS,
    KEY,
    ADD_ARGS,
    IS_CLASS,
    REPORT_AT_EXIT,
    MODE,
    PARAMETERS,
};

static const char *const parameter_names[] = { "components",     "key",  "add_args", "is_class",
                                               "report_at_exit", "mode", NULL };
static PyObject *interned_names[PARAMETERS];

/* The usual call, with names from source code. The general parser would cost more than the lap. */
static bool match_quickly(PyObject *arguments, PyObject *keywords, PyObject *values[PARAMETERS])
{
    Py_ssize_t count = PyTuple_GET_SIZE(arguments);
    for (Py_ssize_t i = 0; i < count && i < PARAMETERS; i++)
        values[i] = PyTuple_GET_ITEM(arguments, i);
    PyObject *name, *value;
    for (Py_ssize_t place = 0; keywords && PyDict_Next(keywords, &place, &name, &value);) {
        Py_ssize_t i = count;
        while (i < PARAMETERS && interned_names[i] != name)
            i++;
        if (i >= PARAMETERS)
            return false;
        values[i] = value;
    }
    return count <= PARAMETERS && PyUnicode_Check(values[KEY]) && PyUnicode_Check(values[MODE]);
}

static int marker_init(PyObject *object, PyObject *arguments, PyObject *keywords)
{
    struct marker *self = (struct marker *) object;
    PyObject *values[] = { no_components, no_key, Py_False, Py_False, Py_False, deferred_mode };
    if (!match_quickly(arguments, keywords, values) &&
        !PyArg_ParseTupleAndKeywords(arguments, keywords, "|OUOOOU:marker",
                                     (char **) parameter_names, &values[COMPONENTS], &values[KEY],
                                     &values[ADD_ARGS], &values[IS_CLASS], &values[REPORT_AT_EXIT],
                                     &values[MODE]))
        return -1;
    char *flags[] = { &self->add_args, &self->is_class, &self->report_at_exit };
    for (size_t i = 0; i < Py_ARRAY_LENGTH(flags); i++) {
        int is_on = PyObject_IsTrue(values[ADD_ARGS + i]);
        if (is_on < 0)
            return -1;
        *flags[i] = (char) is_on;
    }
    Py_XSETREF(self->key, Py_NewRef(values[KEY]));
    Py_XSETREF(self->mode, Py_NewRef(values[MODE]));
    Py_XSETREF(self->components, Py_NewRef(values[COMPONENTS]));
    return find_label(self) < 0 ? -1 : find_type(self);
}

static PyObject *marker_start(PyObject *object, PyObject *unused)
{
    (void) unused;
    struct marker *self = (struct marker *) object;
    struct timemory_bundle_type *type = self->type;
    if (!type && ask_for_type(self, true, &type) < 0)
        return NULL;
    PyObject *label = Py_XNewRef(self->label);
    if (!label) {
        PyObject *text = PyObject_CallMethod(object, "_label", NULL);
        label = text ? tim_label_of(text) : NULL;
        Py_XDECREF(text);
    }
    int result = label ? tim_lap_begin(&self->laps, type, label, self->report_at_exit) : -1;
    Py_XDECREF(label);
    return result < 0 ? NULL : Py_NewRef(object);
}

static PyObject *marker_stop(PyObject *self, PyObject *unused)
{
    (void) unused;
    tim_lap_end(&((struct marker *) self)->laps);
    Py_RETURN_NONE;
}

static PyObject *marker_exit(PyObject *self, PyObject *const *arguments, Py_ssize_t count)
{
    (void) arguments, (void) count;
    return marker_stop(self, NULL);
}

static int marker_traverse(PyObject *self, visitproc visit, void *arg)
{
    Py_VISIT(((struct marker *) self)->components);
    return 0;
}

static void marker_dealloc(PyObject *object)
{
    struct marker *self = (struct marker *) object;
    PyObject_GC_UnTrack(object);
    if (self->laps.newest) {
        PyObject *kind, *error, *traceback;
        PyErr_Fetch(&kind, &error, &traceback);
        while (self->laps.newest)
            tim_lap_end(&self->laps);
        PyErr_Restore(kind, error, traceback);
    }
    Py_XDECREF(self->components);
    Py_XDECREF(self->key);
    Py_XDECREF(self->mode);
    Py_XDECREF(self->label);
    Py_TYPE(object)->tp_free(object);
}

static PyMethodDef marker_methods[] = {
    { "start", marker_start, METH_NOARGS, "Begins a lap, and returns the marker." },
    { "stop", marker_stop, METH_NOARGS, "Ends the lap that the calling code began." },
    { "__enter__", marker_start, METH_NOARGS, NULL },
    { "__exit__", TIM_METHOD(marker_exit), METH_FASTCALL, NULL },
    { 0 },
};

#define MEMBER(name, kind)                                         \
    {                                                              \
#name, kind, offsetof(struct marker, name), READONLY, NULL \
    }
static PyMemberDef marker_members[] = {
    MEMBER(components, T_OBJECT_EX),
    MEMBER(key, T_OBJECT_EX),
    MEMBER(mode, T_OBJECT_EX),
    MEMBER(add_args, T_BOOL),
    MEMBER(is_class, T_BOOL),
    MEMBER(report_at_exit, T_BOOL),
    { 0 },
};

static PyTypeObject marker_type = {
    .ob_base = { PyObject_HEAD_INIT(NULL) 0 },
    .tp_name = "timemory._native.Marker",
    .tp_basicsize = sizeof(struct marker),
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE | Py_TPFLAGS_HAVE_GC,
    .tp_new = PyType_GenericNew,
    .tp_init = marker_init,
    .tp_traverse = marker_traverse,
    .tp_dealloc = marker_dealloc,
    .tp_methods = marker_methods,
    .tp_members = marker_members,
};

int tim_add_markers(PyObject *module)
{
    static PyMethodDef functions[] = { { "bundle_type", bundle_type, METH_VARARGS, NULL }, { 0 } };

    for (int i = 0; i < PARAMETERS; i++)
        if (!(interned_names[i] = PyUnicode_InternFromString(parameter_names[i])))
            return -1;
    return !(known_types = PyDict_New()) || !(no_components = PyTuple_New(0)) ||
                   !(no_key = PyUnicode_FromString("")) ||
                   !(deferred_mode = PyUnicode_InternFromString("defer")) ||
                   PyModule_AddObjectRef(module, "marker_types", known_types) < 0 ||
                   PyModule_AddIntConstant(module, "LIGHTWEIGHT", TIMEMORY_LIGHTWEIGHT) < 0 ||
                   PyModule_AddIntConstant(module, "FLAT", TIMEMORY_FLAT_SCOPE) < 0 ||
                   PyModule_AddIntConstant(module, "TIMELINE", TIMEMORY_TIMELINE_SCOPE) < 0 ||
                   PyModule_AddType(module, &marker_type) < 0
               ? -1
               : PyModule_AddFunctions(module, functions);
}
