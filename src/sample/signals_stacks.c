#include "sample/signals.h"

#include <pthread.h>
#include <sys/mman.h>

#include "intercept/hook.h"
#include "os/lock.h"
#include "os/pages.h"
#include "os/syscall.h"

/* The program's own handlers run here too. Pages that are never used cost no memory. */
#define STACK_SIZE ((size_t) 256 << 10)

struct launch {
    void *(*body)(void *);
    void *argument;
};

static pthread_key_t stack_key;
static bool has_key;
static bool is_wanted;

char *tim_signal_stack_allocate(size_t size)
{
    char *guard = tim_pages_allocate(tim_page_size() + size);
    if (!guard)
        return NULL;
    TIM_SYSCALL(mprotect, guard, tim_page_size(), PROT_NONE);
    return guard + tim_page_size();
}

static void free_stack(void *stack)
{
    tim_pages_free((char *) stack - tim_page_size(), tim_page_size() + STACK_SIZE);
}

static stack_t current_stack(void)
{
    stack_t current = { 0 };
    TIM_SYSCALL(sigaltstack, NULL, &current);
    return current;
}

static void end_thread(void *stack)
{
    stack_t none = { .ss_flags = SS_DISABLE };
    if (current_stack().ss_sp != stack || TIM_SYSCALL(sigaltstack, &none, NULL) == 0)
        free_stack(stack);
}

static bool needs_stack(void)
{
    return current_stack().ss_flags & SS_DISABLE && !pthread_getspecific(stack_key);
}

static void adopt(void *stack)
{
    stack_t ours = { .ss_sp = stack, .ss_size = STACK_SIZE };
    if (needs_stack() && pthread_setspecific(stack_key, stack) == 0)
        TIM_SYSCALL(sigaltstack, &ours, NULL);
    else
        free_stack(stack);
}

void tim_signal_stack_provide(void)
{
    char *stack =
        TIM_ACQUIRE(is_wanted) && needs_stack() ? tim_signal_stack_allocate(STACK_SIZE) : NULL;
    if (stack)
        adopt(stack);
}

void tim_signal_stacks_set_wanted(bool wanted)
{
    tim_lock();
    if (wanted && !has_key)
        has_key = pthread_key_create(&stack_key, end_thread) == 0;
    TIM_PUBLISH(is_wanted, wanted && has_key);
    tim_unlock();
}

static void *begin_thread(void *stack)
{
    struct launch launch = *(struct launch *) stack;
    adopt(stack);
    return launch.body(launch.argument);
}

static uintptr_t create_thread(pthread_t *thread, const pthread_attr_t *attributes,
                               void *(*body)(void *), void *argument, uintptr_t unused,
                               struct tim_link *link)
{
    (void) unused;
    __typeof__(pthread_create) *create = (__typeof__(create)) tim_link_original(link);
    struct launch *launch =
        TIM_ACQUIRE(is_wanted) ? (void *) tim_signal_stack_allocate(STACK_SIZE) : NULL;
    if (launch) {
        *launch = (struct launch){ body, argument };
        if (create(thread, attributes, begin_thread, launch) == 0)
            return 0;
        free_stack(launch); /* it may be what there was no room for */
    }
    return (uintptr_t) create(thread, attributes, body, argument);
}

void tim_signal_stacks_follow_threads(void)
{
    static const struct tim_hook hook = { .symbol = "pthread_create",
                                          .kind = TIM_HOOK_INTEGERS,
                                          .priority = TIM_PRIORITY_PROCESS,
                                          .function = (void (*)(void)) create_thread };
    tim_hooks_add(&hook);
}
