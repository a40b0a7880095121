#include "intercept/scan.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

#include "base/log.h"
#include "build_options.h"
#include "intercept/binding.h"
#include "intercept/cpu.h"
#include "intercept/escape.h"
#include "intercept/loader.h"
#include "intercept/patch.h"
#include "os/clock.h"
#include "os/lock.h"
#include "os/objects.h"
#include "os/syscall.h"

/* The loader's list only grows at its end, for as long as nothing is unloaded. */
struct census {
    unsigned long long loads;
    unsigned long long unloads;
    size_t count;
};

static struct census patched;
static bool is_active;
static void (*watchers[8])(void);
static int watcher_count;

/* A child of fork inherits the lock of dl_iterate_phdr as it was, and would hang in dlopen. So a
 * fork and our visits keep out of each other's way, but never wait for long: the other side may
 * need something that this one holds. */
static int visitors;
static int forks;

static void wait_for_zero(const int *count)
{
    const struct timespec pause = { .tv_nsec = 100000 };
    for (int i = 0; i < 2000 && __atomic_load_n(count, __ATOMIC_SEQ_CST) > 0; i++)
        TIM_SYSCALL(nanosleep, &pause, NULL);
}

static void before_fork(void)
{
    __atomic_fetch_add(&forks, 1, __ATOMIC_SEQ_CST);
    wait_for_zero(&visitors);
}

static void after_fork_in_parent(void)
{
    __atomic_fetch_sub(&forks, 1, __ATOMIC_SEQ_CST);
}

static void after_fork_in_child(void)
{
    forks = visitors = 0;
}

struct holding {
    void (*work)(void *);
    void *argument;
};

static int work_once(struct dl_phdr_info *info, size_t size, void *argument)
{
    (void) info, (void) size;
    struct holding *holding = argument;
    tim_lock();
    holding->work(holding->argument);
    tim_unlock();
    return 1;
}

void tim_scan_visit(int (*callback)(struct dl_phdr_info *, size_t, void *), void *argument)
{
    __atomic_fetch_add(&visitors, 1, __ATOMIC_SEQ_CST);
    if (__atomic_load_n(&forks, __ATOMIC_SEQ_CST) > 0) {
        __atomic_fetch_sub(&visitors, 1, __ATOMIC_SEQ_CST);
        wait_for_zero(&forks);
        __atomic_fetch_add(&visitors, 1, __ATOMIC_SEQ_CST);
    }
    dl_iterate_phdr(callback, argument);
    __atomic_fetch_sub(&visitors, 1, __ATOMIC_SEQ_CST);
}

void tim_scan_hold_objects(void (*work)(void *), void *argument)
{
    tim_scan_visit(work_once, &(struct holding){ work, argument });
}

static int read_counters(struct dl_phdr_info *info, size_t size, void *census)
{
    (void) size;
    *(struct census *) census = (struct census){ info->dlpi_adds, info->dlpi_subs, 0 };
    return 1;
}

static int count_object(struct dl_phdr_info *info, size_t size, void *argument)
{
    (void) size;
    struct census *census = argument;
    *census = (struct census){ info->dlpi_adds, info->dlpi_subs, census->count + 1 };
    return 0;
}

/* Their calls are not the program's, and come at moments when nothing else may run. */
static bool is_exempt(const struct tim_elf *object)
{
    static const char *const prefixes[] = { "libtimemory.so", "ld-",      "libasan.",
                                            "libtsan.",       "liblsan.", "libubsan.",
                                            "libclang_rt.",   "vgpreload" };
    for (size_t i = 0; i < TIM_COUNT_OF(prefixes); i++)
        if (strncmp(object->soname, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    if (tim_host_has_thread_sanitizer() && strncmp(object->soname, "libc.so", 7) == 0)
        return true;
    return !object->symbols || !object->names;
}

struct pass {
    void (*patch)(const struct tim_elf *);
    size_t first;
    size_t end;
    size_t at;
};

static int patch_object(struct dl_phdr_info *info, size_t size, void *argument)
{
    (void) size;
    struct pass *pass = argument;
    if (pass->at >= pass->first && pass->at < pass->end) {
        struct tim_elf object;
        tim_elf_read(&object, info);
        if (!is_exempt(&object))
            pass->patch(&object);
    }
    return ++pass->at >= pass->end;
}

/* Patches the objects that were counted, and leaves no count if it has. */
static void patch_counted(void *argument)
{
    struct census *counted = argument;
    struct census now;
    dl_iterate_phdr(read_counters, &now);
    if (now.unloads != counted->unloads)
        return;
    if (tim_bindings_take_new_hooks() || patched.unloads != now.unloads) {
        patched.count = 0;
        TIM_STORE(patched.loads, 0);
    }
    if (counted->count > patched.count) {
        static void (*const steps[])(const struct tim_elf *) = { tim_patch_imports, tim_patch_data,
                                                                 tim_patch_copies };
        for (size_t i = 0; i < TIM_COUNT_OF(steps); i++)
            dl_iterate_phdr(patch_object,
                            &(struct pass){ steps[i], patched.count, counted->count, 0 });
        patched.count = counted->count;
        patched.unloads = counted->unloads;
    }
    TIM_STORE(patched.loads, TIM_MAX(patched.loads, counted->loads));
    counted->count = 0;
}

static void scan(void)
{
    int saved_errno = errno;
    tim_hooks_suppressed++;
    for (struct census census = { .count = 1 }; census.count;) {
        census.count = 0;
        tim_scan_visit(count_object, &census);
        /* An object is listed before it is relocated. This waits for a dlopen that is under way. */
        Dl_info unused;
        dladdr(&patched, &unused);
        tim_scan_hold_objects(patch_counted, &census);
    }
    for (size_t i = 0; i < TIM_COUNT_OF(watchers); i++)
        if (TIM_ACQUIRE(watchers[i]))
            watchers[i]();
    tim_hooks_suppressed--;
    errno = saved_errno;
}

/* A static copy shares its host's table, and no time would be right with a replaced clock. */
static void keep_own_clock(void)
{
    struct tim_elf own;
    if (!tim_elf_find(&patched, &own) || is_exempt(&own))
        return;
    __typeof__(tim_clock_original) none = NULL;
    TIM_REPLACE(tim_clock_original, &none,
                (__typeof__(tim_clock_original)) dlsym(RTLD_NEXT, "clock_gettime"));
}

static void activate(void)
{
    tim_cpu_prepare();
    tim_loader_add_hooks();
    tim_escape_add_hooks();
    TIM_PUBLISH(is_active, true);
}

bool tim_hooks_are_possible(void)
{
    return TIM_USE_GOTCHA && TIM_CAN_INTERCEPT && tim_objects_are_dynamic();
}

bool tim_hooks_apply(void)
{
    if (!TIM_USE_GOTCHA) {
        tim_warn("cannot intercept calls: " TIM_USE_GOTCHA_REASON);
        return false;
    }
    if (!TIM_CAN_INTERCEPT) {
        tim_warn("cannot intercept calls on this kind of processor");
        return false;
    }
    if (!tim_objects_are_dynamic()) {
        tim_warn("cannot intercept calls in a statically linked program");
        return false;
    }
    if (!TIM_ACQUIRE(is_active))
        keep_own_clock();
    tim_lock();
    bool is_first = !is_active;
    if (is_first)
        activate();
    tim_unlock();
    if (is_first)
        pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
    scan();
    return true;
}

void tim_hooks_follow_loader(void)
{
    if (!TIM_ACQUIRE(is_active))
        return;
    struct census now;
    tim_scan_visit(read_counters, &now);
    if (now.loads != TIM_LOAD(patched.loads))
        scan();
}

void tim_scan_watch_libraries(void (*notice)(void))
{
    int place = TIM_FETCH_ADD(watcher_count, 1);
    if (place < (int) TIM_COUNT_OF(watchers))
        TIM_PUBLISH(watchers[place], notice);
    if (tim_hooks_are_possible())
        tim_hooks_apply();
    else
        notice();
}
