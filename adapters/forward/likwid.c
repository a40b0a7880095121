/* LIKWID's markers for CPUs and for NVIDIA's GPUs. */
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/binding.h"
#include "common/range.h"

/* likwid-perfctr reads 99 bytes of a tag, including "-<group>" and the end of the line. */
#define LONGEST_TAG 90
#define HASH_LENGTH 9

struct markers {
    struct tim_range_kind kind; /* first, so that a range leads here */
    void (*init)(void);
    void (*close)(void);
    int (*start)(const char *tag);
    int (*stop)(const char *tag);
    uint32_t epoch; /* of the process that called `init` */
};

static void begin(struct tim_range *range)
{
    if (((const struct markers *) range->kind)->start(range->text) < 0)
        tim_recorder()->warn("LIKWID refused a region; it needs access to the counters, and each "
                             "thread on a CPU that likwid-perfctr -C names");
}

static void end(struct tim_range *range)
{
    ((const struct markers *) range->kind)->stop(range->text);
}

/* LIKWID keeps one start for each tag and CPU. It needs no likwid_markerThreadInit, which would pin
 * the threads anew in the order of their first markers. */
static struct tim_tool tool = { .name = "LIKWID", .order = TIM_PER_THREAD };
static struct markers cpu = { .kind = { &tool, begin, end, .joins_equals = true } };
static struct markers gpu = { .kind = { &tool, begin, end, .joins_equals = true } };

/* clang-format off */
#define BINDING(markers, prefix) { \
    .system = "LIKWID", .files = "liblikwid.so.5:liblikwid.so.4:liblikwid.so", \
    .remedy = "install it (package likwid), and run under likwid-perfctr -m", \
    TIM_SYMBOLS({ prefix "Init", &(markers).init, false }, \
                { prefix "Close", &(markers).close, false }, \
                { prefix "StartRegion", &(markers).start, false }, \
                { prefix "StopRegion", &(markers).stop, false }) }
/* clang-format on */

static struct tim_binding cpu_binding = BINDING(cpu, "likwid_marker");
static struct tim_binding gpu_binding = BINDING(gpu, "nvmon_marker");
static struct tim_binding older_gpu_binding = BINDING(gpu, "likwid_gpuMarker");

static const char *cpu_unavailable(void)
{
    const char *reason = tim_look_for(&cpu_binding);
    if (reason || (getenv("LIKWID_MODE") && getenv("LIKWID_EVENTS") && getenv("LIKWID_THREADS") &&
                   getenv("LIKWID_FILEPATH")))
        return reason;
    return "LIKWID's markers are off; run under likwid-perfctr -m -C CPUS -g GROUP";
}

static struct tim_binding *gpu_binding_of_launcher(void)
{
    return getenv("LIKWID_GPUFILEPATH") ? &older_gpu_binding : &gpu_binding;
}

static const char *gpu_unavailable(void)
{
    if (getenv("LIKWID_NVMON_FILEPATH") || getenv("LIKWID_GPUFILEPATH"))
        return tim_look_for(gpu_binding_of_launcher());
    const char *reason = tim_look_for(&cpu_binding);
    return reason ? reason
                  : "LIKWID's GPU markers are off; run under likwid-perfctr -m -G GPUS -W GROUP";
}

/* LIKWID ignores a second start, such as the program's own. It pins the caller to the main thread's
 * CPU. */
static const char *prepare(struct timemory_component *component)
{
    struct markers *markers = component->data;
    const char *reason = tim_bind(markers == &cpu ? &cpu_binding : gpu_binding_of_launcher());
    if (reason)
        return reason;
    cpu_set_t cpus;
    bool moves_back = !tim_is_first_thread() && sched_getaffinity(0, sizeof cpus, &cpus) == 0;
    markers->init();
    if (moves_back)
        sched_setaffinity(0, sizeof cpus, &cpus);
    markers->epoch = tim_recorder()->fork_epoch();
    return NULL;
}

/* This writes the results. The program's own markers may go on after timemory is finalized. */
__attribute__((destructor)) static void close_markers(void)
{
    uint32_t epoch = tim_recorder()->fork_epoch();
    if (cpu.epoch == epoch)
        cpu.close();
    if (gpu.epoch == epoch)
        gpu.close();
}

/* A tag that is not the label ends in a hash of that, so that two labels stay apart. */
static void make_tag(char tag[LONGEST_TAG + 1], const char *label)
{
    uint32_t hash = 2166136261;
    size_t length = 0;
    bool is_changed = !*label;
    for (const unsigned char *at = (const unsigned char *) label; *at; at++) {
        hash = (hash ^ *at) * 16777619;
        is_changed |= *at <= ' ' || length == LONGEST_TAG;
        if (length < LONGEST_TAG)
            tag[length++] = (char) (*at <= ' ' ? '_' : *at);
    }
    tag[length] = '\0';
    if (!is_changed)
        return;
    length = strnlen(tag, LONGEST_TAG - HASH_LENGTH);
    while (length > 0 && (tag[length] & 0xc0) == 0x80) /* inside a character */
        length--;
    snprintf(tag + length, HASH_LENGTH + 1, "_%08x", hash);
}

static void start(struct timemory_instance *self)
{
    char tag[LONGEST_TAG + 1];
    make_tag(tag, self->label);
    *(struct tim_range **) self->state = tim_range_open(self->component->data, tag, 0);
}

const struct timemory_adapted tim_likwid_marker = {
    .component = { .name = "likwid_marker",
                   .unavailable = cpu_unavailable,
                   .data = &cpu,
                   TIM_RANGE_HOOKS(start) },
    .prepare = prepare,
};

const struct timemory_adapted tim_likwid_nvmarker = {
    .component = { .name = "likwid_nvmarker",
                   .unavailable = gpu_unavailable,
                   .data = &gpu,
                   TIM_RANGE_HOOKS(start) },
    .prepare = prepare,
};
