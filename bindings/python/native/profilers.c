/* What the profilers do at each event. */
#include "profilers.h"

#include "laps.h"

/* A frame's first line is not on the stack, and must not cost a search of a deep recursion. */
#define LONGEST_SEARCH_FOR_LINE 256

static bool lines_nest;

/* For `-m`, the packages above the module are imported before sys.argv has its path. */
static bool is_package_of_main(PyObject *globals)
{
    PyObject *words = PySys_GetObject("argv");
    PyObject *first =
        words && PyList_Check(words) && PyList_GET_SIZE(words) ? PyList_GET_ITEM(words, 0) : NULL;
    return first && PyUnicode_Check(first) && PyUnicode_CompareWithASCIIString(first, "-m") == 0 &&
           PyDict_GetItemString(globals, "__path__");
}

/* A prompt, or a program that embeds Python, runs one piece of __main__ after another. */
static __attribute__((noinline)) bool notices_main(struct tim_thread *thread,
                                                   struct tim_frame frame)
{
    if (frame.code->co_flags & CO_OPTIMIZED)
        return false;
    PyObject *main = PyDict_GetItemString(PyImport_GetModuleDict(), "__main__");
    PyObject *globals = frame.globals ? frame.globals : PyEval_GetGlobals();
    if (!(main && PyModule_Check(main) && globals == PyModule_GetDict(main)) &&
        !is_package_of_main(globals))
        return false;
    thread->is_muted = thread->awaits_main = false;
    thread->main_frame = frame.identity;
    return true;
}

static inline bool is_profiled(struct tim_thread *thread, enum tim_profiler profiler,
                               struct tim_frame frame)
{
    return tim_profiler_is_on(profiler) && (!thread->is_muted || notices_main(thread, frame));
}

/* What follows is the interpreter's own work, such as its shutdown. */
static inline void notice_end_of_main(struct tim_thread *thread, const void *frame)
{
    if (frame == thread->main_frame) {
        thread->is_muted = true;
        thread->main_frame = NULL;
    }
}

static inline struct tim_call *push(struct tim_calls *calls, const void *identity)
{
    if (calls->count == calls->capacity &&
        !tim_grow(&calls->items, calls->count, &calls->capacity, sizeof *calls->items))
        return NULL;
    struct tim_call *call = &calls->items[calls->count++];
    *call = (struct tim_call){ identity, calls->count > 1 ? call[-1].depth : 0, { { 0 } } };
    return call;
}

static inline void begin(struct tim_thread *thread, struct tim_call *call,
                         struct timemory_bundle_type *type, PyObject *label)
{
    if (!PyBytes_CheckExact(label))
        return;
    call->depth++;
    Py_INCREF(label); /* a component's Python code may let another thread change the choice */
    thread->library_calls++;
    timemory_bundle_begin(&call->bundle, type, PyBytes_AS_STRING(label));
    thread->library_calls--;
    Py_DECREF(label);
}

/* It is the innermost, unless greenlets take turns or it began before the profiler. */
static inline void end(struct tim_thread *thread, struct tim_calls *calls, const void *identity,
                       size_t longest_search)
{
    size_t above = 0, count = calls->count;
    for (longest_search = Py_MIN(longest_search, count); above < longest_search; above++) {
        struct tim_call *call = &calls->items[count - 1 - above];
        if (call->identity != identity)
            continue;
        thread->library_calls++;
        timemory_bundle_end(&call->bundle);
        thread->library_calls--;
        if (above)
            memmove(call, call + 1, above * sizeof *call);
        calls->count--;
        return;
    }
}

static __attribute__((noinline)) int
begin_with_own_label(struct tim_thread *thread, struct tim_choice choice, const void *identity)
{
    PyObject *frame = (PyObject *) PyEval_GetFrame();
    PyObject *label = frame ? tim_ask(choice.label, frame) : Py_NewRef(Py_None);
    struct tim_call *call = label && tim_profiler_is_on(TIM_FUNCTIONS)
                                ? push(&tim_thread()->calls[TIM_FUNCTIONS], identity)
                                : NULL;
    if (call && call->depth < (size_t) choice.limit)
        begin(thread, call, choice.type, label);
    Py_XDECREF(label);
    return label ? 0 : -1;
}

/* One that is not measured is on the stack too, so that its end finds it at once. */
static inline int begin_call(struct tim_thread *thread, const struct tim_choice *choice,
                             const void *identity)
{
    if (!choice)
        return -1;
    if (choice->type && !PyBytes_CheckExact(choice->label))
        return begin_with_own_label(thread, *choice, identity);
    struct tim_call *call = push(&thread->calls[TIM_FUNCTIONS], identity);
    if (call && choice->type && call->depth < (size_t) choice->limit)
        begin(thread, call, choice->type, choice->label);
    return 0;
}

int tim_profile_enter(struct tim_frame frame)
{
    struct tim_thread *thread = tim_thread();
    if (!thread)
        return -1;
    int result = 0;
    if (is_profiled(thread, TIM_FUNCTIONS, frame))
        result = begin_call(thread, tim_choice_for_code(TIM_FUNCTIONS, frame.code), frame.identity);
    if (frame.code->co_flags & TIM_SUSPENDS)
        tim_laps_settle(thread, false);
    return result;
}

static inline void end_line(struct tim_thread *thread, const void *frame)
{
    end(thread, &thread->calls[TIM_LINES], frame, LONGEST_SEARCH_FOR_LINE);
}

int tim_profile_leave(struct tim_frame frame)
{
    struct tim_thread *thread = tim_thread();
    if (!thread)
        return -1;
    end_line(thread, frame.identity);
    if (frame.code->co_flags & TIM_SUSPENDS)
        tim_laps_settle(thread, true);
    end(thread, &thread->calls[TIM_FUNCTIONS], frame.identity, SIZE_MAX);
    notice_end_of_main(thread, frame.identity);
    return 0;
}

int tim_profile_last_line(void)
{
    struct tim_thread *thread = tim_thread();
    if (!thread)
        return -1;
    end_line(thread, tim_current_frame());
    notice_end_of_main(thread, tim_current_frame());
    return 0;
}

int tim_profile_line(PyCodeObject *code, int line)
{
    struct tim_thread *thread = tim_thread();
    struct tim_frame frame = tim_running(code);
    if (!thread || !is_profiled(thread, TIM_LINES, frame))
        return thread ? 0 : -1;
    end_line(thread, frame.identity);
    const struct tim_choice *choice = tim_choice_for_code(TIM_LINES, code);
    if (!choice || !choice->type)
        return !choice ? -1 : choice->serial == tim_choosers[TIM_LINES].serial ? TIM_NOT_CHOSEN : 0;
    Py_ssize_t index = line - choice->limit;
    struct tim_call *call =
        PyTuple_Check(choice->label) && index >= 0 && index < PyTuple_GET_SIZE(choice->label)
            ? push(&thread->calls[TIM_LINES], frame.identity)
            : NULL;
    if (!call)
        return 0;
    /* At the top of the tree, and no parent: as in a flat profile, but on the inlined path. */
    bool is_flat = !lines_nest;
    if (is_flat)
        timemory_context_enter(NULL);
    begin(thread, call, choice->type, PyTuple_GET_ITEM(choice->label, index));
    if (is_flat)
        timemory_context_leave();
    return 0;
}

int tim_profile_builtin(PyObject *function, bool begins)
{
    if (begins && !tim_profiles_builtins())
        return 0;
    const PyMethodDef *definition =
        PyCFunction_Check(function)                 ? ((PyCFunctionObject *) function)->m_ml
        : Py_IS_TYPE(function, &PyMethodDescr_Type) ? ((PyMethodDescrObject *) function)->d_method
                                                    : NULL;
    struct tim_thread *thread = tim_thread();
    if (!thread || !definition || thread->is_muted)
        return thread ? 0 : -1;
    if (begins)
        return begin_call(thread, tim_choice_for_builtin(function, definition), definition);
    end(thread, &thread->calls[TIM_FUNCTIONS], definition, 1);
    return 0;
}

static PyObject *await_main(PyObject *module, PyObject *unused)
{
    (void) module, (void) unused;
    /* It imports sitecustomize too, and would take the main interpreter's profiler away. */
    if (PyInterpreterState_Get() != PyInterpreterState_Main())
        return PyErr_Format(PyExc_ImportError, "a sub-interpreter cannot be profiled");
    struct tim_thread *thread = tim_thread();
    if (!thread)
        return NULL;
    thread->is_muted = thread->awaits_main = true;
    Py_RETURN_NONE;
}

static PyObject *nest_lines(PyObject *Py_UNUSED(module), PyObject *on)
{
    bool before = lines_nest;
    lines_nest = on == Py_True;
    return PyBool_FromLong(before);
}

/* Switch.stop and Switch.__exit__. After an interrupt, a second call completes the first. */
static PyObject *stop_switch(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *self = PyTuple_GetItem(arguments, 0);
    PyObject *chosen = self ? PyList_New(0) : NULL;
    if (!chosen)
        return NULL;
    PyObject *result = PyObject_CallMethod(self, "_stop", "O", chosen);
    if (!result) {
        PyObject *type, *error, *traceback;
        PyErr_Fetch(&type, &error, &traceback);
        Py_XDECREF(PyObject_CallMethod(self, "_stop", "O", chosen));
        PyErr_Restore(type, error, traceback);
    }
    Py_DECREF(chosen);
    return result;
}

static int add_stop_switch(PyObject *module)
{
    static PyMethodDef definition = { "stop", stop_switch, METH_VARARGS,
                                      "Undoes the latest start." };

    PyObject *function = PyCFunction_New(&definition, module);
    PyObject *method = function ? PyInstanceMethod_New(function) : NULL;
    int result = PyModule_AddObjectRef(module, "stop_switch", method);
    Py_XDECREF(function);
    Py_XDECREF(method);
    return result;
}

int tim_add_profilers(PyObject *module)
{
    static PyMethodDef functions[] = {
        { "await_main", await_main, METH_NOARGS, NULL },
        { "mute_threads", tim_mute_threads, METH_VARARGS, NULL },
        { "nest_lines", nest_lines, METH_O, NULL },
        { 0 },
    };

    return add_stop_switch(module) < 0 ? -1 : PyModule_AddFunctions(module, functions);
}
