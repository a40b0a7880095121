/* The function and line profilers. Python code chooses and labels what they measure, once for each
 * code object. Those of these that return a number give -1 with an exception. */
#ifndef TIM_PYTHON_PROFILERS_H
#define TIM_PYTHON_PROFILERS_H

#include "threads.h"

#define TIM_NOT_CHOSEN 1

/* What a chooser said of a function. */
struct tim_choice {
    uint64_t serial;                   /* of the chooser */
    struct timemory_bundle_type *type; /* NULL if it is not measured */
    /* Bytes, or a function that labels each call. For lines, a tuple with bytes for each. */
    PyObject *label;
    Py_ssize_t limit; /* the greatest depth; for lines, the number of the first */
};

/* Lasts as long as its code object. */
struct tim_code {
    struct tim_choice choices[TIM_PROFILERS];
    bool is_watched;
};

struct tim_chooser {
    bool is_on;
    bool takes_builtins;
    bool labels_calls; /* so it needs their frame objects */
    uint64_t serial;
    PyObject *choose;
};

extern struct tim_chooser tim_choosers[TIM_PROFILERS];

static inline bool tim_profiler_is_on(enum tim_profiler profiler)
{
    return tim_choosers[profiler].is_on;
}

static inline bool tim_profiles_builtins(void)
{
    return tim_profiler_is_on(TIM_FUNCTIONS) && tim_choosers[TIM_FUNCTIONS].takes_builtins;
}

/* choices.c. NULL with an exception. A choice is valid until Python code runs. */
struct tim_code *tim_code_of(PyCodeObject *code);
const struct tim_choice *tim_choice_for_code(enum tim_profiler profiler, PyCodeObject *code);
const struct tim_choice *tim_choice_for_builtin(PyObject *function, const PyMethodDef *definition);
/* Calls Python code of ours, unseen by wrappers. None if the stack has no room for that. */
PyObject *tim_ask(PyObject *function, PyObject *argument);

struct tim_frame {
    PyCodeObject *code;
    const void *identity; /* what tim_current_frame gives while it runs */
    PyObject *globals;    /* NULL if it is the current frame */
};

static inline struct tim_frame tim_running(PyCodeObject *code)
{
    return (struct tim_frame){ code, tim_current_frame(), NULL };
}

/* profilers.c. A frame begins or resumes; it returns, yields or raises. */
int tim_profile_enter(struct tim_frame frame);
int tim_profile_leave(struct tim_frame frame);
/* The part of that which concerns the line profiler, for the current frame. */
int tim_profile_last_line(void);
/* Returns TIM_NOT_CHOSEN if this line is of no interest until the chooser changes. */
int tim_profile_line(PyCodeObject *code, int line);
/* Anything may be passed; only built-in functions count. */
int tim_profile_builtin(PyObject *function, bool begins);

#endif
