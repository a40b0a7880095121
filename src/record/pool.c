#include "record/pool.h"

#include "os/lock.h"
#include "record/thread.h"

/* Past this a thread's blocks go back to all, or one that only frees would hoard them. */
#define MOST_BYTES_PER_THREAD ((size_t) 1 << 20)

struct tim_block {
    struct tim_block *next;
};

static struct tim_pool shared;

static unsigned class_of(size_t size)
{
    return 63U - (unsigned) __builtin_clzll((size - 1) / TIM_CACHE_LINE * 2 + 1);
}

static struct tim_pool *claim_own(void)
{
    struct tim_thread *self = tim_local.self;
    if (!self->root || self->pool.busy) /* a stand-in has no root */
        return NULL;
    self->pool.busy = true;
    TIM_SIGNAL_FENCE();
    return &self->pool;
}

static void release(struct tim_pool *pool)
{
    TIM_SIGNAL_FENCE();
    pool->busy = false;
}

static void *pop(struct tim_pool *pool, unsigned class)
{
    struct tim_block *block = pool->free[class];
    if (block) {
        pool->free[class] = block->next;
        pool->bytes -= (size_t) TIM_CACHE_LINE << class;
    }
    return block;
}

static void push(struct tim_pool *pool, unsigned class, struct tim_block *block)
{
    block->next = pool->free[class];
    TIM_PUBLISH(pool->free[class], block);
    pool->bytes += (size_t) TIM_CACHE_LINE << class;
}

void *tim_pool_take(size_t size)
{
    if (size > TIM_LARGEST_BLOCK)
        return NULL;
    unsigned class = class_of(size);
    struct tim_pool *own = claim_own();
    void *memory = own ? pop(own, class) : NULL;
    if (own)
        release(own);
    if (!memory) {
        tim_lock();
        memory = pop(&shared, class);
        memory = memory ? memory : tim_allocate_forever((size_t) TIM_CACHE_LINE << class);
        tim_unlock();
    }
    return memory ? memset(memory, 0, size) : NULL;
}

void tim_pool_give(void *memory, size_t size)
{
    struct tim_pool *own = claim_own();
    bool kept = own && own->bytes < MOST_BYTES_PER_THREAD;
    if (kept)
        push(own, class_of(size), memory);
    if (own)
        release(own);
    if (!kept) {
        tim_lock();
        push(&shared, class_of(size), memory);
        tim_unlock();
    }
}

void tim_pool_drain(void)
{
    struct tim_pool *own = claim_own();
    if (!own)
        return;
    if (own->bytes) {
        tim_lock();
        for (unsigned class = 0; class < TIM_POOL_CLASSES; class ++)
            while (own->free[class])
                push(&shared, class, pop(own, class));
        tim_unlock();
    }
    release(own);
}
