/* <timemory/gotcha.h> from C. */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <setjmp.h>
#include <sys/wait.h>

#include "gotcha_library.h"
#include "scenario.h"
#include "threading.h"

#define SET(set, ...) static struct timemory_gotcha set = { .size = sizeof set, __VA_ARGS__ }
#define WRAP_ADD(set) TIMEMORY_GOTCHA_WRAP(set, int, add, (int a, int b), (a, b))
#define BIND(set, function, ...)                              \
    timemory_gotcha_bind(TIMEMORY_GOTCHA_SLOT(set, function), \
                         &(struct timemory_gotcha_binding){   \
                             .size = sizeof(struct timemory_gotcha_binding), __VA_ARGS__ })

enum {
    READY = TIMEMORY_GOTCHA_READY,
    FILLED = TIMEMORY_GOTCHA_FILLED,
    ACTIVE = TIMEMORY_GOTCHA_ACTIVE,
};

/* Under a region, so that the profile shows whether it was wrapped. */
static void add_in(const char *region)
{
    timemory_push_region(region);
    CHECK(add(2, 3) == 5);
    timemory_pop_region(region);
}

SET(timed, .name = "timed", .components = "wall_clock");
WRAP_ADD(timed);
TIMEMORY_GOTCHA_WRAP(timed, int, add_twice, (int a, int b), (a, b));
TIMEMORY_GOTCHA_WRAP(timed, int, factorial, (int n), (n));
TIMEMORY_GOTCHA_WRAP(timed, int, versioned, (void), ());
TIMEMORY_GOTCHA_WRAP_VOID(timed, fail, (void), ());
TIMEMORY_GOTCHA_WRAP_VOID(timed, call_back, (void (*function)(void)), (function));
TIMEMORY_GOTCHA_WRAP(timed, int, MPI_Comm_rank, (int communicator), (communicator));
TIMEMORY_GOTCHA_WRAP(timed, int, mpi_comm_rank_, (int communicator), (communicator));

static void wraps(void)
{
    add_in("before");
    errno = EBUSY;
    timemory_gotcha_start(&timed);
    for (int i = 0; i < 1000; i++)
        CHECK(add_twice(i, 2) == i + 4 && errno == EBUSY);
    CHECK(factorial(3) == 6);
    fail();
    CHECK(errno == EDOM);
    CHECK(MPI_Comm_rank(4) == 4 && mpi_comm_rank_(5) == 5);
    timemory_gotcha_stop(&timed);
    add_in("after");
}

static void states(void)
{
    struct timemory_gotcha_slot *slot = TIMEMORY_GOTCHA_SLOT(timed, add);
    CHECK(timemory_gotcha_count(&timed, 0) == 8 && timemory_gotcha_state(slot) == 0);
    timemory_gotcha_stop(&timed);
    timemory_gotcha_configure(&timed);
    CHECK(timemory_gotcha_state(slot) == (FILLED | ACTIVE));
    add_in("configured");
    timemory_gotcha_start(&timed);
    timemory_gotcha_start(&timed);
    timemory_gotcha_stop(&timed);
    CHECK(timemory_gotcha_count(&timed, READY | FILLED | ACTIVE) == 6);
    add_in("+started");
    timemory_gotcha_set_ready(&timed, slot, false);
    CHECK(timemory_gotcha_count(&timed, READY) == 5);
    add_in("not ready");
    timemory_gotcha_set_ready(&timed, NULL, true);
    CHECK(timemory_gotcha_count(&timed, READY) == 6);
    {
        TIMEMORY_GOTCHA_SUPPRESS();
        {
            TIMEMORY_GOTCHA_SUPPRESS();
        }
        add_in("suppressed");
    }
    timemory_pause();
    CHECK(add(1, 1) == 2);
    timemory_resume();
    add_in("+ready");
    timemory_gotcha_revert(slot);
    CHECK(timemory_gotcha_state(slot) == FILLED);
    timemory_gotcha_set_ready(&timed, slot, true);
    add_in("reverted");
    CHECK(timemory_gotcha_bind(slot, NULL));
    add_in("+bound again");
    timemory_gotcha_stop(&timed);
    add_in("stopped");
    timemory_gotcha_start(&timed);
    add_in("+restarted");
    timemory_gotcha_disable(&timed);
    timemory_gotcha_start(&timed);
    timemory_gotcha_bind(slot, NULL);
    CHECK(timemory_gotcha_state(slot) == (FILLED | TIMEMORY_GOTCHA_FINALIZED));
    add_in("disabled");
}

SET(holder, .components = "wall_clock, timed");
TIMEMORY_GOTCHA_WRAP_VOID(holder, call_back, (void (*function)(void)), (function));

static void add_once(void)
{
    CHECK(add(1, 2) == 3);
}

static void as_component(void)
{
    static struct timemory_bundle_type type = TIMEMORY_BUNDLE_TYPE("wall_clock, timed");
    {
        TIMEMORY_SCOPED_BUNDLE(bundle, &type, "bundle");
        add_once();
    }
    add_in("region");
    timemory_gotcha_start(&holder);
    call_back(add_once);
    add_once();
}

static void construct(struct timemory_instance *self)
{
    printf("construct %zu\n", self->argument_count);
}

static void start(struct timemory_instance *self)
{
    printf("start %s\n", self->label);
}

static void stop(struct timemory_instance *self)
{
    errno = self->running ? EIO : ENOSPC;
    printf("stop %d\n", add(1, 1));
}

static void audit(struct timemory_instance *self)
{
    printf("%s", self->arguments[0].as.integer == TIMEMORY_AUDIT_INCOMING ? "in" : "out");
    for (size_t i = 1; i < self->argument_count; i++) {
        struct timemory_argument value = self->arguments[i];
        if (value.type == TIMEMORY_TYPE_REAL)
            printf(" %g", value.as.real);
        else if (value.type == TIMEMORY_TYPE_TEXT || i == TIMEMORY_AUDIT_VALUES_AT + 4)
            printf(" %s", value.as.text);
        else if (value.type == TIMEMORY_TYPE_POINTER)
            printf(" {%g}", ((const struct triple *) value.as.pointer)->z);
        else
            printf(" %ld%s", (long) value.as.integer, value.type ? "u" : "");
    }
    printf("\n");
}

static const struct timemory_component auditor = {
    .size = sizeof auditor,
    .name = "auditor",
    .operations = { [TIMEMORY_CONSTRUCT] = construct,
                    [TIMEMORY_START] = start,
                    [TIMEMORY_STOP] = stop,
                    [TIMEMORY_AUDIT] = audit },
};

SET(audited, .components = "wall_clock auditor", .tool = "tool");
WRAP_ADD(audited);
TIMEMORY_GOTCHA_WRAP_VOID(audited, fail, (void), ());
TIMEMORY_GOTCHA_WRAP(audited, struct triple, mix,
                     (char c, unsigned short u, float f, long double l, const char *text,
                      struct triple t, long a, long b, long d, long e),
                     (c, u, f, l, text, t, a, b, d, e));

static void audits(void)
{
    CHECK(timemory_component_register(&auditor) >= 0);
    timemory_gotcha_start(&audited);
    struct triple got = mix(1, 2, 0.5F, 1.25L, "A", (struct triple){ 7, 8, 9 }, -1, 2, 3, 4);
    CHECK(got.x == 68 && got.y == 9.75 && got.z == 28);
    fail();
    CHECK(errno == EDOM);
}

static jmp_buf way_out;

static int add_one_more(int a, int b)
{
    if (a < 0)
        longjmp(way_out, 1);
    return b < 0 ? add_twice(a, -b) : add(a, b) + 1;
}

static int add_twice_and_negate(int a, int b)
{
    return -add_twice(a, b);
}

static void succeed(void)
{
    errno = 0;
}

static int no_rank(int communicator)
{
    return -communicator;
}

SET(faked, .name = NULL);
TIMEMORY_GOTCHA_REPLACE(faked, int, add, (int a, int b), (a, b), add_one_more);
TIMEMORY_GOTCHA_REPLACE(faked, int, add_twice, (int a, int b), (a, b), add_twice_and_negate);
TIMEMORY_GOTCHA_REPLACE(faked, int, MPI_Comm_rank, (int communicator), (communicator), no_rank);
TIMEMORY_GOTCHA_REPLACE_VOID(faked, fail, (void), (), succeed);

static void add_from_deeper(void)
{
    CHECK(add(2, 3) == 6);
}

static void replaces(void)
{
    timemory_gotcha_start(&faked);
    CHECK(add(2, 3) == 6 && add(2, -3) == -8 && add_twice(2, 3) == -10 && MPI_Comm_rank(1) == -1);
    fail();
    CHECK(errno == 0);
    for (volatile int i = 0; i < 10; i++)
        if (!setjmp(way_out))
            CHECK(add(-1, 0) == 12345);
    call_back(add_from_deeper);
    timemory_pause();
    TIMEMORY_GOTCHA_SUPPRESS();
    CHECK(add(2, 3) == 6);
    timemory_finalize_library();
    CHECK(add(2, 3) == 5 && timemory_gotcha_count(&faked, TIMEMORY_GOTCHA_FINALIZED) == 4);
}

static const char *permitted;
static int initializations;

static const char *permit(struct timemory_gotcha *set)
{
    return set ? permitted : NULL;
}

static const char *reject(struct timemory_gotcha *set)
{
    return set ? "add_twice,factorial" : NULL;
}

static void choose(struct timemory_gotcha *set);
SET(chosen, .components = "wall_clock", .initializer = choose, .permit = permit, .reject = reject,
    .default_ready = true);
WRAP_ADD(chosen);
TIMEMORY_GOTCHA_WRAP(chosen, int, factorial, (int n), (n));
TIMEMORY_GOTCHA_WRAP(chosen, int, versioned, (void), ());
TIMEMORY_GOTCHA_WRAP_VOID(chosen, fail, (void), ());

static void choose(struct timemory_gotcha *set)
{
    initializations++;
    timemory_gotcha_configure(set);
    permitted = "add add_twice factorial";
    CHECK(BIND(chosen, add, .symbols = "add_twice ad add", .tool = "mine"));
    CHECK(!BIND(chosen, factorial, .priority = 1) && !BIND(chosen, fail, .priority = 1));
    permitted = "";
    CHECK(!BIND(chosen, versioned, .symbols = "vfork"));
    CHECK(BIND(chosen, versioned, .symbols = "no_such_function"));
}

static void choices(void)
{
    timemory_gotcha_configure(&chosen);
    timemory_gotcha_configure(&chosen);
    CHECK(initializations == 1 && !dlerror());
    CHECK(add_twice(1, 1) == 3 && factorial(2) == 2 && versioned() == 2);
    fail();
    CHECK(BIND(chosen, fail, .tool = "late"));
    fail();

    struct timemory_gotcha unsized = { 0 };
    timemory_gotcha_start(&unsized);
    timemory_gotcha_start(NULL);
    CHECK(!timemory_gotcha_bind(NULL, NULL) && !timemory_gotcha_count(NULL, 0));
}

SET(high, .components = "wall_clock", .tool = "high", .priority = 5);
SET(low, .components = "wall_clock, trip_count", .tool = "low", .priority = INT32_MIN);
WRAP_ADD(high);
WRAP_ADD(low);

static void priorities(void)
{
    timemory_gotcha_start(&high);
    timemory_gotcha_start(&low);
    timemory_gotcha_start(&timed);
    add_once();
    timemory_gotcha_stop(&timed);
    add_once();
}

SET(quiet, .components = "wall_clock", .tool = "quiet", .priority = 1, .default_ready = true);
TIMEMORY_GOTCHA_WRAP(quiet, int, add_twice, (int a, int b), (a, b));
TIMEMORY_GOTCHA_WRAP(quiet, int, factorial, (int n), (n));

static void suppressions(void)
{
    timemory_gotcha_add_suppression(&quiet, "add_twice");
    timemory_gotcha_add_suppression(&quiet, "factorial");
    timemory_gotcha_configure(&quiet);
    CHECK(timemory_gotcha_count(&quiet, READY) == 0);
    CHECK(timemory_gotcha_count(&quiet, TIMEMORY_GOTCHA_SUPPRESSIBLE) == 2);
    timemory_gotcha_start(&quiet);
    timemory_gotcha_start(&timed);
    CHECK(add_twice(1, 1) == 3 && factorial(4) == 24);
    add_once();
    TIMEMORY_GOTCHA_SUPPRESS();
    CHECK(timemory_gotcha_count(&quiet, TIMEMORY_GOTCHA_SUPPRESSIBLE) == 0);
}

SET(heap, .components = "wall_clock, cpu_clock");
TIMEMORY_GOTCHA_WRAP(heap, void *, malloc, (size_t size), (size));
TIMEMORY_GOTCHA_WRAP_VOID(heap, free, (void *ptr), (ptr));
TIMEMORY_GOTCHA_WRAP(heap, int, clock_gettime, (clockid_t clock_id, struct timespec *tp),
                     (clock_id, tp));

static void *allocate(void *unused)
{
    for (int i = 0; i < 100; i++) {
        void *volatile block = malloc(10);
        free(block);
    }
    return unused;
}

static void allocator(void)
{
    pthread_t thread;
    timemory_gotcha_start(&heap);
    CHECK(timemory_gotcha_count(&heap, TIMEMORY_GOTCHA_SUPPRESSIBLE) == 2);
    CHECK(pthread_create(&thread, NULL, allocate, NULL) == 0 && pthread_join(thread, NULL) == 0);
    allocate(NULL);
    CHECK(timemory_write_report(NULL) == 0);
}

static pthread_barrier_t together;

static void meet(void)
{
    pthread_barrier_wait(&together);
}

static void *work(void *unused)
{
    meet();
    timemory_gotcha_start(&timed);
    call_back(meet);
    for (int i = 0; i < 500; i++) {
        timemory_gotcha_start(&timed);
        add_once();
        timemory_gotcha_stop(&timed);
        TIMEMORY_GOTCHA_SUPPRESS();
        add_once();
    }
    timemory_gotcha_stop(&timed);
    return unused;
}

static void threads(void)
{
    pthread_barrier_init(&together, NULL, 4);
    on_threads(4, work);
    add_once();
}

static void jump_out(void)
{
    longjmp(way_out, 1);
}

static void jump_out_of_two(void)
{
    call_back(jump_out);
}

static void jump_within(void)
{
    if (!setjmp(way_out))
        call_back(jump_out);
    add_once();
}

static void jumps(void)
{
    timemory_gotcha_start(&timed);
    for (volatile int i = 0; i < 100; i++)
        if (!setjmp(way_out))
            call_back(jump_out_of_two);
    add_once();
    call_back(jump_within);

    timemory_gotcha_add_suppression(&holder, "call_back");
    timemory_gotcha_start(&holder);
    if (!setjmp(way_out))
        call_back(jump_out);
    add_once();
}

static void forks(void)
{
    timemory_gotcha_start(&timed);
    add_once();
    int status;
    pid_t child = fork();
    add_once();
    if (child == 0)
        exit(0);
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

SET(later, .components = "wall_clock", .quiet = true);
TIMEMORY_GOTCHA_WRAP(later, int, only_in_plugin, (void), ());

static int call_by_name(void *library, const char *name)
{
    int (*function)(void);
    void *found = dlsym(library, name);
    CHECK(found);
    memcpy(&function, &found, sizeof function);
    return function();
}

static void loaded_later(void)
{
    timemory_gotcha_start(&timed);
    timemory_gotcha_start(&later);
    void *plugin = dlopen(scenario_arguments[0], RTLD_LAZY);
    CHECK(plugin && call_by_name(plugin, "only_in_plugin") == 11);
    CHECK(versioned() == 2 && call_by_name(RTLD_DEFAULT, "versioned") == 2);
}

static void closed_plugin(void)
{
    void *plugin = dlopen(scenario_arguments[0], RTLD_LAZY);
    CHECK(plugin && call_by_name(plugin, "start_wrapping") == 0 && dlclose(plugin) == 0);
    add_once();
}

SCENARIO_MAIN(SCENARIO(wraps), SCENARIO(states), SCENARIO(as_component), SCENARIO(audits),
              SCENARIO(replaces), SCENARIO(choices), SCENARIO(priorities), SCENARIO(suppressions),
              SCENARIO(allocator), SCENARIO(threads), SCENARIO(jumps), SCENARIO(forks),
              SCENARIO(loaded_later), SCENARIO(closed_plugin))
