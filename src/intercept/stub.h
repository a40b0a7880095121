/* Addresses that stand for functions: each enters the link that its cell points to. They are never
 * freed, since the program may keep one anywhere. */
#ifndef TIM_INTERCEPT_STUB_H
#define TIM_INTERCEPT_STUB_H

#include "intercept/hook.h"

struct tim_stub_cell {
    struct tim_link *link;
    void *function; /* what the stub stands for, if the program can see its address */
};

/* NULL, after a warning, if no executable memory can be had. The caller holds tim_lock. */
void *tim_stub_create(void);
/* NULL if the address is not a stub. Takes no lock. */
struct tim_stub_cell *tim_stub_cell(const void *address);

#endif
