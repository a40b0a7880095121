/* A bundle measures several components under one label, and its results can be read back.
 *
 * One thread uses a bundle at a time, and between its push and its pop only the thread that pushed
 * it. Members that are unknown or unavailable vanish. A bundle made while collection is paused, or
 * its tag is off, stays inert: it has its members, but they never run. Every function accepts NULL,
 * and a bundle that is all zero or has been destroyed. */
#ifndef TIMEMORY_BUNDLE_H
#define TIMEMORY_BUNDLE_H

#include "timemory/component.h"

enum timemory_bundle_option {
    /* Starting pushes and stopping pops, unless these leave that to the caller. */
    TIMEMORY_EXPLICIT_PUSH = 1 << 0,
    TIMEMORY_EXPLICIT_POP = 1 << 1,
    /* Not in the call tree, and its totals go on from lap to lap. */
    TIMEMORY_LIGHTWEIGHT = TIMEMORY_EXPLICIT_PUSH | TIMEMORY_EXPLICIT_POP,
    /* In place of the settings. The last two can be combined. */
    TIMEMORY_TREE_SCOPE = 1 << 2,
    TIMEMORY_FLAT_SCOPE = 1 << 3,
    TIMEMORY_TIMELINE_SCOPE = 1 << 4,
    /* timemory_bundle_end prints it on stdout, as TIMEMORY_DESTRUCTOR_REPORT makes all do. */
    TIMEMORY_REPORT_AT_END = 1 << 5
};

/* What many bundles have in common. Keep it static: it is read once, at its first use.
 *
 *     static struct timemory_bundle_type timers = TIMEMORY_BUNDLE_TYPE("wall_clock, cpu_clock"); */
struct timemory_bundle_type {
    size_t size;
    const char *components; /* NULL: the thread's current ones; "": none until some are added */
    const char *tag;        /* NULL: "project::timemory" */
    uint64_t options;
    void *key; /* the library's; starts as NULL */
};

/* clang-format off */
#define TIMEMORY_BUNDLE_TYPE_WITH(components, tag, options) \
    { sizeof(struct timemory_bundle_type), components, tag, options, NULL }
/* clang-format on */
#define TIMEMORY_BUNDLE_TYPE(components) TIMEMORY_BUNDLE_TYPE_WITH(components, NULL, 0)

/* The caller provides the storage. It may be moved with memcpy, but not copied. */
struct timemory_bundle {
    void *opaque[4];
};

TIMEMORY_BEGIN_DECLARATIONS

/* `label` is copied. A NULL type is the default one. */
TIMEMORY_FUNCTION(void, timemory_bundle_init,
                  (struct timemory_bundle * bundle, struct timemory_bundle_type *type,
                   const char *label),
                  return )
/* Stops and pops it if need be. */
TIMEMORY_FUNCTION(void, timemory_bundle_destroy, (struct timemory_bundle * bundle), return )
/* Initializes and starts, and stops and destroys: the cheapest way to use a bundle once. */
TIMEMORY_FUNCTION(void, timemory_bundle_begin,
                  (struct timemory_bundle * bundle, struct timemory_bundle_type *type,
                   const char *label),
                  return )
TIMEMORY_FUNCTION(void, timemory_bundle_end, (struct timemory_bundle * bundle), return )

/* Members of its own. They get rows from its next push on. */
TIMEMORY_FUNCTION(void, timemory_bundle_add,
                  (struct timemory_bundle * bundle, const char *components), return )
/* For its next push. */
TIMEMORY_FUNCTION(void, timemory_bundle_relabel,
                  (struct timemory_bundle * bundle, const char *label), return )

/* Enters its row of the call tree, which resets its members, and leaves it. Each lap in between is
 * a lap of that row. */
TIMEMORY_FUNCTION(void, timemory_bundle_push, (struct timemory_bundle * bundle), return )
TIMEMORY_FUNCTION(void, timemory_bundle_pop, (struct timemory_bundle * bundle), return )
/* Zeroes its members' totals and laps. */
TIMEMORY_FUNCTION(void, timemory_bundle_reset, (struct timemory_bundle * bundle), return )

/* An enum TIMEMORY_OPERATION, on every member that has it and is switched on, or on one.
 *
 * A data tracker takes a number and optionally an enum timemory_merge, which says how to combine it
 * with the lap's value. STORE combines the number itself, and MARK_END its distance from that of
 * MARK_BEGIN. If the bundle has trackers of the number's own type, only they take it. A store while
 * the tracker is not running is a lap of its own. */
TIMEMORY_FUNCTION(void, timemory_bundle_apply,
                  (struct timemory_bundle * bundle, int operation,
                   const struct timemory_argument *arguments, size_t count),
                  return )
TIMEMORY_FUNCTION(void, timemory_instance_apply,
                  (struct timemory_instance * member, int operation,
                   const struct timemory_argument *arguments, size_t count),
                  return )

/* By name, or in the order listed starting from NULL. Valid until the bundle is destroyed. */
TIMEMORY_FUNCTION(struct timemory_instance *, timemory_bundle_member,
                  (struct timemory_bundle * bundle, const char *name), return NULL)
TIMEMORY_FUNCTION(struct timemory_instance *, timemory_bundle_next,
                  (struct timemory_bundle * bundle, const struct timemory_instance *previous),
                  return NULL)

/* Adds the totals and laps of the members that both have, or with a negative sign subtracts them.
 */
TIMEMORY_FUNCTION(void, timemory_bundle_combine,
                  (struct timemory_bundle * bundle, struct timemory_bundle *other, int sign),
                  return )
/* Its label and totals on one line. Like snprintf, returns the length that all of it has, which
 * is 0 if there is no bundle. */
TIMEMORY_FUNCTION(size_t, timemory_bundle_format,
                  (struct timemory_bundle * bundle, char *text, size_t size),
                  return text && size ? (size_t) (*text = '\0') : 0)

/* Appends to the members of a user bundle, such as "user_global_bundle", for the whole process;
 * NULL empties what was appended. Returns 0, or -ENOENT if that is no user bundle. */
TIMEMORY_FUNCTION(int, timemory_user_bundle_configure, (const char *name, const char *components),
                  return 0)

/* One lap of data_tracker_integer, _unsigned or _floating. Like any row, it shows below those of
 * the open regions that have the same component. */
TIMEMORY_FUNCTION(void, timemory_track_integer, (const char *label, int64_t value), return )
TIMEMORY_FUNCTION(void, timemory_track_unsigned, (const char *label, uint64_t value), return )
TIMEMORY_FUNCTION(void, timemory_track_floating, (const char *label, double value), return )

TIMEMORY_INLINE void timemory_bundle_start(struct timemory_bundle *bundle)
{
    timemory_bundle_apply(bundle, TIMEMORY_START, NULL, 0);
}

TIMEMORY_INLINE void timemory_bundle_stop(struct timemory_bundle *bundle)
{
    timemory_bundle_apply(bundle, TIMEMORY_STOP, NULL, 0);
}

/* One value of a member's total, in the unit of the reports; 0 if there is no such value. */
TIMEMORY_INLINE double timemory_bundle_get(struct timemory_bundle *bundle, const char *name,
                                           uint32_t value)
{
    struct timemory_instance *member = timemory_bundle_member(bundle, name);
    timemory_instance_apply(member, TIMEMORY_GET, NULL, 0);
    return member && value < member->component->value_count ? member->result[value].real : 0;
}

#define TIMEMORY_ARGUMENT_MAKER(name, parameter, kind, field, stored) \
    TIMEMORY_INLINE struct timemory_argument name(parameter from)     \
    {                                                                 \
        struct timemory_argument argument = { kind, { 0 } };          \
        argument.as.field = (stored) from;                            \
        return argument;                                              \
    }
TIMEMORY_ARGUMENT_MAKER(timemory_integer, int64_t, TIMEMORY_TYPE_INTEGER, integer, int64_t)
TIMEMORY_ARGUMENT_MAKER(timemory_unsigned, uint64_t, TIMEMORY_TYPE_UNSIGNED, integer, int64_t)
TIMEMORY_ARGUMENT_MAKER(timemory_real, double, TIMEMORY_TYPE_REAL, real, double)
TIMEMORY_ARGUMENT_MAKER(timemory_text, const char *, TIMEMORY_TYPE_TEXT, text, const char *)
TIMEMORY_ARGUMENT_MAKER(timemory_pointer, const void *, TIMEMORY_TYPE_POINTER, pointer,
                        const void *)
TIMEMORY_ARGUMENT_MAKER(timemory_stream, const void *, TIMEMORY_TYPE_STREAM, pointer, const void *)
#undef TIMEMORY_ARGUMENT_MAKER

/* timemory_bundle_store(&bundle, timemory_real(residual), TIMEMORY_MERGE_MAX) */
TIMEMORY_INLINE void timemory_bundle_store(struct timemory_bundle *bundle,
                                           struct timemory_argument value, enum timemory_merge how)
{
    struct timemory_argument arguments[2];
    arguments[0] = value;
    arguments[1] = timemory_integer(how);
    timemory_bundle_apply(bundle, TIMEMORY_STORE, arguments, 2);
}

TIMEMORY_END_DECLARATIONS

/* Declares a bundle that runs until the end of the enclosing block. */
#if defined(__GNUC__)
#define TIMEMORY_SCOPED_BUNDLE(name, type, label)                              \
    __attribute__((cleanup(timemory_bundle_end))) struct timemory_bundle name; \
    timemory_bundle_begin(&(name), type, label)
#endif

#endif
