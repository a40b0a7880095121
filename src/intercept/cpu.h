/* What interception needs of a processor. Each sub-folder provides:
 *
 *   TIM_CAN_INTERCEPT                 whether the rest is more than a stand-in
 *   TIM_RELOCATION_{CALL,ADDRESS,WORD,COPY}
 *   TIM_OWN_CONVENTION                the bit of st_other for a function that keeps more registers
 *   TIM_RESOLVER_NOTE(slot, index)    what tells the loader's resolver which import is meant
 *   TIM_ENTRY_ABI, TIM_ALIGNS_STACK   of the C functions that the entries call
 *   struct tim_registers              what the entries save: `arguments` and `result`
 *   TIM_STUB_SIZE, tim_cpu_write_stub(code, distance)
 *                                     code that enters the link whose address is `distance` away
 *   tim_cpu_prepare()                 before any entry runs
 *   tim_cpu_jump_stack(buffer)        the stack pointer that longjmp will restore, or 0
 *   tim_cpu_return_in(code)           an address near `code` at which a function may return, or
 * NULL
 *
 * and the functions below, in assembly. */
#ifndef TIM_INTERCEPT_CPU_H
#define TIM_INTERCEPT_CPU_H

#include "intercept/call.h"

#if defined(__x86_64__) && defined(__LP64__)
#include "intercept/x86_64/cpu.h"
#elif defined(__aarch64__) && defined(__LP64__) && defined(__AARCH64EL__)
#include "intercept/aarch64/cpu.h"
#else
#include "intercept/generic/cpu.h"
#endif

/* Where a link leads, for each kind of hook. */
TIM_HIDDEN void tim_entry_integers(void);
TIM_HIDDEN void tim_entry_typed(void);
TIM_HIDDEN void tim_entry_around(void);
/* The same, with the link pushed on the stack and no register changed. Only where code is patched.
 */
TIM_HIDDEN __attribute__((weak)) void tim_entry_pushed(void);
TIM_HIDDEN void tim_entry_sometimes(void);
/* Goes on to the loader's resolver, with the link's note. */
TIM_HIDDEN void tim_entry_resolver(void);
/* Where the functions that tim_entry_around calls return to. */
TIM_HIDDEN void tim_entry_return(void);

/* Runs ordinary code without disturbing the vector and floating-point registers. */
TIM_HIDDEN void tim_cpu_call_preserving(void (*function)(void *), void *argument);
/* Calls `function` so that its return address is `place`, which tim_cpu_return_in gave. */
TIM_HIDDEN void *tim_cpu_call_from(const void *first, const void *second, const void *third,
                                   void *function, const void *place);

/* The entries call these. `stack` is where the return address is, and the word below it
 * gets the address to go on to. A call is returned if its end is
 * to be caught. */
TIM_ENTRY_ABI struct tim_call *tim_call_enter(struct tim_registers *registers, void **stack,
                                              uintptr_t saved_register, struct tim_link *link);
TIM_ENTRY_ABI void tim_call_leave(struct tim_registers *registers, struct tim_call *call);

/* tim_entry_typed leaves the link here. It is a ring, since a signal may come before the wrapper
 * has taken it, and the handler may never return. */
struct tim_typed_links {
    uint64_t count;
    struct tim_link *ring[4];
};

extern TIM_HIDDEN TIM_THREAD_LOCAL struct tim_typed_links tim_typed_links;

#endif
