/* What a component is, and how to add one. The built-in components are described in the same way.
 * The recorder measures by this description, a profile stores it, and reports read it back.
 *
 * Zero is the default of every field. The numbers of all enumerators here are stored in profiles.
 */
#ifndef TIMEMORY_COMPONENT_H
#define TIMEMORY_COMPONENT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "timemory/enum.h"
#include "timemory/linkage.h"

#define TIMEMORY_MAX_VALUES 64   /* per component */
#define TIMEMORY_MAX_READINGS 64 /* per call of `read` */

/* What a value's raw numbers mean, and so which unit and precision settings apply. */
enum timemory_quantity {
    TIMEMORY_QUANTITY_PLAIN = 0,       /* shown in the value's own `unit` */
    TIMEMORY_QUANTITY_TIME = 1,        /* nanoseconds */
    TIMEMORY_QUANTITY_MEMORY = 2,      /* bytes */
    TIMEMORY_QUANTITY_FRACTION = 3,    /* 1.0 is shown as 100 % */
    TIMEMORY_QUANTITY_MEMORY_RATE = 4, /* bytes per nanosecond */
    TIMEMORY_QUANTITY_INSTANT = 5      /* nanoseconds since 1970 */
};

/* How a lap's value comes from what `read` gives at its start and its stop. */
enum timemory_rule {
    TIMEMORY_RULE_CHANGE = 0,   /* stop minus start */
    TIMEMORY_RULE_AT_START = 1, /* the reading itself */
    TIMEMORY_RULE_AT_STOP = 2,
    /* The change of `reading` over the change of `per_reading`: a real number. The total over many
     * laps is the ratio of the two sums, and anything over zero is zero. */
    TIMEMORY_RULE_RATIO = 3,
    TIMEMORY_RULE_ELAPSED = 4 /* the recorder's own clock; wall_clock's alone */
};

enum timemory_type {
    TIMEMORY_TYPE_INTEGER = 0,
    TIMEMORY_TYPE_UNSIGNED = 1,
    TIMEMORY_TYPE_REAL = 2,
    /* These are for arguments only. */
    TIMEMORY_TYPE_TEXT = 3,
    TIMEMORY_TYPE_POINTER = 4,
    TIMEMORY_TYPE_STREAM = 5 /* a cudaStream_t or hipStream_t, in `pointer` */
};

/* How laps, threads and processes make a total. */
enum timemory_merge {
    TIMEMORY_MERGE_SUM = 0,
    TIMEMORY_MERGE_MAX = 1,
    TIMEMORY_MERGE_MIN = 2,
    TIMEMORY_MERGE_MEAN = 3,
    TIMEMORY_MERGE_REPLACE = 4 /* only for storing into a data tracker */
};

union timemory_number {
    int64_t integer; /* also holds the bits of an unsigned value */
    double real;
};

struct timemory_value {
    const char *name; /* NULL: the component's label */
    const char *unit; /* for TIMEMORY_QUANTITY_PLAIN; NULL: none */
    double unit_size; /* raw amounts per `unit`; 0: 1 */
    uint32_t quantity;
    uint32_t rule;
    uint32_t reading; /* index into what `read` stores */
    uint32_t per_reading;
    uint32_t type; /* what `read` stores is whole, so a real value needs operations instead */
    uint32_t merge;
};

/* What a caller passes with an operation. */
struct timemory_argument {
    uint32_t type;
    union {
        int64_t integer;
        double real;
        const char *text;
        const void *pointer;
    } as;
};

/* One component in one region or bundle. The library owns it, and later releases may add fields at
 * the end. */
struct timemory_instance {
    const struct timemory_component *component; /* the registered copy */
    void *state;                                /* `state_size` bytes, zero at first */
    const char *label;                          /* of the region */
    uint32_t scope;                             /* TIMEMORY_SCOPE_ flags */
    bool running;
    /* Each has `value_count` numbers, in raw units. */
    union timemory_number *value;       /* the lap: zero at its start, and set by operations */
    const union timemory_number *total; /* over `laps`, by each value's merge rule */
    union timemory_number *result;      /* of TIMEMORY_RECORD, or in `real` of TIMEMORY_GET */
    uint64_t laps;
    /* Those of the operation under way. */
    const struct timemory_argument *arguments;
    size_t argument_count;
    /* An operation may set a negative errno value; the lap is then left out, with one warning.
     * -ENOMSG gives none, for a component that explains itself. */
    int error;
};

enum timemory_scope {
    TIMEMORY_SCOPE_FLAT = 1 << 0,
    TIMEMORY_SCOPE_TIMELINE = 1 << 1
};

/* Hooks run on the region's thread. Markers inside one are dropped. */
typedef void (*timemory_hook)(struct timemory_instance *self);
typedef void (*timemory_life_hook)(const struct timemory_component *component);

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
    TIMEMORY_JSON_NO_ACCUM = 1 << 13,
    TIMEMORY_ALWAYS_FLAT = 1 << 14,    /* whatever TIMEMORY_FLAT_PROFILE says */
    TIMEMORY_OFF_BY_DEFAULT = 1 << 15, /* until TIMEMORY_<LABEL>_ENABLED is on */
    /* A data tracker: it has one value, and gets the store and mark operations of bundle.h. */
    TIMEMORY_TRACKS_DATA = 1 << 16
};

struct timemory_component {
    size_t size;             /* sizeof(struct timemory_component) */
    const char *name;        /* what users select it by: letters, digits, '_' and '-' */
    const char *aliases;     /* other names, separated by spaces */
    const char *label;       /* file stem, METRIC cell and TIMEMORY_<LABEL>_ENABLED; NULL: `name` */
    const char *description; /* the title of its table */
    const char *tags;        /* separated by spaces, as in "project::mesh category::timing" */
    const char *enumerator_name; /* as in "SYS_CLOCK"; NULL: `name` in capitals */
    int32_t enumerator;          /* one of the 16 from 81 up; 0: any free number above those */
    uint32_t flags;

    /* Without any, a component that has `read`, or tracks data, gets one plain whole number. Any
     * other is a marker: it has no rows and no files. */
    const struct timemory_value *values;
    uint32_t value_count;

    /* The simplest way to measure. Stores `reading_count` numbers (0: as many as the values use)
     * and returns 0, or returns a negative errno value, which leaves the lap out. Components that
     * name the same function share one call of it. */
    uint32_t reading_count;
    int (*read)(int64_t *readings);
    /* Lower numbers go first. Equal ones go in the order that a bundle lists them, and in a region
     * by number. wall_clock is always innermost. */
    int32_t start_priority;
    int32_t stop_priority;

    /* Why it cannot measure here, or NULL if it can. Asked once, at its first use. */
    const char *(*unavailable)(void);

    /* The general way: a hook for each enum TIMEMORY_OPERATION that it needs. STOP leaves the lap
     * in `value`. With RECORD and neither START nor STOP, a lap is the change of `result`. */
    timemory_hook operations[TIMEMORY_OPERATION_END];
    size_t state_size;
    timemory_hook create;  /* when an instance's state is new */
    timemory_hook destroy; /* before it is released */
    /* Before any member of its bundle starts, and after all have stopped: the time to look at
     * timemory_instance_sibling, and to compute `value` from others' laps. */
    timemory_hook assemble;
    timemory_hook derive;

    /* At the first use in the process and in each thread; when such a thread ends or finalizes; and
     * at finalization, before the reports are written. A forked child starts afresh. */
    timemory_life_hook global_init;
    timemory_life_hook thread_init;
    timemory_life_hook thread_finalize;
    timemory_life_hook global_finalize;

    void *data; /* the author's own */
};

TIMEMORY_BEGIN_DECLARATIONS

/* Adds a component for good. The description and its strings are copied, and the library that holds
 * its functions stays loaded. Any thread; not for signal handlers.
 * Returns its number, or after a warning -EINVAL, -EEXIST (a name, label or enumerator is taken),
 * -E2BIG (it uses fields of a later release), -ENOSPC or -ENOMEM. */
TIMEMORY_FUNCTION(int, timemory_component_register, (const struct timemory_component *component),
                  return 0)

/* By name or alias; NULL if there is none. */
TIMEMORY_FUNCTION(const struct timemory_component *, timemory_component_find, (const char *name),
                  return NULL)
/* In order of number, starting from NULL. */
TIMEMORY_FUNCTION(const struct timemory_component *, timemory_component_next,
                  (const struct timemory_component *previous), return NULL)
/* Why one of those cannot measure in this process, or NULL if it can. */
TIMEMORY_FUNCTION(const char *, timemory_component_unavailable,
                  (const struct timemory_component *component), return "timemory is compiled out")

/* Another member of the same region or bundle, or NULL. */
TIMEMORY_FUNCTION(struct timemory_instance *, timemory_instance_sibling,
                  (const struct timemory_instance *self, const char *name), return NULL)
/* The secondary row of this name below the instance's own, made if need be. What its `value` holds
 * when the lap ends becomes one lap of that row, and then it is gone. It may have such rows itself.
 * NULL if TIMEMORY_ADD_SECONDARY is off, for a component with a ratio, in `create` and
 * `destroy`, or without memory. */
TIMEMORY_FUNCTION(struct timemory_instance *, timemory_instance_secondary,
                  (struct timemory_instance * self, const char *name), return NULL)

TIMEMORY_END_DECLARATIONS

/* At file scope, in a program or in a plug-in named in TIMEMORY_PLUGINS: registers the component
 * when that is loaded. */
#if defined(TIMEMORY_DISABLED)
#define TIMEMORY_REGISTER_COMPONENT(component) \
    TIMEMORY_MAYBE_UNUSED static const void *const timemory_unused_##component = &(component)
#elif defined(__GNUC__)
#define TIMEMORY_REGISTER_COMPONENT(component)                               \
    __attribute__((constructor)) static void timemory_load_##component(void) \
    {                                                                        \
        timemory_component_register(&(component));                           \
    }                                                                        \
    struct timemory_component
#endif

#endif
