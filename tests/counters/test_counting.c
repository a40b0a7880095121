/* What no machine without counters reaches: the kernel's page, scaling, and a processor's sysfs. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "counters/perf_count.h"
#include "counters/perf_sysfs.h"
#include "counters/postfix.h"
#include "os/file.h"
#include "unit.h"

static struct perf_event_mmap_page page;
static uint64_t counter, ticks;
static int interruptions;

static uint64_t read_counter(uint32_t number)
{
    assert_int_equal(number, page.index - 1);
    uint64_t value = counter;
    if (interruptions > 0 && interruptions--) { /* the kernel moves the event to another counter */
        page.lock += 2;
        page.index++;
        page.offset += (int64_t) counter;
        counter = 1;
    }
    return value;
}

static uint64_t read_ticks(void)
{
    return ticks;
}

static bool read_page(struct tim_perf_count *count)
{
    return tim_perf_read_page(&page, (struct tim_perf_processor){ read_counter, read_ticks },
                              count);
}

/* A tick is half a nanosecond, and the page was written at tick 2 to the 50th. */
static int fill_page(void **state)
{
    (void) state;
    page = (struct perf_event_mmap_page){ .index = 3,
                                          .offset = 1000,
                                          .time_enabled = 900,
                                          .time_running = 400,
                                          .pmc_width = 48,
                                          .time_shift = 31,
                                          .time_mult = 1U << 30,
                                          .time_offset = -(UINT64_C(1) << 49) };
    page.cap_user_rdpmc = page.cap_user_time = 1;
    counter = 25;
    ticks = (UINT64_C(1) << 50) + 200;
    return 0;
}

static void page_gives_count_and_times(void **state)
{
    (void) state;
    struct tim_perf_count count = { 0 };
    assert_true(read_page(&count));
    assert_memory_equal(&count, (&(struct tim_perf_count){ 1025, 1000, 500 }), sizeof count);
}

static void counter_is_signed(void **state)
{
    (void) state;
    struct tim_perf_count count = { 0 };
    counter = (UINT64_C(1) << 48) - 10;
    assert_true(read_page(&count));
    assert_int_equal(count.count, 990);
}

static void torn_reading_is_repeated(void **state)
{
    (void) state;
    struct tim_perf_count count = { 0 };
    interruptions = 2;
    assert_true(read_page(&count));
    assert_int_equal(count.count, 1000 + 25 + 1 + 1);
}

static void kernel_is_asked_if_page_cannot_tell(void **state)
{
    struct tim_perf_count count;
    page.index = 0;
    assert_false(read_page(&count));
    fill_page(state);
    page.cap_user_rdpmc = 0;
    assert_false(read_page(&count));
    fill_page(state);
    page.cap_user_time = 0;
    assert_false(read_page(&count));
}

static int64_t estimate(uint64_t count, uint64_t enabled, uint64_t running)
{
    struct tim_perf_count start = { 5000, 7000, 3000 };
    struct tim_perf_count stop = { 5000 + count, 7000 + enabled, 3000 + running };
    return tim_perf_estimate(tim_perf_between(start, stop), (struct tim_perf_count){ 30, 0, 10 });
}

static void laps_are_scaled(void **state)
{
    (void) state;
    assert_int_equal(estimate(100, 400, 100), 400);
    assert_int_equal(estimate(0, 400, 0), 1200);
    assert_int_equal(estimate((UINT64_C(1) << 60) + 1, 400, 400), (UINT64_C(1) << 60) + 1);
    assert_int_equal(estimate(UINT64_C(1) << 50, UINT64_C(3) << 40, UINT64_C(1) << 40), UINT64_C(3)
                                                                                            << 50);
    assert_int_equal(estimate(100, (uint64_t) -3, (uint64_t) -3), 100); /* the clocks disagree */
}

static void lists_keep_terms_together(void **state)
{
    (void) state;
    const char *list = "{cycles,cs:k}, cpu/event=1,umask=2/u;a/b c",
               *expected[] = { "cycles", "cs:k", "cpu/event=1,umask=2/u", "a/b", "c" };
    char name[TIM_EVENT_NAME_SIZE];
    for (size_t i = 0; i < 5; i++) {
        assert_true(tim_next_event_name(&list, name));
        assert_string_equal(name, expected[i]);
    }
    assert_false(tim_next_event_name(&list, name));
}

static struct tim_perf_event parsed(const char *name, unsigned type, uint64_t config)
{
    struct tim_perf_event event;
    assert_null(tim_perf_parse(name, &event));
    assert_int_equal(event.attr.type, type);
    assert_int_equal(event.attr.config, config);
    return event;
}

static void refused(const char *name, const char *why)
{
    const char *problem = tim_perf_parse(name, &(struct tim_perf_event){ 0 });
    assert_true(problem && strstr(problem, why));
}

static void generic_names(void **state)
{
    (void) state;
    parsed("cpu-cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES);
    parsed("L1-dcache-load-misses", PERF_TYPE_HW_CACHE, 0x10000);
    parsed("dTLB-stores", PERF_TYPE_HW_CACHE, 0x103);
    parsed("LLC-prefetch-misses", PERF_TYPE_HW_CACHE, 0x10202);
    struct perf_event_attr attr = parsed("r1a8:u", PERF_TYPE_RAW, 0x1a8).attr;
    assert_true(!attr.exclude_user && attr.exclude_kernel);
    attr = parsed("faults:k", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS).attr;
    assert_true(attr.exclude_user && !attr.exclude_kernel);
    refused("cycles:p", "modifiers");
    refused("r", "no event");
    refused(":u", "no event");
    refused("r12345678123456789", "no event");
}

static void names_from_sysfs(void **state)
{
    (void) state;
    static const char *const files[][2] = {
        { "cpu/type", "4" },
        { "cpu/format/event", "config:0-7,32-35" },
        { "cpu/format/umask", "config:8-15" },
        { "cpu/format/edge", "config:18" },
        { "cpu/format/ldlat", "config1:0-15" },
        { "cpu/events/mem-loads", "event=0xcd,umask=0x1,ldlat=3" },
        { "cpu/events/mem-loads.scale", "2.5" },
        { "cpu_atom/type", "10" },
        { "imc/type", "12" },
        { "imc/cpumask", "0" },
    };
    char root[] = "/tmp/timemory-units-XXXXXX", path[PATH_MAX];
    assert_non_null(tim_perf_units = mkdtemp(root));
    assert_false(tim_perf_sysfs_is_hybrid());
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        snprintf(path, sizeof path, "%s/%s", root, files[i][0]);
        char draft[PATH_MAX];
        int fd = tim_file_open_draft(path, draft);
        assert_true(dprintf(fd, "%s\n", files[i][1]) > 0 && close(fd) == 0);
        assert_int_equal(tim_file_replace(draft, path), 0);
    }

    assert_true(parsed("cpu/event=0x1c0,umask=2,edge/u", 4, 0x1000402c0).attr.exclude_kernel);
    assert_int_equal(parsed("cpu/mem-loads,ldlat=30/", 4, 0x1cd).attr.config1, 30);
    assert_true(parsed("mem-loads", 4, 0x1cd).scale == 2.5);
    assert_string_equal(parsed("cpu/config=7,name=mine/", 4, 7).name, "mine");
    refused("cpu/umask=0x100/", "too large");
    refused("cpu/event=x/", "must be a number");
    refused("cpu/colour=1/", "no such term");
    refused("cpu/event=1", "do not end");
    refused("gpu/event=1/", "no such unit");
    refused("imc/config=1/", "whole processor");
    assert_true(tim_perf_sysfs_is_hybrid());

    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        snprintf(path, sizeof path, "%s/%s", root, files[i][0]);
        while (strlen(path) >= strlen(root) && remove(path) == 0)
            *strrchr(path, '/') = '\0';
    }
}

static void formulas(void **state)
{
    (void) state;
    const double terms[] = { 10, 3 };
    double result;
    assert_true(tim_postfix_evaluate("N0|N1|4|*|+|2|/|N1|-|", terms, 2, &result) && result == 8);
    static const char *const wrong[] = { "", "N2|", "N0|+|", "N0|N1|", "N0|#|*|" };
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++)
        assert_false(tim_postfix_evaluate(wrong[i], terms, 2, &result));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(page_gives_count_and_times, fill_page),
        cmocka_unit_test_setup(counter_is_signed, fill_page),
        cmocka_unit_test_setup(torn_reading_is_repeated, fill_page),
        cmocka_unit_test_setup(kernel_is_asked_if_page_cannot_tell, fill_page),
        cmocka_unit_test(laps_are_scaled),
        cmocka_unit_test(lists_keep_terms_together),
        cmocka_unit_test(generic_names),
        cmocka_unit_test(names_from_sysfs),
        cmocka_unit_test(formulas),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
