/* What a process knows of the `timemory run` above it, and how it leaves that one a note. A note is
 * a file named after its text, so one that a thousand processes leave is there once. */
#ifndef TIM_BASE_RUNNER_H
#define TIM_BASE_RUNNER_H

#include <stdbool.h>
#include <stdint.h>

/* <end of the delay>:<output folder>/runs/<run>/<folder of notes> */
#define TIM_RUNNER_VARIABLE "TIMEMORY_RUNNER"
/* The name of an ELF note that only the `timemory` command has. */
#define TIM_COMMAND_NOTE "timemory-command"
#define TIM_NOTES_PREFIX ".notes-"
#define TIM_NOTE_SIZE 1024

/* The first letter of a note's name. */
enum tim_note_kind {
    TIM_NOTE_WARNING = 'w',
    TIM_NOTE_MATCHED = 'm',   /* the text is a pattern of TIMEMORY_WRAP that has found a function */
    TIM_NOTE_WRAPPING = 'p',  /* the text is such a pattern, which one process found no use for */
    TIM_NOTE_FOLDER = 'f',    /* the text is the run's folder in another output folder */
    TIM_NOTE_FUNCTIONS = 'n', /* the process has taken some of TIMEMORY_FUNCTIONS */
    TIM_NOTE_PYTHON = 'y',    /* the process is an interpreter that `--python` has reached */
    TIM_NOTE_LAUNCH = 'l',    /* the text names a parallel launch */
    TIM_NOTE_VIEWS = 'v',     /* the process writes the 3.3 files */
};

/* Reads the variable, when the library is loaded. Returns whether there is a runner. */
bool tim_runner_attach(void);
/* The same with this as its value, which may be NULL. */
bool tim_runner_attach_to(const char *text);
bool tim_runner_is_present(void);
/* In nanoseconds since 1970; 0 without a delay. */
int64_t tim_runner_end_of_delay(void);
/* Whether this is the output folder that the runner chose. */
bool tim_runner_uses_folder(const char *folder);

/* False if nobody will read it: there is no runner, or it has ended. Any context; keeps errno. */
bool tim_runner_note(enum tim_note_kind kind, const char *text);
/* Whether this parallel launch is the first that the runner has heard of, or that is not known. */
bool tim_runner_adopts(const char *launch);

#endif
