/* PAPI, found at run time. A function that returns a text gives NULL, or a problem with its remedy.
 */
#ifndef TIM_COUNTERS_PAPI_LIBRARY_H
#define TIM_COUNTERS_PAPI_LIBRARY_H

#include <papi.h>

#include "counters/event_list.h"

/* clang-format off */
#define TIM_PAPI_FUNCTIONS(each) \
    each(PAPI_library_init) each(PAPI_is_initialized) each(PAPI_get_opt) each(PAPI_strerror) \
    each(PAPI_thread_init) each(PAPI_register_thread) each(PAPI_unregister_thread) \
    each(PAPI_event_name_to_code) each(PAPI_get_event_info) each(PAPI_get_component_index) \
    each(PAPI_num_components) each(PAPI_enum_event) each(PAPI_enum_cmp_event) \
    each(PAPI_create_eventset) each(PAPI_assign_eventset_component) each(PAPI_add_event) \
    each(PAPI_cleanup_eventset) each(PAPI_destroy_eventset) each(PAPI_multiplex_init) \
    each(PAPI_set_multiplex) each(PAPI_attach) each(PAPI_overflow) \
    each(PAPI_start) each(PAPI_read) each(PAPI_stop)
/* clang-format on */

extern struct tim_papi {
#define TIM_MEMBER(name) __typeof__(name) *name; /* NOLINT(bugprone-macro-parentheses) */
    TIM_PAPI_FUNCTIONS(TIM_MEMBER)
#undef TIM_MEMBER
    /* Of libpfm, which PAPI brings along; may be NULL. */
    int (*pfm_get_os_event_encoding)(const char *name, int modes, int system, void *result);
} tim_papi;

/* The library may be of a later release than the header, with more fields at the end. */
union tim_papi_info {
    PAPI_event_info_t event;
    char room[4 * sizeof(PAPI_event_info_t)];
};

const char *tim_papi_look_for(void); /* loads nothing */
const char *tim_papi_bind(void);
/* Binds too. One thread at a time. */
const char *tim_papi_initialize(void);

/* The index of the component that counts the processor's events. */
int tim_papi_processor(void);

/* Looks an event up; it may still not count. One that happens only in the kernel is asked for
 * there, since it would read 0 in PAPI's usual domain. */
const char *tim_papi_find(const char *name, union tim_papi_info *info);
/* For an error from adding that event. */
const char *tim_papi_explain(int error, const PAPI_event_info_t *event);

void tim_papi_destroy_set(int *set);

#endif
