#include "record/set.h"

#include <timemory/unstable.h>

#include "base/log.h"
#include "base/merge_rule.h"
#include "base/spelling.h"
#include "components/adapted.h"
#include "components/heap.h"
#include "components/switches.h"
#include "components/user_bundles.h"
#include "os/fork.h"
#include "os/lock.h"
#include "profile/component_record.h"
#include "record/instance.h"
#include "record/trace.h"
#include "settings/settings.h"

static struct tim_arena arena;
static struct tim_table lineups;
static struct tim_table sets;
static struct tim_set *sets_by_id[TIM_MAX_SETS + 1];

/* Both kinds of object have their key right after their hash. */
static void *find(const struct tim_table *table, const void *key, size_t size)
{
    uint64_t hash = tim_hash_text(key, size);
    size_t probe = 0;
    uint64_t *entry;
    while ((entry = tim_table_next(table, hash, &probe)) && memcmp(entry + 1, key, size) != 0)
        continue;
    return entry;
}

static void *allocate_keyed(size_t object_size, const void *key, size_t size)
{
    uint64_t *entry = tim_arena_allocate(&arena, object_size);
    if (entry) {
        *entry = tim_hash_text(key, size);
        memcpy(entry + 1, key, size);
    }
    return entry;
}

struct tim_lineup *tim_lineup_of(const struct tim_selection *selection)
{
    struct tim_lineup *lineup = find(&lineups, selection, sizeof *selection);
    if (lineup)
        return lineup;
    tim_lock();
    lineup = find(&lineups, selection, sizeof *selection);
    if (!lineup && (lineup = allocate_keyed(sizeof *lineup, selection, sizeof *selection)) &&
        !tim_table_add(&lineups, &arena, &lineup->hash))
        lineup = NULL;
    tim_unlock();
    return lineup;
}

static bool has_hooks(const struct timemory_component *component)
{
    for (int operation = 0; operation < TIMEMORY_OPERATION_END; operation++)
        if (component->operations[operation])
            return true;
    return component->create || component->destroy || component->assemble || component->derive;
}

static void add_member(struct tim_set *set, const struct timemory_component *component)
{
    struct tim_set_member *member = &set->members[set->member_count++];
    if (component->flags & TIMEMORY_ROW_PER_LAP && !(set->key.scope & TIM_SCOPE_OVERFLOW))
        set->node_per_lap = true;
    if (tim_is_elapsed(component)) {
        *member = (struct tim_set_member){ component, 0, 1 };
        set->reports_elapsed = true;
    } else {
        *member = (struct tim_set_member){ component, set->cells, 0 };
        bool takes_laps =
            !(component->flags & TIM_SUMS_UPWARDS) || set->key.scope & TIM_SCOPE_CHARGED;
        for (uint32_t value = 0; takes_laps && value < component->value_count; value++)
            member->cells += tim_rule_cells(component->values[value].rule);
        set->cells += member->cells;
        set->needs_meter = true;
    }
    set->has_rows |=
        (member->cells > 0 || component->flags & TIMEMORY_KEEPS_REGIONS) && set->key.max_depth > 0;
    set->has_markers |= member->cells == 0;
    set->has_hooks |= has_hooks(component);
}

static bool plan(struct tim_set *set)
{
    const struct tim_selection *selection = &set->key.selection;
    size_t count = 0;
    for (int n = tim_selection_next(selection, 0); n >= 0; n = tim_selection_next(selection, n + 1))
        count++;
    set->members = tim_arena_allocate(&arena, count * sizeof *set->members);
    if (!set->members)
        return false;
    set->cells = 1;
    set->node_per_lap = set->key.scope & TIMEMORY_SCOPE_TIMELINE;
    for (int n = tim_selection_next(selection, 0); n >= 0; n = tim_selection_next(selection, n + 1))
        add_member(set, tim_component_at(n));
    set->plain = set->has_rows && !set->needs_meter && !set->key.scope;
    return true;
}

static struct tim_set *create_set(const struct tim_set_key *key)
{
    if (sets.count == TIM_MAX_SETS) {
        tim_warn("more than %d combinations of components are in use; new ones measure nothing",
                 TIM_MAX_SETS);
        return NULL;
    }
    struct tim_set *set = allocate_keyed(sizeof *set, key, sizeof *key);
    if (!set || !plan(set))
        return NULL;
    set->id = (uint16_t) (sets.count + 1);
    TIM_PUBLISH(sets_by_id[set->id], set);
    return tim_table_add(&sets, &arena, &set->hash) ? set : NULL;
}

struct tim_set *tim_set_of(const struct tim_set_key *key)
{
    struct tim_set *set = find(&sets, key, sizeof *key);
    if (set)
        return set;
    tim_lock();
    set = find(&sets, key, sizeof *key);
    set = set ? set : create_set(key);
    tim_unlock();
    return set;
}

struct tim_set *tim_set_by_id(uint16_t id)
{
    return TIM_ACQUIRE(sets_by_id[id]);
}

bool tim_set_can_measure(const struct timemory_component *component)
{
    if (!component || !tim_component_is_on(component))
        return false;
    const char *reason = tim_component_prepare(component);
    if (reason && tim_adapted_is_news(component, reason))
        tim_warn("component '%s' is unavailable: %s", component->name, reason);
    return !reason;
}

static TIM_COLD struct tim_set *resolve(struct tim_lineup *lineup, uint32_t generation)
{
    struct tim_set_key key = {
        .scope = (tim_setting_flag(TIM_SETTING_FLAT_PROFILE) ? TIMEMORY_SCOPE_FLAT : 0) |
                 (tim_setting_flag(TIM_SETTING_TIMELINE_PROFILE) ? TIMEMORY_SCOPE_TIMELINE : 0),
        .max_depth = (uint32_t) tim_setting_integer(TIM_SETTING_MAX_DEPTH),
    };
    struct tim_selection asked = lineup->selection;
    tim_user_bundles_expand(&asked);
    for (int n = tim_selection_next(&asked, 0); n >= 0; n = tim_selection_next(&asked, n + 1))
        if (tim_set_can_measure(tim_component_at(n)))
            tim_selection_add(&key.selection, n);
    /* As the clock, the tracer leaves a region on the inlined path. */
    if (tim_selection_has(&key.selection, TIMEMORY_PERFETTO_TRACE_idx)) {
        tim_selection_remove(&key.selection, TIMEMORY_PERFETTO_TRACE_idx);
        tim_selection_add(&key.selection, TIMEMORY_WALL_CLOCK_idx);
        tim_trace_switch_on();
    }
    bool measures = tim_selection_next(&key.selection, 0) >= 0;
    if (tim_heap_joins_regions() && tim_set_can_measure(&tim_component_memory_allocations))
        tim_selection_add(&key.selection, TIMEMORY_MEMORY_ALLOCATIONS_idx);
    struct tim_set *set = measures ? tim_set_of(&key) : NULL;
    TIM_PUBLISH(lineup->resolved, (uint64_t) generation << 32 | (set ? set->id : 0));
    return set;
}

struct tim_set *tim_lineup_resolve(struct tim_lineup *lineup, uint32_t generation)
{
    if (!lineup)
        return NULL;
    uint64_t resolved = TIM_ACQUIRE(lineup->resolved);
    return resolved >> 32 == generation ? tim_set_by_id((uint16_t) resolved)
                                        : resolve(lineup, generation);
}

static struct {
    uint32_t epoch;
    struct tim_component_record *record;
} stored_components[TIM_MAX_COMPONENTS];

static bool store_component(const struct timemory_component *component,
                            struct tim_appender *appender)
{
    int number = component->enumerator;
    if (stored_components[number].epoch == tim_fork_epoch())
        return true;
    size_t size = tim_component_record_write(NULL, component);
    struct tim_component_record *record = tim_store_allocate(appender, size, TIM_NEED_ESSENTIAL);
    if (!record)
        return false;
    tim_component_record_write(record, component);
    record->id = (uint32_t) number;
    tim_store_publish(record, TIM_RECORD_COMPONENT, size);
    stored_components[number].record = record;
    stored_components[number].epoch = tim_fork_epoch();
    return true;
}

void tim_set_note_clearing(int number, uint32_t clearing)
{
    if (stored_components[number].epoch == tim_fork_epoch())
        TIM_STORE(stored_components[number].record->cleared_at, clearing);
}

static bool store_set(struct tim_set *set, struct tim_appender *appender)
{
    for (uint32_t i = 0; i < set->member_count; i++)
        if (set->members[i].cells && !store_component(set->members[i].component, appender))
            return false;
    size_t size = sizeof(struct tim_set_record) + set->member_count * sizeof(uint16_t);
    struct tim_set_record *record = tim_store_allocate(appender, size, TIM_NEED_ESSENTIAL);
    if (!record)
        return false;
    record->id = set->id;
    record->scope = (uint16_t) set->key.scope;
    record->max_depth = (uint16_t) set->key.max_depth;
    for (uint32_t i = 0; i < set->member_count; i++)
        if (set->members[i].cells)
            record->components[record->count++] = (uint16_t) set->members[i].component->enumerator;
    tim_store_publish(record, TIM_RECORD_SET, size);
    TIM_PUBLISH(set->stored_in_epoch, tim_fork_epoch());
    return true;
}

bool tim_set_store(struct tim_set *set, struct tim_appender *appender)
{
    if (TIM_ACQUIRE(set->stored_in_epoch) == tim_fork_epoch())
        return true;
    tim_lock();
    bool stored = set->stored_in_epoch == tim_fork_epoch() || store_set(set, appender);
    tim_unlock();
    return stored;
}

/* NULL if the word is a label; otherwise the label of the component that it most resembles. */
static const char *nearest_label(struct tim_word typed)
{
    struct tim_suggestion suggestion = { .typed = typed };
    const char *nearest = NULL;
    for (int number = 0; number < TIM_MAX_COMPONENTS; number++) {
        const struct timemory_component *component = tim_component_at(number);
        if (!component)
            continue;
        const char *label = tim_component_label(component);
        if (tim_word_equals(typed, tim_word_of(label)))
            return NULL;
        const char *before = suggestion.nearest.text;
        tim_suggestion_offer(&suggestion, tim_word_of(label));
        tim_suggestion_offer(&suggestion, tim_word_of(component->name));
        nearest = suggestion.nearest.text == before ? nearest : label;
    }
    return nearest;
}

void tim_sets_check_switches(void)
{
    tim_tag_switches_check();
    struct tim_word typed;
    for (size_t cursor = 0; tim_settings_next_label_switch(&cursor, &typed);) {
        const char *label = nearest_label(typed);
        char capitals[64] = { 0 };
        for (size_t i = 0; label && label[i] && i + 1 < sizeof capitals; i++)
            capitals[i] = tim_upper(label[i]);
        if (label)
            tim_warn(
                "TIMEMORY_%.*s_ENABLED switches no component; did you mean TIMEMORY_%s_ENABLED?",
                typed.length, typed.text, capitals);
    }
}
