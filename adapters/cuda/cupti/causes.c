#include "cuda/cupti/causes.h"

#include <pthread.h>

/* In order of their ids, which wrap around. The sizes are powers of two. */
struct ring {
    struct tim_call_site *calls;
    size_t size;
    size_t end;
};

#define RECENT_CALLS (1 << 16)
#define WAITING_CALLS (1 << 14)

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct tim_call_site recent_calls[RECENT_CALLS], waiting_calls[WAITING_CALLS];
static struct ring recent = { recent_calls, RECENT_CALLS, 0 };
/* Older ones that have had no record yet, so that a kernel may outlast any number of others. */
static struct ring waiting = { waiting_calls, WAITING_CALLS, 0 };
static struct tim_call_site top;

static struct tim_call_site *at(const struct ring *ring, size_t index)
{
    return &ring->calls[index & (ring->size - 1)];
}

static size_t first_of(const struct ring *ring)
{
    return ring->end > ring->size ? ring->end - ring->size : 0;
}

static bool is_before(uint32_t first, uint32_t second)
{
    return (int32_t) (first - second) < 0;
}

static struct tim_call_site *find(const struct ring *ring, uint32_t correlation)
{
    for (size_t low = first_of(ring), high = ring->end; low < high;) {
        size_t middle = low + (high - low) / 2;
        struct tim_call_site *call = at(ring, middle);
        if (call->correlation == correlation)
            return call;
        if (is_before(call->correlation, correlation))
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

/* Threads get their ids before they come here, so a call may belong a few places back. */
static void insert(const struct tim_call_site *call)
{
    size_t place = recent.end;
    while (place > first_of(&recent) &&
           is_before(call->correlation, at(&recent, place - 1)->correlation))
        place--;
    struct tim_call_site *same = place > first_of(&recent) ? at(&recent, place - 1) : NULL;
    if (same && same->correlation == call->correlation) {
        if (call->readers)
            same->origin = call->origin;
        same->readers |= call->readers;
        return;
    }
    bool is_full = recent.end >= recent.size;
    if (is_full && !same)
        return; /* older than all that are kept */
    if (is_full && !at(&recent, recent.end)->has_record)
        *at(&waiting, waiting.end++) = *at(&recent, recent.end);
    for (size_t i = recent.end++; i > place; i--)
        *at(&recent, i) = *at(&recent, i - 1);
    *at(&recent, place) = *call;
}

void tim_causes_add(const struct tim_call_site *call)
{
    pthread_mutex_lock(&lock);
    insert(call);
    if (call->readers && !top.readers) {
        top.origin = call->origin;
        top.origin.place.opaque[0] = 0;
    }
    top.readers |= call->readers;
    pthread_mutex_unlock(&lock);
}

bool tim_causes_find(uint32_t correlation, struct tim_call_site *call)
{
    pthread_mutex_lock(&lock);
    struct tim_call_site *found = correlation ? find(&recent, correlation) : NULL;
    if (correlation && !found)
        found = find(&waiting, correlation);
    if (found)
        found->has_record = true;
    *call = found ? *found : top;
    pthread_mutex_unlock(&lock);
    return found != NULL;
}
