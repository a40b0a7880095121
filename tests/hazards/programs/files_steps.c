/* Does what its arguments say, one step each, as in: init lap:solve:3 chdir:/tmp kill */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "scenario.h"

#define REUSED_DESCRIPTORS 70

static char **arguments;
static char *word;   /* after the step's name */
static char *second; /* after that */

static long number(const char *text)
{
    return strtol(text, NULL, 10);
}

static void new_rows(const char *stem, long count)
{
    for (long i = 0; i < count; i++) {
        char label[64];
        snprintf(label, sizeof label, "%s%ld", stem, i);
        errno = EDOM;
        laps(label, 1);
        CHECK(errno == EDOM);
    }
}

static void wait_for_the_test(void)
{
    char byte;
    CHECK(write(STDOUT_FILENO, "waiting\n", 8) == 8);
    CHECK(read(STDIN_FILENO, &byte, 1) == 1);
}

static void close_all(void)
{
    for (int fd = 3; fd < REUSED_DESCRIPTORS; fd++)
        close(fd);
}

static void reuse_descriptors(void)
{
    close_all();
    for (int fd = 3; fd < REUSED_DESCRIPTORS; fd++)
        CHECK(open("own", O_RDWR | O_CREAT, 0666) == fd);
}

static void check_reused_descriptors(void)
{
    for (int fd = 3; fd < REUSED_DESCRIPTORS; fd++)
        CHECK(lseek(fd, 0, SEEK_END) == 0);
}

static void list_inheritable_descriptors(void)
{
    for (int fd = 0; fd < 1024; fd++)
        if (fcntl(fd, F_GETFD) == 0)
            printf("inheritable %d\n", fd);
}

static void use_up_descriptors(void)
{
    int count = 0;
    while (dup(STDIN_FILENO) >= 0)
        count++;
    printf("opened %d\n", count);
}

static void use_up_address_space(void)
{
    for (size_t size = (size_t) 1 << 30; size >= 4096; size /= 2)
        while (mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED)
            continue;
}

static void limit(int resource, long value)
{
    CHECK(setrlimit(resource, &(struct rlimit){ value, value }) == 0);
}

static long address_space_in_use(void)
{
    char text[64] = "";
    int fd = open("/proc/self/statm", O_RDONLY);
    CHECK(read(fd, text, sizeof text - 1) > 0);
    close(fd);
    return number(text) * getpagesize();
}

static void count_threads_that_take_signals(void)
{
    int counts[2] = { 0 };
    DIR *tasks = opendir("/proc/self/task");
    CHECK(tasks);
    for (struct dirent *task; (task = readdir(tasks));) {
        char text[4096] = "";
        snprintf(text, sizeof text, "%s/status", task->d_name);
        int fd = task->d_name[0] == '.' ? -1 : openat(dirfd(tasks), text, O_RDONLY);
        const char *mask =
            fd >= 0 && read(fd, text, sizeof text - 1) > 0 ? strstr(text, "SigBlk:") : NULL;
        unsigned long wanted = 1UL << (SIGTERM - 1) | 1UL << (SIGALRM - 1) | 1UL << (SIGPROF - 1);
        if (mask)
            counts[(strtoul(mask + strlen("SigBlk:"), NULL, 16) & wanted) == wanted]++;
        if (fd >= 0)
            close(fd);
    }
    closedir(tasks);
    printf("%d taking signals, %s blocking\n", counts[0], counts[1] ? "some" : "none");
}

static void break_pipe(int fd)
{
    int ends[2];
    CHECK(pipe(ends) == 0 && dup2(ends[1], fd) == fd);
    close(ends[0]);
    close(ends[1]);
}

static void say_goodbye(void)
{
    printf("goodbye %.1f\n", 0.5);
}

static void take_steps(void);

static void *take_over(void *unused)
{
    while (access("/proc/self/cwd", F_OK) == 0) /* ThreadSanitizer cannot join the main thread */
        nap_ms(1);
    take_steps();
    return unused;
}

static void go_on_in_a_thread(void)
{
    pthread_t thread;
    arguments++;
    CHECK(pthread_create(&thread, NULL, take_over, NULL) == 0);
    pthread_detach(thread);
    pthread_exit(NULL);
}

static void exec_the_rest(void)
{
    execv("/proc/self/exe", arguments);
    CHECK(!"exec");
}

#define STEP(step, action)         \
    if (strcmp(name, step) == 0) { \
        action;                    \
        return;                    \
    }

static void take_step(const char *name)
{
    STEP("init", timemory_named_init_library("steps"))
    STEP("finalize", timemory_finalize_library())
    STEP("report", CHECK(timemory_write_report(NULL) == 0))
    STEP("set", timemory_set_environ(word, second, 1, 1))
    STEP("push", timemory_push_region(word))
    STEP("pop", timemory_pop_region(word))
    STEP("lap", laps(word, number(second)))
    STEP("rows", new_rows(word, number(second)))

    STEP("print", puts(word))
    STEP("nap", nap_ms(number(word)))
    STEP("wait", wait_for_the_test())
    STEP("chdir", CHECK(chdir(word) == 0))
    STEP("rmdir", CHECK(rmdir(word) == 0))
    STEP("locale", CHECK(setlocale(LC_ALL, "")))
    STEP("signals", count_threads_that_take_signals())
    STEP("goodbye_at_exit", atexit(say_goodbye))

    STEP("close", close((int) number(word)))
    STEP("fclose", fclose(number(word) == 1 ? stdout : stderr))
    STEP("break", break_pipe((int) number(word)))
    STEP("open", printf("descriptor %d\n", open(word, O_RDWR | O_CREAT, 0666)))
    STEP("close_all", close_all())
    STEP("reuse", reuse_descriptors())
    STEP("check_reused", check_reused_descriptors())
    STEP("inheritable", list_inheritable_descriptors())

    STEP("limit_file_size", limit(RLIMIT_FSIZE, number(word)))
    STEP("limit_descriptors", limit(RLIMIT_NOFILE, number(word)))
    STEP("leave_address_space", limit(RLIMIT_AS, address_space_in_use() + number(word)))
    STEP("use_up_descriptors", use_up_descriptors())
    STEP("use_up_address_space", use_up_address_space())

    STEP("exit", exit((int) number(word)))
    STEP("_exit", _exit((int) number(word)))
    STEP("kill", raise(SIGKILL))
    STEP("exec", exec_the_rest())
    STEP("pthread_exit", go_on_in_a_thread())
    CHECK(!"such a step");
}

static void take_steps(void)
{
    for (; *arguments; arguments++) {
        char step[8192];
        snprintf(step, sizeof step, "%s", *arguments);
        second = step;
        const char *name = strsep(&second, ":");
        word = strsep(&second, ":");
        take_step(name);
    }
}

int main(int argc, char **argv)
{
    (void) argc;
    arguments = argv + 1;
    take_steps();
    return 0;
}
