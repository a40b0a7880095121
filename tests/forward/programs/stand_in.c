/* Stands in for the other tools, and is ITT's collector. Each call adds a line to the file `calls`:
 * who made it (main, thread or child), the function, and its arguments. */
#include <fcntl.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static pid_t parent;

__attribute__((format(printf, 2, 3))) static int note(const char *function, const char *format, ...)
{
    char details[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(details, sizeof details, format, arguments); /* NOLINT(clang-analyzer-valist.*) */
    va_end(arguments);
    const char *caller = getpid() != parent ? "child" : gettid() == parent ? "main" : "thread";
    int file = open("calls", O_WRONLY | O_CREAT | O_APPEND, 0644);
    dprintf(file, "%s %s%s%s\n", caller, function, *details ? " " : "", details);
    close(file);
    return 1;
}

__attribute__((constructor)) static void load(void)
{
    parent = getpid();
    if (getenv("NOTE_LOADING"))
        note("loaded", "%s", "");
}

/* clang-format off */
#define NOTES(function, parameters, ...) int function parameters { return note(#function, __VA_ARGS__); }
#define PLAIN(function) NOTES(function, (void), "%s", "")
#define TEXT(function) NOTES(function, (const char *text), "%s", text)
#define NUMBER(function) NOTES(function, (int number), "%d", number)
/* The handle of a name is a copy of it. */
#define HANDLE(function) const char *function(const char *name) { return kept(name); }

static const char *kept(const char *name)
{
    static char names[1 << 16];
    static size_t used;
    size_t size = strlen(name) + 1;
    return memcpy(names + __atomic_fetch_add(&used, size, __ATOMIC_RELAXED), name, size);
}

PLAIN(allinea_start_sampling) PLAIN(allinea_stop_sampling)

uint64_t roctxRangeStartA(const char *text) { note(__func__, "%s", text); return (uintptr_t) kept(text); }
TEXT(roctxRangeStop)

PLAIN(Tau_init) NUMBER(Tau_set_node) PLAIN(Tau_register_thread)
/* With ECHO, it forwards its timers back to timemory. */
__attribute__((weak)) void timemory_push_region(const char *name);
__attribute__((weak)) void timemory_pop_region(const char *name);
void Tau_start(const char *name) { note(__func__, "%s", name); if (getenv("ECHO")) timemory_push_region(name); }
void Tau_stop(const char *name) { note(__func__, "%s", name); if (getenv("ECHO")) timemory_pop_region(name); }
int Tau_get_node(void) { const char *node = getenv("NODE"); return node ? atoi(node) : -1; }

PLAIN(likwid_markerInit) PLAIN(likwid_markerClose) TEXT(likwid_markerStartRegion) TEXT(likwid_markerStopRegion)
PLAIN(likwid_gpuMarkerInit) PLAIN(likwid_gpuMarkerClose) TEXT(likwid_gpuMarkerStartRegion) TEXT(likwid_gpuMarkerStopRegion)
PLAIN(nvmon_markerInit) PLAIN(nvmon_markerClose) TEXT(nvmon_markerStartRegion) TEXT(nvmon_markerStopRegion)

static bool is_caliper_running;
static bool is_config_wrong;
void cali_init(void) { __atomic_store_n(&is_caliper_running, true, __ATOMIC_RELAXED); }
int cali_is_initialized(void) { return __atomic_load_n(&is_caliper_running, __ATOMIC_RELAXED); }
TEXT(cali_begin_region) TEXT(cali_end_region) TEXT(cali_end)
HANDLE(cali_find_attribute) HANDLE(cali_make_loop_iteration_attribute)
NOTES(cali_begin_string, (const char *attribute, const char *value), "%s %s", attribute, value)
NOTES(cali_begin_int, (const char *attribute, int value), "%s %d", attribute, value)
void *cali_ConfigManager_new(void **manager) { return *manager = manager; }
NOTES(cali_ConfigManager_add, (void *manager, const char *text), "%s", (is_config_wrong = !manager || *text == '?', text))
bool cali_ConfigManager_error(void) { return is_config_wrong; }
PLAIN(cali_ConfigManager_start) PLAIN(cali_ConfigManager_stop) PLAIN(cali_ConfigManager_flush)

NUMBER(PAT_record) NUMBER(PAT_region_end) PLAIN(PAT_heap_stats)
NOTES(PAT_region_begin, (int id, const char *label), "%d %s", id, label)
int PAT_flush_buffer(unsigned long *bytes) { *bytes = 4096; return 1; }

/* NOLINTBEGIN(bugprone-reserved-identifier) */
struct domain { int flags; const char *name; };
const char *__itt_api_version(void) { return "test"; }
struct domain *__itt_domain_create(const char *name)
{
    static struct domain domains[64];
    static int count;
    domains[count] = (struct domain){ 1, kept(name) };
    return &domains[count++];
}
static const char *events[64];
static int event_count;
int __itt_event_create(const char *name) { events[++event_count] = kept(name); return event_count; }
NOTES(__itt_event_start, (int event), "%s", events[event])
NOTES(__itt_event_end, (int event), "%s", events[event])
NOTES(__itt_frame_begin_v3, (struct domain *domain), "%s", domain->name)
NOTES(__itt_frame_end_v3, (struct domain *domain), "%s", domain->name)
PLAIN(__itt_resume) PLAIN(__itt_pause)
/* NOLINTEND(bugprone-reserved-identifier) */

    /* clang-format on */

    /* One counter for the CPU and one for power, which each reading advances by 10 and by 15. */
    int PAT_counters(int category, const char **names, unsigned long *values, int *count)
{
    static __thread unsigned long totals[8];
    *count = category == 0 || category == 5;
    if (*count && names) {
        *names = category ? "ENERGY" : "CYCLES";
        *values = totals[category] += 10 + (unsigned long) category;
    }
    return 1;
}
