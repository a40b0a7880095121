#include "common/event_pool.h"

#include <stdlib.h>

#include "common/adapter.h"

/* In each context. A driver's own queues fill up long before. */
#define MOST_EVENTS 65536

struct pool {
    struct tim_gpu_context context;
    void *idle_stream;
    void **unused; /* with room for all */
    size_t unused_count;
    size_t count;
    struct pool *next;
};

static struct pool *pools;

static struct pool *find(struct tim_gpu_context context)
{
    struct pool *pool = pools;
    while (pool && pool->context.id != context.id)
        pool = pool->next;
    return pool;
}

static void forget_ended_contexts(void)
{
    for (struct pool **link = &pools, *pool; (pool = *link);) {
        if (tim_event_calls.exists(pool->context)) {
            link = &pool->next;
            continue;
        }
        *link = pool->next;
        free(pool->unused);
        free(pool);
    }
}

static struct pool *find_or_add(struct tim_gpu_context context)
{
    struct pool *pool = find(context);
    if (pool || !(pool = malloc(sizeof *pool)))
        return pool;
    forget_ended_contexts();
    *pool = (struct pool){ context, .next = pools };
    return pools = pool;
}

static int add_batch(struct pool *pool)
{
    size_t wanted = pool->count + strtoul(timemory_setting_get("CUDA_EVENT_BATCH_SIZE"), NULL, 10);
    if (wanted > MOST_EVENTS)
        wanted = MOST_EVENTS;
    void **unused = wanted > pool->count ? realloc(pool->unused, wanted * sizeof *unused) : NULL;
    if (!unused)
        return TIM_EVENT_NO_ROOM;
    pool->unused = unused;
    for (; pool->count < wanted; pool->count++, pool->unused_count++) {
        int error = tim_event_calls.create_event(&unused[pool->unused_count]);
        if (error)
            return pool->unused_count ? 0 : error;
    }
    return 0;
}

int tim_event_take(struct tim_gpu_context context, void **event)
{
    struct pool *pool = find_or_add(context);
    int error = !pool ? TIM_EVENT_NO_ROOM : pool->unused_count ? 0 : add_batch(pool);
    if (!error)
        *event = pool->unused[--pool->unused_count];
    return error;
}

int tim_event_idle_stream(struct tim_gpu_context context, void **stream)
{
    struct pool *pool = find_or_add(context);
    if (!pool)
        return TIM_EVENT_NO_ROOM;
    *stream = pool->idle_stream;
    int error = *stream ? 0 : tim_event_calls.create_stream(stream);
    if (!error)
        pool->idle_stream = *stream;
    return error;
}

void tim_event_give(struct tim_gpu_context context, void *event)
{
    struct pool *pool = event ? find(context) : NULL;
    if (pool)
        pool->unused[pool->unused_count++] = event;
}
