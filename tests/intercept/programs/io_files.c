#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "scenario.h"
#include "threading.h"

#ifndef __GLIBC__ /* musl lacks these */
#define close_range(first, last, flags) syscall(SYS_close_range, first, last, flags)
#define closefrom(first) close_range(first, ~0U, 0)
#endif

static char zeros[4096];

static void put(int fd, size_t size)
{
    CHECK(write(fd, zeros, size) == (ssize_t) size);
}

/* As libc opens files for itself. */
static int open_unseen(const char *path)
{
    return (int) syscall(SYS_openat, AT_FDCWD, path, O_WRONLY | O_CREAT, 0600);
}

static void duplicates(void)
{
    int a = creat("a", 0600), b = creat("b", 0600);
    put(a, 1);
    put(dup(a), 2);
    put(fcntl(a, F_DUPFD, 100), 4);
    put(b, 8);
    CHECK(dup2(b, a) == a);
    put(a, 16);
    CHECK(dup3(100, b, 0) == b);
    put(b, 32);
}

/* Each file gets the number, and perhaps the inode, that the one before had. */
static int succeed(int fd, const char *path)
{
    CHECK(open_unseen(path) == fd);
    put(fd, 1);
    CHECK(unlink(path) == 0);
    return fd;
}

static void reuse(void)
{
    int fd = creat("first", 0600);
    put(fd, 1);
    close(fd);
    fclose(fdopen(succeed(fd, "after close"), "w"));
    CHECK(close_range(fd, succeed(fd, "after fclose"), 0) == 0);
    syscall(SYS_close, succeed(fd, "after close_range"));
    close(succeed(fd, "after syscall"));
    closedir(fdopendir(open(".", O_RDONLY)));
    close(succeed(fd, "after closedir"));
    FILE *child = popen("true", "r");
    CHECK(fileno(child) == fd && read(fd, zeros, 1) == 0);
    pclose(child);
    closefrom(succeed(fd, "after pclose"));
    succeed(fd, "after closefrom");
}

/* No hook sees this. */
static void close_unseen(void)
{
    int fd = creat("a", 0600);
    put(fd, 1);
#ifdef __x86_64__
    long result = SYS_close;
    __asm__ volatile("syscall" : "+a"(result) : "D"((long) fd) : "rcx", "r11", "memory");
#else
    close(fd);
#endif
    CHECK(open_unseen("b") == fd);
    nap_ms(5);
    put(fd, 2);
}

static void kinds(void)
{
    int ends[2];
    put((int) number_argument(0), 1);
    CHECK(pipe(ends) == 0);
    put(ends[1], 2);
    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    put(ends[1], 3);
    int gone = open_unseen("gone");
    CHECK(unlink("gone") == 0);
    put(gone, 4);
    int moved = creat("draft", 0600);
    CHECK(rename("draft", "final") == 0);
    nap_ms(2);
    put(moved, 5);
    CHECK(symlink("final", "link") == 0);
    put(open("link", O_WRONLY), 6);

    char buffer[16], *grown;
    size_t size;
    FILE *fixed = fmemopen(buffer, sizeof buffer, "w"), *growing = open_memstream(&grown, &size);
    CHECK(fwrite(zeros, 1, 7, fixed) == 7 && fwrite(zeros, 1, 8, growing) == 8);
    CHECK(fclose(fixed) == 0 && fclose(growing) == 0);
    free(grown);
}

static void named(void)
{
    put(creat(scenario_arguments[0], 0600), 1);
}

static void failures(void)
{
    CHECK(open("./missing", O_RDONLY) == -1 && errno == ENOENT);
    CHECK(!fopen("missing", "r") && errno == ENOENT);
    CHECK(mkdir("folder", 0700) == 0);
    int folder = open("folder", O_RDONLY);
    CHECK(openat(folder, "missing", O_RDONLY) == -1 && errno == ENOENT);
    CHECK(read(folder, zeros, 5) == -1 && errno == EISDIR);
    CHECK(write(999, zeros, 5) == -1 && errno == EBADF && close(-1) == -1 && errno == EBADF);
    FILE *file = fopen("/dev/null", "r");
    CHECK(fputs("text", file) == EOF && fprintf(file, "%d", 1) < 0 && fputc('c', file) == EOF);
    errno = EDOM;
    CHECK(fclose(file) == 0 && close(creat("new", 0600)) == 0 && errno == EDOM);
}

static void bad_path(void)
{
    const char *volatile path = (const char *) 8;
    CHECK(open(path, O_RDONLY) == -1 && errno == EFAULT);
    CHECK(!fopen(path, "?") && errno == EINVAL);
}

static void many(void)
{
    char previous[32] = "early";
    put(creat("early", 0600), 1);
    for (int i = 0; i < 12000; i++) {
        char name[32];
        int ends[2];
        snprintf(name, sizeof name, "file%d", i);
        if (i < 1500)
            CHECK(open(name, O_RDONLY) < 0 && pipe(ends) == 0 &&
                  close(ends[0]) + close(ends[1]) == 0);
        /* Renaming is much cheaper than creating. */
        CHECK(rename(previous, name) == 0);
        memcpy(previous, name, sizeof name);
        int fd = open_unseen(name);
        put(fd, 2);
        CHECK(syscall(SYS_close, fd) == 0);
    }
    CHECK(rename(previous, "early") == 0);
    put(open("early", O_WRONLY), 4);
}

static void forks(void)
{
    int fd = creat("shared", 0600), status;
    timemory_push_region("parent");
    put(fd, 1);
    if (fork() == 0) {
        put(fd, 2);
        CHECK(dup2(creat("child", 0600), fd) == fd);
        put(fd, 4);
        exit(0);
    }
    CHECK(wait(&status) > 0 && status == 0);
    put(fd, 8);
    timemory_pop_region("parent");
}

static int cleanups;

static void clean_up(void *unused)
{
    (void) unused;
    cleanups++;
}

static void *wait_for_input(void *ends)
{
    char byte;
    pthread_cleanup_push(clean_up, NULL);
    put(((int *) ends)[3], 1);
    CHECK(read(((int *) ends)[0], &byte, 1) < 0 && !"cancelled");
    pthread_cleanup_pop(0);
    return NULL;
}

static void *seek_while_cancelled(void *fd)
{
    pthread_cancel(pthread_self());
    lseek(*(int *) fd, 0, SEEK_SET);
    cleanups += 10;
    pthread_testcancel();
    return NULL;
}

static void cancellation(void)
{
    int ends[4], fd = open_unseen("a");
    char byte;
    pthread_t thread;
    void *result;
    CHECK(pipe(ends) == 0 && pipe(ends + 2) == 0);
    CHECK(pthread_create(&thread, NULL, wait_for_input, ends) == 0);
    CHECK(read(ends[2], &byte, 1) == 1);
    nap_ms(20);
    CHECK(pthread_cancel(thread) == 0 && pthread_join(thread, &result) == 0);
    CHECK(result == PTHREAD_CANCELED && cleanups == 1);

    CHECK(pthread_create(&thread, NULL, seek_while_cancelled, &fd) == 0);
    CHECK(pthread_join(thread, &result) == 0 && result == PTHREAD_CANCELED && cleanups == 11);
}

static void *write_late(void *fd)
{
    nap_ms(100);
    put(*(int *) fd, 1);
    return NULL;
}

static void waits(void)
{
    int ends[2];
    char byte;
    pthread_t thread;
    CHECK(pipe(ends) == 0);
    timemory_push_region("wait");
    CHECK(pthread_create(&thread, NULL, write_late, &ends[1]) == 0);
    CHECK(read(ends[0], &byte, 1) == 1);
    timemory_pop_region("wait");
    pthread_join(thread, NULL);
}

static int out;

static void regions(void)
{
    out = open_unseen("a");
    put(out, 1);
    timemory_push_region("outer");
    put(out, 10);
    for (size_t i = 1; i <= 100; i++) {
        timemory_push_region("inner");
        put(out, 20 * i);
        timemory_pop_region("inner");
    }
    laps("idle", 1);
    timemory_pop_region("outer");
}

static void *work(void *unused)
{
    for (int i = 0; i < 1000; i++)
        put(out, 3);
    timemory_push_region("task");
    put(out, 5);
    timemory_pop_region("task");
    return unused;
}

static void threads(void)
{
    out = open_unseen("a");
    put(out, 1); /* a row of the same name further up must not attract the workers' */
    timemory_push_region("parallel");
    put(out, 7);
    on_threads(4, work);
    timemory_pop_region("parallel");
}

static void pauses(void)
{
    int fd = open_unseen("a");
    put(fd, 1);
    timemory_pause();
    put(fd, 2);
    CHECK(close(fd) == 0 && open_unseen("b") == fd);
    timemory_resume();
    put(fd, 4);
}

static void overflows(void)
{
    out = open_unseen("a");
    for (int i = 0; i < 10000; i++) {
        char name[32];
        snprintf(name, sizeof name, "region%d", i);
        timemory_push_region(name);
        put(out, 3);
        timemory_pop_region(name);
    }
}

static void nothing(void)
{
    timemory_init_library(0, NULL);
    laps("region", 1);
    timemory_pop_region("never pushed");
    timemory_finalize_library();
}

SCENARIO_MAIN(SCENARIO(duplicates), SCENARIO(reuse), SCENARIO(close_unseen), SCENARIO(kinds),
              SCENARIO(named), SCENARIO(failures), SCENARIO(bad_path), SCENARIO(many),
              SCENARIO(forks), SCENARIO(cancellation), SCENARIO(waits), SCENARIO(regions),
              SCENARIO(threads), SCENARIO(pauses), SCENARIO(overflows), SCENARIO(nothing))
