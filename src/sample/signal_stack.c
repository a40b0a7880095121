#include "sample/signal_stack.h"

#include <sys/mman.h>
#include <ucontext.h>

#include "intercept/hook.h"
#include "os/fork.h"
#include "os/pages.h"
#include "os/syscall.h"

/* The program's own handlers may run on it too. Only the pages that are used cost memory. */
#define OUR_SIZE ((size_t) 256 << 10)
#define ROOMY_SIZE ((size_t) 32 << 10)
#define ROOM_FOR_A_SAMPLE ((size_t) 16 << 10)
#define KERNELS_SMALLEST 2048

static stack_t our_stack(const struct tim_sampled_thread *own)
{
    return (stack_t){ .ss_sp = own->stack, .ss_size = OUR_SIZE };
}

static bool needs_ours(const stack_t *stack)
{
    return stack->ss_flags == SS_DISABLE ||
           (!stack->ss_flags && stack->ss_size >= KERNELS_SMALLEST && stack->ss_size < ROOMY_SIZE);
}

static void note_programs(struct tim_sampled_thread *own, const stack_t *stack)
{
    own->programs_stack = stack->ss_flags ? (stack_t){ .ss_flags = SS_DISABLE } : *stack;
}

static char *allocate(void)
{
    size_t guard = tim_page_size();
    char *pages = tim_pages_allocate(guard + OUR_SIZE);
    if (pages)
        TIM_SYSCALL(mprotect, pages, guard, PROT_NONE);
    return pages ? pages + guard : NULL;
}

void tim_signal_stack_install(struct tim_sampled_thread *own, void *context)
{
    stack_t present = { 0 };
    if (context)
        present = ((ucontext_t *) context)->uc_stack;
    else
        TIM_SYSCALL(sigaltstack, NULL, &present);
    present.ss_flags = present.ss_size ? present.ss_flags : SS_DISABLE;
    if (!needs_ours(&present) || (!own->stack && !(own->stack = allocate())))
        return;
    note_programs(own, &present);
    stack_t ours = our_stack(own);
    if (context) /* the return from a handler sets the stack from here */
        ((ucontext_t *) context)->uc_stack = ours;
    else
        TIM_SYSCALL(sigaltstack, &ours, NULL);
}

void tim_signal_stack_remove(struct tim_sampled_thread *own)
{
    stack_t present = { 0 };
    TIM_SYSCALL(sigaltstack, NULL, &present);
    if (own->stack && present.ss_sp == own->stack &&
        TIM_SYSCALL(sigaltstack, &own->programs_stack, NULL) < 0)
        own->stack = NULL; /* it is in use, so no other thread may have it */
}

bool tim_signal_stack_has_room(const void *context)
{
    const stack_t *stack = &((const ucontext_t *) context)->uc_stack;
    uintptr_t left = (uintptr_t) __builtin_frame_address(0) - (uintptr_t) stack->ss_sp;
    return left >= TIM_MIN(stack->ss_size, ROOM_FOR_A_SAMPLE);
}

static int change_stack(const stack_t *wanted, stack_t *old, uintptr_t third, uintptr_t fourth,
                        uintptr_t fifth, struct tim_link *link)
{
    (void) third, (void) fourth, (void) fifth;
    int (*original)(const stack_t *, stack_t *) = tim_link_original(link);
    struct tim_sampled_thread *own = tim_sampled_self();
    if (!own || !own->stack || tim_fork_memory_is_borrowed())
        return original(wanted, old);
    stack_t shown = own->programs_stack;
    stack_t asked = wanted ? *wanted : shown;
    stack_t ours = our_stack(own);
    bool stands_in = wanted && needs_ours(&asked);
    int result = original(stands_in ? &ours : wanted, old);
    if (result == 0 && stands_in)
        note_programs(own, &asked);
    if (result == 0 && old && old->ss_sp == own->stack) {
        shown.ss_flags = shown.ss_flags ? shown.ss_flags : old->ss_flags;
        *old = shown;
    }
    return result;
}

void tim_signal_stack_add_hooks(void)
{
    static const struct tim_hook hook = { .symbol = "sigaltstack",
                                          .kind = TIM_HOOK_INTEGERS,
                                          .priority = TIM_PRIORITY_PROCESS,
                                          .function = (void (*)(void)) change_stack };
    tim_hooks_add(&hook);
}
