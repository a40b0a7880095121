/* Follows the loader's list of objects, and takes each chosen one by its best mechanism. */
#include "functions.h"

#include <dirent.h>
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include <timemory/settings.h>

#include "hazards.h"
#include "list.h"
#include "pads.h"
#include "patch.h"
#include "proof.h"
#include "selection.h"
#include "text.h"

#ifdef __x86_64__
#define CAN_PATCH true
#else
#define CAN_PATCH false
#endif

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

static enum hooks_owner hooks_owner;
static bool hears_of_libraries_early;
static bool needs_hooks;
static size_t taken;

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

static void use_hooks(struct tim_object *object)
{
    for (size_t i = 0; i < object->routines.count; i++)
        object->routines.items[i].mechanism = TIM_BY_HOOKS;
    if (hooks_owner == HOOKS_OF_NOBODY)
        __atomic_store_n(&needs_hooks, true, __ATOMIC_RELEASE);
}

static void use_patches(struct tim_object *object, const struct tim_file *file,
                        const tim_symbols *symbols)
{
    tim_hazards_mark(object, file, symbols);
    if (object->declined)
        return;
    for (size_t i = 0; i < object->routines.count; i++)
        if (object->routines.items[i].is_part)
            tim_decline(&object->routines.items[i], "it is part of another function");
    tim_pads_find(object, file);
    tim_prove(object, file, symbols);
    if (!object->declined)
        tim_patch_prepare(object, file);
    bool is_unused = has_looked && hears_of_libraries_early && object->calls_gmon;
    tim_patch_install(object,
                      &(struct tim_threads){ .may_run_it = !is_unused && has_other_threads() });
}

static void take_functions(struct tim_object *object, const struct dl_phdr_info *loaded)
{
    struct tim_file file;
    tim_symbols symbols = { 0 };
    object->declined = tim_file_open(&file, object, loaded);
    if (!object->declined && !tim_symbols_read(object, &file, &symbols))
        object->declined = "there is not enough memory";
    if (!object->declined && tim_selection_mark(object, &symbols)) {
        if (object->calls_hooks && hooks_owner != HOOKS_OF_PROGRAM)
            use_hooks(object);
        else if (CAN_PATCH)
            use_patches(object, &file, &symbols);
        else
            object->declined = "only x86-64 code is patched; compile with -finstrument-functions";
    }
    free(symbols.items);
    tim_file_close(&file);
}

static void account_for(const struct tim_object *object)
{
    size_t count = 0, waiting = 0;
    for (size_t i = 0; i < object->routines.count && !object->declined; i++) {
        const struct tim_routine *routine = &object->routines.items[i];
        count += tim_is_wanted(routine);
        waiting += __atomic_load_n(&routine->state, __ATOMIC_ACQUIRE) == TIM_WAITING;
    }
    __atomic_fetch_add(&taken, count - waiting, __ATOMIC_RELAXED);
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
    struct tim_object *object = find(loaded) ? NULL : tim_object_create(loaded);
    if (!object)
        return 0;
    if (tim_selection_wants_object(object)) {
        object->declined = object->is_executable ? NULL : tim_hazard_of_library(object->name);
        if (!object->declined) {
            take_functions(object, loaded);
            account_for(object);
        }
        if (strcmp(timemory_setting_get("TIMEMORY_FUNCTIONS_LIST"), "true") == 0)
            tim_list_object(object);
    }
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
    if (__atomic_exchange_n(&is_looking, true, __ATOMIC_ACQUIRE))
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

static bool describe(const void *address, struct timemory_function *function)
{
    const struct tim_object *object = __atomic_load_n(&objects, __ATOMIC_ACQUIRE);
    while (object && (uintptr_t) address - object->start >= object->end - object->start)
        object = __atomic_load_n(&object->next, __ATOMIC_ACQUIRE);
    const struct tim_routine *routine =
        object ? tim_object_routine(object, (uintptr_t) address - object->base) : NULL;
    function->name = routine && routine->is_selected ? routine->name : NULL;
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

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

void timemory_functions_start(void)
{
    tim_recorder = timemory_unstable(TIMEMORY_UNSTABLE_VERSION);
    if (!tim_recorder) {
        fputs("timemory: libtimemory-functions.so belongs to another release\n", stderr);
        return;
    }
    const char *hooks = definer_of("__cyg_profile_func_enter");
    hooks_owner = !*hooks || starts_with(hooks, "libc.") || starts_with(hooks, "libc-")
                      ? HOOKS_OF_NOBODY
                  : starts_with(hooks, "libtimemory") ? HOOKS_OF_TIMEMORY
                                                      : HOOKS_OF_PROGRAM;
    hears_of_libraries_early = starts_with(definer_of("__gmon_start__"), "libtimemory");
    tim_text_prepare();
    if (tim_selection_read() && tim_recorder->functions_configure(
                                    &(struct timemory_function_options){ .describe = describe }))
        tim_recorder->watch_libraries(notice_libraries);
}

size_t timemory_functions_taken(void)
{
    return __atomic_load_n(&taken, __ATOMIC_RELAXED);
}

size_t timemory_functions_patch_stopped(const uintptr_t *places, size_t count)
{
    const struct tim_threads threads = { .stopped_at = places, .stopped_count = count };
    size_t waiting = 0;
    for (struct tim_object *object = __atomic_load_n(&objects, __ATOMIC_ACQUIRE); object;
         object = object->next)
        waiting += tim_patch_install(object, &threads);
    return waiting;
}
