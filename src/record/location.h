/* Where this process's profile and reports go. The caller holds tim_lock. */
#ifndef TIM_RECORD_LOCATION_H
#define TIM_RECORD_LOCATION_H

#include <limits.h>
#include <stdbool.h>

/* Resolves the output folder against the working directory, if its setting is new. Returns whether
 * it is another folder now. */
bool tim_location_follow_settings(void);
/* The absolute folder; as the user gave it if it cannot be resolved. */
const char *tim_location_folder(void);
/* As the user gave it, if that still leads to the same place. */
const char *tim_location_short_folder(void);

/* Creates the run's folder and tries for the plain file names. Returns 0 or a negative errno value.
 * Repeating it is harmless. */
int tim_location_claim(void);
bool tim_location_is_first_of_run(void);
/* Whether this process writes wall.txt, rather than wall-<pid>.txt. Restores a lock that the host
 * has closed. */
bool tim_location_has_plain_names(void);

/* <folder>/runs/<run>, and in it <host>-<pid>-<n>.tim. Return 0 or -ENAMETOOLONG. */
int tim_location_run_folder(char path[PATH_MAX], const char *folder);
int tim_location_profile_name(char path[PATH_MAX], const char *start, int n);

/* What the claim created, so that it can be undone when nothing is left in there. */
struct tim_location_trace {
    char folder[PATH_MAX];
    bool made_folder;
    bool made_runs;
    bool made_first_mark;
};

/* Gives up the claim, and says what to clean up once the profile has been moved or removed. */
void tim_location_release(struct tim_location_trace *trace);
void tim_location_clean(const struct tim_location_trace *trace);

#endif
