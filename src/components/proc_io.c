/* /proc/<pid>/io: the bytes that a process has read and written. */
#include <errno.h>
#include <string.h>

#include "components/builtin.h"
#include "components/proc_file.h"
#include "os/clock.h"

enum {
    CALLS_IN,
    CALLS_OUT,
    STORAGE_IN,
    STORAGE_OUT,
    ELAPSED,
    READINGS
};

/* In the file's order. */
static const char *const keys[] = {
    [CALLS_IN] = "rchar:",
    [CALLS_OUT] = "wchar:",
    [STORAGE_IN] = "read_bytes:",
    [STORAGE_OUT] = "write_bytes:",
};

static int parse_io(struct tim_proc_file *file, int64_t *readings)
{
    for (size_t found = 0; found < TIM_COUNT_OF(keys);) {
        const char *line = tim_proc_next_line(file);
        if (!line)
            return -ENODATA;
        size_t length = strlen(keys[found]);
        if (strncmp(line, keys[found], length) == 0 &&
            tim_proc_numbers(line + length, &readings[found], 1))
            found++;
    }
    readings[ELAPSED] = tim_clock_ns(CLOCK_MONOTONIC);
    return 0;
}

static struct tim_proc_file io = { .name = "io", .parse = parse_io, .text = &(char[2048]){ 0 } };

static int read_io(int64_t *readings)
{
    return tim_proc_read(&io, readings);
}

static const char *io_unavailable(void)
{
    return tim_proc_unavailable(&io);
}

#define FROM_IO TIM_SOURCE(read_io, READINGS, TIM_LAYER_PROC_IO), .unavailable = io_unavailable

#define AMOUNT_AND_RATE(bytes, rate_name)                                    \
    TIM_VALUES({ .quantity = TIMEMORY_QUANTITY_MEMORY, .reading = (bytes) }, \
               { .name = (rate_name),                                        \
                 .quantity = TIMEMORY_QUANTITY_MEMORY_RATE,                  \
                 .rule = TIMEMORY_RULE_RATIO,                                \
                 .reading = (bytes),                                         \
                 .per_reading = ELAPSED })

const struct tim_plain_component tim_component_read_char = {
    .enumerator = TIMEMORY_READ_CHAR_idx,
    .name = "read_char",
    .aliases = "rchar",
    .description = "Bytes that read calls returned",
    .tags = TIM_TAG_PROJECT TIM_TAG_IO TIM_TAG_LINUX,
    .flags = TIMEMORY_JSON_PAIR,
    AMOUNT_AND_RATE(CALLS_IN, "read_rate"),
    FROM_IO,
};

const struct tim_plain_component tim_component_read_bytes = {
    .enumerator = TIMEMORY_READ_BYTES_idx,
    .name = "read_bytes",
    .description = "Bytes read from storage",
    .tags = TIM_TAG_PROJECT TIM_TAG_IO TIM_TAG_LINUX,
    .flags = TIMEMORY_JSON_PAIR,
    AMOUNT_AND_RATE(STORAGE_IN, "read_rate"),
    FROM_IO,
};

const struct tim_plain_component tim_component_written_char = {
    .enumerator = TIMEMORY_WRITTEN_CHAR_idx,
    .name = "written_char",
    .aliases = "write_char wchar",
    .description = "Bytes that write calls accepted",
    .tags = TIM_TAG_PROJECT TIM_TAG_IO TIM_TAG_LINUX,
    .flags = TIMEMORY_JSON_NUMBERED,
    AMOUNT_AND_RATE(CALLS_OUT, "written_rate"),
    FROM_IO,
};

const struct tim_plain_component tim_component_written_bytes = {
    .enumerator = TIMEMORY_WRITTEN_BYTES_idx,
    .name = "written_bytes",
    .aliases = "write_bytes",
    .description = "Bytes written to storage",
    .tags = TIM_TAG_PROJECT TIM_TAG_IO TIM_TAG_LINUX,
    .flags = TIMEMORY_JSON_NUMBERED,
    AMOUNT_AND_RATE(STORAGE_OUT, "written_rate"),
    FROM_IO,
};
