/* Reaches the functions of provider.c in every way, and prints all that interception could change.
 * With LOAD in the environment, it loads that library first. */
#include <dlfcn.h>
#include <math.h>
#include <pthread.h>

#include "provider.h"
#include "scenario.h"

#define SHOW(expression) printf("%s = %ld\n", #expression, (long) (expression))

__asm__(".symver old_versioned, lib_versioned@V1");
int old_versioned(int value);
__attribute__((weak)) int lib_missing(int value);

static volatile operation own_table[] = { lib_next, lib_in_tables };

static void call_by_name(void)
{
    for (int i = 0; i < 3; i++) {
        SHOW(lib_next(i));
        SHOW(lib_indirect(i));
        SHOW(lib_versioned(i));
        SHOW(old_versioned(i));
        SHOW(strlen("four"));
        SHOW(1e9 * sin(i));
        SHOW(time(NULL) > 0);
    }
    SHOW(lib_calls_next(10));
    SHOW(lib_missing ? lib_missing(1) : -1);
    SHOW(lib_variable + lib_thread_variable);
}

static void *call_through_tables(void *unused)
{
    for (int i = 0; i < 2; i++) {
        SHOW(own_table[i](1) + lib_table[i](1) + lib_constant_table[i](1));
        SHOW(own_table[i] == lib_table[i] && own_table[i] == lib_constant_table[i]);
        SHOW(lib_recognizes(own_table[i]));
    }
    SHOW(lib_address_of_next() == lib_next && own_table[0] == lib_next);
    return unused;
}

static void look_up(void)
{
    operation next = (operation) dlsym(RTLD_DEFAULT, "lib_next");
    SHOW(next == lib_next);
    SHOW(next(1));
    SHOW(((operation) dlsym(RTLD_NEXT, "lib_indirect"))(1));
    SHOW(((operation) dlvsym(RTLD_DEFAULT, "lib_versioned", "V1"))(1));
    SHOW(((operation) dlvsym(RTLD_DEFAULT, "lib_versioned", "V2"))(1));
    SHOW(((time_t(*)(time_t *)) dlsym(RTLD_DEFAULT, "time"))(NULL) > 0);
    SHOW(dlsym(RTLD_DEFAULT, "lib_variable") == &lib_variable);
    SHOW(dlsym(RTLD_DEFAULT, "lib_thread_variable") == &lib_thread_variable);
    SHOW(dlsym(RTLD_DEFAULT, "lib_missing"));
    Dl_info info;
    CHECK(dladdr((void *) next, &info));
    printf("%s is in %s\n", info.dli_sname, info.dli_fname);
}

/* Of each page of the program and of the library. */
static void show_protections(const char *program)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    CHECK(maps);
    for (char line[1024]; fgets(line, sizeof line, maps);) {
#ifndef HAS_WRITABLE_CODE
        CHECK(!strstr(line, " rwx"));
#endif
        if (!strstr(line, program) && !strstr(line, "libprovider"))
            continue;
        char *at;
        unsigned long start = strtoul(line, &at, 16);
        for (unsigned long end = strtoul(at + 1, &at, 16); start < end; start += 4096)
            printf("%.4s", at);
    }
    fclose(maps);
}

int main(int argc, char **argv)
{
    (void) argc;
    const char *library = getenv("LOAD");
    CHECK(!library || !*library || dlopen(library, RTLD_NOW));
    call_by_name();
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, call_through_tables, NULL) == 0);
    CHECK(pthread_join(thread, NULL) == 0);
    look_up();
    show_protections(argv[0]);
    return 0;
}
