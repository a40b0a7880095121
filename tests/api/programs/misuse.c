/* Calls every function with NULL and with nonsense, after finalizing if it has an argument. Also
 * the program that uses everything, for the tests of the headers: it is both C and C++. */
#include <errno.h>
#include <limits.h>

#include <timemory/timemory.h>

static void life_cycle(void)
{
    char *no_arguments[] = { NULL };
    timemory_settings settings = TIMEMORY_C_SETTINGS_INIT;
    timemory_named_init_library(NULL);
    timemory_init_library(3, NULL);
    timemory_init_library(-1, no_arguments);
    c_timemory_init(1, no_arguments, settings);
    cxx_timemory_init(INT_MAX, NULL, settings);
    timemory_trace_init(NULL, false, NULL);
    timemory_trace_finalize();
    timemory_trace_set_mpi(true, false);
    timemory_set_environ(NULL, "1", 1, 1);
    timemory_set_environ("TIMEMORY_MAX_DEPTH", NULL, 1, 1);
    timemory_set_environ("", "1", -1, -1);
    timemory_set_environ("A=B", "1", 1, 1);
    timemory_trace_set_env(NULL, NULL);
    timemory_pause();
    timemory_resume();
    timemory_resume();
}

static void component_stack(void)
{
    timemory_pop_components();
    timemory_set_default(NULL);
    timemory_add_components(NULL);
    timemory_remove_components(NULL);
    timemory_push_components(NULL);
    timemory_push_components_enum(-1);
    timemory_push_components_enum(INT_MAX);
    timemory_push_components_enum(2, -1, INT_MIN);
    for (int i = 0; i < 5; i++)
        timemory_pop_components();
}

/* Each is one lap of "(null)". */
static void null_labels(void)
{
    timemory_push_region(NULL);
    timemory_pop_region(NULL);
    timemory_end_record(timemory_get_begin_record(NULL));
    timemory_push_trace(NULL);
    timemory_pop_trace(NULL);
    timemory_add_hash_id(1, NULL);
    timemory_push_trace_hash(1);
    timemory_pop_trace_hash(1);
    c_timemory_delete_auto_timer(c_timemory_create_auto_timer(NULL));
    c_timemory_delete_auto_tuple(c_timemory_create_auto_tuple(NULL, WALL_CLOCK, INT_MAX));
}

static void begins_that_measure_nothing(void)
{
    uint64_t id = 0;
    int numbers[] = { WALL_CLOCK, -1, INT_MIN, INT_MAX, 96 };
    timemory_begin_record("secret", NULL);
    timemory_begin_record_types("secret", NULL, "wall_clock");
    timemory_begin_record_enum("secret", NULL, WALL_CLOCK, TIMEMORY_COMPONENTS_END);
    timemory_create_record("secret", NULL, 1, numbers);
    timemory_end_record(timemory_get_begin_record_types("secret", NULL));
    timemory_end_record(timemory_get_begin_record_enum("secret", -1, TIMEMORY_COMPONENTS_END));
    timemory_create_record("secret", &id, 1, NULL);
    timemory_delete_record(id);
    timemory_create_record("secret", &id, -1, numbers);
    timemory_delete_record(id);
    timemory_create_record("secret", &id, 4, numbers + 1);
    timemory_delete_record(id);
    cxx_timemory_delete_auto_tuple(cxx_timemory_create_auto_tuple("secret", 1, NULL));
    cxx_timemory_delete_auto_tuple(cxx_timemory_create_auto_tuple("secret", -1, numbers));
#ifndef TIMEMORY_DISABLED
    timemory_site_end(timemory_site_begin(NULL));
#endif
}

static void ends_of_nothing(void)
{
    uint64_t id = timemory_get_unique_id();
    timemory_end_record(id);
    timemory_end_record(UINT64_MAX);
    timemory_end_record(UINT64_MAX - 1);
    timemory_delete_record(UINT64_MAX);
    timemory_pop_trace("secret");
    timemory_add_hash_ids(1, NULL, NULL);
    timemory_add_hash_ids(1, &id, NULL);
    timemory_push_trace_hash(id);
    timemory_pop_trace_hash(UINT64_MAX);
    timemory_reset_throttle(NULL);
    c_timemory_delete_auto_timer(NULL);
    c_timemory_delete_auto_tuple(NULL);
    cxx_timemory_delete_auto_timer(&id);
}

static bool labels_are_text(void)
{
    return c_timemory_blank_label(NULL) && c_timemory_basic_label(NULL, NULL) &&
           c_timemory_label(NULL, NULL, INT_MIN, NULL) &&
           cxx_timemory_label(-7, 0, NULL, NULL, NULL);
}

int main(int argc, char **argv)
{
    (void) argv;
    errno = EDOM;
    if (argc > 1)
        timemory_finalize_library();
    life_cycle();
    component_stack();
    null_labels();
    begins_that_measure_nothing();
    uint64_t outer = timemory_get_begin_record("outer");
    ends_of_nothing();
    if (!labels_are_text())
        return 1;
    timemory_push_region("last");
    timemory_end_record(outer);
    timemory_is_throttled(NULL);
    timemory_write_report(NULL);
    bool agree = c_timemory_enabled() == cxx_timemory_enabled() &&
                 timemory_trace_is_initialized() <= timemory_library_is_initialized() &&
                 !timemory_create_function && !timemory_delete_function;
    c_timemory_finalize();
    return agree && errno == EDOM ? 0 : 1;
}
