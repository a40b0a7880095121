/* Follows the loader's list of objects, and takes each chosen one by its best mechanism. */
#include "functions.h"

#include <dirent.h>
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include <timemory/settings.h>

#include "../common/basics.h"
#include "hazards.h"
#include "hook_sites.h"
#include "list.h"
#include "orders.h"
#include "pads.h"
#include "patch.h"
#include "proof.h"
#include "selection.h"
#include "sources.h"
#include "text.h"

#ifdef __x86_64__
#define CAN_PATCH true
#else
#define CAN_PATCH false
#endif

#define MOST_STOPS 8

enum hooks_owner {
    HOOKS_OF_NOBODY,
    HOOKS_OF_TIMEMORY,
    HOOKS_OF_PROGRAM
};

const struct timemory_unstable *tim_recorder;

/* Changed only while the loader's list is held, which also keeps every object mapped. */
static struct tim_object *objects;
static struct tim_object *retired; /* a thread may just be removing one of its patches */
static unsigned long long loads, unloads;
static bool is_looking;
static bool has_looked;
static bool has_stopped;

static enum hooks_owner hooks_owner;
static bool hears_of_libraries_early;
static bool needs_hooks;

static bool has_other_threads(void)
{
    DIR *threads = opendir("/proc/self/task");
    if (!threads)
        return true;
    size_t count = 0;
    for (struct dirent *entry; count < 2 && (entry = readdir(threads));)
        count += entry->d_name[0] != '.' &&
                 !tim_recorder->is_helper_thread((int) strtol(entry->d_name, NULL, 10));
    closedir(threads);
    return count != 1;
}

static bool is_set(const char *setting, const char *value)
{
    return strcmp(timemory_setting_get(setting), value) == 0;
}

static void use_hooks(struct tim_object *object, const struct tim_file *file,
                      const tim_symbols *symbols)
{
    if (CAN_PATCH)
        tim_hook_sites_find(object, file, symbols);
    for (size_t i = 0; i < object->routines.count; i++)
        object->routines.items[i].mechanism = TIM_BY_HOOKS;
    if (hooks_owner == HOOKS_OF_NOBODY)
        __atomic_store_n(&needs_hooks, true, __ATOMIC_RELEASE);
}

static void patch_while_stopped(const uintptr_t *places, size_t count, void *object)
{
    tim_patch_install(object,
                      &(struct tim_threads){ .stopped_at = places, .stopped_count = count });
}

/* Under `timemory run --pid`. A thread that is in the way will soon have moved on. */
static void patch_those_that_wait(struct tim_object *object)
{
    const struct tim_threads running = { .may_run_it = true };
    for (int i = 0; i < MOST_STOPS && tim_recorder->stop_threads(patch_while_stopped, object); i++)
        if (!tim_patch_install(object, &running))
            return;
}

static void use_patches(struct tim_object *object, const struct tim_file *file,
                        const tim_symbols *symbols, bool needs_room)
{
    tim_hazards_mark(object, file, symbols);
    if (object->declined)
        return;
    for (size_t i = 0; i < object->routines.count; i++)
        if (object->routines.items[i].is_part)
            tim_decline(&object->routines.items[i], "it is part of another function");
    tim_pads_find(object, file);
    for (size_t i = 0; needs_room && i < object->routines.count; i++)
        object->routines.items[i].is_selected &=
            object->routines.items[i].mechanism != TIM_BY_NOTHING;
    tim_prove(object, file, symbols);
    if (!object->declined)
        tim_patch_prepare(object, file);
    bool is_unused = has_looked && hears_of_libraries_early && object->calls_gmon;
    if (tim_patch_install(object,
                          &(struct tim_threads){ .may_run_it = !is_unused && has_other_threads() }))
        patch_those_that_wait(object);
}

static bool is_prepared(const struct tim_file *file)
{
    const char *name;
    for (size_t i = 0; (name = tim_file_import(file, i)); i++)
        if (strcmp(name, "__cyg_profile_func_enter") == 0)
            return true;
    return tim_pads_exist(file);
}

/* Returns whether the object is one to speak of. */
static bool take_from_file(struct tim_object *object, const struct tim_file *file,
                           enum tim_interest interest)
{
    tim_symbols symbols = { 0 };
    if (!tim_symbols_read(object, file, &symbols))
        object->declined = "there is not enough memory";
    void *sources = tim_sources_find(object, file);
    bool has_any = !object->declined && tim_selection_mark(object, file, &symbols) > 0;
    if (!object->declined && object->calls_hooks && hooks_owner != HOOKS_OF_PROGRAM)
        use_hooks(object, file, &symbols);
    else if (has_any && CAN_PATCH)
        use_patches(object, file, &symbols, interest == TIM_IF_PREPARED);
    else if (has_any)
        object->declined = "only x86-64 code is patched; compile with -finstrument-functions";
    if (has_any || interest == TIM_WANTED)
        tim_list_for_command(object);
    tim_sources_free(sources);
    free(symbols.items);
    return has_any || interest == TIM_WANTED;
}

static bool take_functions(struct tim_object *object, const struct dl_phdr_info *loaded,
                           enum tim_interest interest)
{
    struct tim_file file;
    object->declined = tim_file_open(&file, object, loaded);
    bool matters = object->declined ? interest == TIM_WANTED
                                    : (interest != TIM_IF_PREPARED || is_prepared(&file)) &&
                                          take_from_file(object, &file, interest);
    tim_file_close(&file);
    return matters;
}

static void account_for(const struct tim_object *object)
{
    size_t count = 0, waiting = 0;
    for (size_t i = 0; i < object->routines.count && !object->declined; i++) {
        const struct tim_routine *routine = &object->routines.items[i];
        count += tim_is_wanted(routine);
        waiting += __atomic_load_n(&routine->state, __ATOMIC_ACQUIRE) == TIM_WAITING;
    }
    if (count > waiting)
        tim_recorder->note_functions_taken();
    if (object->declined)
        tim_recorder->warn("the functions of %s are not measured: %s", object->name,
                           object->declined);
    if (waiting)
        tim_recorder->warn(
            "%zu functions of %s are not measured: other threads may be running them", waiting,
            object->name);
}

static struct tim_object *find(const struct dl_phdr_info *loaded)
{
    struct tim_object *object = objects;
    while (object && !tim_object_is(object, loaded))
        object = object->next;
    return object;
}

static int add_if_new(struct dl_phdr_info *loaded, size_t size, void *unused)
{
    (void) size, (void) unused;
    if (find(loaded))
        return 0;
    struct tim_object *object = tim_object_create(loaded);
    if (!object) {
        tim_recorder->warn("some functions are not measured: there is not enough memory");
        return 0;
    }
    enum tim_interest interest = tim_selection_interest(object);
    object->declined = object->is_executable ? NULL : tim_hazard_of_library(object->name);
    bool matters = interest == TIM_WANTED;
    if (interest != TIM_UNWANTED && !object->declined &&
        (matters = take_functions(object, loaded, interest)))
        account_for(object);
    if (matters && is_set("FUNCTIONS_LIST", "true"))
        tim_list_object(object);
    object->next = objects;
    __atomic_store_n(&objects, object, __ATOMIC_RELEASE);
    return 0;
}

static int mark_if_known(struct dl_phdr_info *loaded, size_t size, void *unused)
{
    (void) size, (void) unused;
    struct tim_object *object = find(loaded);
    if (object)
        object->is_listed = !tim_patch_is_lost(object);
    return 0;
}

static void drop_unloaded(void)
{
    for (struct tim_object *object = objects; object; object = object->next)
        object->is_listed = false;
    dl_iterate_phdr(mark_if_known, NULL);
    for (struct tim_object **link = &objects, *object; (object = *link);) {
        if (object->is_listed) {
            link = &object->next;
            continue;
        }
        __atomic_store_n(link, object->next, __ATOMIC_RELEASE);
        /* This also waits for a `describe` that has seen the object. */
        tim_recorder->functions_forget((const void *) object->start, object->end - object->start);
        tim_object_free(retired);
        retired = object;
    }
}

static int look(struct dl_phdr_info *first, size_t size, void *unused)
{
    (void) size, (void) unused;
    if (has_stopped || __atomic_exchange_n(&is_looking, true, __ATOMIC_ACQUIRE))
        return 1;
    if (first->dlpi_subs != unloads)
        drop_unloaded();
    if (first->dlpi_adds != loads)
        dl_iterate_phdr(add_if_new, NULL);
    loads = first->dlpi_adds;
    unloads = first->dlpi_subs;
    has_looked = true;
    __atomic_store_n(&is_looking, false, __ATOMIC_RELEASE);
    return 1;
}

static void notice_libraries(void)
{
    static bool has_hooks;

    tim_recorder->visit_libraries(look, NULL);
    if (__atomic_load_n(&needs_hooks, __ATOMIC_ACQUIRE) &&
        !__atomic_exchange_n(&has_hooks, true, __ATOMIC_ACQ_REL))
        tim_recorder->functions_take_hooks();
}

static const struct tim_object *object_at(const void *address)
{
    const struct tim_object *object = __atomic_load_n(&objects, __ATOMIC_ACQUIRE);
    while (object && (uintptr_t) address - object->start >= object->end - object->start)
        object = __atomic_load_n(&object->next, __ATOMIC_ACQUIRE);
    return object;
}

/* The hook may be in a copy of the function that was inlined into another object. */
static void remove_hooks(void *function, void *hook_return)
{
    tim_hook_sites_remove(object_at(hook_return), function);
    tim_hook_sites_remove(object_at(function), function);
}

static bool describe(const void *address, struct timemory_function *function)
{
    const struct tim_object *object = object_at(address);
    const struct tim_routine *routine =
        object ? tim_object_routine(object, (uintptr_t) address - object->base) : NULL;
    *function = (struct timemory_function){ routine && routine->is_selected ? routine->name : NULL,
                                            .remove = remove_hooks, .context = (void *) address };
    return true;
}

/* The name of the file whose definition the program's libraries get; "" if there is none. */
static const char *definer_of(const char *symbol)
{
    Dl_info found;
    void *program = dlopen(NULL, RTLD_LAZY);
    void *definition = program ? dlsym(program, symbol) : NULL;
    if (!definition || !dladdr(definition, &found)) {
        dlerror();
        return "";
    }
    const char *slash = strrchr(found.dli_fname, '/');
    return slash ? slash + 1 : found.dli_fname;
}

void timemory_functions_start(void)
{
    tim_recorder = timemory_unstable(TIMEMORY_UNSTABLE_VERSION);
    if (!tim_recorder) {
        fputs("timemory: libtimemory-functions.so belongs to another release\n", stderr);
        return;
    }
    const char *hooks = definer_of("__cyg_profile_func_enter");
    hooks_owner = !*hooks || tim_starts_with(hooks, "libc.") || tim_starts_with(hooks, "libc-")
                      ? HOOKS_OF_NOBODY
                  : tim_starts_with(hooks, "libtimemory") ? HOOKS_OF_TIMEMORY
                                                          : HOOKS_OF_PROGRAM;
    hears_of_libraries_early = tim_starts_with(definer_of("__gmon_start__"), "libtimemory");
    tim_text_prepare();
    struct timemory_function_options options = { .describe = describe };
    tim_orders_configure(&options);
    if (tim_selection_read(hooks_owner == HOOKS_OF_TIMEMORY) &&
        tim_recorder->functions_configure(&options))
        tim_recorder->watch_libraries(notice_libraries);
    tim_list_end_for_command();
}

static int remove_patches(struct dl_phdr_info *first, size_t size, void *unused)
{
    (void) first, (void) size, (void) unused;
    has_stopped = true;
    for (struct tim_object *object = objects; object; object = object->next)
        for (size_t i = 0; i < object->routines.count; i++)
            tim_patch_remove(&object->routines.items[i], NULL);
    return 1;
}

void timemory_functions_stop(void)
{
    if (tim_recorder)
        tim_recorder->visit_libraries(remove_patches, NULL);
}
