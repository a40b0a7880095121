/* A thread's call tree. */
#ifndef TIM_RECORD_NODE_H
#define TIM_RECORD_NODE_H

#include "base/hash.h"
#include "record/thread.h"

TIM_INLINE size_t tim_node_hash(const struct tim_node *parent, uint64_t name_hash)
{
    return name_hash + tim_hash_address(parent);
}

/* Sets `entry` to each entry of the index that may be the child of `parent` with this hash. */
#define TIM_FOR_CANDIDATES(entry, self, parent, name_hash) \
    for (size_t at_ = tim_node_hash(parent, name_hash);    \
         TIM_LIKELY(((entry) = (self)->index[at_ & (self)->index_mask]).node); at_++)

/* Frees the table that finds nodes. One that is entered again is then made again. */
void tim_node_drop_index(struct tim_thread *self);
/* Forgets the tree, and starts an empty one that is not in the profile yet. */
void tim_node_reset_tree(struct tim_thread *self, uint32_t tree);
/* Puts the tree, and the thread that has it now, into the profile. False without memory. */
bool tim_node_begin_measuring(struct tim_thread *self);
void tim_node_note_thread_end(struct tim_thread *self);
/* The innermost node that the thread is in, for a forked child to start under. */
struct tim_node *tim_node_open_path(const struct tim_thread *self);
/* Copies a path that was open at a fork into the thread's tree, and returns its end. */
struct tim_node *tim_node_copy_path(struct tim_thread *self, struct tim_node *inherited);

/* The label's id in this process's profile, or 0. */
uint32_t tim_node_store_label(struct tim_thread *self, struct tim_label *label, enum tim_need need);

struct tim_node *tim_node_find(const struct tim_thread *self, const struct tim_node *parent,
                               const struct tim_name *name, const struct tim_set *set);
/* The same, but the child is made if need be. NULL if that cannot be. */
struct tim_node *tim_node_child(struct tim_thread *self, struct tim_node *parent,
                                const struct tim_name *name, struct tim_set *set);
/* Where laps go that got no node of their own. NULL without memory. */
struct tim_node *tim_node_overflow(struct tim_thread *self, const struct tim_set *set);

#endif
