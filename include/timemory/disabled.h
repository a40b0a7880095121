/* What <timemory/library.h> declares under TIMEMORY_DISABLED: functions that do nothing. */
#ifndef TIMEMORY_LIBRARY_H
#error "include <timemory/library.h>"
#endif

#ifdef __GNUC__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
#endif

#ifdef TIMEMORY_DISABLED /* the stubs library is made of this file too */
TIMEMORY_MAYBE_UNUSED static timemory_create_func_t timemory_create_function;
TIMEMORY_MAYBE_UNUSED static timemory_delete_func_t timemory_delete_function;
#endif

#define TIMEMORY_NO_ID(id) ((id) ? (void) (*(id) = UINT64_MAX) : (void) 0)

/* clang-format off */
TIMEMORY_INLINE void timemory_init_library(int argc, char **argv) {}
TIMEMORY_INLINE void timemory_named_init_library(char *name) {}
TIMEMORY_INLINE bool timemory_library_is_initialized(void) { return false; }
TIMEMORY_INLINE void timemory_finalize_library(void) {}
TIMEMORY_INLINE int timemory_write_report(const struct timemory_report_options *options)
{ return 0; }
TIMEMORY_INLINE void timemory_pause(void) {}
TIMEMORY_INLINE void timemory_resume(void) {}
TIMEMORY_INLINE void timemory_set_environ(const char *name, const char *value, int overwrite,
    int reread) {}
TIMEMORY_INLINE void timemory_set_default(const char *components) {}
TIMEMORY_INLINE void timemory_add_components(const char *components) {}
TIMEMORY_INLINE void timemory_remove_components(const char *components) {}
TIMEMORY_INLINE void timemory_push_components(const char *components) {}
TIMEMORY_INLINE void timemory_push_components_enum(int count, ...) {}
TIMEMORY_INLINE void timemory_pop_components(void) {}
TIMEMORY_INLINE void timemory_push_region(const char *name) {}
TIMEMORY_INLINE void timemory_pop_region(const char *name) {}
TIMEMORY_INLINE void timemory_push_padded_region(const char *name, size_t size) {}
TIMEMORY_INLINE void timemory_pop_padded_region(const char *name, size_t size) {}
TIMEMORY_INLINE void timemory_begin_record(const char *name, uint64_t *id) { TIMEMORY_NO_ID(id); }
TIMEMORY_INLINE void timemory_begin_record_types(const char *name, uint64_t *id,
    const char *components) { TIMEMORY_NO_ID(id); }
TIMEMORY_INLINE void timemory_begin_record_enum(const char *name, uint64_t *id, ...)
{ TIMEMORY_NO_ID(id); }
TIMEMORY_INLINE uint64_t timemory_get_begin_record(const char *name) { return UINT64_MAX; }
TIMEMORY_INLINE uint64_t timemory_get_begin_record_types(const char *name, const char *components)
{ return UINT64_MAX; }
TIMEMORY_INLINE uint64_t timemory_get_begin_record_enum(const char *name, ...)
{ return UINT64_MAX; }
TIMEMORY_INLINE void timemory_end_record(uint64_t id) {}
TIMEMORY_INLINE uint64_t timemory_get_unique_id(void) { return UINT64_MAX; }
TIMEMORY_INLINE void timemory_create_record(const char *name, uint64_t *id, int count,
    int *components) { TIMEMORY_NO_ID(id); }
TIMEMORY_INLINE void timemory_delete_record(uint64_t id) {}
TIMEMORY_INLINE void timemory_trace_init(const char *components, bool read_command_line,
    const char *command) {}
TIMEMORY_INLINE void timemory_trace_finalize(void) {}
TIMEMORY_INLINE bool timemory_trace_is_initialized(void) { return false; }
TIMEMORY_INLINE void timemory_trace_set_env(const char *name, const char *value) {}
TIMEMORY_INLINE void timemory_trace_set_mpi(bool use, bool attached) {}
TIMEMORY_INLINE void timemory_push_trace(const char *name) {}
TIMEMORY_INLINE void timemory_pop_trace(const char *name) {}
TIMEMORY_INLINE void timemory_add_hash_id(uint64_t id, const char *name) {}
TIMEMORY_INLINE void timemory_add_hash_ids(uint64_t count, uint64_t *ids, const char **names) {}
TIMEMORY_INLINE void timemory_push_trace_hash(uint64_t id) {}
TIMEMORY_INLINE void timemory_pop_trace_hash(uint64_t id) {}
TIMEMORY_INLINE bool timemory_is_throttled(const char *name) { return true; }
TIMEMORY_INLINE void timemory_reset_throttle(const char *name) {}
TIMEMORY_INLINE void c_timemory_init(int argc, char **argv, timemory_settings settings) {}
TIMEMORY_INLINE void c_timemory_finalize(void) {}
TIMEMORY_INLINE int c_timemory_enabled(void) { return 0; }
TIMEMORY_INLINE void *c_timemory_create_auto_timer(const char *name) { return NULL; }
TIMEMORY_INLINE void c_timemory_delete_auto_timer(void *handle) {}
TIMEMORY_INLINE void *c_timemory_create_auto_tuple(const char *name, ...) { return NULL; }
TIMEMORY_INLINE void c_timemory_delete_auto_tuple(void *handle) {}
TIMEMORY_INLINE const char *c_timemory_blank_label(const char *text) { return ""; }
TIMEMORY_INLINE const char *c_timemory_basic_label(const char *function, const char *text)
{ return ""; }
TIMEMORY_INLINE const char *c_timemory_label(const char *function, const char *file, int line,
    const char *text) { return ""; }
TIMEMORY_INLINE void cxx_timemory_init(int argc, char **argv, timemory_settings settings) {}
TIMEMORY_INLINE int cxx_timemory_enabled(void) { return 0; }
TIMEMORY_INLINE void *cxx_timemory_create_auto_timer(const char *name) { return NULL; }
TIMEMORY_INLINE void *cxx_timemory_delete_auto_timer(void *handle) { return NULL; }
TIMEMORY_INLINE void *cxx_timemory_create_auto_tuple(const char *name, int count,
    const int *components) { return NULL; }
TIMEMORY_INLINE void *cxx_timemory_delete_auto_tuple(void *handle) { return NULL; }
TIMEMORY_INLINE const char *cxx_timemory_label(int mode, int line, const char *function,
    const char *file, const char *text) { return ""; }
/* clang-format on */

#ifdef __GNUC__
#pragma GCC diagnostic pop
#endif
