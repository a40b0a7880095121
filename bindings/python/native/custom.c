/* Components written in Python. Each hook calls a method of the component's driver, which is in
 * timemory/_custom.py, and keeps what `begin` returns for `end`. */
#include "threads.h"

#include <sys/syscall.h>

/* A wrapped call may come from the middle of the interpreter. A thread that Python does not know
 * could wait for ever for the GIL, as the workers of a parallel loop would. */
static const char *obstacle(void)
{
    if (!Py_IsInitialized())
        return "after the interpreter's end";
    if (tim_current_thread && tim_current_thread->is_in_component)
        return "inside another";
    if (tim_current_thread && tim_current_thread->library_calls)
        return NULL;
    if (!PyGILState_GetThisThreadState())
        return "on a thread that Python does not know";
    if (*timemory_setting_get("WRAP") || *timemory_setting_get("FUNCTIONS"))
        return "in native regions while functions are wrapped or patched";
    return NULL;
}

static bool store_numbers(PyObject *numbers, const struct timemory_instance *self,
                          union timemory_number *into)
{
    if (!numbers || !PyTuple_Check(numbers) ||
        PyTuple_GET_SIZE(numbers) != (Py_ssize_t) self->component->value_count)
        return false;
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(numbers); i++)
        into[i].real = PyFloat_AsDouble(PyTuple_GET_ITEM(numbers, i));
    return !PyErr_Occurred();
}

static bool ask_driver(struct timemory_instance *self, int operation)
{
    PyObject *driver = self->component->data;
    PyObject **lap = self->state;
    if (operation == TIMEMORY_START) {
        Py_XSETREF(*lap, PyObject_CallMethod(driver, "begin", "N", tim_str_of(self->label)));
        return *lap && *lap != Py_None;
    }
    PyObject *numbers = operation == TIMEMORY_RECORD ? PyObject_CallMethod(driver, "record", NULL)
                        : *lap ? PyObject_CallMethod(driver, "end", "(O)", *lap)
                               : NULL;
    if (operation == TIMEMORY_STOP)
        Py_CLEAR(*lap);
    bool is_stored =
        store_numbers(numbers, self, operation == TIMEMORY_RECORD ? self->result : self->value);
    Py_XDECREF(numbers);
    return is_stored;
}

static int raise_again(void *error)
{
    PyErr_SetObject((PyObject *) Py_TYPE(error), error);
    Py_DECREF(error);
    return -1;
}

/* The driver deals with ordinary exceptions. The others, such as an interrupt or the sys.exit of a
 * signal handler, are meant for the program. Only the main thread runs pending calls. */
static void pass_on_exception(PyObject *driver)
{
    if (PyErr_ExceptionMatches(PyExc_Exception)) {
        PyErr_WriteUnraisable(driver);
        return;
    }
    PyObject *kind, *error, *traceback;
    PyErr_Fetch(&kind, &error, &traceback);
    PyErr_NormalizeException(&kind, &error, &traceback);
    if (syscall(SYS_gettid) != getpid() || Py_AddPendingCall(raise_again, error) < 0) {
        PyThreadState_SetAsyncExc(PyThread_get_thread_ident(), kind);
        Py_DECREF(error);
    }
    Py_DECREF(kind);
    Py_XDECREF(traceback);
}

static void run_hook(struct timemory_instance *self, int operation)
{
    const char *reason = obstacle();
    if (reason) {
        tim_recorder->warn("the Python component '%s' cannot run %s", self->component->name,
                           reason);
        self->error = -ECANCELED;
        return;
    }
    PyGILState_STATE lock = PyGILState_Ensure();
    PyObject *kind, *error, *traceback;
    PyErr_Fetch(&kind, &error, &traceback);
    /* Chores must wait, since the recorder is busy. */
    struct tim_thread *thread = tim_current_thread ? tim_current_thread : tim_thread();
    if (thread) {
        thread->is_in_component = true;
        PyThreadState_EnterTracing(PyThreadState_Get());
        if (!ask_driver(self, operation) && operation != TIMEMORY_RECORD)
            self->error = -ECANCELED;
        if (PyErr_Occurred())
            pass_on_exception(self->component->data);
        PyThreadState_LeaveTracing(PyThreadState_Get());
        thread->is_in_component = false;
    } else {
        self->error = -ENOMEM;
    }
    PyErr_Restore(kind, error, traceback);
    PyGILState_Release(lock);
}

static void start(struct timemory_instance *self)
{
    run_hook(self, TIMEMORY_START);
}

static void stop(struct timemory_instance *self)
{
    run_hook(self, TIMEMORY_STOP);
}

static void record(struct timemory_instance *self)
{
    run_hook(self, TIMEMORY_RECORD);
}

static PyObject *register_component(PyObject *module, PyObject *arguments)
{
    (void) module;
    struct timemory_value values[TIMEMORY_MAX_VALUES];
    struct timemory_value common = { .type = TIMEMORY_TYPE_REAL };
    struct timemory_component component = {
        .size = sizeof component,
        .tags = TIM_PYTHON_TAG,
        .operations = { [TIMEMORY_START] = start, [TIMEMORY_STOP] = stop },
        .state_size = sizeof(PyObject *),
    };
    PyObject *driver, *names;
    int records;
    if (!PyArg_ParseTuple(arguments, "OszO!zIIp", &driver, &component.name, &component.description,
                          &PyTuple_Type, &names, &common.unit, &common.quantity, &common.merge,
                          &records))
        return NULL;
    if (PyTuple_GET_SIZE(names) > TIMEMORY_MAX_VALUES)
        return PyErr_Format(PyExc_ValueError, "a component has %d values at most",
                            TIMEMORY_MAX_VALUES);
    for (; component.value_count < PyTuple_GET_SIZE(names); component.value_count++) {
        values[component.value_count] = common;
        if (!(values[component.value_count].name =
                  tim_text_of(PyTuple_GET_ITEM(names, component.value_count))))
            return NULL;
    }
    component.values = component.value_count ? values : NULL;
    component.operations[TIMEMORY_RECORD] = records ? record : NULL;
    component.data = driver;
    int result = timemory_component_register(&component);
    if (result < 0)
        return PyErr_Format(PyExc_ValueError, "cannot register the component '%s': %s",
                            component.name,
                            result == -EEXIST   ? "the name is taken"
                            : result == -EINVAL ? "its name or one of its texts is not allowed"
                                                : "there is no room for more");
    Py_INCREF(driver);
    Py_RETURN_NONE;
}

int tim_add_custom(PyObject *module)
{
    static PyMethodDef functions[] = {
        { "register_component", register_component, METH_VARARGS, NULL },
        { 0 },
    };

    return PyModule_AddFunctions(module, functions);
}
