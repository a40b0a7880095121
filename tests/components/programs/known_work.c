/* Regions that hold known work, with the program's own readings on stdout. */
#include <sched.h>
#include <stdatomic.h>

#include "ledger.h"
#include "work.h"

#define BUSY_SECONDS 0.1
#define MEMORY_SIZE (32 * MIB)
#define FILE_MEBIBYTES 4

static struct rusage usage(void)
{
    struct rusage now;
    CHECK(getrusage(RUSAGE_THREAD, &now) == 0);
    return now;
}

static double since(struct timeval start, struct timeval now)
{
    return (double) (now.tv_sec - start.tv_sec) + (double) (now.tv_usec - start.tv_usec) / 1e6;
}

static void idle(void)
{
}

static void sleep_ten_times(void)
{
    for (int i = 0; i < 10; i++)
        nap_ms(5);
}

static void compute(void)
{
    for (struct timeval start = usage().ru_utime; since(start, usage().ru_utime) < BUSY_SECONDS;)
        for (volatile int i = 0; i < 100000; i++)
            continue;
}

static void call_the_kernel(void)
{
    for (struct timeval start = usage().ru_stime; since(start, usage().ru_stime) < BUSY_SECONDS;)
        continue;
}

static void *compute_on_thread(void *unused)
{
    compute();
    return unused;
}

static void wait_for_thread(void)
{
    pthread_join(start_thread(compute_on_thread, NULL), NULL);
}

static void wait_for_child(void)
{
    pid_t child = fork();
    if (child == 0) {
        compute();
        call_the_kernel();
        _exit(0);
    }
    wait_for(child);
}

static atomic_bool rival_may_stop;

static void *yield_until_told(void *unused)
{
    while (!rival_may_stop)
        sched_yield();
    return unused;
}

/* Losing the processor while still runnable counts as preemption. */
static void share_a_processor(void)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    CHECK(sched_setaffinity(0, sizeof one, &one) == 0);
    pthread_t rival = start_thread(yield_until_told, NULL);
    for (long start = usage().ru_nivcsw; usage().ru_nivcsw - start < 20;)
        sched_yield();
    rival_may_stop = 1;
    pthread_join(rival, NULL);
}

static void processor(void)
{
    lap("idle", idle);
    lap("sleep", sleep_ten_times);
    lap("compute", compute);
    lap("kernel", call_the_kernel);
    lap("thread", wait_for_thread);
    lap("child", wait_for_child);
    lap("mixed", compute);
    for (int i = 0; i < 3; i++)
        lap("mixed", sleep_ten_times);
    lap("shared", share_a_processor);
}

static char *block;

static void map_block(void)
{
    block = map(MEMORY_SIZE);
}

static void touch_block(void)
{
    touch(block, MEMORY_SIZE);
}

static void unmap_block(void)
{
    CHECK(munmap(block, MEMORY_SIZE) == 0);
}

static void memory(void)
{
    /* The peak starts at that of the program that launched this one. Get above it. */
    for (long peak = usage().ru_maxrss; usage().ru_maxrss == peak;)
        touch(map(4 * MIB), 4 * MIB);
    lap("idle", idle);
    lap("map", map_block);
    lap("touch", touch_block);
    lap("unmap", unmap_block);
    map_block();
    lap("again", touch_block);
}

static void write_to_nowhere(void)
{
    write_mebibytes("/dev/null", FILE_MEBIBYTES);
}

static void write_file(void)
{
    write_mebibytes("data", FILE_MEBIBYTES);
}

static void read_file(void)
{
    static char bytes[FILE_MEBIBYTES * MIB];
    int fd = open("data", O_RDONLY);
    CHECK(read(fd, bytes, sizeof bytes) == sizeof bytes);
    close(fd);
}

static void evict_file(void)
{
    int fd = open("data", O_RDONLY);
    CHECK(fsync(fd) == 0 && posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED) == 0);
    close(fd);
}

static void fault_in_sixteen_pages(void)
{
    long size = FILE_MEBIBYTES * MIB;
    int fd = open("data", O_RDONLY);
    char *start = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
    CHECK(start != MAP_FAILED && madvise(start, size, MADV_RANDOM) == 0);
    for (long at = 0; at < size; at += size / 16)
        CHECK(start[at] == 0);
    close(fd);
}

static void files(void)
{
    lap("idle", idle);
    for (int i = 0; i < 3; i++)
        lap("discard", write_to_nowhere);
    lap("write", write_file);
    lap("cached", read_file);
    evict_file();
    lap("cold", read_file);
    evict_file();
    lap("fault", fault_in_sixteen_pages);
}

static void marks(void)
{
    for (int i = 0; i < 3; i++) {
        printf("%.6f ", seconds(CLOCK_REALTIME));
        timemory_push_region("step");
        printf("%.6f\n", seconds(CLOCK_REALTIME));
        nap_ms(2);
        timemory_pop_region("step");
    }
}

SCENARIO_MAIN(SCENARIO(processor), SCENARIO(memory), SCENARIO(files), SCENARIO(marks))
