/* Runs the steps that its arguments spell out, and prints a line for each that has a result. */
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <timemory/library.h>
#include <timemory/settings.h>
#include <timemory/tag.h>

#define THREADS 4

static char **at;
static pthread_barrier_t barrier;

static bool step(const char *name)
{
    if (strcmp(*at, name) != 0)
        return false;
    at++;
    return true;
}

static const char *word(void)
{
    const char *text = *at++;
    return strcmp(text, "NULL") == 0 ? NULL : text;
}

static void print_text(const char *text)
{
    puts(text ? text : "NULL");
}

static void print_result(int result)
{
    printf("%d\n", result);
}

/* Up to the word END. */
static void parse(void)
{
    char *arguments[64] = { "program" };
    int count = 1;
    while (!step("END"))
        arguments[count++] = *at++;
    print_result(timemory_settings_parse_arguments(&count, arguments));
    for (int i = 1; i < count; i++)
        printf("%s ", arguments[i]);
    puts(arguments[count] ? "unterminated" : ".");
}

static void *get_together(void *name)
{
    pthread_barrier_wait(&barrier);
    const char *value = timemory_setting_get(name);
    timemory_setting_set("wall_enabled", "on");
    timemory_metadata_set_integer("shared", 1);
    timemory_push_region("worker");
    timemory_pop_region("worker");
    return (void *) value;
}

static void race(const char *name)
{
    pthread_t threads[THREADS];
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, PTHREAD_STACK_MIN > 65536 ? PTHREAD_STACK_MIN : 65536);
    pthread_barrier_init(&barrier, NULL, THREADS);
    for (int i = 0; i < THREADS; i++)
        if (pthread_create(&threads[i], &small, get_together, (void *) name) != 0)
            exit(2);
    for (int i = 0; i < THREADS; i++) {
        void *value;
        pthread_join(threads[i], &value);
        print_text(value);
    }
}

static bool step_with_two_words(void)
{
    char **first = at + 1;
    if (!step("set") && !step("text") && !step("integer") && !step("real"))
        return false;
    const char *name = word();
    const char *value = word();
    if (strcmp(first[-1], "set") == 0)
        print_result(timemory_setting_set(name, value));
    else if (strcmp(first[-1], "text") == 0)
        print_result(timemory_metadata_set_text(name, value));
    else if (strcmp(first[-1], "integer") == 0)
        print_result(timemory_metadata_set_integer(name, strtoll(first[1], NULL, 10)));
    else
        print_result(timemory_metadata_set_real(name, strtod(first[1], NULL)));
    return true;
}

static void get(const char *name)
{
    errno = EDOM;
    const char *value = timemory_setting_get(name);
    print_text(errno == EDOM ? value : "errno has changed");
}

int main(int argc, char **argv)
{
    (void) argc;
    for (at = argv + 1; *at;) {
        if (step("get")) {
            get(word());
        } else if (step("read")) {
            print_result(timemory_settings_read_file(word()));
        } else if (step("parse")) {
            parse();
        } else if (step("init")) {
            timemory_init_library(1, argv);
        } else if (step("pause")) {
            timemory_pause();
        } else if (step("tag-off")) {
            print_result(timemory_tag_set_enabled(word(), false));
        } else if (step("getenv")) {
            print_text(getenv(*at++));
        } else if (step("loaded")) {
            puts(dlopen(*at++, RTLD_LAZY | RTLD_NOLOAD) ? "yes" : "no");
        } else if (step("race")) {
            race(*at++);
        } else if (step("region")) {
            timemory_push_region(*at);
            timemory_pop_region(*at++);
        } else if (!step_with_two_words()) {
            return 2;
        }
    }
    return 0;
}
