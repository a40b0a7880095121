#include "record/node.h"

#include "os/fork.h"
#include "record/address.h"
#include "record/clear.h"
#include "record/ticks.h"
#include "record/trace.h"

#define FIRST_INDEX_SIZE 64
/* While the index fits in the caches it is kept sparse, since each collision costs a mispredicted
 * branch. */
#define LARGEST_SPARSE_INDEX 16384
#define SPARSE_LOAD 8
#define DENSE_LOAD 2
#define REHASH_LOOKAHEAD 32
#define TICKS_TOO_FEW_FOR_VFORK 5000

_Static_assert(offsetof(struct tim_node, set) == offsetof(struct tim_node_head, set) &&
                   offsetof(struct tim_node, cells) ==
                       sizeof(struct tim_node_head) + TIM_NODE_SCRATCH,
               "a node does not match the format");

/* Nothing is found in these, so nothing is written to them. */
static const struct tim_index_entry empty_index[2];
#define EMPTY_ADDRESS_SHIFT 63

static void drop_addresses(struct tim_thread *self)
{
    if (self->by_address && self->by_address != empty_index)
        tim_thread_memory_free(self->by_address,
                               sizeof *self->by_address << (64 - self->address_shift));
    self->by_address = (struct tim_index_entry *) empty_index;
    self->address_shift = EMPTY_ADDRESS_SHIFT;
}

static bool resize_addresses(struct tim_thread *self, size_t size)
{
    struct tim_index_entry *entries = tim_thread_memory(size * sizeof *entries);
    if (entries) {
        drop_addresses(self);
        self->by_address = entries;
        self->address_shift = 1 + (unsigned) __builtin_clzll(size);
    }
    return self->by_address != empty_index;
}

void tim_node_drop_index(struct tim_thread *self)
{
    drop_addresses(self);
    if (self->index_mask)
        tim_thread_memory_free(self->index, (self->index_mask + 1) * sizeof *self->index);
    self->index = (struct tim_index_entry *) empty_index;
    self->index_mask = self->index_count = 0;
}

void tim_node_reset_tree(struct tim_thread *self, uint32_t tree)
{
    tim_node_drop_index(self);
    self->single_lap_nodes.count = 0;
    self->tree = NULL;
    self->measuring = false;
    self->events = self->newest_events = NULL;
    self->events_records = 0;
    self->appender = (struct tim_appender){ .tree = tree };
    *self->root = (struct tim_node){ 0 };
    TIM_PUBLISH(self->cursor, self->root);
    self->guess = &self->root->first_guess;
}

struct tim_node *tim_node_open_path(const struct tim_thread *self)
{
    return self->tree ? self->cursor : self->inherited;
}

static void place(struct tim_index_entry *index, size_t mask, struct tim_node *node)
{
    size_t at = tim_node_hash(node->parent, node->label->hash);
    while (index[at & mask].node)
        at++;
    index[at & mask] = (struct tim_index_entry){ node, node->label };
}

static bool reserve_index(struct tim_thread *self)
{
    size_t size = self->index_mask + 1;
    if ((self->index_count + 1) * (size < LARGEST_SPARSE_INDEX ? SPARSE_LOAD : DENSE_LOAD) <= size)
        return true;
    size_t grown = TIM_MAX(2 * size, FIRST_INDEX_SIZE);
    bool has_addresses = grown > LARGEST_SPARSE_INDEX || resize_addresses(self, grown / 2);
    struct tim_index_entry *index = has_addresses ? tim_thread_memory(grown * sizeof *index) : NULL;
    if (!index) {
        tim_budget_exhaust();
        return self->index_count + 2 < size;
    }
    for (size_t i = 0; i < size; i++) {
        __builtin_prefetch(self->index[(i + REHASH_LOOKAHEAD) & self->index_mask].node);
        if (self->index[i].node)
            place(index, grown - 1, self->index[i].node);
    }
    tim_thread_memory_free(self->index, size * sizeof *index);
    self->index = index;
    self->index_mask = grown - 1;
    return true;
}

/* Two threads may store one label; that is fine. */
uint32_t tim_node_store_label(struct tim_thread *self, struct tim_label *label, enum tim_need need)
{
    uint64_t note = TIM_ACQUIRE(label->note);
    if (note >> 32 == self->epoch)
        return (uint32_t) note;
    uint32_t id = tim_store_next_label_id();
    if (tim_label_is_address(label) && !tim_address_store(label, id, &self->appender, need))
        return 0;
    size_t length = strlen(label->text);
    size_t size = sizeof(struct tim_label_record) + length + 1;
    struct tim_label_record *record = tim_store_allocate(&self->appender, size, need);
    if (!record)
        return 0;
    record->id = id;
    memcpy(record->text, label->text, length);
    tim_store_publish(record, TIM_RECORD_LABEL, size);
    TIM_PUBLISH(label->note, (uint64_t) self->epoch << 32 | record->id);
    return record->id;
}

static struct tim_node *create(struct tim_thread *self, struct tim_node *parent,
                               struct tim_label *label, struct tim_set *set,
                               enum tim_record_type type, enum tim_need need)
{
    uint32_t label_id = label ? tim_node_store_label(self, label, need) : 0;
    if (!label_id || !tim_set_store(set, &self->appender))
        return NULL;
    size_t size = sizeof(struct tim_node) + set->cells * sizeof(struct tim_node_cell);
    struct tim_node *node = tim_store_allocate(&self->appender, size, need);
    if (!node)
        return NULL;
    node->id = tim_store_next_node_id();
    node->parent_id = parent->id;
    node->label_id = label_id;
    node->set = set->id;
    node->levels = (uint16_t) TIM_MIN(parent->levels + 1, TIM_MAX_DEPTH);
    node->first_key = TIM_NO_BUCKETS;
    node->parent = parent;
    node->label = label;
    tim_store_publish(node, type, size);
    return node;
}

struct tim_node *tim_node_find(const struct tim_thread *self, const struct tim_node *parent,
                               const struct tim_name *name, const struct tim_set *set)
{
    struct tim_index_entry entry;
    TIM_FOR_CANDIDATES(entry, self, parent, name->hash) {
        if (entry.label->hash == name->hash && entry.node->parent == parent &&
            entry.node->set == set->id && entry.label->length == name->length &&
            memcmp(entry.label->text, name->text, name->length) == 0)
            return entry.node;
    }
    return NULL;
}

/* Asking costs as much as making a node, and no vfork fits between two nodes made in a hurry. */
static bool is_in_vfork_child(struct tim_thread *self, uint64_t now)
{
    if (now - self->last_node_tick > TICKS_TOO_FEW_FOR_VFORK && tim_fork_memory_is_borrowed())
        return true;
    self->last_node_tick = now;
    return false;
}

static TIM_NOINLINE struct tim_node *add(struct tim_thread *self, struct tim_node *parent,
                                         const struct tim_name *name, struct tim_set *set,
                                         enum tim_need need)
{
    uint64_t start = tim_ticks();
    if (!tim_budget_take(0, need) || is_in_vfork_child(self, start))
        return NULL;
    if (set->node_per_lap
            ? !TIM_ARRAY_RESERVE(self->single_lap_nodes, self->single_lap_nodes.count + 1)
            : !reserve_index(self))
        return NULL;
    bool guessed = parent->set == TIM_GUESSING_ANCHOR;
    struct tim_node *node = create(self, parent, tim_name_intern(name, need), set,
                                   guessed ? TIM_RECORD_GUESSED_NODE : TIM_RECORD_NODE, need);
    if (node && set->node_per_lap) {
        self->single_lap_nodes.items[self->single_lap_nodes.count++] = node;
    } else if (node) {
        place(self->index, self->index_mask, node);
        self->index_count++;
    }
    tim_store_refresh_rate(start);
    self->tree->slow_ticks += tim_ticks_between(start, tim_ticks());
    return node;
}

struct tim_node *tim_node_child(struct tim_thread *self, struct tim_node *parent,
                                const struct tim_name *name, struct tim_set *set)
{
    struct tim_node *node = tim_node_find(self, parent, name, set);
    return node ? node : add(self, parent, name, set, TIM_NEED_ROWS);
}

TIM_COLD struct tim_node *tim_node_overflow(struct tim_thread *self, const struct tim_set *set)
{
    if (tim_store_set_flag(TIM_FILE_OVERFLOWED))
        tim_budget_warn();
    struct tim_set_key key = set->key;
    key.scope = TIMEMORY_SCOPE_FLAT | TIM_SCOPE_OVERFLOW | (key.scope & TIM_SCOPE_CHARGED);
    struct tim_set *flat = tim_set_of(&key);
    if (!flat)
        return NULL;
    struct tim_name name = tim_name_of(TIM_OVERFLOW_LABEL);
    struct tim_node *node = tim_node_find(self, self->root, &name, flat);
    return node ? node : add(self, self->root, &name, flat, TIM_NEED_ESSENTIAL);
}

struct tim_node *tim_node_copy_path(struct tim_thread *self, struct tim_node *inherited)
{
    TIM_ARRAY(struct tim_node *) path = { 0 };
    for (struct tim_node *node = inherited; node; node = node->parent) {
        /* Anchors and roots have no label. */
        if (node->label && TIM_ARRAY_RESERVE(path, path.count + 1))
            path.items[path.count++] = node;
    }
    struct tim_node *cursor = self->root;
    while (path.count > 0) {
        const struct tim_node *original = path.items[--path.count];
        struct tim_node *copy = create(self, cursor, original->label, tim_set_by_id(original->set),
                                       TIM_RECORD_INHERITED_NODE, TIM_NEED_ESSENTIAL);
        cursor = copy ? copy : cursor;
    }
    TIM_ARRAY_FREE(path);
    return cursor;
}

static void enter_inherited_path(struct tim_thread *self)
{
    struct tim_node *cursor = tim_node_copy_path(self, self->inherited);
    TIM_PUBLISH(self->cursor, cursor);
    self->guess = &cursor->first_guess;
    TIM_PUBLISH(self->inherited, NULL);
}

TIM_COLD bool tim_node_begin_measuring(struct tim_thread *self)
{
    if (!self->tree) {
        struct tim_tree_record *tree =
            tim_store_open() ? tim_store_allocate(&self->appender, sizeof *tree, TIM_NEED_ESSENTIAL)
                             : NULL;
        if (!tree)
            return false;
        tree->clearings = tim_clear_count();
        tim_store_publish(tree, TIM_RECORD_TREE, sizeof *tree);
        self->tree = tree;
        if (self->inherited)
            enter_inherited_path(self);
    }
    if (self->appender.tree > 0)
        tim_store_count_thread();
    self->tree->attached_tick = tim_ticks();
    self->measuring = true;
    tim_trace_follow_settings(self);
    tim_thread_update_fast_set(self);
    return true;
}

void tim_node_note_thread_end(struct tim_thread *self)
{
    if (!self->measuring)
        return;
    uint64_t attached = self->tree->attached_tick;
    self->tree->attached_tick = 0;
    self->tree->earlier_ticks += tim_ticks_between(attached, tim_ticks());
    /* A thread that keeps its tree may record in a later destructor, but is not a new one then. */
    self->measuring = self->appender.tree < TIM_OTHER_THREADS;
}
