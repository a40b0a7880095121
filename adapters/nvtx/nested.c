/* Pushed ranges. NVTX has a stack for each thread and domain; here a thread's are interleaved. */
#include "nvtx/nvtx.h"

#include <pthread.h>

#include "common/unseen.h"

#define NO_RECORD UINT64_MAX
#define FAILED (-1)

struct range {
    nvtxDomainHandle_t domain;
    uint64_t record;
    int level;
};

static __thread struct stack {
    struct range *ranges;
    size_t count, capacity;
    size_t unrecorded; /* pushed without memory, and so were all within them */
} own_stack;

static pthread_key_t key;
static bool has_key;

/* The recorder ends the regions. The destructor of a later key may still pop them. */
static void end_thread(void *argument)
{
    struct stack *stack = argument;
    tim_resize_unseen(stack->ranges, 0);
    *stack = (struct stack){ .unrecorded = stack->unrecorded + stack->count };
}

__attribute__((constructor)) static void create_key(void)
{
    has_key = pthread_key_create(&key, end_thread) == 0;
}

static __attribute__((noinline)) bool grow(struct stack *stack)
{
    size_t capacity = 2 * stack->capacity + 16;
    struct range *ranges = tim_resize_unseen(stack->ranges, capacity * sizeof *ranges);
    if (!ranges) {
        tim_recorder()->warn("out of memory; some NVTX ranges are missing");
        return false;
    }
    stack->ranges = ranges;
    stack->capacity = capacity;
    timemory_gotcha_suppress(true);
    if (has_key)
        pthread_setspecific(key, stack);
    timemory_gotcha_suppress(false);
    return true;
}

static struct range *innermost(const struct stack *stack, nvtxDomainHandle_t domain)
{
    for (size_t i = stack->count; i-- > 0;)
        if (stack->ranges[i].domain == domain)
            return &stack->ranges[i];
    return NULL;
}

static uint64_t begin_record(nvtxDomainHandle_t domain, const nvtxEventAttributes_t *attributes)
{
    if (tim_nvtx_is_ignored())
        return NO_RECORD;
    struct tim_nvtx_label label;
    tim_nvtx_label_make(&label, domain, attributes);
    uint64_t record = timemory_get_begin_record(label.text);
    tim_nvtx_label_free(&label);
    return record;
}

int tim_nvtx_push(nvtxDomainHandle_t domain, const nvtxEventAttributes_t *attributes)
{
    struct stack *stack = &own_stack;
    if (stack->unrecorded || (stack->count == stack->capacity && !grow(stack))) {
        stack->unrecorded++;
        return FAILED;
    }
    const struct range *outer = innermost(stack, domain);
    int level = outer ? outer->level + 1 : 0;
    /* A component's hooks may push and pop too, and so move the stack. */
    size_t place = stack->count++;
    stack->ranges[place] = (struct range){ domain, NO_RECORD, level };
    uint64_t record = begin_record(domain, attributes);
    stack->ranges[place].record = record;
    return level;
}

int tim_nvtx_pop(nvtxDomainHandle_t domain)
{
    struct stack *stack = &own_stack;
    if (stack->unrecorded) {
        stack->unrecorded--;
        return FAILED;
    }
    struct range *range = innermost(stack, domain);
    if (!range) {
        if (!tim_nvtx_is_ignored())
            tim_recorder()->warn("an NVTX range was popped on a thread that had none open");
        return FAILED;
    }
    struct range popped = *range;
    for (stack->count--; range < stack->ranges + stack->count; range++)
        range[0] = range[1];
    timemory_end_record(popped.record);
    return popped.level;
}

void tim_nvtx_mark(nvtxDomainHandle_t domain, const nvtxEventAttributes_t *attributes)
{
    timemory_end_record(begin_record(domain, attributes));
}
