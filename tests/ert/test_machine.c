/* Machines that are not here, as files of /sys and /proc. */
#include <string.h>

#include "ert/allowance.h"
#include "ert/topology.h"
#include "os/file.h"
#include "os/scratch.h"

#define KIB UINT64_C(1024)
#define MIB (KIB * KIB)

static void put(const char *path, const char *text)
{
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s", (int) (strrchr(path, '/') - path), path);
    assert_true(tim_folder_create(folder) >= 0);
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fprintf(file, "%s\n", text);
    fclose(file);
}

static void put_cache(int processor, int index, const char *type, const char *size, int first)
{
    char level[16], sharers[32], path[PATH_MAX];
    snprintf(level, sizeof level, "%d", TIM_MAX(index, 1));
    snprintf(sharers, sizeof sharers, "%d-%d", first, first + 1);
    const char *files[][2] = {
        { "level", level }, { "type", type }, { "size", size }, { "shared_cpu_list", sharers }
    };
    for (size_t i = 0; i < TIM_COUNT_OF(files); i++) {
        snprintf(path, sizeof path, "sys/devices/system/cpu/cpu%d/cache/index%d/%s", processor,
                 index, files[i][0]);
        put(path, files[i][1]);
    }
}

/* Two last caches with two cores each, whose two hardware threads have neighbouring numbers. */
static unsigned order(struct tim_ert_processor *processors, const int *numbers, unsigned count)
{
    for (int i = 0; i < 8; i++) {
        char path[PATH_MAX], siblings[32];
        snprintf(path, sizeof path, "sys/devices/system/cpu/cpu%d/topology/thread_siblings_list",
                 i);
        snprintf(siblings, sizeof siblings, "%d-%d", i & ~1, i | 1);
        put(path, siblings);
        put_cache(i, 0, "Data", "32K", i & ~1);
        put_cache(i, 1, "Instruction", "64K", i & ~1);
        put_cache(i, 2, "Unified", "1024K", i & ~1);
        put_cache(i, 3, "Unified", "16384K", i & ~3);
    }
    for (unsigned i = 0; i < count; i++)
        processors[i].number = numbers[i];
    return tim_ert_order_processors(".", processors, count);
}

static void cores_come_first_and_alternate_between_caches(void **state)
{
    (void) state;
    struct tim_ert_processor processors[8];
    assert_int_equal(order(processors, (int[]){ 0, 1, 2, 3, 4, 5, 6, 7 }, 8), 4);
    for (int i = 0; i < 8; i++)
        assert_int_equal(processors[i].number, ((int[]){ 0, 4, 2, 6, 1, 5, 3, 7 })[i]);

    assert_int_equal(order(processors, (int[]){ 0, 1, 3 }, 3), 2);
    assert_int_equal(processors[1].number, 3);
}

static void threads_share_the_caches_that_they_have_in_common(void **state)
{
    (void) state;
    struct tim_ert_processor processors[8];
    struct tim_ert_device device;
    order(processors, (int[]){ 0, 1, 2, 3, 4, 5, 6, 7 }, 8);
    static const struct {
        unsigned threads;
        uint64_t l1, l3;
    } cases[] = { { 2, 32 * KIB, 16 * MIB }, { 4, 32 * KIB, 8 * MIB }, { 8, 16 * KIB, 4 * MIB } };
    for (size_t i = 0; i < TIM_COUNT_OF(cases); i++) {
        uint64_t needed = tim_ert_plan_sizes(processors, cases[i].threads, UINT64_MAX, &device);
        assert_int_equal(device.level_bytes[TIM_ERT_L1][0], cases[i].l1 / 2);
        assert_int_equal(device.sweep_bytes, 2 * cases[i].l3);
        assert_in_range(device.level_bytes[TIM_ERT_L3][0], 64 * cases[i].l1, cases[i].l3 * 3 / 4);
        assert_in_range(needed, 4 * 32 * MIB, 5 * 32 * MIB);
        assert_true(device.level_bytes[TIM_ERT_DRAM][0] * cases[i].threads >= needed);
    }
}

static struct tim_ert_device plan(unsigned cores, uint64_t l2, uint64_t l3, uint64_t most_bytes)
{
    static struct tim_ert_processor processors[512];
    for (int i = 0; i < (int) cores; i++)
        processors[i] = (struct tim_ert_processor){
            .number = i, .caches = { { l2 ? 48 * KIB : 0, i }, { l2, i }, { l3, 0 } }
        };
    struct tim_ert_device device;
    tim_ert_plan_sizes(processors, cores, most_bytes, &device);
    assert_true(device.capacity * cores <= most_bytes);
    return device;
}

static void a_huge_machine_takes_four_times_its_caches(void **state)
{
    (void) state;
    struct tim_ert_device device = plan(512, MIB, 2048 * MIB, UINT64_MAX);
    assert_int_equal(device.capacity, 4 * (48 * KIB + MIB + 4 * MIB));
    assert_int_equal(device.level_bytes[TIM_ERT_DRAM][0], device.capacity);
}

static void a_level_that_cannot_be_told_apart_is_left_out(void **state)
{
    (void) state;
    assert_int_equal(plan(64, MIB, 32 * MIB, UINT64_MAX).level_bytes[TIM_ERT_L3][0], 0);
    assert_in_range(plan(56, 2 * MIB, 105 * MIB, UINT64_MAX).level_bytes[TIM_ERT_L3][0],
                    5 * MIB / 2, 3 * MIB);
    assert_int_equal(plan(1, MIB, 32 * MIB, 100 * MIB).level_bytes[TIM_ERT_DRAM][0], 0);

    struct tim_ert_device without_sizes = plan(2, 0, 0, UINT64_MAX);
    assert_int_equal(without_sizes.level_bytes[TIM_ERT_L1][0], 0);
    assert_int_equal(without_sizes.level_bytes[TIM_ERT_DRAM][0], 512 * MIB);
}

static void limits_of_an_ancestor_hold_in_version_2(void **state)
{
    (void) state;
    put("proc/meminfo", "MemTotal: 9000 kB\nMemAvailable:    8000 kB");
    put("proc/self/cgroup", "0::/job/step");
    put("sys/fs/cgroup/job/step/cpu.max", "max 100000");
    put("sys/fs/cgroup/job/step/memory.max", "max");
    assert_int_equal(tim_ert_read_allowance(".").processors, UINT64_MAX);
    assert_int_equal(tim_ert_read_allowance(".").bytes, 8000 * KIB);

    put("sys/fs/cgroup/job/cpu.max", "350000 100000");
    put("sys/fs/cgroup/job/memory.max", "5000");
    put("sys/fs/cgroup/job/memory.current", "3000");
    put("sys/fs/cgroup/job/memory.stat", "anon 2000\ninactive_file 1000");
    assert_int_equal(tim_ert_read_allowance(".").processors, 3);
    assert_int_equal(tim_ert_read_allowance(".").bytes, 3000);
}

static void limits_of_a_container_hold_in_version_1(void **state)
{
    (void) state;
    put("proc/self/cgroup", "4:memory:/docker/a\n1:cpu,cpuacct:/docker/a");
    put("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1");
    put("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000");
    put("sys/fs/cgroup/memory/memory.limit_in_bytes", "5000");
    put("sys/fs/cgroup/memory/memory.usage_in_bytes", "1000");
    assert_int_equal(tim_ert_read_allowance(".").processors, UINT64_MAX);
    assert_int_equal(tim_ert_read_allowance(".").bytes, 4000);
    put("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "50000");
    assert_int_equal(tim_ert_read_allowance(".").processors, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(cores_come_first_and_alternate_between_caches),
        SCRATCH_TEST(threads_share_the_caches_that_they_have_in_common),
        cmocka_unit_test(a_huge_machine_takes_four_times_its_caches),
        cmocka_unit_test(a_level_that_cannot_be_told_apart_is_left_out),
        SCRATCH_TEST(limits_of_an_ancestor_hold_in_version_2),
        SCRATCH_TEST(limits_of_a_container_hold_in_version_1),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
