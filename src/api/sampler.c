/* A sampler's entries: making, filling and reading them. */
#include "api/sampler.h"

#include <sys/mman.h>

#include "api/bundle.h"
#include "api/core.h"
#include "api/options.h"
#include "os/clock.h"
#include "os/fork.h"
#include "os/lock.h"
#include "os/own_calls.h"
#include "os/pages.h"
#include "os/syscall.h"
#include "record/recorder.h"
#include "sample/unwind.h"

#define LARGEST_RING (UINT64_C(1) << 20)
#define LARGEST_HEADROOM (UINT64_C(1) << 32)
#define DEFAULT_HEADROOM_BYTES ((size_t) 16 << 20)
#define RETRY_NS 20000

/* A handler cannot wait for the program, so it leaves its sample to be taken at the release. */
enum {
    FREE,
    SAMPLING,
    HELD,
    HELD_AND_OWED
};

static struct tim_instance *first_member(struct timemory_bundle *bundle)
{
    const struct tim_bundle_body *body = ((struct tim_bundle *) bundle)->body;
    return body ? body->meter.first : NULL;
}

static struct tim_entry *entry_at(const struct timemory_sampler *sampler, uint64_t index)
{
    return (struct tim_entry *) (sampler->entries + index * sampler->entry_size);
}

static size_t bytes_of_totals(const struct tim_instance *member)
{
    return member->shown.component->value_count * sizeof *member->totals;
}

static void find_frames(const void *context, const void **frames)
{
    struct tim_unwinder frame;
    tim_unwind_from_context(&frame, context);
    for (int i = 0; i < TIMEMORY_SAMPLE_FRAMES && tim_unwind_next(&frame); i++)
        frames[i] = (const void *) frame.address;
}

static bool sample_member(struct tim_instance *member, struct tim_arguments arguments)
{
    int error_of_lap = member->shown.error;
    member->shown.error = member->read_error = 0;
    tim_instance_apply(member, TIMEMORY_SAMPLE, arguments);
    /* Or the stop would put its lap in the place of what the hook has found. */
    if (member->shown.component->operations[TIMEMORY_SAMPLE])
        member->has_sample = true;
    bool is_good = !member->shown.error && member->read_error >= 0;
    member->shown.error = error_of_lap;
    return is_good;
}

static bool fill_entry(struct timemory_sampler *sampler, const void *context)
{
    uint64_t index = sampler->capacity ? sampler->samples % sampler->capacity : sampler->samples;
    if (index >= sampler->room)
        return false;
    struct tim_entry *entry = entry_at(sampler, index);
    struct tim_entry now = {
        entry->samples + 1, tim_clock_ns(CLOCK_MONOTONIC), syscall(SYS_gettid), { 0 }
    };
    struct timemory_argument frames[TIMEMORY_SAMPLE_FRAMES];
    struct tim_arguments arguments = { 0 };
    if (sampler->flags & TIMEMORY_SAMPLER_BACKTRACE) {
        if (context)
            find_frames(context, now.frames);
        for (int i = 0; i < TIMEMORY_SAMPLE_FRAMES; i++)
            frames[i] = timemory_pointer(now.frames[i]);
        arguments = (struct tim_arguments){ frames, TIMEMORY_SAMPLE_FRAMES };
    }

    char *totals = (char *) entry->totals;
    for (struct tim_instance *member =
             first_member(&sampler->bundles[sampler->capacity ? index : 0]);
         member; member = member->next) {
        if (!sampler->capacity)
            tim_instance_reset(member);
        if (member->enabled && !sample_member(member, arguments)) {
            if (member->read_error == -EAGAIN)
                TIM_PUBLISH(sampler->stalled, member->shown.component);
            return false;
        }
        if (!sampler->capacity)
            totals = mempcpy(totals, member->totals, bytes_of_totals(member));
    }
    memcpy(entry, &now, sizeof now);
    return true;
}

/* The state is SAMPLING. */
static void take_and_release(struct timemory_sampler *sampler, const void *context)
{
    bool could_wait = !tim_must_not_wait;
    tim_must_not_wait = true;
    tim_hooks_suppressed++;
    if (fill_entry(sampler, context))
        TIM_STORE(sampler->samples, sampler->samples + 1);
    else
        TIM_FETCH_ADD(sampler->dropped, 1);
    tim_hooks_suppressed--;
    tim_must_not_wait = !could_wait;
    TIM_PUBLISH(sampler->state, FREE);
}

void tim_sampler_take(struct timemory_sampler *sampler, const void *context)
{
    for (uint32_t seen = TIM_LOAD(sampler->state); seen == FREE || seen == HELD;) {
        uint32_t wanted = seen == FREE ? SAMPLING : HELD_AND_OWED;
        if (TIM_REPLACE(sampler->state, &seen, wanted)) {
            if (wanted == SAMPLING)
                take_and_release(sampler, context);
            return;
        }
    }
    TIM_FETCH_ADD(sampler->dropped, 1);
}

static void hold(struct timemory_sampler *sampler)
{
    if (TIM_EXCHANGE(sampler->epoch, tim_fork_epoch()) != tim_fork_epoch())
        TIM_STORE(sampler->state, FREE); /* its holder is in the parent */
    for (uint32_t seen = FREE; !TIM_REPLACE(sampler->state, &seen, HELD); seen = FREE)
        tim_clock_sleep(RETRY_NS);
}

static void release(struct timemory_sampler *sampler)
{
    uint32_t seen = HELD;
    if (TIM_REPLACE(sampler->state, &seen, FREE))
        return;
    TIM_STORE(sampler->state, SAMPLING);
    take_and_release(sampler, NULL);
}

/* Pages that have no entry yet cost no memory. Huge ones would show as steps in what is sampled. */
static void use_entries(struct timemory_sampler *sampler, char *entries, uint64_t room)
{
    if (!entries)
        return;
    TIM_SYSCALL(madvise, entries, room * sampler->entry_size, MADV_NOHUGEPAGE);
    sampler->entries = entries;
    sampler->room = room;
}

/* It is held. */
static void grow(struct timemory_sampler *sampler)
{
    if (sampler->capacity || sampler->room - sampler->samples >= sampler->headroom)
        return;
    uint64_t room = sampler->samples + sampler->samples / 2 + sampler->headroom;
    char *entries = tim_pages_resize(sampler->entries, sampler->room * sampler->entry_size,
                                     room * sampler->entry_size);
    use_entries(sampler, entries, room);
}

void tim_sampler_make_room(struct timemory_sampler *sampler)
{
    const struct timemory_component *stalled = TIM_EXCHANGE(sampler->stalled, NULL);
    if (stalled)
        stalled->read((int64_t[TIMEMORY_MAX_READINGS]){ 0 });
    if (sampler->capacity)
        return;
    hold(sampler);
    grow(sampler);
    release(sampler);
}

static size_t size_with(uint64_t bundle_count)
{
    return sizeof(struct timemory_sampler) + bundle_count * sizeof(struct timemory_bundle);
}

static bool make_bundles(struct timemory_sampler *sampler,
                         const struct timemory_sampler_options *options)
{
    struct timemory_bundle_type type =
        TIMEMORY_BUNDLE_TYPE_WITH(options->components, options->tag, TIMEMORY_LIGHTWEIGHT);
    for (uint64_t i = 0; i < sampler->bundle_count; i++) {
        tim_api_bundle_init(&sampler->bundles[i], &type, options->label ? options->label : "");
        struct tim_bundle_body *body = tim_bundle_body(&sampler->bundles[i]);
        if (!body)
            return false;
        sampler->is_inert |= body->inert;
    }
    return true;
}

static bool make_entries(struct timemory_sampler *sampler)
{
    sampler->entry_size = sizeof(struct tim_entry);
    for (const struct tim_instance *member = first_member(sampler->bundles);
         member && !sampler->capacity; member = member->next)
        sampler->entry_size += bytes_of_totals(member);
    if (!sampler->headroom)
        sampler->headroom = sampler->is_inert ? 1 : DEFAULT_HEADROOM_BYTES / sampler->entry_size;
    uint64_t room = sampler->capacity ? sampler->capacity : sampler->headroom;
    use_entries(sampler, tim_pages_allocate(room * sampler->entry_size), room);
    return sampler->entries != NULL;
}

/* It may be armed without being started. */
static void follow_switches(struct timemory_sampler *sampler)
{
    for (uint64_t i = 0; i < sampler->bundle_count; i++)
        tim_bundle_enable_members(tim_bundle_body(&sampler->bundles[i]));
}

struct timemory_sampler *tim_api_sampler_create(const struct timemory_sampler_options *options)
{
    struct timemory_sampler_options known;
    if (tim_options_read(&known, sizeof known, options, "timemory_sampler_options") < 0)
        return NULL;
    if (known.capacity > LARGEST_RING || known.headroom > LARGEST_HEADROOM ||
        known.flags & ~(uint64_t) TIMEMORY_SAMPLER_BACKTRACE) {
        tim_warn("a sampler has unknown flags, a capacity above 2^20 or a headroom above 2^32");
        return NULL;
    }
    uint64_t bundle_count = TIM_MAX(known.capacity, 1);
    struct timemory_sampler *sampler = tim_pages_allocate(size_with(bundle_count));
    if (sampler) {
        sampler->epoch = tim_fork_epoch();
        sampler->capacity = known.capacity;
        sampler->headroom = known.headroom;
        sampler->flags = known.flags;
        sampler->bundle_count = bundle_count;
    }
    if (sampler && make_bundles(sampler, &known) && make_entries(sampler)) {
        follow_switches(sampler);
        return sampler;
    }
    tim_warn("out of memory for a sampler");
    tim_api_sampler_destroy(sampler);
    return NULL;
}

void tim_api_sampler_destroy(struct timemory_sampler *sampler)
{
    if (!sampler)
        return;
    tim_api_sampler_ignore(sampler, 0);
    for (uint64_t i = 0; i < sampler->bundle_count; i++)
        tim_api_bundle_destroy(&sampler->bundles[i]);
    tim_pages_free(sampler->entries, sampler->room * sampler->entry_size);
    tim_pages_free(sampler, size_with(sampler->bundle_count));
}

static void apply_to_all(struct timemory_sampler *sampler, int operation)
{
    hold(sampler);
    for (uint64_t i = 0; i < sampler->bundle_count; i++)
        tim_api_bundle_apply(&sampler->bundles[i], operation, NULL, 0);
    release(sampler);
}

int tim_api_sampler_start(struct timemory_sampler *sampler,
                          const struct timemory_sampler_timer *timer)
{
    if (!sampler || sampler->starts++ > 0)
        return 0;
    apply_to_all(sampler, TIMEMORY_START);
    sampler->started_signals = 0;
    int result = timer ? tim_sampler_arm(sampler, timer, &sampler->started_signals) : 0;
    if (result < 0)
        tim_api_sampler_stop(sampler);
    return result;
}

void tim_api_sampler_stop(struct timemory_sampler *sampler)
{
    if (!sampler || sampler->starts == 0 || --sampler->starts > 0)
        return;
    if (sampler->started_signals)
        tim_api_sampler_ignore(sampler, sampler->started_signals);
    apply_to_all(sampler, TIMEMORY_STOP);
}

/* Fills as much of a caller's struct as both know, but for its size. */
static bool hand_over(void *theirs, const void *ours, size_t our_size)
{
    size_t size = theirs ? *(size_t *) theirs : sizeof size;
    if (size < sizeof size || size > TIM_LARGEST_OPTIONS) {
        tim_warn("the `size` of a struct that a sampler is to fill must be its sizeof");
        return false;
    }
    if (theirs)
        memcpy((size_t *) theirs + 1, (const size_t *) ours + 1,
               TIM_MIN(size, our_size) - sizeof size);
    return true;
}

uint64_t tim_api_sampler_count(struct timemory_sampler *sampler,
                               struct timemory_sampler_counts *counts)
{
    struct timemory_sampler_counts known = { 0 };
    if (sampler) {
        tim_sampler_make_room(sampler);
        known.samples = TIM_LOAD(sampler->samples);
        known.dropped = TIM_LOAD(sampler->dropped);
        known.entries =
            sampler->capacity ? TIM_MIN(known.samples, sampler->capacity) : known.samples;
    }
    hand_over(counts, &known, sizeof known);
    return known.entries;
}

static struct tim_bundle_body *prepare_copy(struct timemory_sampler *sampler,
                                            struct timemory_bundle *bundle)
{
    static struct timemory_bundle_type empty =
        TIMEMORY_BUNDLE_TYPE_WITH("", NULL, TIMEMORY_LIGHTWEIGHT);

    const char *label = tim_bundle_body(sampler->bundles)->meter.label;
    if (!tim_bundle_body(bundle))
        tim_api_bundle_init(bundle, &empty, label);
    struct tim_bundle_body *copy = tim_bundle_body(bundle);
    if (copy && !copy->label) /* collection is off by now */
        tim_api_bundle_relabel(bundle, label);
    for (const struct tim_instance *member = first_member(sampler->bundles); copy && member;
         member = member->next)
        if (!member->is_unlisted && !tim_meter_find(&copy->meter, member->shown.component))
            tim_api_bundle_add(bundle, member->shown.component->name);
    return copy;
}

static void copy_entry(struct timemory_sampler *sampler, uint64_t index,
                       struct tim_bundle_body *copy)
{
    const char *totals = (const char *) entry_at(sampler, index)->totals;
    for (const struct tim_instance *from =
             first_member(&sampler->bundles[sampler->capacity ? index : 0]);
         from; totals += sampler->capacity ? 0 : bytes_of_totals(from), from = from->next) {
        struct tim_instance *to = tim_meter_find(&copy->meter, from->shown.component);
        if (!to)
            continue;
        tim_instance_reset(to);
        memcpy(to->totals, sampler->capacity ? (const void *) from->totals : totals,
               bytes_of_totals(from));
        to->has_sample = !sampler->capacity || from->has_sample;
        if (sampler->capacity) {
            memcpy(to->sums, from->sums, from->shown.component->value_count * sizeof *to->sums);
            to->shown.laps = from->shown.laps;
        }
    }
}

int tim_api_sampler_read(struct timemory_sampler *sampler, uint64_t index,
                         struct timemory_bundle *bundle, struct timemory_sample *sample)
{
    if (!sampler)
        return -ENOENT;
    struct tim_bundle_body *copy = bundle ? prepare_copy(sampler, bundle) : NULL;
    struct timemory_sample known = { 0 };
    hold(sampler);
    grow(sampler);
    if (index == TIMEMORY_LATEST_SAMPLE)
        index = sampler->samples - 1;
    if (sampler->capacity && index != TIMEMORY_LATEST_SAMPLE)
        index %= sampler->capacity;
    bool exists = index < (sampler->capacity ? sampler->capacity : sampler->samples);
    if (exists) {
        const struct tim_entry *entry = entry_at(sampler, index);
        known = (struct timemory_sample){ 0, entry->samples, entry->time, entry->thread, { 0 } };
        memcpy(known.frames, entry->frames, sizeof known.frames);
        if (copy)
            copy_entry(sampler, index, copy);
    }
    release(sampler);
    return !exists ? -ENOENT : hand_over(sample, &known, sizeof known) ? 0 : -EINVAL;
}
