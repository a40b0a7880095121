/* Loads the copies of plugin.c, which are in the folder `plugins` beside it. */
#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>

#include "resident.h"

static void *load(const char *name, int flags)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", getenv("PLUGINS"), name);
    void *library = dlopen(path, flags);
    CHECK(library);
    return library;
}

static int call(void *library, const char *name)
{
    int (*function)(void) = (int (*)(void)) dlsym(library, name);
    CHECK(function);
    return function();
}

static void show_numbers(void *library)
{
    printf("%d\n", call(library, "plugin_number") + call(library, "plugin_asks_number") +
                       call(library, "plugin_looks_up_number"));
}

static void local_scopes(void)
{
    void *first = load("lib1.so", RTLD_LAZY);
    void *second = load("lib2.so", RTLD_NOW);
    show_numbers(first);
    show_numbers(second);
    CHECK(!dlsym(RTLD_DEFAULT, "plugin_number"));
}

/* A lazy import gets the definition that is first when it is called, not when it was loaded. */
static void later_global_scope(void)
{
    void *first = load("lib1.so", RTLD_LAZY);
    show_numbers(load("lib2.so", RTLD_LAZY | RTLD_GLOBAL));
    show_numbers(first);
}

static void deep_binding(void)
{
    load("lib1.so", RTLD_LAZY | RTLD_GLOBAL);
    show_numbers(load("lib2.so", RTLD_LAZY | RTLD_DEEPBIND));
    show_numbers(load("lib3.so", RTLD_LAZY));
}

static void chain(void)
{
    printf("%d\n", call(RTLD_DEFAULT, "plugin_chain"));
}

static void siblings(void)
{
    int (*opens)(const char *) =
        (int (*)(const char *)) dlsym(load("lib1.so", RTLD_LAZY), "plugin_opens");
    printf("%d\n", opens("libhidden.so"));
    printf("%d\n", opens("$ORIGIN/lib3.so"));
    CHECK(!dlopen("libhidden2.so", RTLD_LAZY));
}

static void tail_calls_into_the_loader(void)
{
    void *library = load("lib1.so", RTLD_LAZY);
    void *(*opens)(const char *) = dlsym(library, "plugin_jumps_to_dlopen");
    void *(*finds)(const char *) = dlsym(library, "plugin_jumps_to_dlsym");
    void *second = opens("lib2.so");
    CHECK(second);
    printf("%d\n", call(second, "plugin_number"));
    CHECK(finds("plugin_number") == dlsym(RTLD_NEXT, "plugin_number"));
    CHECK(finds("plugin_chain") == dlsym(RTLD_NEXT, "plugin_chain"));
}

static void show_error(void)
{
    const char *error = dlerror();
    printf("%s\n", error ? error : "no error");
}

static void errors(void)
{
    show_error();
    CHECK(!dlopen("/nonexistent/library.so", RTLD_NOW));
    getppid();
    show_error();
    CHECK(!dlopen("libnonexistent.so", RTLD_NOW));
    show_error();
    void *library = load("lib1.so", RTLD_LAZY);
    show_error();
    void *handles[] = { library, RTLD_DEFAULT, RTLD_NEXT };
    for (int i = 0; i < 3; i++) {
        CHECK(!dlsym(handles[i], "plugin_missing"));
        show_error();
        CHECK(!dlvsym(handles[i], "getppid", "NO_SUCH_VERSION"));
        show_error();
        errno = EDOM;
        CHECK(dlsym(handles[i], "getppid") && errno == EDOM);
        show_error();
    }
}

static void other_namespace(void)
{
    void *library = dlmopen(LM_ID_NEWLM, "lib2.so", RTLD_LAZY);
    CHECK(library);
    show_numbers(library);
    show_numbers(load("lib1.so", RTLD_LAZY));
}

static void use_once(const char *name, int flags, int number)
{
    void *library = load(name, flags);
    CHECK(call(library, "plugin_asks_number") == 10 * number);
    CHECK(dlclose(library) == 0);
}

/* They take each other's place in memory. */
static void use_two(void)
{
    use_once("lib1.so", RTLD_LAZY, 1);
    use_once("lib2.so", RTLD_NOW, 2);
}

static void reload(void)
{
    repeat_in_flat_memory(use_two);
}

static atomic_int loaders = 3;

static void *keep_loading(void *argument)
{
    int number = *(int *) argument;
    char name[32];
    snprintf(name, sizeof name, "lib%d.so", number);
    for (int i = 0; i < 200; i++)
        use_once(name, i % 2 ? RTLD_NOW : RTLD_LAZY, number);
    loaders--;
    return NULL;
}

static int call_while_listing(struct dl_phdr_info *info, size_t size, void *calls)
{
    (void) info, (void) size;
    getuid();
    ++*(long *) calls;
    return 0;
}

static void *keep_calling(void *calls)
{
    for (; loaders > 0; usleep(50))
        dl_iterate_phdr(call_while_listing, calls);
    return NULL;
}

static void crowd(void)
{
    static int numbers[] = { 1, 2, 3 };
    pthread_t threads[4];
    long calls = 0;
    for (int i = 0; i < 3; i++)
        CHECK(pthread_create(&threads[i], NULL, keep_loading, &numbers[i]) == 0);
    CHECK(pthread_create(&threads[3], NULL, keep_calling, &calls) == 0);
    for (int i = 0; i < 20; i++) {
        pid_t child = fork();
        if (child == 0)
            _exit(getgid() == getegid() ? 0 : 1);
        int status;
        CHECK(waitpid(child, &status, 0) == child && status == 0);
    }
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
    printf("%ld\n", calls);
}

static void *keep_looking_up(void *unused)
{
    while (loaders > 0)
        CHECK(dlsym(RTLD_DEFAULT, "getppid"));
    return unused;
}

/* glibc frees the lock of dlsym in a child, but not that of dl_iterate_phdr. */
static void load_after_fork(void)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, keep_looking_up, NULL) == 0);
    for (int i = 0; i < 30; i++) {
        pid_t child = fork();
        if (child == 0) {
            alarm(60);
            use_once("lib1.so", RTLD_LAZY, 1);
            _exit(0);
        }
        int status;
        CHECK(waitpid(child, &status, 0) == child && status == 0);
    }
    loaders = 0;
    pthread_join(thread, NULL);
}

SCENARIO_MAIN(SCENARIO(local_scopes), SCENARIO(later_global_scope), SCENARIO(deep_binding),
              SCENARIO(chain), SCENARIO(siblings), SCENARIO(tail_calls_into_the_loader),
              SCENARIO(errors), SCENARIO(other_namespace), SCENARIO(reload), SCENARIO(crowd),
              SCENARIO(load_after_fork))
