#include "intercept/binding.h"

#include "base/hash.h"
#include "base/table.h"
#include "intercept/cpu.h"
#include "intercept/stub.h"
#include "os/lock.h"

struct listed_hook {
    const struct tim_hook *hook;
    struct listed_hook *later;
};

struct hooked_symbol {
    uint64_t hash;
    struct listed_hook *first;
};

TIM_THREAD_LOCAL struct tim_typed_links tim_typed_links;

static struct tim_arena arena;
static struct tim_table symbols;
static struct listed_hook *patterns;
static bool has_new_hooks;
static struct tim_table bindings;
static struct tim_binding *newest_binding;

static struct hooked_symbol *find_symbol(const char *symbol, uint64_t hash)
{
    struct hooked_symbol *found;
    for (size_t probe = 0; (found = tim_table_next(&symbols, hash, &probe));)
        if (strcmp(found->first->hook->symbol, symbol) == 0)
            break;
    return found;
}

static uint64_t hash_symbol(const char *symbol)
{
    return tim_hash_text(symbol, strlen(symbol));
}

static bool append(struct listed_hook **list, const struct tim_hook *hook)
{
    for (; *list; list = &(*list)->later)
        if ((*list)->hook == hook)
            return true;
    struct listed_hook *listed = tim_arena_allocate(&arena, sizeof *listed);
    if (!listed)
        return false;
    listed->hook = hook;
    TIM_PUBLISH(*list, listed);
    return true;
}

static bool add_by_symbol(const struct tim_hook *hook)
{
    uint64_t hash = hash_symbol(hook->symbol);
    struct hooked_symbol *entry = find_symbol(hook->symbol, hash);
    if (entry)
        return append(&entry->first, hook);
    if (!(entry = tim_arena_allocate(&arena, sizeof *entry)))
        return false;
    entry->hash = hash;
    return append(&entry->first, hook) && tim_table_add(&symbols, &arena, &entry->hash);
}

bool tim_hooks_add(const struct tim_hook *hook)
{
    tim_lock();
    bool added = hook->symbol ? add_by_symbol(hook) : append(&patterns, hook);
    has_new_hooks = true;
    tim_unlock();
    return added;
}

bool tim_bindings_want(const char *symbol)
{
    bool wanted = find_symbol(symbol, hash_symbol(symbol)) != NULL;
    for (const struct listed_hook *listed = patterns; listed && !wanted; listed = listed->later)
        wanted = listed->hook->matches(symbol);
    return wanted;
}

static void (*entry_for(enum tim_hook_kind kind))(void)
{
    return kind == TIM_HOOK_INTEGERS    ? tim_entry_integers
           : kind == TIM_HOOK_TYPED     ? tim_entry_typed
           : kind == TIM_HOOK_SOMETIMES ? tim_entry_sometimes
                                        : tim_entry_around;
}

/* Only a link that follows another needs a stub of its own. */
static bool give_stub(struct tim_link *link)
{
    if (link && !link->stub && (link->stub = tim_stub_create()))
        tim_stub_cell(link->stub)->link = link;
    return !link || link->stub;
}

/* Other threads may be passing through the chain, so a link is complete before it is reachable. */
static void link_hook(struct tim_binding *binding, const struct tim_hook *hook)
{
    struct tim_stub_cell *cell = tim_stub_cell(binding->stub);
    struct tim_link *before = NULL;
    for (struct tim_link *link = cell->link; link; link = link->next) {
        if (link->hook == hook)
            return;
        if (link->hook->priority > hook->priority)
            before = link;
    }
    struct tim_link *after = before ? before->next : cell->link;
    struct tim_link *link = tim_arena_allocate(&arena, sizeof *link);
    if (!link || !give_stub(after))
        return;
    *link = (struct tim_link){ .entry = entry_for(hook->kind),
                               .hook = hook,
                               .symbol = binding->symbol,
                               .key = binding->key,
                               .next = after };
    TIM_PUBLISH(link->onward, after ? &after->stub : &binding->target); /* see tim_link_hook */
    if (!before) {
        TIM_PUBLISH(cell->link, link);
    } else if (give_stub(link)) {
        before->next = link;
        TIM_PUBLISH(before->onward, &link->stub);
    }
}

static void link_hooks(struct tim_binding *binding)
{
    const struct hooked_symbol *entry = find_symbol(binding->symbol, hash_symbol(binding->symbol));
    for (const struct listed_hook *listed = entry ? entry->first : NULL; listed;
         listed = listed->later)
        link_hook(binding, listed->hook);
    for (const struct listed_hook *listed = patterns; listed; listed = listed->later)
        if (listed->hook->matches(binding->symbol))
            link_hook(binding, listed->hook);
}

struct tim_binding *tim_binding_find(const void *key, const char *symbol)
{
    uint64_t hash = tim_hash_pair((uintptr_t) key, 0);
    struct tim_binding *found;
    for (size_t probe = 0; (found = tim_table_next(&bindings, hash, &probe));)
        if (found->key == key && (!symbol || strcmp(found->symbol, symbol) == 0))
            break;
    return found;
}

struct tim_binding *tim_binding_of(const void *key, const char *symbol, void *target)
{
    struct tim_binding *binding = tim_binding_find(key, symbol);
    if (binding) {
        TIM_PUBLISH(binding->target, target); /* it may be in a library that was loaded again */
        return binding;
    }
    if (!(binding = tim_arena_allocate(&arena, sizeof *binding)))
        return NULL;
    *binding = (struct tim_binding){ .hash = tim_hash_pair((uintptr_t) key, 0),
                                     .key = key,
                                     .symbol = tim_arena_copy(&arena, symbol, strlen(symbol)),
                                     .target = target,
                                     .stub = tim_stub_create(),
                                     .older = newest_binding };
    if (!binding->symbol || !binding->stub)
        return NULL;
    struct tim_stub_cell *cell = tim_stub_cell(binding->stub);
    cell->function = target;
    link_hooks(binding);
    if (!cell->link || !tim_table_add(&bindings, &arena, &binding->hash))
        return NULL;
    newest_binding = binding;
    return binding;
}

struct tim_binding *tim_binding_of_lazy(void **slot, const char *symbol, size_t index)
{
    void *resolver = TIM_LOAD(*slot);
    struct tim_binding *binding = tim_binding_of(slot, symbol, resolver);
    if (binding && !binding->to_resolver)
        binding->to_resolver = tim_arena_allocate(&arena, sizeof *binding->to_resolver);
    struct tim_link *link = binding ? binding->to_resolver : NULL;
    if (!link || !give_stub(link))
        return NULL;
    binding->resolver = resolver;
    link->entry = tim_entry_resolver;
    link->onward = &binding->resolver;
    link->note = TIM_RESOLVER_NOTE(slot, index);
    TIM_PUBLISH(binding->target, link->stub);
    return binding;
}

bool tim_bindings_take_new_hooks(void)
{
    if (!has_new_hooks)
        return false;
    for (struct tim_binding *binding = newest_binding; binding; binding = binding->older)
        link_hooks(binding);
    has_new_hooks = false;
    return true;
}

struct tim_link *tim_link_take(const struct tim_hook *hook)
{
    struct tim_typed_links *links = &tim_typed_links;
    struct tim_link **newest = &links->ring[links->count % TIM_COUNT_OF(links->ring)];
    struct tim_link *link = *newest;
    if (TIM_UNLIKELY(!link || tim_link_hook(link) != hook))
        return NULL;
    *newest = NULL;
    TIM_SIGNAL_FENCE();
    links->count--;
    return link;
}
