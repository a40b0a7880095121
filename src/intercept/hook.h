/* Hooks on the calls that go through the dynamic linker, in every object that is or will be loaded
 * and through dlsym. A hook stays for good; to switch one off, let it pass calls on. */
#ifndef TIM_INTERCEPT_HOOK_H
#define TIM_INTERCEPT_HOOK_H

/* Hooks of the kinds AROUND and REGION heed tim_hooks_suppressed by themselves. */
#include "os/own_calls.h"

struct tim_call;
struct tim_call_cost;
struct tim_link;
struct tim_thread;

enum tim_hook_kind {
    /* `function` takes five uintptr_t or pointers and then the link. For functions that have no
     * other arguments than up to five of those. It costs two jumps. */
    TIM_HOOK_INTEGERS,
    /* `function` has the signature of what it replaces, and begins with tim_link_take. */
    TIM_HOOK_TYPED,
    /* `before` and `after` run around the call, which may be variadic, throw or be cancelled, but
     * must not pass wide vectors or return a long double. See call.h. */
    TIM_HOOK_AROUND,
    /* The call is a region named after the function, whatever its signature. A `before` opens it
     * with tim_calls_open_region; without one it measures what the thread's markers do. */
    TIM_HOOK_REGION,
    /* The same, where the function itself says when it begins and ends. No link leads there. */
    TIM_HOOK_COMPILED,
    /* As TIM_HOOK_INTEGERS where `wants` says so. Otherwise the call goes on with its own return
     * address, by which the dynamic loader tells who is asking. In place of the fifth argument,
     * `function` gets the return address that the call would have had without any wrapper. */
    TIM_HOOK_SOMETIMES,
    /* Keeps the thread busy while a vfork child runs in its memory. */
    TIM_HOOK_VFORK,
};

/* Its memory must last. */
struct tim_hook {
    const char *symbol; /* as the linker spells it; NULL if `matches` decides */
    /* Runs under tim_lock, inside the dynamic loader. */
    bool (*matches)(const char *symbol);
    enum tim_hook_kind kind;
    int priority; /* the higher is entered first, and among equals the one added last */
    void (*function)(void);
    bool (*wants)(const uintptr_t *arguments, const void *caller);
    /* Returns whether `after` is to run. `arguments` are the six integer registers. */
    bool (*before)(struct tim_thread *self, struct tim_call *call, const uintptr_t *arguments);
    /* `result` is the integer register, or NULL if the call was left by an exception or a jump. */
    void (*after)(struct tim_thread *self, struct tim_call *call, const uintptr_t *result);
    /* After a region that left the inlined path has ended; see call_cost.h. May be NULL. */
    void (*note_cost)(struct tim_thread *self, struct tim_link *link,
                      const struct tim_call_cost *cost);
};

/* Our own hooks lie beneath those of programs, and see the call that is really made. */
enum {
    TIM_PRIORITY_REGION = -2000000000,
    TIM_PRIORITY_COUNTING = TIM_PRIORITY_REGION - 1,
    TIM_PRIORITY_PROCESS = TIM_PRIORITY_REGION - 2,
    TIM_PRIORITY_ENGINE = TIM_PRIORITY_REGION - 3,
};

/* One hook on one definition of a symbol. Versions of a symbol, and libraries that export the same
 * name, have their own links, so that each caller reaches what it would have without us. */
struct tim_link {
    void (*entry)(void);
    void *const *onward;
    void *note; /* for the hook's own use; NULL at first */
    const struct tim_hook *hook;
    bool is_off; /* a region's function is no longer measured */
    const char *symbol;
    struct tim_link *next;
    void *stub;
    const void *key; /* its binding's */
};

/* What to call in order to go on: the next hook, or the function itself. */
TIM_INLINE void *tim_link_original(const struct tim_link *link)
{
    return TIM_ACQUIRE(*TIM_ACQUIRE(link->onward));
}

/* For use before tim_link_original. A stub's load of its link is an acquire that ThreadSanitizer
 * cannot see. That of `onward` shows it the same order, since that field is filled in last. */
TIM_INLINE const struct tim_hook *tim_link_hook(const struct tim_link *link)
{
#ifdef TIM_THREAD_SANITIZED
    (void) TIM_ACQUIRE(link->onward);
#endif
    return link->hook;
}

/* The link through which a TIM_HOOK_TYPED function was entered. Call it once for each entry. NULL
 * if the function was called directly. */
struct tim_link *tim_link_take(const struct tim_hook *hook);

/* Takes effect at the next tim_hooks_apply. Add a hook again when it matches more than it did.
 * False without memory. */
bool tim_hooks_add(const struct tim_hook *hook);
/* Rewrites the tables of the objects that are loaded; after the first call, later ones follow by
 * themselves. Enters the dynamic loader, so not under tim_lock nor in a signal handler. False,
 * after a warning, where calls cannot be intercepted at all. */
bool tim_hooks_apply(void);
/* Whether that would succeed. */
bool tim_hooks_are_possible(void);
/* Catches up with newly loaded objects, if tim_hooks_apply was ever called. */
void tim_hooks_follow_loader(void);

/* Why no wrapper can stand around this function, or NULL if one can. */
const char *tim_hook_hazard(const char *symbol);
/* ThreadSanitizer calls libc on a new thread before it has set the thread up, and would crash in
 * whatever a hook calls in turn. */
bool tim_host_has_thread_sanitizer(void);

#endif
