/* The bytes of a .tim file, which are also the recorder's memory. docs/file-format.md is the
 * specification. Released layouts never change: new data goes into new chunk or record types. */
#ifndef TIM_PROFILE_FORMAT_H
#define TIM_PROFILE_FORMAT_H

#include "base/cell.h"
#include "base/hash.h"
#include <timemory/component.h>

#define TIM_MAGIC "\x89TIM\r\n\x1a\n"
#define TIM_FORMAT_VERSION 1

#define TIM_MAX_LABEL_LENGTH ((size_t) 1 << 20)
#define TIM_MAX_DEPTH 65535
#define TIM_MAX_SETS 65534
#define TIM_OVERFLOW_LABEL "(overflow)"
#define TIM_OWN_CODE_LABEL "(timemory)"
#define TIM_GENERATED_CODE_LABEL "(generated code)"

enum tim_file_flag {
    TIM_FILE_FINISHED = 1 << 0,
    TIM_FILE_PARTIAL = 1 << 1,
    TIM_FILE_OVERFLOWED = 1 << 2,
    TIM_FILE_POSTHUMOUS = 1 << 3, /* copied after its process had died, so it lacks nothing */
    TIM_FILE_RANKS = 1 << 4,      /* its chunks are the images of a launch's ranks */
    TIM_FILE_OFFERED = 1 << 5,    /* its laps up to some moment may be in such a file too */
    TIM_FILE_SEQUEL = 1 << 6,     /* those were then cleared here, since a summary has them */
    TIM_FILE_TRACED = 1 << 7,
    TIM_FILE_WANTS_TRACE_FILE = 1 << 8, /* among the 3.3 files */
};

struct tim_file_header {
    char magic[8];
    uint32_t version;
    uint32_t header_size;
    uint64_t size; /* where the last chunk ends */
    uint32_t flags;
    uint32_t node_scratch; /* bytes between a node's head and its laps */
    int32_t pid;
    int32_t rank;
    uint32_t threads;
    uint32_t ranks;              /* of its launch; 0 if it has none */
    int64_t started_ns;          /* CLOCK_REALTIME */
    int64_t started_boottime_ns; /* tells this process from a later one with its pid */
    uint64_t started_tick;
    uint64_t last_tick;
    double ns_per_tick;
    double ticks_per_region; /* the estimated cost of one begin and end */
    int64_t copied_ns;       /* CLOCK_REALTIME when this copy was made; 0 in a mapped file */
    uint64_t checksum;       /* over a copy's chunks; 0 in a mapped file */
    uint64_t launch;         /* a hash of the launcher's name for it, or 0 */
    uint64_t build;          /* tells builds of the executable apart; 0 if unknown */
};

enum tim_chunk_type {
    TIM_CHUNK_UNUSED = 1,
    TIM_CHUNK_RECORDS = 2,
    TIM_CHUNK_IMAGE = 3, /* a whole profile, from its header on */
};

struct tim_chunk {
    uint32_t type;
    uint32_t tree; /* 0 is the main thread's */
    uint64_t size; /* with this head */
};

/* A file's checksum starts at 0 and takes in each chunk in turn. */
static inline uint64_t tim_checksum_add(uint64_t checksum, const struct tim_chunk *chunk)
{
    return tim_hash_pair(checksum, tim_hash_text((const char *) chunk, chunk->size)) | 1;
}

enum tim_record_type {
    TIM_RECORD_END = 0, /* nothing more is written in this chunk yet */
    TIM_RECORD_UNUSED = 1,
    TIM_RECORD_PROCESS = 2,
    TIM_RECORD_TREE = 3,
    TIM_RECORD_LABEL = 4,
    TIM_RECORD_COMPONENT = 5,
    TIM_RECORD_SET = 6,
    TIM_RECORD_NODE = 7,
    TIM_RECORD_GUESSED_NODE = 8,   /* its parent is where the main thread happened to be */
    TIM_RECORD_INHERITED_NODE = 9, /* it was open in the parent process; holds no laps */
    TIM_RECORD_SLOTS = 10,
    TIM_RECORD_LAPS = 11,
    TIM_RECORD_BUCKETS = 12,
    TIM_RECORD_OUTCOME = 13,
    TIM_RECORD_MODULE = 32,
    TIM_RECORD_ADDRESS = 33,
    TIM_RECORD_TEXT = 34, /* laid out like a label, with ids of its own */
    TIM_RECORD_NAMES = 35,
    TIM_RECORD_SWITCHED_OFF = 48,
    TIM_RECORD_INTERVALS = 64,
    TIM_RECORD_SERIES = 65,
    TIM_RECORD_SUMMARY = 80,
    TIM_RECORD_SUMMARY_ROW = 81,
    TIM_RECORD_EVENTS = 96,
    TIM_RECORD_DEVICE_EVENTS = 97, /* all are laps, whose `counter` is the label of a track */
};

/* Every record starts with a tag, which is stored last. Sizes are multiples of 8. */
static inline uint32_t tim_tag(enum tim_record_type type, size_t size)
{
    return (uint32_t) type | (uint32_t) (size / 8) << 8;
}

static inline enum tim_record_type tim_tag_type(uint32_t tag)
{
    return (enum tim_record_type)(tag & 0xff);
}

static inline size_t tim_tag_size(uint32_t tag)
{
    return (size_t) (tag >> 8) * 8;
}

struct tim_process_record {
    uint32_t tag;
    char strings[]; /* run, host, boot id and command, each terminated */
};

/* See struct tim_outcome. */
struct tim_outcome_record {
    uint32_t tag;
    uint32_t ending;
    int32_t code;
    uint32_t unused;
    uint64_t elapsed_ns;
    uint64_t user_ns;
    uint64_t system_ns;
    uint64_t peak_bytes;
    uint64_t delay_ns;
    char label[];
};

struct tim_tree_record {
    uint32_t tag;
    uint32_t clearings;     /* how many of the process's its cells have been through */
    uint64_t attached_tick; /* 0 while no thread has the tree */
    uint64_t earlier_ticks; /* how long its earlier threads had it */
    uint64_t slow_ticks;    /* spent by us, beyond `ticks_per_region` for each lap */
};

struct tim_label_record {
    uint32_t tag;
    uint32_t id;
    char text[];
};

enum tim_off_reason {
    TIM_OFF_FOR_BUDGET = 1,
    TIM_OFF_BY_THROTTLE = 2,
};

/* From this tick on, calls of the function were not measured. */
struct tim_switched_off_record {
    uint32_t tag;
    uint32_t reason; /* in a summary, above the low byte: how many more processes did so */
    uint64_t tick;
    char name[]; /* the text of its label */
};

/* A file of code. Its id is one that no label has. */
struct tim_module_record {
    uint32_t tag;
    uint32_t id;
    uint64_t file_size; /* these two are 0 if it has a build id, or could not be found */
    int64_t modified_ns;
    uint64_t code_end; /* the offset at which its last executable segment ends */
    uint32_t build_id_size;
    uint32_t unused;
    unsigned char build_id[64];
    char path[];
};

enum tim_address_flag {
    /* Start-up code, which is not shown at the outer end of a stack. */
    TIM_ADDRESS_STARTS_UP = 1 << 0,
    /* A piece of a function: if its caller has the same name, the two are one row. */
    TIM_ADDRESS_CONTINUES = 1 << 1,
};

/* Says that a label stands for a place in the code. */
struct tim_address_record {
    uint32_t tag;
    uint32_t label;
    uint32_t module; /* 0 for generated code */
    uint32_t flags;
    uint64_t offset; /* the address as the module's file gives it */
};

struct tim_frame_record {
    uint32_t function; /* these two are ids of texts */
    uint32_t file;     /* 0 if unknown */
    uint32_t line;
};

/* What an address turned out to be: a function, and then those inlined into it. */
struct tim_names_record {
    uint32_t tag;
    uint32_t label;
    uint32_t flags; /* in place of the address's */
    uint32_t count;
    struct tim_frame_record frames[];
};

struct tim_value_record {
    double unit_size;
    uint16_t quantity;
    uint16_t type;
    uint16_t rule;
    uint16_t merge;
};

struct tim_component_record {
    uint32_t tag;
    uint32_t id;
    int32_t enumerator;
    uint32_t flags;
    uint32_t value_count;
    uint32_t cleared_at; /* its laps are void in a tree that has been through fewer clearings */
    /* Then name, aliases, label, description, tags and enumerator name, and each value's name and
     * unit, all terminated. */
    struct tim_value_record values[];
};

/* Beside those of enum timemory_scope: one node, whatever the components would like. */
#define TIM_SCOPE_OVERFLOW (1U << 2)
/* The scope of nodes whose laps are events, not regions. */
#define TIM_SCOPE_CHARGED (1U << 3)
/* The laps run beside their thread's other work, and are not taken off the parent's self time. */
#define TIM_SCOPE_ALONGSIDE (1U << 4)

/* What a node measures, and how. */
struct tim_set_record {
    uint32_t tag;
    uint16_t id;
    uint16_t scope;
    uint16_t max_depth;
    uint16_t count;
    uint16_t components[];
};

/* Then `node_scratch` bytes, and a struct tim_node_cell for each cell. */
struct tim_node_head {
    uint32_t tag;
    uint32_t id;     /* from 1, in order of creation in the process */
    uint32_t parent; /* a lower id, in any tree; 0 at the top */
    uint32_t label;
    uint16_t set;
    uint16_t scratch[3];
};

/* Cell 0 is the elapsed ticks. The values of the set's components follow in order. Each cell counts
 * its own laps, since a component can miss one. */
struct tim_node_cell {
    /* Twice the finished laps, plus one while a lap is being added. The cell is one cache line, so
     * a reader gets all of it at once however busy the writer is. */
    uint64_t sequence;
    struct tim_cell cell;
};

/* A ratio has its own cell, whose sum is real, and then its numerator's and its denominator's. */
static inline uint32_t tim_rule_cells(uint32_t rule)
{
    return rule == TIMEMORY_RULE_ELAPSED ? 0 : rule == TIMEMORY_RULE_RATIO ? 3 : 1;
}

/* While `node` is not 0 a lap of it has been running since `tick`. Afterwards `tick` is its end. */
struct tim_slot {
    uint64_t node;
    uint64_t tick;
};

struct tim_slots_record {
    uint32_t tag;
    uint32_t unused[3];
    struct tim_slot slots[];
};

/* Some of a cell's laps other than its first and last, as a list or as histogram buckets. */
struct tim_spread_record {
    uint32_t tag;
    uint32_t node;
    uint32_t cell;
    int32_t extent; /* how many laps are listed, or the key of the first bucket */
    uint64_t scratch;
    union {
        double lap;
        uint64_t count;
    } items[];
};

/* A lap from `tick` on, or with `counter` a reading at `tick`. Its thread is that of its node. */
struct tim_event {
    uint64_t tick;
    union {
        uint64_t end_tick;
        double level; /* in raw units */
    };
    uint32_t node;
    uint32_t counter;
};

static inline uint32_t tim_counter_of(uint32_t component_id, uint32_t value)
{
    return (component_id + 1) << 8 | value;
}

/* A piece of a thread's ring. */
struct tim_events_record {
    uint32_t tag;
    uint32_t count;
    uint64_t first; /* how many events the ring had before these */
    uint64_t scratch;
    uint64_t unused;
    struct tim_event events[];
};

_Static_assert(sizeof(struct tim_file_header) == 128 && sizeof(struct tim_node_head) == 24 &&
                   sizeof(struct tim_node_cell) == 64 && sizeof(struct tim_event) == 24 &&
                   sizeof(struct tim_events_record) == 32,
               "the released layout has changed");

#endif
