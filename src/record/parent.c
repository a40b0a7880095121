/* A worker's outermost region hangs under an anchor: a private stand-in for the node that the main
 * thread is in. (A reader may move it further up; see profile/parents.c.)
 *
 * Reading the main thread's cursor for every region would bounce its cache line throughout a
 * parallel loop. So a worker that finds the main thread inside the same label marks that node, and
 * its own, as `shared`, and the enclosing node as `watched`. The main thread advances the phase
 * only when it leaves a watched node, or enters a child of one that is not shared. Until then
 * workers check the phase, whose line nobody writes. An anchor is always marked as watched, so that
 * one test sends both kinds of thread here. */
#include "record/parent.h"

#include "os/lock.h"
#include "record/node.h"

#define MOST_LEVELS_SEARCHED 64
#define MOST_WITNESSES 16384
#define UNSETTLED 0

struct anchor {
    uint64_t hash;
    struct tim_node *node;
};

struct tim_phase tim_phase = { UNSETTLED + 1 };

static bool is_main(const struct tim_thread *self)
{
    return self->main_cursor == &self->cursor;
}

void tim_parent_reset(struct tim_thread *self, struct tim_thread *main_thread)
{
    self->main_cursor = &main_thread->cursor;
    self->main_inherited = &main_thread->inherited;
    self->seen_cursor = self->copied_from = NULL;
    self->seen_phase = is_main(self) ? TIM_LOAD(tim_phase.number) : UNSETTLED;
    self->anchors = (struct tim_table){ 0 };
    self->root->watched = !is_main(self);
}

void tim_parent_note_move(struct tim_thread *self, struct tim_node *from,
                          const struct tim_node *entered)
{
    if (!is_main(self) || (entered && TIM_LOAD(entered->shared)))
        return;
    TIM_STORE(from->watched, 0);
    TIM_PUBLISH(tim_phase.number, ++self->seen_phase);
}

/* A reader moves a worker's region up unless the main thread ran its label in that place, and would
 * so add a deep loop's laps to a shallow one's. Hence a witness: a node that is never entered, and
 * that readers drop for its depth. Its set is not the region's, so that no marker finds it. */
void tim_parent_note_too_deep(struct tim_thread *self, const struct tim_name *name,
                              const struct tim_set *set)
{
    static size_t witnesses;

    if (!is_main(self) || self->overflow_levels || witnesses == MOST_WITNESSES)
        return;
    struct tim_set_key key = set->key;
    key.scope = TIM_SCOPE_OVERFLOW;
    struct tim_set *unused = tim_set_of(&key);
    if (unused && !tim_node_find(self, self->cursor, name, unused) &&
        tim_node_child(self, self->cursor, name, unused))
        witnesses++;
}

static TIM_COLD struct tim_node *create_anchor(struct tim_thread *self, struct tim_node *source,
                                               uint16_t kind, uint64_t hash)
{
    static struct tim_arena arena;

    if (!tim_budget_take(2 * sizeof(struct tim_node), TIM_NEED_ROWS))
        return NULL;
    tim_lock();
    struct anchor *anchor = tim_arena_allocate(&arena, sizeof *anchor);
    struct tim_node *node = tim_arena_allocate(&arena, sizeof *node);
    if (anchor && node) {
        *node = (struct tim_node){ .id = source->id,
                                   .set = kind,
                                   .levels = kind ? 0 : source->levels,
                                   .watched = kind != 0,
                                   .parent = source };
        *anchor = (struct anchor){ hash, node };
    }
    if (!anchor || !node || !tim_table_add(&self->anchors, &arena, &anchor->hash))
        node = NULL;
    tim_unlock();
    return node;
}

/* `kind` is TIM_GUESSING_ANCHOR or 0. */
static struct tim_node *anchor_for(struct tim_thread *self, struct tim_node *source, uint16_t kind)
{
    uint64_t hash = tim_hash_pair((uintptr_t) source, kind);
    size_t probe = 0;
    for (struct anchor *anchor; (anchor = tim_table_next(&self->anchors, hash, &probe));)
        if (anchor->node->parent == source && anchor->node->set == kind)
            return anchor->node;
    return create_anchor(self, source, kind, hash);
}

/* An anchor stands for its parent, so that contexts passed on and on make no chain. */
static struct tim_node *stood_for(struct tim_node *place)
{
    while (place && !place->label)
        place = place->parent;
    return place;
}

struct tim_node *tim_parent_exact_anchor(struct tim_thread *self, struct tim_node *place)
{
    static struct tim_node top;

    place = stood_for(place);
    return anchor_for(self, place ? place : &top, 0);
}

void tim_parent_note_jump(struct tim_thread *self, struct tim_node *from)
{
    tim_parent_note_move(self, from, NULL);
    if (!is_main(self)) {
        self->seen_cursor = NULL;
        self->seen_phase = UNSETTLED;
    }
}

/* The main thread's own node for this label on its open path: the outermost, if it recurses. */
static struct tim_node *find_body(struct tim_node *node, uint64_t name_hash)
{
    for (int level = 0; node->label && level < MOST_LEVELS_SEARCHED; level++, node = node->parent)
        if (node->label->hash == name_hash &&
            !(node->parent->label && node->parent->label->hash == name_hash))
            return node;
    return NULL;
}

/* Returns whether the marks were there already. Only then is the main thread sure to see them
 * before it moves on. */
static bool mark(struct tim_node *body)
{
    if (TIM_LOAD(body->shared) && TIM_LOAD(body->parent->watched))
        return true;
    TIM_STORE(body->shared, 1);
    TIM_STORE(body->parent->watched, 1);
    return false;
}

/* In a forked child the main thread has no nodes until it measures something. */
static struct tim_node *open_in_main(struct tim_thread *self)
{
    struct tim_node *inherited = TIM_ACQUIRE(*self->main_inherited);
    if (!inherited)
        return TIM_ACQUIRE(*self->main_cursor);
    if (inherited != self->copied_from)
        self->copied_path = tim_node_copy_path(self, inherited);
    self->copied_from = inherited;
    return self->copied_path;
}

struct tim_node *tim_parent_current_place(struct tim_thread *self)
{
    struct tim_node *place = self->cursor;
    if (is_main(self) || place->label || !TIM_LOAD(place->watched))
        return stood_for(place);
    /* Copying a path needs a tree. Otherwise a program that records nothing must get no file. */
    if (TIM_ACQUIRE(*self->main_inherited) && !self->measuring && !tim_node_begin_measuring(self))
        return NULL;
    return stood_for(open_in_main(self));
}

struct tim_node *tim_parent_place_of(const struct tim_thread *other)
{
    struct tim_node *place = TIM_ACQUIRE(other->cursor);
    bool follows_main = !place->label && TIM_LOAD(place->watched);
    return stood_for(follows_main ? TIM_ACQUIRE(*other->main_cursor) : place);
}

struct tim_node *tim_parent_child(struct tim_thread *self, const struct tim_name *name,
                                  struct tim_set *set)
{
    if (is_main(self))
        return tim_node_child(self, self->cursor, name, set);
    struct tim_node *child = tim_node_find(self, self->cursor, name, set);
    if (child && tim_parent_is_settled(self, child))
        return child;

    uint64_t phase = TIM_ACQUIRE(tim_phase.number);
    struct tim_node *open = open_in_main(self);
    struct tim_node *body = find_body(open, name->hash);
    struct tim_node *source = body ? body->parent : open;
    struct tim_node *anchor = anchor_for(self, source, TIM_GUESSING_ANCHOR);
    if (!anchor)
        return NULL;
    if (anchor != self->cursor) {
        TIM_PUBLISH(self->cursor, anchor);
        self->guess = &anchor->first_guess;
    }
    self->seen_cursor = source;
    /* A main thread that has moved meanwhile may have left before the marks were made. */
    bool settled = body && mark(body) && TIM_ACQUIRE(*self->main_cursor) == open;
    self->seen_phase = settled ? phase : UNSETTLED;
    child = tim_node_child(self, anchor, name, set);
    if (child && body)
        TIM_STORE(child->shared, 1);
    return child;
}
