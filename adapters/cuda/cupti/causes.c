#include "cuda/cupti/causes.h"

#include <pthread.h>

/* In order of their numbers. The sizes are powers of two. */
struct ring {
    struct tim_call_site *calls;
    size_t size;
    size_t end;
};

#define RECENT_CALLS (1 << 16)
#define WAITING_CALLS (1 << 14)
/* How many ids other threads may take while one is on its way here. */
#define LONGEST_DELAY (1 << 24)

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct tim_call_site recent_calls[RECENT_CALLS], waiting_calls[WAITING_CALLS];
static struct ring recent = { recent_calls, RECENT_CALLS, 0 };
/* Older ones that have had no record yet, so that a kernel may outlast any number of others. */
static struct ring waiting = { waiting_calls, WAITING_CALLS, 0 };
static struct tim_call_site top;
static uint64_t newest = UINT64_C(1) << 32;

static struct tim_call_site *at(const struct ring *ring, size_t index)
{
    return &ring->calls[index & (ring->size - 1)];
}

static size_t first_of(const struct ring *ring)
{
    return ring->end > ring->size ? ring->end - ring->size : 0;
}

/* Every call of CUDA takes an id, so a program that polls uses them all up within minutes. */
static uint64_t number_up_to(uint64_t limit, uint32_t correlation)
{
    return limit - (uint32_t) (limit - correlation);
}

static struct tim_call_site *find(const struct ring *ring, uint64_t number)
{
    for (size_t low = first_of(ring), high = ring->end; low < high;) {
        size_t middle = low + (high - low) / 2;
        struct tim_call_site *call = at(ring, middle);
        if (call->number == number)
            return call;
        if (call->number < number)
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
    while (place > first_of(&recent) && call->number < at(&recent, place - 1)->number)
        place--;
    struct tim_call_site *same = place > first_of(&recent) ? at(&recent, place - 1) : NULL;
    if (same && same->number == call->number) {
        if (call->parts)
            same->origin = call->origin;
        same->parts |= call->parts;
        same->awaits_work |= call->awaits_work;
        return;
    }
    bool is_full = recent.end >= recent.size;
    if (is_full && !same)
        return; /* older than all that are kept */
    if (is_full && at(&recent, recent.end)->awaits_work)
        *at(&waiting, waiting.end++) = *at(&recent, recent.end);
    for (size_t i = recent.end++; i > place; i--)
        *at(&recent, i) = *at(&recent, i - 1);
    *at(&recent, place) = *call;
}

void tim_causes_add(uint32_t correlation, struct tim_call_site call)
{
    pthread_mutex_lock(&lock);
    call.number = number_up_to(newest + UINT32_MAX - LONGEST_DELAY, correlation);
    newest = call.number > newest ? call.number : newest;
    insert(&call);
    if (call.parts && !top.parts) {
        top.origin = call.origin;
        top.origin.place.opaque[0] = 0;
    }
    top.parts |= call.parts;
    pthread_mutex_unlock(&lock);
}

bool tim_causes_find(uint32_t correlation, bool is_work, struct tim_call_site *call)
{
    pthread_mutex_lock(&lock);
    uint64_t number = number_up_to(newest, correlation);
    struct tim_call_site *found = correlation ? find(&recent, number) : NULL;
    if (correlation && !found)
        found = find(&waiting, number);
    if (found && is_work)
        found->awaits_work = false;
    *call = found ? *found : top;
    pthread_mutex_unlock(&lock);
    return found != NULL;
}
