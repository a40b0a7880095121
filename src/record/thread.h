/* What the recorder keeps for each thread. */
#ifndef TIM_RECORD_THREAD_H
#define TIM_RECORD_THREAD_H

#include "record/names.h"
#include "record/pool.h"
#include "record/set.h"

/* A node of the format, with our own uses for its scratch bytes. The first cache line finds the
 * node and the second takes its laps. */
struct tim_node {
    uint32_t tag;
    uint32_t id;
    uint32_t parent_id;
    uint32_t label_id;
    uint16_t set;
    uint16_t levels;    /* from the top of this thread's own tree down to here */
    uint16_t first_key; /* of the buckets in `spread`; TIM_NO_BUCKETS before there are any */
    uint8_t watched;    /* these two are explained in parent.c */
    uint8_t shared;
    struct tim_node *parent;
    struct tim_label *label;
    struct tim_node *first_guess; /* the child that was entered first last time */
    struct tim_node *next_guess;  /* the sibling that was entered after this one last time */
    union {
        struct tim_spread_record *spread;   /* where laps go, in a node with one cell */
        struct tim_spread_record **spreads; /* otherwise, for each cell; NULL until needed */
    };
    struct tim_node_cell cells[];
};

/* The label is repeated here so that it and the node can be fetched from memory at the same time.
 */
struct tim_index_entry {
    struct tim_node *node;
    const struct tim_label *label;
};

#define TIM_NO_BUCKETS UINT16_MAX
#define TIM_NO_SET UINT16_MAX
/* The `set` of an anchor whose place is only where the main thread happened to be. */
#define TIM_GUESSING_ANCHOR TIM_NO_SET

/* How an open region is found again. Each way has its own names. */
enum tim_kind {
    TIM_KIND_NONE, /* it has ended, but a later one has not */
    TIM_KIND_REGION,
    TIM_KIND_RECORD,
    TIM_KIND_SITE,
    TIM_KIND_TRACE,
    TIM_KIND_CONTEXT,
};

/* A frame's key is the thread's next record id at the time, so keys ascend, then these bits. */
#define TIM_KEY_KIND 7U
#define TIM_KEY_GENERAL 8U /* the frame's other fields count, so the inlined path cannot end it */
#define TIM_KEY_ID_SHIFT 4

#define TIM_LAP_BITS 30

/* An open region. */
struct tim_frame {
    uint64_t key;
    struct tim_node *node; /* NULL if nothing is measured */
    struct tim_slot *slot; /* stays with the frame for its next use; NULL until it is needed */

    union {
        struct {
            uint64_t name_hash;
            uint64_t foreign_id; /* what a hook knows it by, or UINT64_MAX */
        };
        /* A context keeps the place that it left; NULL if it changed nothing. */
        struct {
            struct tim_node *outer_cursor;
            size_t outer_overflow_levels;
        };
    };
    struct tim_meter *meter; /* NULL if the clock is all that it needs */
    uint64_t skipped; /* the thread's count of skipped pushes, set aside while this is open */
    /* Numbers that tell laps of one row apart, for context.c; 0 until one is needed. A context
     * keeps the thread's `resumed_lap` as its `outer_lap`. */
    uint32_t lap : TIM_LAP_BITS;
    bool moved_cursor : 1;
    bool hooked : 1; /* a region that the create hook was given */
    uint32_t outer_lap : TIM_LAP_BITS;
    bool outer_is_inherited : 1; /* a context's `outer_cursor` is in the tree of a parent process */
};

struct tim_thread {
    /* All that the inlined path needs is in this cache line. */
    uint32_t state; /* the generation that it is ready for, or TIM_STATE_* */
    uint32_t fast_set;
    const uint32_t *generation;
    struct tim_node *cursor;
    struct tim_node **guess; /* holds NULL or a child of the cursor */
    struct tim_frame *top;
    uint64_t next_key;
    struct tim_index_entry *index; /* every node, by parent and label */
    size_t index_mask;

    /* What each caller's buffer held last time. Only a guess, but one that needs no hashing. */
    struct tim_index_entry *by_address;
    unsigned address_shift;

    /* trace.c */
    struct tim_events_record *events; /* where the next goes; NULL unless the thread traces */
    struct tim_events_record *newest_events;
    size_t events_records;

    /* parent.c */
    struct tim_node *const *main_cursor;
    struct tim_node *const *main_inherited;
    struct tim_node *copied_from; /* a path that the main thread inherited, and our copy of it */
    struct tim_node *copied_path;
    struct tim_node *seen_cursor;
    uint64_t seen_phase;
    struct tim_table anchors;

    /* frames.c. The first and the last are never used, and the last has no slot. */
    struct tim_frame *frames;
    size_t frame_count;
    size_t ended_frames;
    uint64_t key_limit;
    struct tim_slot *free_slot;
    size_t free_slots;

    /* node.c */
    struct tim_tree_record *tree; /* NULL until the thread first measures something */
    struct tim_appender appender;
    struct tim_node *root;
    size_t index_count;
    TIM_ARRAY(struct tim_node *) single_lap_nodes; /* those that the index lacks */
    uint64_t last_node_tick;
    size_t overflow_levels;     /* open regions below the cursor that got no node of their own */
    struct tim_node *inherited; /* after a fork and until there is a tree: the parent's cursor */

    /* stack.c */
    uintptr_t *stack;
    size_t stack_depth;
    size_t stack_capacity;
    size_t lost_pushes;
    struct tim_set *set; /* NULL until it is next needed */

    /* context.c */
    size_t contexts;
    size_t lost_contexts;
    uint32_t resumed_lap; /* the one that the innermost context stands in */
    uint32_t numbered_laps;

    /* intercept/open_calls.c */
    struct tim_call *open_calls; /* the innermost first */
    struct tim_call *free_calls;
    struct tim_call *left_calls;
    size_t left_calls_until_sweep;

    /* instrument/overhead.c */
    struct tim_account {
        int64_t cpu_ns;
        double unsettled_ns; /* spent since then */
        double credit_ns;
        double recent_excess_ns;
        double bar;
    } account;
    uint32_t idle_hooks; /* instrument/compiled.c */

    /* meter.c */
    struct tim_meter *spare_meters;
    uint32_t spare_meter_count;

    struct tim_pool pool;
    struct tim_selection used_components; /* life.c */

    /* intercept/typed_calls.c */
    uint32_t typed_depth;
    struct tim_typed_call {
        uintptr_t stack;
        uint64_t first_id; /* its record's is no lower */
        const char *label;
    } typed_calls[16];

    /* throttle.c */
    struct tim_table throttles;
    struct tim_arena throttle_arena;
    size_t most_throttles;

    struct tim_thread *proxy;       /* for the sampler */
    struct tim_thread *waits_proxy; /* waits.c */
    struct tim_thread *late_proxy;  /* late.c */
    uint32_t waits_locked_in;

    uint32_t ready_state;
    uint32_t epoch;
    uint32_t destructor_round;
    bool can_inline; /* with any plain set */
    bool in_hook;
    bool measuring; /* whether the tree's record knows of the thread that has it now */
    bool traces_devices;
    bool is_delayed; /* it makes no rows yet; see record/delay.h */
    struct tim_thread *next_idle;
    const struct tim_thread *older;
};

/* Odd, so never a generation. */
#define TIM_STATE_STALE 1U
#define TIM_STATE_BUSY 3U

struct tim_local {
    struct tim_thread *self; /* never NULL: a new thread has a read-only, stale stand-in */
    /* Pushes made while paused, and the pops that have matched them. With a single count, each
     * call would wait for the store of the one before. */
    uint64_t skipped_pushes;
    uint64_t skipped_pops;
};

extern TIM_HIDDEN TIM_THREAD_LOCAL struct tim_local tim_local;

/* A signal handler's markers may add to both counts between our two reads, so the order of the
 * reads decides which way an answer can be wrong. */
TIM_INLINE bool tim_has_surely_skipped(void)
{
    uint64_t pushes = tim_local.skipped_pushes;
    TIM_SIGNAL_FENCE();
    return (int64_t) (pushes - tim_local.skipped_pops) > 0;
}

TIM_INLINE bool tim_may_have_skipped(void)
{
    uint64_t pops = tim_local.skipped_pops;
    TIM_SIGNAL_FENCE();
    return tim_local.skipped_pushes != pops;
}

static inline uint64_t tim_skipped_regions(void)
{
    for (;;) {
        uint64_t pops = tim_local.skipped_pops;
        TIM_SIGNAL_FENCE();
        uint64_t pushes = tim_local.skipped_pushes;
        TIM_SIGNAL_FENCE();
        if (pops == tim_local.skipped_pops)
            return pushes - pops;
    }
}

/* Marks the thread busy, so that markers in its signal handlers keep out. Returns what to pass to
 * tim_thread_release, or 0 if the thread is new, stale or busy. */
TIM_INLINE uint32_t tim_thread_try_claim(struct tim_thread *self)
{
    uint32_t state = self->state;
    if (TIM_UNLIKELY(state != TIM_LOAD(*self->generation)))
        return 0;
    if (state == 0)
        __builtin_unreachable();
    self->state = TIM_STATE_BUSY;
    TIM_SIGNAL_FENCE();
    return state;
}

TIM_INLINE void tim_thread_release(struct tim_thread *self, uint32_t state)
{
    TIM_SIGNAL_FENCE();
    self->state = state;
}

struct tim_thread *tim_thread_enter_slowly(void);

/* The calling thread, claimed, after whatever set-up it needs. NULL if it is busy, if the recorder
 * is closed, in a vfork child, or without memory. */
static inline struct tim_thread *tim_thread_enter(void)
{
    struct tim_thread *self = tim_local.self;
    return tim_thread_try_claim(self) ? self : tim_thread_enter_slowly();
}

/* For hooks. libc still makes calls after a thread's destructors, and a tree taken then would never
 * be handed on. */
struct tim_thread *tim_thread_enter_unless_ended(void);

static inline void tim_thread_leave(struct tim_thread *self)
{
    tim_thread_release(self, self->ready_state);
}

/* tim_thread_enter for the thread that initializes. The main thread is that one or the process's
 * first, whichever enters earlier. */
struct tim_thread *tim_thread_enter_as_main(void);
/* Ends all that the calling thread has open, if it has ever recorded. */
void tim_thread_end_regions(void);
/* Lets the inlined path run if it can, after a change to the thread's set or its overflow. */
void tim_thread_update_fast_set(struct tim_thread *self);
/* The first of all threads, which are never freed. After a fork, those of the parent follow. */
const struct tim_thread *tim_threads_newest(void);
/* Best done when the library is loaded, but done on demand otherwise. */
void tim_threads_prepare(void);

/* Zeroed memory for a thread's tables, which only grow. NULL if there is none. */
void *tim_thread_memory(size_t size);
void tim_thread_memory_free(void *memory, size_t size);

#endif
