#include "common/device_memory.h"
#include "common/libc.h"

#include <errno.h>
#include <pthread.h>
#include <search.h>

#define NEVER_FREED "(never freed)"
#define BYTES(text, ...)                                                  \
    {                                                                     \
        .name = (text), .quantity = TIMEMORY_QUANTITY_MEMORY, __VA_ARGS__ \
    }

const struct timemory_value tim_device_values[TIM_DEVICE_VALUES] = {
    [TIM_DEVICE_ALLOCATED] = BYTES("allocated"),
    [TIM_DEVICE_FREED] = BYTES("freed"),
    [TIM_DEVICE_PEAK] = BYTES("peak", .merge = TIMEMORY_MERGE_MAX),
    [TIM_DEVICE_LEFT] = BYTES("left"),
};

struct tim_device_block {
    uint64_t address;
    int64_t bytes;                   /* 0 once it has been counted as left */
    int64_t first_level, last_level; /* what was live with it, as it was allocated and freed */
    uintptr_t owner;
    struct timemory_origin origin; /* without a thread if its allocation was not measured */
};

static const struct timemory_component *component;
static bool (*is_complete)(void);
static pthread_mutex_t lock = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
static uint32_t epoch; /* of the process that has the blocks; its children cannot use the device */
static void *blocks;
static int64_t level;
static uintptr_t ending_owner; /* twalk passes no argument; 0 for all */
static int saved_errno;

static bool enter(void)
{
    uint32_t own = tim_recorder()->fork_epoch();
    uint32_t first = 0;
    if ((!__atomic_compare_exchange_n(&epoch, &first, own, false, __ATOMIC_RELAXED,
                                      __ATOMIC_RELAXED) &&
         first != own) ||
        pthread_mutex_lock(&lock) != 0) /* a signal handler has interrupted this thread */
        return false;
    saved_errno = errno;
    timemory_gotcha_suppress(true);
    return true;
}

static void leave(void)
{
    timemory_gotcha_suppress(false);
    errno = saved_errno;
    pthread_mutex_unlock(&lock);
}

static void add_lap(struct timemory_origin origin, const char *label, int value, int64_t bytes,
                    int64_t peak)
{
    union timemory_number values[TIM_DEVICE_VALUES] = { [TIM_DEVICE_PEAK] = { peak } };
    values[value].integer = bytes;
    if (origin.thread)
        tim_recorder()->add_late_laps(
            &(struct timemory_late_lap){ origin, component, label, .values = values }, 1);
}

static struct timemory_origin here(void)
{
    struct timemory_origin origin;
    return tim_recorder()->capture_origin(&origin, component) ? origin
                                                              : (struct timemory_origin){ 0 };
}

static int compare(const void *one, const void *other)
{
    uint64_t first = ((const struct tim_device_block *) one)->address;
    uint64_t second = ((const struct tim_device_block *) other)->address;
    return (first > second) - (first < second);
}

static struct tim_device_block *take_out(uint64_t address)
{
    struct tim_device_block **found =
        tfind(&(struct tim_device_block){ .address = address }, &blocks, compare);
    struct tim_device_block *block = found ? *found : NULL;
    if (block) {
        tdelete(block, &blocks, compare);
        block->last_level = level;
        level -= block->bytes;
    }
    return block;
}

static void put_in(struct tim_device_block *block)
{
    struct tim_device_block **place = block ? tsearch(block, &blocks, compare) : NULL;
    if (place && *place == block) {
        level += block->bytes;
        return;
    }
    free(block);
    tim_recorder()->warn("%s has lost track of a block", component->name);
}

void tim_device_allocated(const char *function, uint64_t address, uint64_t bytes, uintptr_t owner)
{
    struct timemory_origin origin = here();
    if (!address || !enter())
        return;
    struct tim_device_block *block = malloc(sizeof *block);
    free(take_out(address)); /* freed unseen, or gone with its owner */
    if (block)
        *block = (struct tim_device_block){ address, (int64_t) bytes, level + (int64_t) bytes,
                                            .owner = owner, .origin = origin };
    put_in(block);
    add_lap(origin, function, TIM_DEVICE_ALLOCATED, (int64_t) bytes, level);
    leave();
}

struct tim_device_block *tim_device_freeing(uint64_t address)
{
    if (!address || !enter())
        return NULL;
    struct tim_device_block *block = take_out(address);
    leave();
    return block;
}

void tim_device_freed(const char *function, struct tim_device_block *block, bool has_succeeded)
{
    if (!block)
        return;
    struct timemory_origin origin = here();
    if (!enter())
        return;
    if (has_succeeded) {
        add_lap(origin, function, TIM_DEVICE_FREED, block->bytes, block->last_level);
        free(block);
    } else {
        put_in(block);
    }
    leave();
}

/* It frees nothing, so that it can run when the process has crashed. */
static void count_as_left(const void *node, VISIT visit, int depth)
{
    (void) depth;
    struct tim_device_block *block = *(struct tim_device_block *const *) node;
    if ((visit != postorder && visit != leaf) || !block->bytes ||
        (ending_owner && block->owner != ending_owner))
        return;
    add_lap(block->origin, NEVER_FREED, TIM_DEVICE_LEFT, block->bytes, block->first_level);
    level -= block->bytes;
    block->bytes = 0;
}

void tim_device_owner_ended(uintptr_t owner)
{
    if (!__atomic_load_n(&epoch, __ATOMIC_RELAXED) || !enter())
        return;
    ending_owner = owner;
    twalk(blocks, count_as_left);
    leave();
}

static void settle(enum timemory_occasion occasion)
{
    if (occasion != TIMEMORY_SNAPSHOT && (!is_complete || is_complete()))
        tim_device_owner_ended(0);
}

void tim_device_memory_begin(const struct timemory_component *registered,
                             bool (*has_seen_all)(void))
{
    static struct timemory_settler settler = { .settle = settle };

    component = registered;
    is_complete = has_seen_all;
    tim_recorder()->add_settler(&settler);
}
