/* The events of all components that use PAPI. They share one list, because PAPI runs only one set
 * of a kind in each thread. The list only grows. All of this needs the holders' lock. */
#ifndef TIM_COUNTERS_PAPI_PLAN_H
#define TIM_COUNTERS_PAPI_PLAN_H

#include <pthread.h>
#include <stddef.h>

#include "counters/papi_library.h"

struct tim_papi_event {
    char name[TIM_EVENT_NAME_SIZE];
    int code;
    int component; /* PAPI's */
    bool is_real;
    bool is_estimated;
};

/* Only `event_count` changes once it is above 0, and it is stored atomically. */
extern struct tim_papi_plan {
    size_t event_count;
    struct tim_papi_event events[TIM_MOST_EVENTS];
    bool multiplexes;
    bool has_one_thread;
    pthread_t thread;
    unsigned long target; /* the process to attach to, or 0 */
    int overflow;         /* of the first event, or 0 */
} tim_papi_plan;

/* Takes the settings. */
void tim_papi_plan_begin(void);
/* Tries the event beside those in the list. Returns NULL and its index, or a problem. */
const char *tim_papi_plan_add(const char *name, unsigned *index);
/* A new set with those of the first `count` events that are of this component. Returns PAPI's
 * error, and then there is none. */
int tim_papi_plan_create_set(int component, size_t count, int *set);

/* A warning, unless TIMEMORY_PAPI_QUIET is on. With TIMEMORY_PAPI_FAIL_ON_ERROR, the program ends
 * at the next call of the second, which must not be under the lock. */
void tim_papi_complain(const char *format, ...) __attribute__((format(printf, 1, 2)));
void tim_papi_exit_if_failed(void);

#endif
