/* Wraps a library's functions with a bundle, or replaces them, for every call that goes through the
 * dynamic linker. A set has slots, and a slot is bound to one symbol whose signature is known.
 *
 *     static struct timemory_gotcha maths = { .size = sizeof maths, .components = "wall_clock" };
 *     TIMEMORY_GOTCHA_WRAP(maths, double, pow, (double x, double y), (x, y));
 *
 * Sets and slots are static, and the library that holds one stays loaded. Any thread may call these
 * functions, but only the last four are for signal handlers. They keep errno. Zero is the default
 * of every field. */
#ifndef TIMEMORY_GOTCHA_H
#define TIMEMORY_GOTCHA_H

#include "timemory/bundle.h"

/* All but `default_ready` is read once, at the set's first use. */
struct timemory_gotcha {
    size_t size;
    /* Makes it a component, which starts and stops with a bundle or region. NULL: it is none. */
    const char *name;
    const char *components; /* these two are those of each call's bundle, as in its type */
    const char *tag;
    /* Binds slots, once. NULL: every declared slot is bound to its own symbol. */
    void (*initializer)(struct timemory_gotcha *set);
    /* Asked at each binding for exact symbols, separated by commas or spaces, or NULL. A rejected
     * one is never bound. If any is permitted, no other is. */
    const char *(*permit)(struct timemory_gotcha *set);
    const char *(*reject)(struct timemory_gotcha *set);
    void *key;        /* the library's; starts as NULL */
    const char *tool; /* these two are for bindings that have none */
    int32_t priority;
    bool default_ready; /* a slot is ready from its binding on, without a start */
    bool quiet;         /* no warning for a symbol that no library defines */
    bool unused[2];
};

/* The macros below make these. */
struct timemory_gotcha_slot {
    size_t size;
    struct timemory_gotcha *set;
    const char *symbol;
    void (*wrapper)(void); /* with the symbol's signature; it begins with timemory_gotcha_enter */
    uint64_t replaces;     /* 1 if it replaces the function, 0 if it wraps it */
    void *key;             /* the library's; starts as NULL */
};

struct timemory_gotcha_binding {
    size_t size;
    /* Candidates, of which the first that is allowed is bound. NULL: the slot's symbol. */
    const char *symbols;
    const char *tool;      /* makes the label "tool/function" */
    int64_t priority;      /* of the wrappers on one symbol, the higher is entered first */
    void (*wrapper)(void); /* in place of the slot's */
    /* A C++ function, which `symbols` names as the source does. Its symbol is looked up. */
    const void *address;
};

enum timemory_gotcha_state {
    TIMEMORY_GOTCHA_READY = 1 << 0, /* calls are intercepted while it is both ready and active */
    TIMEMORY_GOTCHA_FILLED = 1 << 1,
    TIMEMORY_GOTCHA_ACTIVE = 1 << 2,
    TIMEMORY_GOTCHA_FINALIZED = 1 << 3,
    /* It suppresses the calls beneath it, and this thread is not suppressed now. */
    TIMEMORY_GOTCHA_SUPPRESSIBLE = 1 << 4
};

/* A member's TIMEMORY_AUDIT gets one of these, the symbol and the label, and then the function's
 * arguments or its result. */
enum timemory_audit {
    TIMEMORY_AUDIT_INCOMING = 0,
    TIMEMORY_AUDIT_OUTGOING = 1
};
#define TIMEMORY_AUDIT_VALUES_AT 3
#define TIMEMORY_AUDIT_MAX_VALUES 24

/* One call, on its wrapper's stack. */
struct timemory_gotcha_call {
    void (*original)(void); /* the next wrapper, or the function itself */
    const char *symbol;
    const char *label;
    struct timemory_bundle bundle;
    void *opaque[3];
};

TIMEMORY_BEGIN_DECLARATIONS

/* Makes a slot known to its set, and the set known by its name. */
TIMEMORY_FUNCTION(void, timemory_gotcha_declare, (struct timemory_gotcha_slot * slot), return )
/* Fills and activates the slot; `how` may be NULL. One that is filled keeps its binding. Returns
 * whether it is filled. A symbol that no library defines yet is bound too, with a warning. */
TIMEMORY_FUNCTION(bool, timemory_gotcha_bind,
                  (struct timemory_gotcha_slot * slot, const struct timemory_gotcha_binding *how),
                  return false)
/* Slots that are bound to this symbol from now on start not ready, and no set wraps the calls made
 * beneath them. malloc, calloc and free are always so. */
TIMEMORY_FUNCTION(void, timemory_gotcha_add_suppression,
                  (struct timemory_gotcha * set, const char *symbol), return )
/* Runs the initializer, if it has not run. */
TIMEMORY_FUNCTION(void, timemory_gotcha_configure, (struct timemory_gotcha * set), return )

/* Counted over all threads. The first start configures the set and activates its slots, every start
 * makes them ready, and the last stop reverts them. */
TIMEMORY_FUNCTION(void, timemory_gotcha_start, (struct timemory_gotcha * set), return )
TIMEMORY_FUNCTION(void, timemory_gotcha_stop, (struct timemory_gotcha * set), return )
/* Until it is bound again, or the next first start. */
TIMEMORY_FUNCTION(void, timemory_gotcha_revert, (struct timemory_gotcha_slot * slot), return )
/* Retires its slots for good, as finalization does. */
TIMEMORY_FUNCTION(void, timemory_gotcha_disable, (struct timemory_gotcha * set), return )
/* Of one filled slot, or with NULL of all. */
TIMEMORY_FUNCTION(void, timemory_gotcha_set_ready,
                  (struct timemory_gotcha * set, struct timemory_gotcha_slot *slot, bool ready),
                  return )

/* Its timemory_gotcha_state bits, and how many of a set's slots have all of these. */
TIMEMORY_FUNCTION(unsigned, timemory_gotcha_state, (struct timemory_gotcha_slot * slot), return 0)
TIMEMORY_FUNCTION(size_t, timemory_gotcha_count, (struct timemory_gotcha * set, unsigned state),
                  return 0)

/* Between true and false, the calling thread's calls are not wrapped. Pairs nest. */
TIMEMORY_FUNCTION(void, timemory_gotcha_suppress, (bool on), return )

/* For wrappers, which call enter and leave once each. Enter fills in `call`, and returns whether
 * the replacement is to run, or the two audits are wanted. The incoming one starts the bundle. */
TIMEMORY_FUNCTION(bool, timemory_gotcha_enter,
                  (struct timemory_gotcha_call * call, struct timemory_gotcha_slot *slot),
                  return (call->original = NULL, false))
TIMEMORY_FUNCTION(void, timemory_gotcha_audit,
                  (struct timemory_gotcha_call * call, enum timemory_audit direction,
                   const struct timemory_argument *values, size_t count),
                  return )
TIMEMORY_FUNCTION(void, timemory_gotcha_leave, (struct timemory_gotcha_call * call), return )

TIMEMORY_END_DECLARATIONS

/* C++ has tim::component::gotcha instead. */
#if defined(__GNUC__) && !defined(__cplusplus)
#include "timemory/gotcha_macros.h"
#endif

#endif
