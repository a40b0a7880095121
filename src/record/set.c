#include "record/set.h"

#include "base/log.h"
#include "base/spelling.h"
#include "os/fork.h"
#include "os/lock.h"
#include "profile/component_record.h"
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

static struct tim_source *source_of(struct tim_set *set, int (*read)(int64_t *))
{
    for (uint32_t i = 0; i < set->source_count; i++)
        if (set->start_order[i].read == read)
            return &set->start_order[i];
    return NULL;
}

static void plan_sources(struct tim_set *set)
{
    for (uint32_t i = 0; i < set->member_count; i++) {
        const struct timemory_component *component = set->members[i].component;
        struct tim_source *shared = source_of(set, component->read);
        if (shared)
            shared->count = TIM_MAX(shared->count, component->reading_count);
        else if (component->read)
            set->start_order[set->source_count++] =
                (struct tim_source){ component->read, 0, component->reading_count,
                                     component->start_priority, component->stop_priority };
    }
    for (uint32_t i = 0; i < set->source_count; i++) {
        set->start_order[i].at = set->readings;
        set->readings += 1 + set->start_order[i].count;
    }
    for (uint32_t i = 0; i < set->member_count; i++) {
        const struct tim_source *source = source_of(set, set->members[i].component->read);
        set->members[i].at = source ? source->at : 0;
    }
    memcpy(set->stop_order, set->start_order, set->source_count * sizeof *set->stop_order);
}

/* Stable, and without qsort's malloc. */
static void sort_sources(struct tim_source *sources, uint32_t count, bool for_stop)
{
    for (uint32_t sorted = 1; sorted < count; sorted++) {
        struct tim_source moving = sources[sorted];
        uint32_t at = sorted;
        for (; at > 0 && (for_stop ? sources[at - 1].stop_priority > moving.stop_priority
                                   : sources[at - 1].start_priority > moving.start_priority);
             at--)
            sources[at] = sources[at - 1];
        sources[at] = moving;
    }
}

static bool plan(struct tim_set *set)
{
    const struct tim_selection *selection = &set->key.selection;
    size_t count = 0;
    for (int n = tim_selection_next(selection, 0); n >= 0; n = tim_selection_next(selection, n + 1))
        count++;
    set->members = tim_arena_allocate(&arena, count * sizeof *set->members);
    set->start_order = tim_arena_allocate(&arena, count * sizeof *set->start_order);
    set->stop_order = tim_arena_allocate(&arena, count * sizeof *set->stop_order);
    if (!set->members || !set->start_order || !set->stop_order)
        return false;

    set->cells = 1;
    set->node_per_lap = set->key.scope & TIM_SCOPE_TIMELINE;
    for (int n = tim_selection_next(selection, 0); n >= 0;
         n = tim_selection_next(selection, n + 1)) {
        const struct timemory_component *component = tim_component_at(n);
        set->members[set->member_count++] = (struct tim_set_member){ component, (uint16_t) n, 0 };
        if (component->flags & TIMEMORY_ROW_PER_LAP && !(set->key.scope & TIM_SCOPE_OVERFLOW))
            set->node_per_lap = true;
        for (uint32_t value = 0; value < component->value_count; value++) {
            set->cells += tim_rule_cells(component->values[value].rule);
            set->reports_elapsed |= component->values[value].rule == TIMEMORY_RULE_ELAPSED;
        }
    }
    plan_sources(set);
    sort_sources(set->start_order, set->source_count, false);
    sort_sources(set->stop_order, set->source_count, true);
    set->plain = set->cells == 1 && !set->source_count && !set->key.scope && !set->node_per_lap;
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

static bool can_measure(const struct timemory_component *component)
{
    if (!component || !tim_settings_label_enabled(tim_component_label(component)))
        return false;
    const char *reason = tim_component_unavailable(component);
    if (reason)
        tim_warn("component '%s' is unavailable: %s", component->name, reason);
    return !reason;
}

static TIM_COLD struct tim_set *resolve(struct tim_lineup *lineup, uint32_t generation)
{
    struct tim_set_key key = {
        .scope = (tim_setting_flag(TIM_SETTING_FLAT_PROFILE) ? TIM_SCOPE_FLAT : 0) |
                 (tim_setting_flag(TIM_SETTING_TIMELINE_PROFILE) ? TIM_SCOPE_TIMELINE : 0),
        .max_depth = (uint32_t) tim_setting_integer(TIM_SETTING_MAX_DEPTH),
    };
    const struct tim_selection *asked = &lineup->selection;
    for (int n = tim_selection_next(asked, 0); n >= 0; n = tim_selection_next(asked, n + 1))
        if (can_measure(tim_component_at(n)))
            tim_selection_add(&key.selection, n);
    bool measures = tim_selection_next(&key.selection, 0) >= 0 && key.max_depth > 0;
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

static bool store_component(const struct tim_set_member *member, struct tim_appender *appender)
{
    static uint32_t stored_in_epoch[TIM_MAX_COMPONENTS];

    if (stored_in_epoch[member->number] == tim_fork_epoch())
        return true;
    size_t size = tim_component_record_write(NULL, member->component);
    struct tim_component_record *record = tim_store_allocate(appender, size, TIM_NEED_ESSENTIAL);
    if (!record)
        return false;
    tim_component_record_write(record, member->component);
    record->id = member->number;
    tim_store_publish(record, TIM_RECORD_COMPONENT, size);
    stored_in_epoch[member->number] = tim_fork_epoch();
    return true;
}

static bool store_set(struct tim_set *set, struct tim_appender *appender)
{
    for (uint32_t i = 0; i < set->member_count; i++)
        if (!store_component(&set->members[i], appender))
            return false;
    size_t size = sizeof(struct tim_set_record) + set->member_count * sizeof(uint16_t);
    struct tim_set_record *record = tim_store_allocate(appender, size, TIM_NEED_ESSENTIAL);
    if (!record)
        return false;
    record->id = set->id;
    record->scope = (uint16_t) set->key.scope;
    record->max_depth = (uint16_t) set->key.max_depth;
    record->count = (uint16_t) set->member_count;
    for (uint32_t i = 0; i < set->member_count; i++)
        record->components[i] = set->members[i].number;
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
