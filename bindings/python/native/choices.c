/* Starting and stopping the profilers, and remembering what their choosers have said. */
#include "profilers.h"

#include "events.h"

#define RECURSION_HEADROOM 100

struct tim_chooser tim_choosers[TIM_PROFILERS];

static Py_ssize_t extra_index;
static PyObject *builtin_answers; /* by the address of the definition */
static const struct tim_choice nothing;

static void forget_code(void *extra)
{
    struct tim_code *known = extra;
    for (int profiler = 0; known && profiler < TIM_PROFILERS; profiler++)
        Py_XDECREF(known->choices[profiler].label);
    PyMem_Free(known);
}

struct tim_code *tim_code_of(PyCodeObject *code)
{
    void *known = NULL;
    if (PyUnstable_Code_GetExtra((PyObject *) code, extra_index, &known) < 0 || known)
        return known;
    known = PyMem_Calloc(1, sizeof(struct tim_code));
    if (known && PyUnstable_Code_SetExtra((PyObject *) code, extra_index, known) == 0)
        return known;
    PyMem_Free(known);
    return (struct tim_code *) PyErr_NoMemory();
}

/* The program's own recursion limit is raised meanwhile, or its deepest calls would be missed. Any
 * other exception is the program's, from one of its signal handlers. */
PyObject *tim_ask(PyObject *function, PyObject *argument)
{
    PyThreadState *state = PyThreadState_Get();
    Py_INCREF(function);
    timemory_gotcha_suppress(true);
    tim_allow_deeper_calls(state, RECURSION_HEADROOM);
    PyThreadState_EnterTracing(state);
    PyObject *answer = PyObject_CallOneArg(function, argument);
    PyThreadState_LeaveTracing(state);
    tim_allow_deeper_calls(state, -RECURSION_HEADROOM);
    timemory_gotcha_suppress(false);
    Py_DECREF(function);
    if (answer || !PyErr_ExceptionMatches(PyExc_RecursionError))
        return answer;
    PyErr_Clear();
    Py_RETURN_NONE;
}

/* The label is borrowed. */
static bool read_answer(PyObject *answer, struct tim_choice *choice)
{
    PyObject *type;
    if (answer == Py_None)
        return true;
    return PyArg_Parse(answer, "(OOn)", &type, &choice->label, &choice->limit) &&
           (choice->type = tim_bundle_type_of(type));
}

static __attribute__((noinline)) const struct tim_choice *
choose(const struct tim_chooser *chooser, PyCodeObject *code, struct tim_choice *kept)
{
    struct tim_choice choice = { .serial = chooser->serial };
    PyObject *answer = tim_ask(chooser->choose, (PyObject *) code);
    bool is_read = answer && read_answer(answer, &choice);
    if (is_read) {
        PyObject *old_label = kept->label;
        Py_XINCREF(choice.label);
        *kept = choice;
        Py_XDECREF(old_label);
    }
    Py_XDECREF(answer);
    return !is_read ? NULL : chooser->is_on ? kept : &nothing;
}

const struct tim_choice *tim_choice_for_code(enum tim_profiler profiler, PyCodeObject *code)
{
    struct tim_code *known = tim_code_of(code);
    if (!known)
        return NULL;
    struct tim_choice *kept = &known->choices[profiler];
    return kept->serial == tim_choosers[profiler].serial
               ? kept
               : choose(&tim_choosers[profiler], code, kept);
}

const struct tim_choice *tim_choice_for_builtin(PyObject *function, const PyMethodDef *definition)
{
    static struct tim_choice choice;

    PyObject *key = PyLong_FromVoidPtr((void *) definition);
    PyObject *answer = key ? PyDict_GetItem(builtin_answers, key) : NULL;
    if (key && !answer && (answer = tim_ask(tim_choosers[TIM_FUNCTIONS].choose, function))) {
        bool is_kept = PyDict_SetItem(builtin_answers, key, answer) == 0;
        Py_DECREF(answer);
        answer = is_kept ? answer : NULL;
    }
    Py_XDECREF(key);
    choice = nothing;
    if (!answer || !read_answer(answer, &choice))
        return NULL;
    return tim_profiler_is_on(TIM_FUNCTIONS) ? &choice : &nothing;
}

static void stop_all_threads(enum tim_profiler profiler)
{
    uint64_t now = tim_recorder->ticks();
    for (struct tim_thread *thread = tim_live_threads; thread; thread = thread->next) {
        if (thread->calls[profiler].count && !thread->calls[profiler].stopped_at) {
            thread->calls[profiler].stopped_at = now;
            thread->has_chores = true;
        }
    }
}

/* Answers stay valid for as long as the same chooser is passed, also after a pause. */
static PyObject *set_chooser(PyObject *module, PyObject *arguments)
{
    (void) module;
    int is_for_lines, takes_builtins, labels_calls;
    PyObject *function;
    if (!PyArg_ParseTuple(arguments, "pOpp", &is_for_lines, &function, &takes_builtins,
                          &labels_calls))
        return NULL;
    enum tim_profiler profiler = is_for_lines ? TIM_LINES : TIM_FUNCTIONS;
    struct tim_chooser *chooser = &tim_choosers[profiler];
    bool is_new = function != Py_None && function != chooser->choose;
    chooser->is_on = function != Py_None;
    chooser->takes_builtins = takes_builtins;
    chooser->labels_calls = labels_calls;
    if (!chooser->is_on)
        stop_all_threads(profiler);
    if (is_new) {
        if (!chooser->serial)
            tim_recorder->add_default_members("user_profiler_bundle", "wall_clock");
        chooser->serial++;
        PyDict_Clear(builtin_answers);
        Py_XSETREF(chooser->choose, Py_NewRef(function));
    }
    struct tim_thread *thread = tim_thread();
    if (thread && chooser->is_on && !thread->awaits_main)
        thread->is_muted = false;
    if (thread && tim_events_follow_profilers(is_new && is_for_lines) == 0)
        Py_RETURN_NONE;
    chooser->is_on = false;
    return NULL;
}

int tim_add_choices(PyObject *module)
{
    static PyMethodDef functions[] = {
        { "set_chooser", set_chooser, METH_VARARGS, NULL },
        { 0 },
    };

    if ((extra_index = PyUnstable_Eval_RequestCodeExtraIndex(forget_code)) < 0) {
        PyErr_SetString(PyExc_ImportError, "code objects have no room for another tool");
        return -1;
    }
    return (builtin_answers = PyDict_New()) ? PyModule_AddFunctions(module, functions) : -1;
}
