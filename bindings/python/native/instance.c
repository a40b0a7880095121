/* One component that the program starts, stops and reads itself: a lightweight bundle. */
#include "native.h"

#define MOST_ARGUMENTS 8

struct instance {
    PyObject ob_base;
    struct timemory_bundle bundle;
    const struct timemory_component *component;
    PyObject *label;
    unsigned long owner; /* the thread that has pushed it, or 0 */
    bool is_in_use;      /* a hook in Python lets other threads, and itself, call it meanwhile */
};

static PyTypeObject instance_type;

static bool claim_to_read(struct instance *self)
{
    if (self->is_in_use) {
        PyErr_SetString(PyExc_RuntimeError, "the component is in the middle of another call");
        return false;
    }
    self->is_in_use = true;
    tim_python_call_begin();
    return true;
}

static bool claim(struct instance *self)
{
    if (self->owner && self->owner != PyThread_get_thread_ident()) {
        PyErr_SetString(PyExc_RuntimeError, "another thread has pushed the component");
        return false;
    }
    return claim_to_read(self);
}

static void release(struct instance *self)
{
    tim_python_call_end();
    self->is_in_use = false;
}

/* NULL if the component is unavailable. */
static struct timemory_instance *member_of(struct instance *self)
{
    return timemory_bundle_member(&self->bundle, self->component->name);
}

static PyObject *create(PyTypeObject *type, PyObject *arguments, PyObject *keywords)
{
    static char *names[] = { "component", "label", NULL };

    PyObject *name, *label;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "OO", names, &name, &label))
        return NULL;
    const struct timemory_component *component = tim_component_of(name);
    const char *text = component ? tim_text_of(label) : NULL;
    /* Our own str cannot be part of a cycle. */
    PyObject *plain = text ? PyUnicode_FromObject(label) : NULL;
    struct instance *self = plain ? (struct instance *) type->tp_alloc(type, 0) : NULL;
    if (!self) {
        Py_XDECREF(plain);
        return NULL;
    }
    self->component = component;
    self->label = plain;
    struct timemory_bundle_type kind =
        TIMEMORY_BUNDLE_TYPE_WITH(component->name, NULL, TIMEMORY_LIGHTWEIGHT);
    claim(self);
    timemory_bundle_init(&self->bundle, &kind, text);
    release(self);
    return (PyObject *) self;
}

/* If another thread has pushed it, the library leaves the lap and its memory to that thread. */
static void destroy(struct instance *self)
{
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    tim_python_call_begin();
    timemory_bundle_destroy(&self->bundle);
    tim_python_call_end();
    PyErr_Restore(type, value, traceback);
    Py_XDECREF(self->label);
    Py_TYPE(self)->tp_free(self);
}

static bool convert_integer(PyObject *object, struct timemory_argument *argument)
{
    PyObject *whole = PyNumber_Index(object);
    if (!whole)
        return false;
    int overflow;
    long long number = PyLong_AsLongLongAndOverflow(whole, &overflow);
    *argument =
        overflow ? timemory_unsigned(PyLong_AsUnsignedLongLong(whole)) : timemory_integer(number);
    Py_DECREF(whole);
    return !PyErr_Occurred();
}

static bool convert(PyObject *object, bool takes_text, struct timemory_argument *argument)
{
    if (PyIndex_Check(object))
        return convert_integer(object, argument);
    *argument = takes_text && PyUnicode_Check(object) ? timemory_text(tim_text_of(object))
                                                      : timemory_real(PyFloat_AsDouble(object));
    return !PyErr_Occurred();
}

static bool takes_stream(const struct timemory_component *component)
{
    return component->enumerator == TIMEMORY_CUDA_EVENT_idx ||
           component->enumerator == TIMEMORY_HIP_EVENT_idx;
}

static PyObject *apply(struct instance *self, int operation, PyObject *const *given,
                       Py_ssize_t count)
{
    struct timemory_argument arguments[MOST_ARGUMENTS];
    if (count > MOST_ARGUMENTS)
        return PyErr_Format(PyExc_TypeError, "expected at most %d arguments", MOST_ARGUMENTS);
    for (Py_ssize_t i = 0; i < count; i++)
        if (!convert(given[i], !(self->component->flags & TIMEMORY_TRACKS_DATA), &arguments[i]))
            return NULL;
    if (count > 0 && takes_stream(self->component) && PyIndex_Check(given[0]))
        arguments[0] = timemory_stream((void *) (uintptr_t) arguments[0].as.integer);
    if (!claim(self))
        return NULL;
    timemory_bundle_apply(&self->bundle, operation, count ? arguments : NULL, (size_t) count);
    release(self);
    return Py_NewRef(self);
}

#define OPERATION(name, operation)                                                         \
    static PyObject *name(struct instance *self, PyObject *const *given, Py_ssize_t count) \
    {                                                                                      \
        return apply(self, operation, given, count);                                       \
    }
OPERATION(start, TIMEMORY_START)
OPERATION(stop, TIMEMORY_STOP)
OPERATION(measure, TIMEMORY_MEASURE)
OPERATION(mark_begin, TIMEMORY_MARK_BEGIN)
OPERATION(mark_end, TIMEMORY_MARK_END)
OPERATION(store, TIMEMORY_STORE)

static PyObject *change(struct instance *self, void (*how)(struct timemory_bundle *),
                        unsigned long owner)
{
    if (!claim(self))
        return NULL;
    how(&self->bundle);
    self->owner = owner;
    release(self);
    return Py_NewRef(self);
}

static PyObject *push(struct instance *self, PyObject *Py_UNUSED(none))
{
    return change(self, timemory_bundle_push, PyThread_get_thread_ident());
}

static PyObject *pop(struct instance *self, PyObject *Py_UNUSED(none))
{
    return change(self, timemory_bundle_pop, 0);
}

static PyObject *reset(struct instance *self, PyObject *Py_UNUSED(none))
{
    return change(self, timemory_bundle_reset, self->owner);
}

static PyObject *raw_number(const struct timemory_value *value, union timemory_number number)
{
    if (value->type == TIMEMORY_TYPE_REAL || value->rule == TIMEMORY_RULE_RATIO)
        return PyFloat_FromDouble(number.real);
    return value->type == TIMEMORY_TYPE_UNSIGNED
               ? PyLong_FromUnsignedLongLong((uint64_t) number.integer)
               : PyLong_FromLongLong(number.integer);
}

enum reading {
    TOTAL,
    RAW_TOTAL,
    LEVEL,
};

static PyObject *number_of(const struct timemory_instance *member, uint32_t index,
                           enum reading reading)
{
    const struct timemory_value *value = &member->component->values[index];
    if (reading == LEVEL)
        return raw_number(value, member->result[index]);
    /* A count stays an int, with all of its digits. */
    bool is_count = value->quantity == TIMEMORY_QUANTITY_PLAIN &&
                    !member->component->operations[TIMEMORY_GET] &&
                    tim_recorder->unit(value, NULL, 0) == 1;
    return reading == RAW_TOTAL || is_count ? raw_number(value, member->total[index])
                                            : PyFloat_FromDouble(member->result[index].real);
}

/* None, one number, or a tuple of several. */
static PyObject *numbers_of(const struct timemory_instance *member, enum reading reading)
{
    uint32_t count = member ? member->component->value_count : 0;
    if (count < 2)
        return count ? number_of(member, 0, reading) : Py_NewRef(Py_None);
    PyObject *numbers = PyTuple_New(count);
    for (uint32_t i = 0; numbers && i < count; i++) {
        PyObject *number = number_of(member, i, reading);
        if (!number || PyTuple_SetItem(numbers, i, number) < 0)
            Py_CLEAR(numbers);
    }
    return numbers;
}

static PyObject *take(struct instance *self, enum reading reading)
{
    if (!claim_to_read(self))
        return NULL;
    struct timemory_instance *member = member_of(self);
    if (reading != LEVEL && self->component->flags & TIMEMORY_TOTAL_AT_GET) {
        /* The device may be waiting for a callback in Python. */
        PyThreadState *thread = PyEval_SaveThread();
        timemory_instance_apply(member, TIMEMORY_GET, NULL, 0);
        PyEval_RestoreThread(thread);
    } else if (reading != RAW_TOTAL) {
        timemory_instance_apply(member, reading == LEVEL ? TIMEMORY_RECORD : TIMEMORY_GET, NULL, 0);
    }
    PyObject *numbers = numbers_of(member, reading);
    release(self);
    return numbers;
}

static PyObject *get(struct instance *self, PyObject *Py_UNUSED(none))
{
    return take(self, TOTAL);
}

static PyObject *get_raw(struct instance *self, PyObject *Py_UNUSED(none))
{
    return take(self, RAW_TOTAL);
}

static PyObject *level(struct instance *self, PyObject *Py_UNUSED(none))
{
    return take(self, LEVEL);
}

static PyObject *laps(struct instance *self, PyObject *Py_UNUSED(none))
{
    if (!claim_to_read(self))
        return NULL;
    const struct timemory_instance *member = member_of(self);
    uint64_t count = member ? member->laps : 0;
    release(self);
    return PyLong_FromUnsignedLongLong(count);
}

static PyObject *key(struct instance *self, PyObject *Py_UNUSED(none))
{
    return Py_NewRef(self->label);
}

static PyObject *combine(struct instance *self, PyObject *arguments)
{
    struct instance *other;
    int sign;
    if (!PyArg_ParseTuple(arguments, "O!i", &instance_type, &other, &sign) || !claim(self))
        return NULL;
    bool has_both = other == self || claim_to_read(other);
    if (has_both)
        timemory_bundle_combine(&self->bundle, &other->bundle, sign);
    if (has_both && other != self)
        release(other);
    release(self);
    return has_both ? Py_NewRef(self) : NULL;
}

static PyObject *describe(struct instance *self)
{
    if (!claim_to_read(self))
        return NULL;
    size_t size = timemory_bundle_format(&self->bundle, NULL, 0) + 1;
    char *line = PyMem_Malloc(size);
    if (line)
        timemory_bundle_format(&self->bundle, line, size);
    release(self);
    PyObject *text = line ? tim_str_of(line) : PyErr_NoMemory();
    PyMem_Free(line);
    return text;
}

static PyMethodDef methods[] = {
    { "start", TIM_METHOD(start), METH_FASTCALL, "Begins a lap." },
    { "stop", TIM_METHOD(stop), METH_FASTCALL, "Ends the lap, and adds it to the total." },
    { "measure", TIM_METHOD(measure), METH_FASTCALL, "Makes the present reading the total." },
    { "mark_begin", TIM_METHOD(mark_begin), METH_FASTCALL, "Begins an interval within the lap." },
    { "mark_end", TIM_METHOD(mark_end), METH_FASTCALL, "Ends that interval." },
    { "store", TIM_METHOD(store), METH_FASTCALL, "Gives numbers or texts to the component." },
    { "push", TIM_METHOD(push), METH_NOARGS, "Enters its row of the tree, and zeroes the total." },
    { "pop", TIM_METHOD(pop), METH_NOARGS, "Stops it, and leaves its row." },
    { "reset", TIM_METHOD(reset), METH_NOARGS, "Zeroes the total and the laps." },
    { "get", TIM_METHOD(get), METH_NOARGS, "The total, in the unit of the reports." },
    { "get_raw", TIM_METHOD(get_raw), METH_NOARGS, "The total, in nanoseconds or bytes." },
    { "laps", TIM_METHOD(laps), METH_NOARGS, "How many laps the total has." },
    { "key", TIM_METHOD(key), METH_NOARGS, "The label of its row." },
    { "_level", TIM_METHOD(level), METH_NOARGS, NULL },
    { "_combine", TIM_METHOD(combine), METH_VARARGS, NULL },
    { 0 },
};

static PyTypeObject instance_type = {
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "timemory._native.Instance",
    .tp_basicsize = sizeof(struct instance),
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE,
    .tp_new = create,
    .tp_dealloc = (destructor) destroy,
    .tp_str = (reprfunc) describe,
    .tp_methods = methods,
};

int tim_add_instance(PyObject *module)
{
    return PyModule_AddType(module, &instance_type);
}
