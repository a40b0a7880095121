#include "sample/thread_start.h"

#include <errno.h>

#include "intercept/hook.h"
#include "sample/disguise.h"
#include "sample/stack_path.h"

typedef void *thread_routine(void *argument);

struct start {
    thread_routine *routine;
    void *argument;
};

static TIM_NOINLINE struct start begin(struct start *note)
{
    int saved_errno = errno;
    struct start start = *note;
    tim_pool_give(note, sizeof *note);
    struct tim_sampled_thread *own = tim_sampled_adopt(NULL);
    if (own)
        own->routine = (void *) start.routine;
    errno = saved_errno;
    return start;
}

/* A C11 thread returns an int, in the same register. */
static TIM_TRAMPOLINE __attribute__((no_sanitize("undefined"))) void *run(void *note)
{
    struct start start = begin(note);
    return start.routine(start.argument);
}

/* Both functions end in a routine and its argument, and return 0 on success. */
static TIM_TRAMPOLINE int create(uintptr_t first, uintptr_t second, uintptr_t third,
                                 uintptr_t fourth, uintptr_t fifth, struct tim_link *link)
{
    (void) fifth;
    int (*original)(uintptr_t, uintptr_t, uintptr_t, uintptr_t) = tim_link_original(link);
    uintptr_t arguments[] = { first, second, third, fourth };
    if (tim_hooks_suppressed)
        return original(first, second, third, fourth);
    struct start *note = TIM_LOAD(tim_sample_period_ns) ? tim_pool_take(sizeof *note) : NULL;
    if (note) {
        uintptr_t *last_two = arguments + (link->symbol[0] == 'p' ? 2 : 1);
        *note = (struct start){ (thread_routine *) last_two[0], (void *) last_two[1] };
        last_two[0] = (uintptr_t) run;
        last_two[1] = (uintptr_t) note;
    }
    /* The new thread inherits the real mask. */
    struct tim_sampled_thread *own = tim_sampled_self();
    bool is_blocked = own && tim_disguise_return_mask(own);
    int result = original(arguments[0], arguments[1], arguments[2], arguments[3]);
    if (is_blocked)
        tim_disguise_really_block(false);
    if (result != 0 && note)
        tim_pool_give(note, sizeof *note);
    return result;
}

#define HOOK(name)                                                                    \
    {                                                                                 \
        .symbol = #name, .kind = TIM_HOOK_INTEGERS, .priority = TIM_PRIORITY_PROCESS, \
        .function = (void (*)(void)) create                                           \
    }

void tim_thread_start_add_hooks(void)
{
    static const struct tim_hook hooks[] = { HOOK(pthread_create), HOOK(thrd_create) };
    for (size_t i = 0; i < TIM_COUNT_OF(hooks); i++)
        tim_hooks_add(&hooks[i]);
}
