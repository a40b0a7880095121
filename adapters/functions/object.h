/* A loaded executable or library, and its functions. Addresses are those in its file. */
#ifndef TIM_FUNCTIONS_OBJECT_H
#define TIM_FUNCTIONS_OBJECT_H

#include <link.h>

#include "adapter.h"

#define TIM_JUMP_SIZE 5

enum tim_mechanism {
    TIM_BY_NOTHING,
    TIM_BY_HOOKS,
    TIM_BY_SLED,
    TIM_BY_PAD,
    TIM_BY_MOVING,
    TIM_MECHANISMS
};

enum tim_patch_state {
    TIM_UNPATCHED,
    TIM_WAITING, /* for a moment when no thread can be in its first bytes */
    TIM_PATCHED,
    TIM_REMOVED,
};

struct tim_routine {
    uint64_t address;
    uint64_t size;
    const char *name;     /* the best of its symbols, or file+0xoffset */
    const char *declined; /* why it cannot be measured, or NULL */
    const char
        *source; /* the file that it was compiled from, while the file is open; may be NULL */
    const void *unwind; /* its entry in .eh_frame, while the file is open; may be NULL */
    enum tim_mechanism mechanism;
    bool has_symbol;
    bool is_part;    /* of another function, such as its .cold part */
    bool is_runtime; /* the unwinder's, a sanitizer's or timemory's */
    bool is_selected;

    /* The jump replaces the bytes at `address + lead`, and the function goes on `span` later. */
    uint8_t lead;
    uint8_t span;
    bool is_one_instruction; /* so that no thread can be stopped inside */
    uint8_t original[TIM_JUMP_SIZE];
    enum tim_patch_state state;
    uint8_t *site;
    uint8_t *stub;
};

/* A call of a compiled hook, or a jump to one, that is always for the same function. */
struct tim_hook_site {
    uint64_t function; /* both in memory */
    uint8_t *place;
    uint8_t original[TIM_JUMP_SIZE];
    bool is_jump;
    bool is_removed;
};

struct tim_object {
    struct tim_object *next;
    char *path;
    const char *name; /* the last part of the path */
    bool is_executable;
    uintptr_t base;  /* what the loader added to each address */
    uintptr_t start; /* in memory, of all segments */
    uintptr_t end;
    uint64_t identity; /* a hash of its segments and build id */

    const char *declined; /* why none of its functions can be measured, or NULL */
    bool calls_hooks;     /* it was compiled with -finstrument-functions */
    bool calls_gmon;      /* so we hear of it before its constructors run */
    bool is_stripped;
    TIM_LIST(struct tim_routine) routines;     /* by address */
    TIM_LIST(struct tim_hook_site) hook_sites; /* by function */
    char *names;
    uint8_t *stubs;
    size_t stubs_size;
    bool is_listed; /* by the loader, at the latest look */
};

/* The first reason stands. */
static inline void tim_decline(struct tim_routine *routine, const char *reason)
{
    routine->declined = routine->declined ? routine->declined : reason;
}

static inline bool tim_is_wanted(const struct tim_routine *routine)
{
    return routine->is_selected && !routine->declined;
}

/* The loader ignores notes, so a program runs with ones that lie outside its memory. */
bool tim_is_loaded_note(const struct dl_phdr_info *loaded, const ElfW(Phdr) * part);

/* Without its functions. NULL without memory. */
struct tim_object *tim_object_create(const struct dl_phdr_info *loaded);
void tim_object_free(struct tim_object *object);
bool tim_object_is(const struct tim_object *object, const struct dl_phdr_info *loaded);
/* The function that starts at this address or covers it, or NULL. Safe in a signal handler. */
struct tim_routine *tim_object_routine(const struct tim_object *object, uint64_t address);

#endif
