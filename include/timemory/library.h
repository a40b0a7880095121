/* The C interface: life cycle, component stack, records, regions and traces.
 *
 * Unless a function says otherwise: any thread may call it, at any time, also before
 * initialization and after finalization; strings are copied; a NULL label is the label "(null)";
 * errno is kept; and no argument or order of calls ends the program. A record, region or trace must
 * be ended by the thread that began it. Inside a signal handler they are recorded, or dropped if
 * the handler interrupted the library.
 *
 * With TIMEMORY_DISABLED defined every call compiles to nothing, and there is nothing to link. */
#ifndef TIMEMORY_LIBRARY_H
#define TIMEMORY_LIBRARY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "timemory/enum.h"
#include "timemory/linkage.h"
#include "timemory/region.h"

/* Defaults for the settings of these names; negative leaves one alone. The environment wins. */
typedef struct {
    int enabled;
    int auto_output;
    int file_output;
    int text_output;
    int json_output;
    int cout_output;
    int precision;
    int width;
    int scientific;
} timemory_settings;

struct timemory_report_options {
    size_t size;           /* sizeof this struct in the caller's build */
    const char *directory; /* NULL: the output folder */
};

TIMEMORY_BEGIN_DECLARATIONS

typedef void (*timemory_create_func_t)(const char *name, uint64_t *id, int count, int *components);
typedef void (*timemory_delete_func_t)(uint64_t id);

#ifdef TIMEMORY_DISABLED
#include "timemory/disabled.h"
#else

/* Life cycle. Initialization is optional: it names the output folder after the program and rereads
 * the environment. Only the first call counts. */
TIMEMORY_EXPORT void timemory_init_library(int argc, char **argv);
TIMEMORY_EXPORT void timemory_named_init_library(char *name);
TIMEMORY_EXPORT bool timemory_library_is_initialized(void);
/* Ends this thread's open regions, writes all output and turns collection off for good. Happens at
 * exit if the program does not call it. Not for signal handlers. */
TIMEMORY_EXPORT void timemory_finalize_library(void);
/* Writes the reports for the laps finished so far, on all threads, and goes on recording.
 * `options` may be NULL. Returns 0 or a negative errno value. Not for signal handlers. */
TIMEMORY_EXPORT int timemory_write_report(const struct timemory_report_options *options);
/* For the whole process, and not nested. What is open keeps running and can be ended. */
TIMEMORY_EXPORT void timemory_pause(void);
TIMEMORY_EXPORT void timemory_resume(void);
/* setenv, and as unsafe beside other threads. `reread` > 0 then reads all settings again. */
TIMEMORY_EXPORT void timemory_set_environ(const char *name, const char *value, int overwrite,
                                          int reread);

/* Each thread has a stack of component sets, and measures with the top one. It starts, at its first
 * use, as a copy of the first stack that was used. Lists are names such as "wall_clock, peak_rss".
 */
TIMEMORY_EXPORT void timemory_set_default(const char *components);
TIMEMORY_EXPORT void timemory_add_components(const char *components);
TIMEMORY_EXPORT void timemory_remove_components(const char *components);
TIMEMORY_EXPORT void timemory_push_components(const char *components);
/* `count` enumerators follow. A list that ends in TIMEMORY_COMPONENTS_END is understood too. */
TIMEMORY_EXPORT void timemory_push_components_enum(int count, ...);
TIMEMORY_EXPORT void timemory_pop_components(void);

/* Regions are ended by name: the latest push of that name, which need not be the innermost. */
TIMEMORY_EXPORT void timemory_push_region(const char *name);
TIMEMORY_EXPORT void timemory_pop_region(const char *name);
/* The same for `size` bytes that need no terminator, less trailing blanks: a Fortran string. */
TIMEMORY_EXPORT void timemory_push_padded_region(const char *name, size_t size);
TIMEMORY_EXPORT void timemory_pop_padded_region(const char *name, size_t size);

/* Records are ended by id. The id is UINT64_MAX if nothing was begun; ending that, or any id that
 * is not open on this thread, does nothing. Enumerators end with TIMEMORY_COMPONENTS_END. */
TIMEMORY_EXPORT void timemory_begin_record(const char *name, uint64_t *id);
TIMEMORY_EXPORT void timemory_begin_record_types(const char *name, uint64_t *id,
                                                 const char *components);
TIMEMORY_EXPORT void timemory_begin_record_enum(const char *name, uint64_t *id, ...);
TIMEMORY_EXPORT uint64_t timemory_get_begin_record(const char *name);
TIMEMORY_EXPORT uint64_t timemory_get_begin_record_types(const char *name, const char *components);
TIMEMORY_EXPORT uint64_t timemory_get_begin_record_enum(const char *name, ...);
TIMEMORY_EXPORT void timemory_end_record(uint64_t id);

/* The layer beneath records and regions. Creation does not test whether collection is paused. */
TIMEMORY_EXPORT uint64_t timemory_get_unique_id(void);
TIMEMORY_EXPORT void timemory_create_record(const char *name, uint64_t *id, int count,
                                            int *components);
TIMEMORY_EXPORT void timemory_delete_record(uint64_t id);
/* When set, these run in place of that layer; the first must store an id. Inside either, the two
 * functions above do the built-in work, and the other ways to begin a record give UINT64_MAX. */
TIMEMORY_VISIBLE extern timemory_create_func_t timemory_create_function;
TIMEMORY_VISIBLE extern timemory_delete_func_t timemory_delete_function;

/* Traces are for instrumenters. They measure TIMEMORY_TRACE_COMPONENTS, for which `components` is
 * the default, and a label whose laps are too short on average is throttled: no longer recorded. */
TIMEMORY_EXPORT void timemory_trace_init(const char *components, bool read_command_line,
                                         const char *command);
TIMEMORY_EXPORT void timemory_trace_finalize(void);
TIMEMORY_EXPORT bool timemory_trace_is_initialized(void);
TIMEMORY_EXPORT void timemory_trace_set_env(const char *name, const char *value);
/* Has no effect without MPI support. */
TIMEMORY_EXPORT void timemory_trace_set_mpi(bool use, bool attached);
TIMEMORY_EXPORT void timemory_push_trace(const char *name);
TIMEMORY_EXPORT void timemory_pop_trace(const char *name);
/* Ids are the caller's choice and reach every thread. One that is not registered is ignored. */
TIMEMORY_EXPORT void timemory_add_hash_id(uint64_t id, const char *name);
TIMEMORY_EXPORT void timemory_add_hash_ids(uint64_t count, uint64_t *ids, const char **names);
TIMEMORY_EXPORT void timemory_push_trace_hash(uint64_t id);
TIMEMORY_EXPORT void timemory_pop_trace_hash(uint64_t id);
/* For the calling thread. */
TIMEMORY_EXPORT bool timemory_is_throttled(const char *name);
TIMEMORY_EXPORT void timemory_reset_throttle(const char *name);

/* What the macros of <timemory/timemory.h> call. A handle is NULL if nothing was begun. A label
 * belongs to the library and stays valid. */
TIMEMORY_EXPORT void c_timemory_init(int argc, char **argv, timemory_settings settings);
TIMEMORY_EXPORT void c_timemory_finalize(void);
TIMEMORY_EXPORT int c_timemory_enabled(void);
TIMEMORY_EXPORT void *c_timemory_create_auto_timer(const char *name);
TIMEMORY_EXPORT void c_timemory_delete_auto_timer(void *handle);
TIMEMORY_EXPORT void *c_timemory_create_auto_tuple(const char *name, ...);
TIMEMORY_EXPORT void c_timemory_delete_auto_tuple(void *handle);
TIMEMORY_EXPORT const char *c_timemory_blank_label(const char *text);
TIMEMORY_EXPORT const char *c_timemory_basic_label(const char *function, const char *text);
TIMEMORY_EXPORT const char *c_timemory_label(const char *function, const char *file, int line,
                                             const char *text);

TIMEMORY_EXPORT void cxx_timemory_init(int argc, char **argv, timemory_settings settings);
TIMEMORY_EXPORT int cxx_timemory_enabled(void);
TIMEMORY_EXPORT void *cxx_timemory_create_auto_timer(const char *name);
TIMEMORY_EXPORT void *cxx_timemory_delete_auto_timer(void *handle);
TIMEMORY_EXPORT void *cxx_timemory_create_auto_tuple(const char *name, int count,
                                                     const int *components);
TIMEMORY_EXPORT void *cxx_timemory_delete_auto_tuple(void *handle);
/* `mode`: 0 gives "text", 1 "function/text", 2 "function/file:line/text". */
TIMEMORY_EXPORT const char *cxx_timemory_label(int mode, int line, const char *function,
                                               const char *file, const char *text);

#endif

TIMEMORY_END_DECLARATIONS

#ifdef __cplusplus
extern "C++" {
/* A record that ends with its scope: of the current components, a list of names, or enumerators. */
class timemory_scoped_record
{
public:
    explicit timemory_scoped_record(const char *name) : id(timemory_get_begin_record(name))
    {
    }
    timemory_scoped_record(const char *name, const char *components)
        : id(timemory_get_begin_record_types(name, components))
    {
    }
    template <typename... More>
    timemory_scoped_record(const char *name, int first, More... more)
        : id(timemory_get_begin_record_enum(name, first, static_cast<int>(more)...,
                                            static_cast<int>(TIMEMORY_COMPONENTS_END)))
    {
    }
    timemory_scoped_record(const timemory_scoped_record &) = delete;
    timemory_scoped_record &operator=(const timemory_scoped_record &) = delete;
    ~timemory_scoped_record()
    {
        timemory_end_record(id);
    }

private:
    uint64_t id;
};
}
#endif

#endif
