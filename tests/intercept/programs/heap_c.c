/* Known allocations. */
#include <errno.h>
#include <malloc.h>

#include "heap_work.h"

static void family(void)
{
    IN_REGION("all") {
        void *blocks[] = { malloc(100),       calloc(30, 10), aligned_alloc(64, 640),
                           memalign(32, 700), valloc(800),    NULL };
        CHECK(posix_memalign(&blocks[5], 128, 5000) == 0);
        blocks[0] = realloc(used(blocks[0]), 2000);
        blocks[1] = reallocarray(used(blocks[1]), 300, 10);
        for (int i = 0; i < 6; i++)
            free(used(blocks[i]));
        free(used(NULL));
    }
}

static void whole_pages(void)
{
#ifdef __GLIBC__
    IN_REGION("all") {
        free(used(pvalloc(5000)));
    }
#endif
}

static void sizes(void)
{
    static void *blocks[3000];

    IN_REGION("all") {
        for (size_t size = 0; size < 3000; size++)
            blocks[size] = used(malloc(size)); /* NOLINT(*UnixAPI): 0 is a size too */
        for (size_t size = 0; size < 3000; size++)
            free(blocks[size]);
    }
}

static void failures(void)
{
    volatile size_t huge = (size_t) 1 << 62;
    IN_REGION("all") {
        void *block = used(malloc(100));
        errno = 0;
        CHECK(!used(malloc(huge)) && *(volatile int *) &errno == ENOMEM);
        CHECK(!used(calloc(huge, 8)));
        CHECK(!used(realloc(used(block), huge)));
        errno = EDOM;
        free(block);
        CHECK(errno == EDOM);
        volatile size_t nothing = 0;
        CHECK(!used(realloc(used(malloc(7)), nothing))); /* NOLINT(*UnixAPI) */
    }
}

static void peaks(void)
{
    void *earlier = used(malloc(5 * MB));
    IN_REGION("outer") {
        used(malloc(11));
        for (size_t size = 1000; size <= 3000; size += 1000)
            IN_REGION("temporary") {
                churn(2, size);
            }
        void *handed_on = NULL;
        IN_REGION("builds") {
            handed_on = used(malloc(MB));
            used(malloc(200));
        }
        IN_REGION("tidies") {
            free(handed_on);
            free(earlier);
        }
    }
}

static void out_of_order(void)
{
    uint64_t first = timemory_get_begin_record("first");
    void *block = used(malloc(1000));
    uint64_t second = timemory_get_begin_record("second");
    used(malloc(20));
    timemory_end_record(first);
    free(block);
    used(malloc(3));
    timemory_end_record(second);
}

static void descend(int levels)
{
    IN_REGION("level") {
        void *block = used(malloc(10));
        used(malloc(1));
        if (levels > 1)
            descend(levels - 1);
        free(block);
    }
}

static void deep(void)
{
    descend(300);
}

static void paused(void)
{
    IN_REGION("all") {
        void *block = used(malloc(1000));
        timemory_pause();
        free(block);
        churn(5, 10);
        timemory_resume();
    }
}

static void chosen(void)
{
    void *earlier = used(malloc(77));
    void *kept = NULL;
    timemory_push_components("memory_allocations");
    IN_REGION("on") {
        free(earlier);
        kept = used(malloc(1000));
    }
    timemory_pop_components();
    IN_REGION("off") {
        churn(3, 10);
        free(kept);
    }
}

static void bundled(void)
{
    static struct timemory_bundle_type type = TIMEMORY_BUNDLE_TYPE("trip_count");

    struct timemory_bundle bundle;
    timemory_bundle_begin(&bundle, &type, "bundle");
    churn(1, 500);
    timemory_bundle_apply(&bundle, TIMEMORY_STOP, NULL, 0);
    char text[200];
    timemory_bundle_format(&bundle, text, sizeof text);
    CHECK(!strstr(text, "peak"));
    CHECK(!timemory_bundle_next(&bundle, timemory_bundle_next(&bundle, NULL)));
    timemory_bundle_end(&bundle);
}

static void our_own_work(void)
{
    laps("_Z4stepi", 1);
    IN_REGION("all") {
        churn(1, 10);
        CHECK(timemory_settings_read_file(scenario_arguments[0]) == 0);
        CHECK(timemory_write_report(NULL) == 0);
        struct timemory_results *results;
        CHECK(timemory_results_read("wall_clock", 0, &results) == 0);
        timemory_results_free(results);
    }
}

SCENARIO_MAIN(SCENARIO(family), SCENARIO(whole_pages), SCENARIO(sizes), SCENARIO(failures),
              SCENARIO(peaks), SCENARIO(out_of_order), SCENARIO(deep), SCENARIO(paused),
              SCENARIO(chosen), SCENARIO(bundled), SCENARIO(our_own_work))
