#include "record/charge.h"

#include "components/switches.h"
#include "os/fork.h"
#include "record/node.h"
#include "record/parent.h"
#include "record/recorder.h"
#include "settings/settings.h"

struct tim_set *tim_charge_set(const struct timemory_component *component)
{
    struct tim_set_key key = {
        .scope = (component->flags & TIM_SUMS_UPWARDS ? TIM_SCOPE_CHARGED : 0) |
                 (tim_setting_flag(TIM_SETTING_FLAT_PROFILE) ? TIMEMORY_SCOPE_FLAT : 0),
        .max_depth = (uint32_t) tim_setting_integer(TIM_SETTING_MAX_DEPTH),
    };
    tim_selection_add(&key.selection, component->enumerator);
    return key.max_depth > 0 ? tim_set_of(&key) : NULL;
}

static TIM_COLD struct tim_set *resolve(struct tim_charger *charger, uint32_t generation)
{
    const struct timemory_component *component = TIM_LOAD(charger->component);
    struct tim_set *set = tim_component_is_on(component) ? tim_charge_set(component) : NULL;
    TIM_PUBLISH(charger->resolved, (uint64_t) generation << 32 | (set ? set->id : 0));
    return set;
}

static struct tim_set *set_of(const struct tim_thread *self, struct tim_charger *charger)
{
    uint64_t resolved = TIM_ACQUIRE(charger->resolved);
    return resolved >> 32 == self->ready_state ? tim_set_by_id((uint16_t) resolved)
                                               : resolve(charger, self->ready_state);
}

/* NULL if the place has no node. A guessing anchor will not do: a reader would move our rows up to
 * wherever the main thread has a region of the same name. */
static struct tim_node *parent_for(struct tim_thread *self, const struct tim_set *set)
{
    if (set->key.scope & TIMEMORY_SCOPE_FLAT)
        return self->root;
    if (self->overflow_levels)
        return NULL;
    if (self->cursor->label || self->main_cursor == &self->cursor)
        return self->cursor;
    return tim_parent_exact_anchor(self, tim_parent_current_place(self));
}

static struct tim_node *child_of(struct tim_thread *self, struct tim_node *parent,
                                 const struct tim_label *label, struct tim_set *set)
{
    for (size_t at = tim_node_hash(parent, label->hash);; at++) {
        struct tim_index_entry entry = self->index[at & self->index_mask];
        if (!entry.node)
            break;
        if (entry.label == label && entry.node->parent == parent && entry.node->set == set->id)
            return entry.node;
    }
    struct tim_name name = tim_name_of_label(label);
    return tim_node_child(self, parent, &name, set);
}

static TIM_COLD struct tim_node *make_do(struct tim_thread *self, const struct tim_set *set,
                                         struct tim_node *ancestor)
{
    /* In this order, so that a lap past the limit costs no system call. */
    if (tim_budget_take(0, TIM_NEED_ROWS) && tim_fork_memory_is_borrowed())
        return NULL;
    if (!ancestor)
        return tim_node_overflow(self, set);
    if (tim_store_set_flag(TIM_FILE_OVERFLOWED))
        tim_budget_warn();
    return ancestor;
}

TIM_INLINE struct tim_node *descend(struct tim_thread *self, struct tim_set *set,
                                    struct tim_node *parent, struct tim_label *const *path,
                                    size_t length)
{
    struct tim_node *row = parent ? child_of(self, parent, path[0], set) : NULL;
    if (!row)
        return make_do(self, set, NULL);
    /* The first row is made even if it is too deep. Readers add its laps to an ancestor. */
    for (size_t i = 1; i < length && row->levels < set->key.max_depth; i++) {
        struct tim_node *child = child_of(self, row, path[i], set);
        if (!child)
            return make_do(self, set, row);
        row = child;
    }
    return row;
}

TIM_INLINE struct tim_set *begin(struct tim_thread *self, struct tim_charger *charger)
{
    struct tim_set *set = TIM_LOAD(tim_paused) || self->is_delayed ? NULL : set_of(self, charger);
    return set && (self->measuring || tim_node_begin_measuring(self)) ? set : NULL;
}

struct tim_node *tim_charge_row(struct tim_thread *self, struct tim_charger *charger,
                                struct tim_label *const *path, size_t length)
{
    struct tim_set *set = begin(self, charger);
    return set ? descend(self, set, parent_for(self, set), path, length) : NULL;
}

struct tim_node *tim_charge_descend(struct tim_thread *self, struct tim_set *set,
                                    struct tim_node *parent, struct tim_label *const *path,
                                    size_t length)
{
    return descend(self, set, parent, path, length);
}

struct tim_node *tim_charge_row_under(struct tim_thread *self, struct tim_charger *charger,
                                      struct tim_node *place, struct tim_label *const *path,
                                      size_t length)
{
    struct tim_set *set = begin(self, charger);
    if (!set)
        return NULL;
    bool flat = set->key.scope & TIMEMORY_SCOPE_FLAT;
    return tim_charge_descend(self, set, flat ? self->root : tim_parent_exact_anchor(self, place),
                              path, length);
}

bool tim_charge_is_wanted(struct tim_thread *self, struct tim_charger *charger)
{
    return begin(self, charger) != NULL;
}
