/* What a component is. The recorder measures by this description, a profile stores it, and reports
 * read it back, so no other code knows any component by name. Zero is every field's default. */
#ifndef TIM_BASE_DESCRIPTOR_H
#define TIM_BASE_DESCRIPTOR_H

#include <stddef.h>
#include <stdint.h>

#define TIMEMORY_MAX_VALUES 64   /* per component */
#define TIMEMORY_MAX_READINGS 64 /* per call of `read` */

/* The numbers of these enumerators and flags are stored in profiles. */

/* What a value's raw numbers mean, and so which unit and precision settings apply. */
enum timemory_quantity {
    TIMEMORY_QUANTITY_PLAIN = 0,       /* shown in the value's own `unit` */
    TIMEMORY_QUANTITY_TIME = 1,        /* nanoseconds */
    TIMEMORY_QUANTITY_MEMORY = 2,      /* bytes */
    TIMEMORY_QUANTITY_FRACTION = 3,    /* 1.0 is shown as 100 % */
    TIMEMORY_QUANTITY_MEMORY_RATE = 4, /* bytes per nanosecond */
    TIMEMORY_QUANTITY_INSTANT = 5      /* nanoseconds since 1970 */
};

/* How a lap's value comes from the readings at its start and its stop. */
enum timemory_rule {
    TIMEMORY_RULE_CHANGE = 0,   /* stop minus start */
    TIMEMORY_RULE_AT_START = 1, /* the reading itself */
    TIMEMORY_RULE_AT_STOP = 2,
    /* The change of `reading` over the change of `per_reading`. The total over many laps is the
     * ratio of the two sums, and anything over zero is zero. */
    TIMEMORY_RULE_RATIO = 3,
    TIMEMORY_RULE_ELAPSED = 4 /* the recorder's own clock; needs no reading */
};

struct timemory_value {
    const char *name; /* NULL: the component's label */
    const char *unit; /* for TIMEMORY_QUANTITY_PLAIN; NULL: none */
    double unit_size; /* raw amounts per `unit`; 0: 1 */
    uint32_t quantity;
    uint32_t rule;
    uint32_t reading; /* index into what `read` stores */
    uint32_t per_reading;
};

enum timemory_component_flag {
    /* Columns that its table leaves out. */
    TIMEMORY_HIDE_COUNT = 1 << 0,
    TIMEMORY_HIDE_DEPTH = 1 << 1,
    TIMEMORY_HIDE_METRIC = 1 << 2,
    TIMEMORY_HIDE_UNITS = 1 << 3,
    TIMEMORY_HIDE_SUM = 1 << 4,
    TIMEMORY_HIDE_MEAN = 1 << 5,
    TIMEMORY_HIDE_STATISTICS = 1 << 6, /* MIN to STDDEV, and `stats` in the JSON files */
    TIMEMORY_HIDE_SELF = 1 << 7,
    TIMEMORY_WRITE_FLAMEGRAPH = 1 << 8,
    TIMEMORY_KEEP_THREADS_APART = 1 << 9, /* whatever TIMEMORY_COLLAPSE_THREADS says */
    TIMEMORY_ROW_PER_LAP = 1 << 10,       /* whatever TIMEMORY_TIMELINE_PROFILE says */
    /* The shape of an entry in the JSON files. Several values are a list unless one is set. */
    TIMEMORY_JSON_PAIR = 1 << 11,     /* {"first", "second"} */
    TIMEMORY_JSON_NUMBERED = 1 << 12, /* {"value0", "value1", ...} */
    TIMEMORY_JSON_NO_ACCUM = 1 << 13
};

struct timemory_component {
    size_t size;             /* sizeof(struct timemory_component) */
    const char *name;        /* what users select it by */
    const char *aliases;     /* other names, separated by spaces */
    const char *label;       /* file stem, METRIC cell and TIMEMORY_<LABEL>_ENABLED; NULL: `name` */
    const char *description; /* the title of its table */
    const char *tags;        /* separated by spaces, as in "project::timemory category::timing" */
    const char *enumerator_name; /* as in "SYS_CLOCK"; NULL: `name` in capitals */
    int32_t enumerator;
    uint32_t flags;

    const struct timemory_value *values;
    uint32_t value_count;

    /* Stores `reading_count` numbers and returns 0, or returns a negative errno value, which leaves
     * this lap out of the component's results. Components that name the same function share one
     * call of it. Runs on the region's thread, possibly in a signal handler. */
    uint32_t reading_count;
    int (*read)(int64_t *readings);
    /* Lower numbers are read first. The recorder's clock is always read innermost. */
    int32_t start_priority;
    int32_t stop_priority;

    /* Why it cannot measure here, or NULL if it can. Asked once, at its first use. */
    const char *(*unavailable)(void);
};

#endif
