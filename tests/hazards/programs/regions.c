/* Markers that are out of order, interrupted, oddly named or without end. */
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/time.h>

#include "resident.h"

#define MEBIBYTE ((size_t) 1 << 20)

static long argument(int number)
{
    return strtol(scenario_arguments[number], NULL, 10);
}

/* Each letter of the first argument pushes (capital) or pops (small) its region; ( pauses and )
 * resumes. The second argument repeats that, so that the inlined path has its turn. */
static void script(void)
{
    for (long round = 0; round < argument(1); round++) {
        for (const char *at = scenario_arguments[0]; *at; at++) {
            char name[] = { (char) (*at & ~0x20), 0 };
            if (*at == '(')
                timemory_pause();
            else if (*at == ')')
                timemory_resume();
            else if (*at == name[0])
                timemory_push_region(name);
            else
                timemory_pop_region(name);
        }
    }
}

static void overlapping_intervals(void)
{
    uint64_t first = timemory_get_begin_record("first");
    nap_ms(20);
    uint64_t second = timemory_get_begin_record("second");
    timemory_end_record(first);
    timemory_end_record(first);
    timemory_end_record(second + 12345);
    nap_ms(40);
    timemory_end_record(second);
}

/* Two are always open, and it is always the older one that ends. */
static void relay(void)
{
    uint64_t previous = timemory_get_begin_record("leg");
    for (long i = 1; i < argument(0); i++) {
        uint64_t next = timemory_get_begin_record("leg");
        timemory_end_record(previous);
        previous = next;
    }
    timemory_end_record(previous);
    laps("later", 1);
}

static volatile sig_atomic_t signals;

static void mark_in_handler(int number)
{
    (void) number;
    TIMEMORY_REGION("handler");
    laps("handler", 1);
    timemory_end_record(timemory_get_begin_record("handler"));
    signals++;
}

static void interrupted(void)
{
    sigaction(SIGALRM, &(struct sigaction){ .sa_handler = mark_in_handler }, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 200 }, { 0, 1 } }, NULL);
    long rounds = 0;
    for (; signals < 500; rounds++) {
        char name[16];
        snprintf(name, sizeof name, "n%ld", rounds / 64 % 300);
        timemory_push_region("outer");
        laps(name, 1);
        timemory_pop_region("outer");
    }
    signal(SIGALRM, SIG_IGN);
    printf("%ld %d\n", rounds, signals);
}

static void every_marker(const char *label)
{
    for (int i = 0; i < 20; i++) {
        laps(label, 1);
        timemory_end_record(timemory_get_begin_record(label));
    }
}

static void given_labels(void)
{
    every_marker(NULL);
    for (char **label = scenario_arguments; *label; label++)
        every_marker(*label);
}

static void long_labels(void)
{
    static char label[2 * MEBIBYTE + 1];
    const size_t lengths[] = { MEBIBYTE - 1, MEBIBYTE, MEBIBYTE + 1, 2 * MEBIBYTE };
    for (size_t i = 0; i < 4; i++) {
        memset(label, 'x', lengths[i]);
        laps(label, 3);
    }
}

/* Labels that differ only in their length or last byte, from one buffer at every alignment. */
static void reused_buffer(void)
{
    char buffer[80];
    for (size_t offset = 0; offset < 16; offset++) {
        for (size_t length = 1; length <= 40; length++) {
            for (const char *last = "aab"; *last; last++) {
                char *label = memset(buffer + offset, 'a', length);
                label[length - 1] = *last;
                label[length] = '\0';
                laps(label, 1);
                uint64_t id = timemory_get_begin_record(label);
                memset(buffer, '?', sizeof buffer);
                timemory_end_record(id);
            }
        }
    }
}

static void mark_at(char *label, size_t length)
{
    memset(label, 'a', length);
    label[length] = '\0';
    laps(label, 3);
}

/* The guess is a longer label, so a careless comparison would read on past the end. */
static void labels_at_edges(void)
{
    size_t page = (size_t) getpagesize();
    char *pages = mmap(NULL, 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(pages != MAP_FAILED && mprotect(pages + page, page, PROT_READ | PROT_WRITE) == 0);
    for (size_t round = 0; round < 16; round++) {
        for (size_t length = 40; length > 0; length--) {
            char *block = malloc(round + length + 1);
            CHECK(block);
            mark_at(block + round, length);
            free(block);
            mark_at(pages + 2 * page - length - 1, length);
            mark_at(pages + page, length);
        }
    }
}

static void recurse(long depth) /* NOLINT(misc-no-recursion) */
{
    timemory_push_region("r");
    if (depth > 1)
        recurse(depth - 1);
    timemory_pop_region("r");
}

static void recursion(void)
{
    recurse(argument(0));
    recurse(argument(0));
    laps("later", 1);
}

static void *mark_endlessly(void *first)
{
    const char *how = scenario_arguments[0];
    for (long i = 0; i < argument(1); i++) {
        char name[200];
        snprintf(name, sizeof name, "%p %0*ld", first, (int) (i % 3 * 80), i);
        if (strcmp(how, "macro") == 0)
            FREE_TIMEMORY_MARKER(TIMEMORY_BASIC_MARKER(name, WALL_CLOCK));
        else
            laps(strcmp(how, "unique") == 0 ? name : "same", 1);
    }
    return NULL;
}

/* The arguments are the kind of label, the laps in each of two halves, and the workers. */
static void endless(void)
{
    static char tokens[2][4];
    timemory_push_region("main");
    laps("known", 1);
    print_resident();
    for (int half = 0; half < 2; half++) {
        pthread_t threads[4];
        long workers = argument(2);
        for (long i = 0; i < workers; i++)
            CHECK(pthread_create(&threads[i], NULL, mark_endlessly, &tokens[half][i]) == 0);
        if (workers == 0)
            mark_endlessly(tokens[half]);
        for (long i = 0; i < workers; i++)
            pthread_join(threads[i], NULL);
        print_resident();
    }
    laps("known", 1);
    timemory_pop_region("main");
}

#define KEEPS_ERRNO(call)       \
    do {                        \
        errno = EILSEQ;         \
        call;                   \
        CHECK(errno == EILSEQ); \
    } while (0)

static void *check_errno(void *unused)
{
    for (int i = 0; i < 5000; i++) {
        char name[16];
        snprintf(name, sizeof name, "n%d", i);
        KEEPS_ERRNO(timemory_push_region(name));
        KEEPS_ERRNO(timemory_end_record(timemory_get_begin_record("record")));
        KEEPS_ERRNO({ TIMEMORY_REGION("site"); });
        KEEPS_ERRNO(timemory_pop_region(name));
    }
    KEEPS_ERRNO(timemory_push_components("page_rss, read_bytes, no_such_thing"));
    KEEPS_ERRNO(laps("files", 2));
    KEEPS_ERRNO(timemory_pop_components());
    KEEPS_ERRNO(timemory_push_trace("trace"));
    KEEPS_ERRNO(timemory_pop_trace("trace"));
    KEEPS_ERRNO(timemory_pop_region("stray"));
    return unused;
}

static void keeps_errno(void)
{
    pthread_t thread;
    check_errno(NULL);
    CHECK(pthread_create(&thread, NULL, check_errno, NULL) == 0);
    pthread_join(thread, NULL);
    KEEPS_ERRNO(timemory_finalize_library());
}

SCENARIO_MAIN(SCENARIO(script), SCENARIO(overlapping_intervals), SCENARIO(relay),
              SCENARIO(interrupted), SCENARIO(given_labels), SCENARIO(long_labels),
              SCENARIO(reused_buffer), SCENARIO(labels_at_edges), SCENARIO(recursion),
              SCENARIO(endless), SCENARIO(keeps_errno))
