#include "record/secondary.h"

#include "base/log.h"
#include "os/fork.h"
#include "record/lap.h"
#include "record/node.h"
#include "settings/settings.h"

#define DEEPEST_ROW 32

/* These have laps that only the recorder can make. */
static bool can_have_rows(const struct timemory_component *component)
{
    for (uint32_t i = 0; i < component->value_count; i++)
        if (component->values[i].rule >= TIMEMORY_RULE_RATIO)
            return false;
    return component->value_count > 0;
}

struct tim_instance *tim_secondary_row(struct tim_instance *parent, const char *text)
{
    if (!parent->takes_rows || !tim_setting_flag(TIM_SETTING_ADD_SECONDARY) ||
        !can_have_rows(parent->shown.component))
        return NULL;
    if (parent->level == DEEPEST_ROW) {
        tim_warn("secondary rows are more than %d deep; the rest are left out", DEEPEST_ROW);
        return NULL;
    }
    struct tim_label *label = tim_name_intern_or_overflow(text);
    if (!label)
        return NULL;
    struct tim_instance **link = &parent->rows;
    for (uint64_t bits = label->hash; *link && (*link)->row_label != label; bits >>= 1)
        link = &(*link)->branches[bits & 1];
    if (*link)
        return *link;

    struct tim_instance *row = tim_instance_create(parent->shown.component, parent->meter,
                                                   label->text, parent->shown.scope);
    if (!row)
        return NULL;
    row->row_label = label;
    row->level = parent->level + 1;
    row->enabled = parent->enabled;
    row->shown.running = true;
    *(parent->last_row ? &parent->last_row->next : &parent->first_row) = row;
    return *link = parent->last_row = row;
}

static struct tim_set *set_for_rows(const struct tim_instance *parent, const struct tim_node *node)
{
    const struct tim_set_key *outer = &tim_set_by_id(node->set)->key;
    struct tim_set_key key = { .scope = outer->scope & TIMEMORY_SCOPE_TIMELINE,
                               .max_depth = outer->max_depth };
    tim_selection_add(&key.selection, parent->shown.component->enumerator);
    return tim_set_of(&key);
}

void tim_secondary_flush(struct tim_thread *self, struct tim_instance *parent,
                         struct tim_node *node)
{
    struct tim_set *set = node && parent->first_row ? set_for_rows(parent, node) : NULL;
    if (set && node->levels >= set->key.max_depth)
        set = NULL;
    while (parent->first_row) {
        struct tim_instance *row = parent->first_row;
        parent->first_row = row->next;
        if (set && self->epoch != tim_fork_epoch())
            set = NULL; /* a hook has forked, and the node is the parent's */
        struct tim_name name = tim_name_of_label(row->row_label);
        struct tim_node *child = set ? tim_node_child(self, node, &name, set) : NULL;
        struct tim_node *target = set && !child ? tim_node_overflow(self, set) : child;
        TIM_QUIET_FLOATS;
        if (target && tim_instance_check_lap(row)) {
            tim_instance_count_lap(row);
            tim_lap_add_values(self, target, 1, row);
        }
        tim_secondary_flush(self, row, child);
        tim_instance_destroy(row);
    }
    parent->last_row = parent->rows = NULL;
}
