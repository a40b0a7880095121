/* Loads the plug-ins that its arguments name. With MARKS it has a copy of the library itself. */
#include <dlfcn.h>
#include <pthread.h>

#include "scenario.h"

typedef void work_function(void (*inner)(void));

static void *load(int number)
{
    void *plugin = dlopen(scenario_arguments[number], RTLD_NOW | RTLD_LOCAL);
    CHECK(plugin);
    return plugin;
}

static work_function *work_of(void *plugin)
{
    return (work_function *) dlsym(plugin, "plugin_work");
}

static void call(void *plugin, const char *name)
{
    ((void (*)(void)) dlsym(plugin, name))();
}

static pthread_barrier_t barrier;

static void *work_and_linger(void *plugin)
{
    work_of(plugin)(NULL);
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    return NULL;
}

/* The thread ends after the plug-in has gone, and then runs what destructors were left with it. */
static void closes_and_reopens(void)
{
    pthread_barrier_init(&barrier, NULL, 2);
    for (int i = 0; i < 3; i++) {
        void *plugin = load(0);
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, work_and_linger, plugin) == 0);
        pthread_barrier_wait(&barrier);
        work_of(plugin)(NULL);
        CHECK(dlclose(plugin) == 0);
        pthread_barrier_wait(&barrier);
        pthread_join(thread, NULL);
    }
}

static void *second;

static void *work_in_second(void *unused)
{
    work_of(second)(NULL);
    return unused;
}

static void second_on_two_threads(void)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, work_in_second, NULL) == 0);
    pthread_join(thread, NULL);
    work_in_second(NULL);
}

static void nests_then_closes_the_first(void)
{
    void *first = load(0);
    second = load(1);
    work_of(first)(second_on_two_threads);
    CHECK(dlclose(first) == 0);
    work_in_second(NULL);
}

static void second_controls_the_first(void)
{
    void *first = load(0);
    second = load(1);
    work_of(first)(NULL);
    call(second, "plugin_pause");
    work_of(first)(NULL);
    call(second, "plugin_finalize");
    CHECK(access("out/wall.txt", R_OK) == 0);
}

typedef void begin_function(struct timemory_bundle *, struct timemory_bundle_type *,
                            struct timemory_context *);
typedef void end_function(struct timemory_bundle *, const struct timemory_context *, bool reads);

/* Each copy in turn begins a bundle, and each ends it. */
static void passes_bundles(void)
{
    static struct timemory_bundle_type type = TIMEMORY_BUNDLE_TYPE("wall_clock");
    void *plugins[] = { load(0), load(1) };
    call(plugins[1], "plugin_clear");
    for (int i = 0; i < 200; i++) {
        struct timemory_bundle bundle;
        struct timemory_context context;
        ((begin_function *) dlsym(plugins[i % 2], "plugin_begin"))(&bundle, &type, &context);
        ((end_function *) dlsym(plugins[i / 2 % 2], "plugin_end"))(&bundle, &context, i % 8 < 4);
    }
}

#ifdef MARKS
static void callback(void)
{
    laps("callback", 1);
}
#endif

static void marks_around_a_plugin(void)
{
#ifdef MARKS
    timemory_push_region("host");
    work_of(load(0))(callback);
    timemory_pop_region("host");
#endif
}

SCENARIO_MAIN(SCENARIO(closes_and_reopens), SCENARIO(nests_then_closes_the_first),
              SCENARIO(second_controls_the_first), SCENARIO(marks_around_a_plugin),
              SCENARIO(passes_bundles))
