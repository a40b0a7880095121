/* A Windows program. Its first argument names the scene. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

#include <timemory/component.h>
#include <timemory/gotcha.h>
#include <timemory/library.h>
#include <timemory/region.h>
#include <timemory/sampler.h>
#include <timemory/signals.h>

#define CHECK(condition) \
    ((condition) ? (void) 0 : (fprintf(stderr, "failed: %s\n", #condition), exit(9)))

static void lap(const char *name)
{
    timemory_push_region(name);
    timemory_pop_region(name);
}

static double seconds(FILETIME time)
{
    return (double) ((uint64_t) time.dwHighDateTime << 32 | time.dwLowDateTime) / 1e7;
}

static double processor_seconds(void)
{
    FILETIME start, end, kernel, user;
    GetThreadTimes(GetCurrentThread(), &start, &end, &kernel, &user);
    return seconds(kernel) + seconds(user);
}

static double elapsed_seconds(void)
{
    LARGE_INTEGER count, rate;
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&rate);
    return (double) count.QuadPart / (double) rate.QuadPart;
}

/* Prints the times from inside and from outside the region. */
static void work(void)
{
    double outer[] = { elapsed_seconds(), processor_seconds() };
    timemory_push_region("spin");
    double inner[] = { elapsed_seconds(), processor_seconds() };
    while (processor_seconds() < inner[1] + 0.2)
        for (volatile int i = 0; i < 1000000; i++) {
        }
    inner[0] = elapsed_seconds() - inner[0];
    inner[1] = processor_seconds() - inner[1];
    timemory_pop_region("spin");
    printf("%.7f %.7f %.7f %.7f\n", inner[0], elapsed_seconds() - outer[0], inner[1],
           processor_seconds() - outer[1]);

    size_t size = 40000000;
    timemory_push_region("touch");
    void *block = VirtualAlloc(NULL, size, MEM_COMMIT | MEM_RESERVE, PAGE_READWRITE);
    memset(block, 1, size);
    timemory_pop_region("touch");
    timemory_push_region("release");
    VirtualFree(block, 0, MEM_RELEASE);
    timemory_pop_region("release");
}

static DWORD WINAPI leave_region_open(void *unused)
{
    (void) unused;
    SetLastError(1234);
    errno = 77;
    for (int i = 0; i < 100; i++)
        lap("task");
    CHECK(GetLastError() == 1234 && errno == 77);
    timemory_push_region("left open");
    return 0;
}

static void threads(void)
{
    timemory_push_region("main");
    for (int round = 0; round < 30; round++) {
        HANDLE team[10];
        for (int i = 0; i < 10; i++)
            team[i] = CreateThread(NULL, 0, leave_region_open, NULL, 0, NULL);
        CHECK(WaitForMultipleObjects(10, team, TRUE, INFINITE) == WAIT_OBJECT_0);
    }
    timemory_pop_region("main");
}

static void terminated(void)
{
    timemory_push_region("main");
    for (int i = 0; i < 3000; i++) {
        char name[32];
        snprintf(name, sizeof name, "row %d", i);
        lap(name);
    }
    TerminateProcess(GetCurrentProcess(), 3);
}

static HANDLE is_stuck;

static void get_stuck(const struct timemory_component *component)
{
    (void) component;
    static LONG calls;
    if (InterlockedIncrement(&calls) > 1)
        return;
    SetEvent(is_stuck);
    Sleep(INFINITE);
}

static int read_zero(int64_t *readings)
{
    *readings = 0;
    return 0;
}

static DWORD WINAPI use_stuck(void *unused)
{
    (void) unused;
    timemory_push_components("stuck");
    lap("worker");
    return 0;
}

/* The worker is ended while it holds a lock of the library's, which a DLL's last call then needs.
 */
static void exit_under_lock(void)
{
    static const struct timemory_component stuck = {
        .size = sizeof stuck, .name = "stuck", .read = read_zero, .global_init = get_stuck
    };
    CHECK(timemory_component_register(&stuck) >= 0);
    CHECK(LoadLibraryA("farewell.dll"));
    lap("main");
    is_stuck = CreateEventW(NULL, TRUE, FALSE, NULL);
    CreateThread(NULL, 0, use_stuck, NULL, 0, NULL);
    WaitForSingleObject(is_stuck, INFINITE);
    ExitProcess(0);
}

static void unloaded(void)
{
    timemory_push_region("host");
    HMODULE copy = LoadLibraryA("libtimemory.dll");
    void (*push)(const char *) = (void *) GetProcAddress(copy, "timemory_push_region");
    void (*pop)(const char *) = (void *) GetProcAddress(copy, "timemory_pop_region");
    push("in the DLL");
    pop("in the DLL");
    FreeLibrary(copy);
    timemory_pop_region("host");
}

static void markers(void)
{
    for (int i = 0; i < 6; i++) {
        if (i == 5)
            timemory_pause();
        TIMEMORY_REGION("größe");
    }
    timemory_resume();
}

static void linux_only(void)
{
    CHECK(timemory_signals_enable(NULL) == -ENOSYS);
    CHECK(!timemory_sampler_create(NULL));
    CHECK(!timemory_gotcha_bind(NULL, NULL));
    lap("main");
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*play)(void);
    } scenes[] = {
        { "work", work },
        { "threads", threads },
        { "terminated", terminated },
        { "exit_under_lock", exit_under_lock },
        { "unloaded", unloaded },
        { "markers", markers },
        { "linux_only", linux_only },
    };

    if (argc > 2)
        timemory_init_library(argc, argv);
    for (size_t i = 0; argc > 1 && i < sizeof scenes / sizeof *scenes; i++)
        if (strcmp(argv[1], scenes[i].name) == 0) {
            scenes[i].play();
            return 0;
        }
    return 2;
}
