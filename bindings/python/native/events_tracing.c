/* Each thread has its own hooks here. They remove themselves once they are of no use. */
#include "events.h"

#include "events_frames.h"
#include "laps.h"
#include "profilers.h"

#if !TIM_PYTHON_AT_LEAST(12)

#include <link.h>

static int on_profile(PyObject *unused, PyFrameObject *frame, int event, PyObject *argument);
static int on_trace(PyObject *unused, PyFrameObject *frame, int event, PyObject *argument);

/* What sys.getprofile and sys.gettrace return. Installed as Python hooks, by the threading module
 * or by a program that restores what it had saved, they put ours in their place. */
static PyObject *profile_adopter, *trace_adopter;

/* Calls that began under the hooks must end under them, so this lasts until the profiler stops. */
static bool hooks_functions;

static int pass_on(PyFrameObject *frame, int event, PyObject *argument)
{
    if (event != PyTrace_CALL && event != PyTrace_RETURN)
        return tim_profile_builtin(argument, event == PyTrace_C_CALL);
    struct tim_frame running = tim_running(tim_frame_code(frame));
    if (!tim_evaluates_frames)
        return event == PyTrace_CALL ? tim_profile_enter(running) : tim_profile_leave(running);
    /* The evaluator sees all but the first suspension of a frame that is older than it. */
    if (event == PyTrace_RETURN && running.code->co_flags & TIM_SUSPENDS && tim_current_thread)
        tim_laps_settle(tim_current_thread, true);
    return 0;
}

static int on_profile(PyObject *unused, PyFrameObject *frame, int event, PyObject *argument)
{
    (void) unused;
    int result = pass_on(frame, event, argument);
    if (result == 0 && !hooks_functions &&
        !(tim_current_thread && tim_current_thread->watched_laps))
        PyEval_SetProfile(NULL, NULL);
    return result;
}

static int on_trace(PyObject *unused, PyFrameObject *frame, int event, PyObject *argument)
{
    (void) unused, (void) argument;
    int result = 0;
    if (event == PyTrace_LINE)
        result = tim_profile_line(tim_frame_code(frame), PyFrame_GetLineNumber(frame));
    else if (event == PyTrace_RETURN)
        result = tim_profile_last_line();
    if (result >= 0 && !tim_profiler_is_on(TIM_LINES))
        PyEval_SetTrace(NULL, NULL);
    return result < 0 ? -1 : 0;
}

static PyObject *adopt_profile(PyObject *self, PyObject *arguments)
{
    (void) self;
    PyObject *frame, *argument;
    const char *event;
    if (!PyArg_ParseTuple(arguments, "O!sO", &PyFrame_Type, &frame, &event, &argument))
        return NULL;
    PyEval_SetProfile(on_profile, profile_adopter);
    int kind = strcmp(event, "call") == 0     ? PyTrace_CALL
               : strcmp(event, "return") == 0 ? PyTrace_RETURN
               : strcmp(event, "c_call") == 0 ? PyTrace_C_CALL
                                              : PyTrace_C_RETURN;
    return on_profile(NULL, (PyFrameObject *) frame, kind, argument) < 0 ? NULL
                                                                         : Py_NewRef(Py_None);
}

/* Its first event is a call, which is of no interest. */
static PyObject *adopt_trace(PyObject *self, PyObject *arguments)
{
    (void) self, (void) arguments;
    PyEval_SetTrace(on_trace, trace_adopter);
    Py_RETURN_NONE;
}

static bool make_adopters(void)
{
    static PyMethodDef profile = { "timemory_profile", adopt_profile, METH_VARARGS, NULL };
    static PyMethodDef trace = { "timemory_trace", adopt_trace, METH_VARARGS, NULL };

    if (!profile_adopter)
        profile_adopter = PyCFunction_New(&profile, NULL);
    if (!trace_adopter && profile_adopter)
        trace_adopter = PyCFunction_New(&trace, NULL);
    return trace_adopter != NULL;
}

/* The module's variables are set directly, so that a profiler sees no call of its setters. */
static int hook_new_threads(const char *variable, PyObject *adopter, bool is_on)
{
    PyObject *threading = PyDict_GetItemString(PyImport_GetModuleDict(), "threading");
    PyObject *variables =
        threading && PyModule_Check(threading) ? PyModule_GetDict(threading) : NULL;
    PyObject *present = variables ? PyDict_GetItemString(variables, variable) : NULL;
    return present == (is_on ? Py_None : adopter)
               ? PyDict_SetItemString(variables, variable, is_on ? adopter : Py_None)
               : 0;
}

static bool is_vacant(Py_tracefunc hook, const PyObject *object, const PyObject *adopter,
                      const char *setter)
{
    if (hook && object != adopter)
        tim_recorder->warn("a thread is not profiled, since another tool has used sys.%s there",
                           setter);
    return !hook;
}

static int set_hooks(void)
{
    bool functions = hooks_functions, lines = tim_profiler_is_on(TIM_LINES);
    if (!make_adopters() || hook_new_threads("_profile_hook", profile_adopter, functions) < 0 ||
        hook_new_threads("_trace_hook", trace_adopter, lines) < 0)
        return -1;
    for (PyThreadState *each = PyInterpreterState_ThreadHead(PyInterpreterState_Get()); each;
         each = PyThreadState_Next(each)) {
        if (functions &&
            is_vacant(each->c_profilefunc, each->c_profileobj, profile_adopter, "setprofile") &&
            _PyEval_SetProfile(each, on_profile, profile_adopter) < 0)
            return -1;
        if (lines && is_vacant(each->c_tracefunc, each->c_traceobj, trace_adopter, "settrace") &&
            _PyEval_SetTrace(each, on_trace, trace_adopter) < 0)
            return -1;
    }
    return 0;
}

int tim_events_follow_profilers(bool has_new_choice)
{
    (void) has_new_choice;
    const struct tim_chooser *chooser = &tim_choosers[TIM_FUNCTIONS];
    tim_evaluate_frames(chooser->is_on && !hooks_functions && !chooser->takes_builtins &&
                        !chooser->labels_calls);
    hooks_functions = chooser->is_on && !tim_evaluates_frames;
    return set_hooks();
}

int tim_fall_back_on_profile_hooks(void)
{
    hooks_functions = true;
    return tim_events_follow_profilers(false);
}

struct search {
    unsigned long long loads; /* of libraries, when the last search was made */
    bool is_first;
    int users;
};

/* The loader has relocated the addresses in a dynamic section, unless that is read-only. */
static bool links_timemory(const struct dl_phdr_info *object, const ElfW(Dyn) * entries)
{
    ElfW(Addr) names = 0;
    for (const ElfW(Dyn) *entry = entries; entry->d_tag != DT_NULL; entry++)
        names = entry->d_tag == DT_STRTAB ? entry->d_un.d_ptr : names;
    names += names < object->dlpi_addr ? object->dlpi_addr : 0;
    for (const ElfW(Dyn) *entry = entries; entry->d_tag != DT_NULL; entry++)
        if (names && entry->d_tag == DT_NEEDED &&
            strstr((const char *) names + entry->d_un.d_val, "timemory"))
            return true;
    return false;
}

static int count_users(struct dl_phdr_info *object, size_t size, void *argument)
{
    (void) size;
    struct search *search = argument;
    if (search->is_first && search->loads == object->dlpi_adds)
        return 1;
    if (search->is_first)
        search->users = tim_recorder->has_sources();
    search->is_first = false;
    search->loads = object->dlpi_adds;
    for (const ElfW(Phdr) *part = object->dlpi_phdr; part < object->dlpi_phdr + object->dlpi_phnum;
         part++)
        if (part->p_type == PT_DYNAMIC)
            search->users += links_timemory(object, (void *) (object->dlpi_addr + part->p_vaddr));
    return 0;
}

/* This extension is one user of the library, and wrappers and samplers count as another. */
static bool native_code_may_record(void)
{
    static struct search search;

    if (search.users <= 1) {
        search.is_first = true;
        tim_recorder->visit_libraries(count_users, &search);
    }
    return search.users > 1;
}

/* A profile hook slows all Python code, and markers find their parents without it. */
bool tim_events_watch(struct tim_thread *thread, PyCodeObject *code)
{
    (void) code;
    if (!native_code_may_record())
        return false;
    thread->watched_laps++;
    if (!PyThreadState_Get()->c_profilefunc && make_adopters())
        PyEval_SetProfile(on_profile, profile_adopter);
    PyErr_Clear();
    return true;
}

void tim_events_unwatch(struct tim_thread *thread)
{
    thread->watched_laps--;
}

#endif
