/* All that the exported functions do, beyond their inlined paths. A process may hold several copies
 * of the library; the one that was loaded first records, and the others call its table. So this
 * table is an interface between releases: it only ever grows at the end. */
#ifndef TIM_API_CORE_H
#define TIM_API_CORE_H

#include <timemory/bundle.h>
#include <timemory/context.h>
#include <timemory/gotcha.h>
#include <timemory/library.h>
#include <timemory/results.h>
#include <timemory/sampler.h>
#include <timemory/settings.h>
#include <timemory/signals.h>
#include <timemory/tag.h>
#include <timemory/unstable.h>
#include <timemory/work.h>

#include "os/compiler.h"

/* Components by name, or if `list` is NULL by number. */
struct tim_components {
    const char *list;
    const int *numbers;
    int count;
};

enum tim_stack_edit {
    TIM_STACK_SET_DEFAULT,
    TIM_STACK_ADD,
    TIM_STACK_REMOVE,
    TIM_STACK_PUSH,
    TIM_STACK_POP,
};

enum tim_record_flag {
    TIM_RECORD_HOOKED = 1 << 0, /* the create or delete hook replaces it */
    TIM_RECORD_EVEN_PAUSED = 1 << 1,
    TIM_RECORD_AUTO_TIMER = 1 << 2, /* with the components of an auto timer */
};

struct tim_core {
    size_t size;
    timemory_create_func_t *create_hook;
    timemory_delete_func_t *delete_hook;

    /* lifecycle.c. `defaults` may be NULL. */
    void (*initialize)(int argc, char **argv, const timemory_settings *defaults);
    bool (*is_initialized)(void);
    void (*set_paused)(bool paused);
    bool (*is_enabled)(void);
    void (*reread_environment)(bool only_if_started);
    /* finalize.c */
    void (*finalize)(void);
    int (*write_report)(const char *directory);

    /* markers.c. NULL components are the thread's own. */
    void (*edit_stack)(enum tim_stack_edit edit, const struct tim_components *components);
    void (*push_region)(const char *name);
    void (*pop_region)(const char *name);
    uint64_t (*begin_record)(const char *name, const struct tim_components *components,
                             unsigned flags);
    void (*end_record)(uint64_t id, unsigned flags);
    uint64_t (*unique_id)(void);
    struct timemory_site *(*begin_site)(struct timemory_site *site);
    void (*end_site)(struct timemory_site *site);
    /* A copy that lasts. */
    const char *(*keep_label)(const char *text);

    /* traces.c */
    void (*initialize_traces)(const char *components, bool read_command_line, const char *command);
    bool (*traces_are_initialized)(void);
    void (*push_trace)(const char *name);
    void (*pop_trace)(const char *name);
    void (*name_trace)(uint64_t id, const char *name);
    const char *(*trace_name)(uint64_t id);
    bool (*is_throttled)(const char *name);
    void (*reset_throttle)(const char *name);

    /* core.c. A copy has been loaded (1) or is being unloaded (-1), or any library is
     * about to initialize itself (0). */
    void (*count_copy)(int change);

    /* markers.c. A terminated copy that lasts. */
    const char *(*keep_span)(const char *text, size_t length);

    /* bundle.c */
    void (*bundle_begin)(struct timemory_bundle *bundle, struct timemory_bundle_type *type,
                         const char *label);
    void (*bundle_end)(struct timemory_bundle *bundle);

/* NOLINTNEXTLINE(bugprone-macro-parentheses): the arguments are parts of a declaration */
#define TIM_ENTRY(result, name, parameters, arguments) result(*name) parameters;
#include "api/toolkit.def"
#undef TIM_ENTRY
};

/* The table of the copy that records. */
const struct tim_core *tim_core(void);

extern TIM_HIDDEN const struct tim_core tim_own_core;
extern TIM_HIDDEN const struct tim_core *tim_recording_core; /* NULL until tim_core has looked */

/* If so, its entries can be called directly, which every wrapped call does twice. */
TIM_INLINE bool tim_core_is_known_as_own(void)
{
    return TIM_LOAD(tim_recording_core) == &tim_own_core;
}

/* This copy's entries. */
void tim_api_initialize(int argc, char **argv, const timemory_settings *defaults);
bool tim_api_is_initialized(void);
void tim_api_set_paused(bool paused);
bool tim_api_is_enabled(void);
void tim_api_reread_environment(bool only_if_started);
void tim_api_finalize(void);
int tim_api_write_report(const char *directory);
void tim_api_edit_stack(enum tim_stack_edit edit, const struct tim_components *components);
void tim_api_push_region(const char *text);
void tim_api_pop_region(const char *text);
uint64_t tim_api_begin_record(const char *text, const struct tim_components *components,
                              unsigned flags);
void tim_api_end_record(uint64_t id, unsigned flags);
struct timemory_site *tim_api_begin_site(struct timemory_site *site);
void tim_api_end_site(struct timemory_site *site);
const char *tim_api_keep_label(const char *text);
const char *tim_api_keep_span(const char *text, size_t length);
void tim_api_initialize_traces(const char *components, bool read_command_line, const char *command);
bool tim_api_traces_are_initialized(void);
void tim_api_push_trace(const char *text);
void tim_api_pop_trace(const char *text);
void tim_api_name_trace(uint64_t id, const char *name);
const char *tim_api_trace_name(uint64_t id);
bool tim_api_is_throttled(const char *name);
void tim_api_reset_throttle(const char *name);
void tim_api_bundle_begin(struct timemory_bundle *bundle, struct timemory_bundle_type *type,
                          const char *label);
void tim_api_bundle_end(struct timemory_bundle *bundle);
#define TIM_ENTRY(result, name, parameters, arguments) result tim_api_##name parameters;
#include "api/toolkit.def"
#undef TIM_ENTRY

void tim_api_end_record_at(uint64_t id, unsigned flags, uint64_t now);
/* Returns false, and does nothing, if the library is initialized already. A negative `argc` stands
 * for the process's own command line. */
bool tim_api_initialize_once(int argc, const char *const *argv);
/* Starts the recorder, and has it finalized however the program ends. */
void tim_api_watch_whole_program(void);
/* See timemory/unstable.h. */
void tim_api_start_compiled(void);
/* What tim_api_finalize does, less what the program did not ask for. */
void tim_api_finalize_at_exit(void);
/* For _exit and exec; see intercept/process.h. */
void tim_api_finalize_abruptly(void);
bool tim_api_is_ending_abruptly(void);
void tim_api_note_exec(bool begins);
/* What finalizing has left until the ranks are merged. */
void tim_api_finish_after_merge(void);
/* Brings the file in the output folder up to date. */
void tim_api_save_profile(void);

#endif
