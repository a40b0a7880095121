/* /proc/<pid>/net/dev: the traffic of a process's network namespace. */
#include <errno.h>
#include <string.h>

#include "base/label.h"
#include "base/log.h"
#include "base/spelling.h"
#include "components/builtin.h"
#include "components/proc_file.h"
#include "os/lock.h"
#include "settings/settings.h"

/* A line has eight columns for receiving, then eight for sending. Each half starts with these. */
enum {
    BYTES,
    PACKETS,
    ERRORS,
    DROPPED,
    COUNTERS
};
#define HALF_LINE 8

enum {
    RECEIVED = 0,
    SENT = COUNTERS,
    READINGS = 2 * COUNTERS
};

struct interface {
    uint64_t last_pass; /* the last pass over the file that found it */
    int64_t counters[READINGS];
};

/* Interfaces come and go, and a plain sum of the file would fall with each one that leaves. So the
 * totals collect what each has gained since the pass before. Guarded by the file's lock. */
static struct {
    struct tim_labels names; /* a note is the address of a struct interface */
    uint64_t pass;
    int64_t totals[READINGS];
} traffic;

static struct interface *interface_of(const struct tim_label *label)
{
    return label ? (struct interface *) (uintptr_t) label->note : NULL;
}

static struct interface *find_or_add_interface(struct tim_word name)
{
    if (tim_must_not_wait)
        return interface_of(tim_labels_find(&traffic.names, name.text, name.length));
    struct tim_label *label = tim_labels_add(&traffic.names, name.text, name.length);
    if (label && !label->note)
        label->note =
            (uintptr_t) tim_arena_allocate(&traffic.names.arena, sizeof(struct interface));
    return interface_of(label);
}

/* An empty list chooses all. Letter case matters to the kernel. */
static bool is_chosen(struct tim_word name, const char *list)
{
    bool empty = true;
    for (struct tim_word word; tim_word_next(&list, &word); empty = false)
        if (word.length == name.length && memcmp(word.text, name.text, name.length) == 0)
            return true;
    return empty;
}

static int count_line(const char *line, const char *chosen)
{
    const char *colon = strchr(line, ':');
    if (!colon) /* a heading */
        return 0;
    int64_t columns[HALF_LINE + COUNTERS];
    if (!tim_proc_numbers(colon + 1, columns, TIM_COUNT_OF(columns)))
        return -ENODATA;
    line += strspn(line, " ");
    struct tim_word name = { line, (int) (colon - line) };
    struct interface *interface = find_or_add_interface(name);
    if (!interface)
        return tim_must_not_wait ? -EAGAIN : -ENOMEM;

    bool counts = is_chosen(name, chosen);
    for (int i = 0; i < READINGS; i++) {
        int64_t now = columns[i / COUNTERS * HALF_LINE + i % COUNTERS];
        int64_t before = interface->counters[i];
        if (counts) /* a counter that fell has restarted from zero */
            traffic.totals[i] += now >= before ? now - before : now;
        interface->counters[i] = now;
    }
    interface->last_pass = traffic.pass;
    return 0;
}

static void warn_about_missing(const char *chosen)
{
    for (struct tim_word name; tim_word_next(&chosen, &name);) {
        const struct tim_label *label = tim_labels_find(&traffic.names, name.text, name.length);
        const struct interface *interface = interface_of(label);
        if (!interface || interface->last_pass != traffic.pass)
            tim_warn("TIMEMORY_NETWORK_INTERFACE: there is no interface '%.*s', so network_stats "
                     "counts nothing for it",
                     name.length, name.text);
    }
}

static int parse_network(struct tim_proc_file *file, int64_t *readings)
{
    const char *chosen = tim_setting_text(TIM_SETTING_NETWORK_INTERFACE);
    traffic.pass++;
    for (const char *line; (line = tim_proc_next_line(file));) {
        int result = count_line(line, chosen);
        if (result < 0)
            return result;
    }
    if (!file->error)
        warn_about_missing(chosen);
    memcpy(readings, traffic.totals, sizeof traffic.totals);
    return 0;
}

static struct tim_proc_file network = { .name = "net/dev",
                                        .parse = parse_network,
                                        .text = &(char[2048]){ 0 } };

static int read_network(int64_t *readings)
{
    return tim_proc_read(&network, readings);
}

static const char *network_unavailable(void)
{
    return tim_proc_unavailable(&network);
}

const struct timemory_component tim_component_network_stats = {
    TIM_BUILTIN(TIMEMORY_NETWORK_STATS_idx),
    .name = "network_stats",
    .aliases = "network",
    .description = "Traffic on the network interfaces",
    .tags = TIM_TAG_PROJECT TIM_TAG_LINUX,
    .flags = TIMEMORY_JSON_NUMBERED,
    TIM_VALUES({ .name = "rx_bytes", .unit = "KB", .unit_size = 1000, .reading = RECEIVED + BYTES },
               { .name = "rx_packets", .reading = RECEIVED + PACKETS },
               { .name = "rx_errors", .reading = RECEIVED + ERRORS },
               { .name = "rx_dropped", .reading = RECEIVED + DROPPED },
               { .name = "tx_bytes", .unit = "KB", .unit_size = 1000, .reading = SENT + BYTES },
               { .name = "tx_packets", .reading = SENT + PACKETS },
               { .name = "tx_errors", .reading = SENT + ERRORS },
               { .name = "tx_dropped", .reading = SENT + DROPPED }),
    TIM_SOURCE(read_network, READINGS, TIM_LAYER_PROC_NET),
    .unavailable = network_unavailable,
};
