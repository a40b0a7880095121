#include "components/registry.h"

#include <errno.h>
#include <string.h>

#include <timemory/enum.h>

#include "base/label.h"
#include "base/log.h"
#include "base/spelling.h"
#include "components/adapted.h"
#include "components/builtin.h"
#include "os/lock.h"
#include "os/own_calls.h"
#include "os/system.h"

#define TIM_REGISTER(name) extern const struct timemory_component name;
#include "components.def"
#undef TIM_REGISTER
#define TIM_REGISTER(name) extern const struct tim_plain_component name;
#include "plain_components.def"
#undef TIM_REGISTER

static const struct tim_plain_component *const plain_components[] = {
#define TIM_REGISTER(name) &(name),
#include "plain_components.def"
#undef TIM_REGISTER
};

/* Names are compared this far. */
#define LONGEST_NAME 128
#define MOST_UNKNOWN_NAMES 64

struct entry {
    const struct timemory_component *component;
    const char *verdict; /* NULL until asked, then `available` or the reason */
};

static const char available[] = "";

/* Both tables are filled at their first use and only grow, under tim_lock. Readers take no lock. */
static struct entry entries[TIM_MAX_COMPONENTS];
static bool entries_filled;
static struct tim_labels names; /* in lower case; a note is a component's number plus one */
static bool names_filled;

static void add_entry(const struct timemory_component *component)
{
    TIM_PUBLISH(entries[component->enumerator].component, component);
}

static void add_plain_entries(void)
{
    static struct timemory_component whole[TIM_COUNT_OF(plain_components)];

    for (size_t i = 0; i < TIM_COUNT_OF(whole); i++) {
        const struct tim_plain_component *plain = plain_components[i];
        whole[i] = (struct timemory_component){
            TIM_BUILTIN(plain->enumerator),
            .name = plain->name,
            .aliases = plain->aliases,
            .label = plain->label,
            .description = plain->description,
            .tags = plain->tags,
            .enumerator_name = plain->enumerator_name,
            .flags = plain->flags,
            .values = plain->values,
            .value_count = plain->value_count,
            .reading_count = plain->reading_count,
            .read = plain->read,
            .start_priority = plain->start_priority,
            .stop_priority = plain->stop_priority,
            .unavailable = plain->unavailable,
            .data = plain->data,
        };
        add_entry(&whole[i]);
    }
}

static TIM_COLD void fill_entries(void)
{
    tim_lock();
    if (!entries_filled) {
        tim_adapted_visit(add_entry);
        add_plain_entries();
#define TIM_REGISTER(name) add_entry(&(name));
#include "components.def"
#undef TIM_REGISTER
        TIM_PUBLISH(entries_filled, true);
    }
    tim_unlock();
}

static struct entry *entry_at(int number)
{
    if (TIM_UNLIKELY(!TIM_ACQUIRE(entries_filled)))
        fill_entries();
    return &entries[number];
}

const struct timemory_component *tim_component_at(int number)
{
    if (number < 0 || number >= TIM_MAX_COMPONENTS)
        return NULL;
    if (number == TIMEMORY_USER_LIST_BUNDLE_idx || number == TIMEMORY_USER_TUPLE_BUNDLE_idx)
        number = TIMEMORY_USER_GLOBAL_BUNDLE_idx;
    return TIM_ACQUIRE(entry_at(number)->component);
}

const char *tim_component_unavailable(const struct timemory_component *component)
{
    struct entry *entry = entry_at(component->enumerator);
    const char *verdict = TIM_ACQUIRE(entry->verdict);
    if (!verdict) {
        /* Not under the lock, since a probe may run any code. Of two that race, the first counts.
         */
        int saved_errno = errno;
        const char *reason = TIM_SYSTEM_LACKS_COMPONENT(component->name);
        reason = reason ? reason : tim_adapted_load(component);
        tim_hooks_suppressed++;
        reason = !reason && component->unavailable ? component->unavailable() : reason;
        tim_hooks_suppressed--;
        errno = saved_errno;
        TIM_REPLACE(entry->verdict, &verdict, reason ? reason : available);
        verdict = TIM_ACQUIRE(entry->verdict);
    }
    return verdict == available ? NULL : verdict;
}

const char *tim_component_prepare(const struct timemory_component *component)
{
    const char *reason = tim_component_unavailable(component);
    return reason ? reason : tim_adapted_prepare(component);
}

static size_t lower_case(struct tim_word name, char key[LONGEST_NAME])
{
    int length = TIM_MIN(name.length, LONGEST_NAME);
    for (int i = 0; i < length; i++)
        key[i] = tim_lower(name.text[i]);
    return (size_t) length;
}

static bool add_name(struct tim_word name, int number)
{
    char key[LONGEST_NAME];
    struct tim_label *label = tim_labels_add(&names, key, lower_case(name, key));
    if (label)
        TIM_PUBLISH(label->note, (uint64_t) number + 1);
    return label != NULL;
}

/* -1 for a name that was never added. */
static int find_name(struct tim_word name)
{
    char key[LONGEST_NAME];
    const struct tim_label *label = tim_labels_find(&names, key, lower_case(name, key));
    return label ? (int) TIM_ACQUIRE(label->note) - 1 : -1;
}

static bool add_names_of(const struct timemory_component *component)
{
    bool added = add_name(tim_word_of(component->name), component->enumerator);
    const char *aliases = component->aliases;
    for (struct tim_word alias; added && tim_word_next(&aliases, &alias);)
        added = add_name(alias, component->enumerator);
    return added;
}

static TIM_COLD bool fill_names(void)
{
    tim_lock();
    bool added = add_name(tim_word_of("none"), TIM_UNKNOWN_COMPONENT) &&
                 add_name(tim_word_of("fallthrough"), TIM_UNKNOWN_COMPONENT);
    for (int number = 0; added && !names_filled && number < TIM_MAX_COMPONENTS; number++) {
        const struct timemory_component *component = tim_component_at(number);
        added = !component || add_names_of(component);
    }
    TIM_PUBLISH(names_filled, added);
    tim_unlock();
    if (!added)
        tim_warn("no memory to look up the names of components");
    return added;
}

static struct tim_word nearest_name(struct tim_word typed)
{
    struct tim_suggestion suggestion = { .typed = typed };
    /* Of two names that are equally near, the one that can measure wins. */
    for (int measures = 1; measures >= 0; measures--) {
        for (int number = 0; number < TIM_MAX_COMPONENTS; number++) {
            const struct timemory_component *component = tim_component_at(number);
            if (!component || (component->value_count > 0) != measures)
                continue;
            if (tim_word_equals(typed, tim_word_of(tim_component_label(component))))
                return tim_word_of(component->name);
            tim_suggestion_offer(&suggestion, tim_word_of(component->name));
            const char *aliases = component->aliases;
            for (struct tim_word alias; tim_word_next(&aliases, &alias);)
                tim_suggestion_offer(&suggestion, alias);
        }
    }
    return suggestion.nearest;
}

/* The name is remembered, so that a misspelling in a hot loop is searched for only once. */
static TIM_COLD void warn_about_unknown(struct tim_word name)
{
    static int remembered;

    if (TIM_LOAD(remembered) == MOST_UNKNOWN_NAMES)
        return;
    tim_lock();
    bool is_new = remembered < MOST_UNKNOWN_NAMES && find_name(name) < 0;
    if (is_new) {
        add_name(name, TIM_UNKNOWN_COMPONENT);
        TIM_FETCH_ADD(remembered, 1);
    }
    tim_unlock();
    if (is_new) {
        struct tim_word nearest = nearest_name(name);
        tim_warn("unknown component '%.*s'; did you mean '%.*s'?",
                 TIM_MIN(name.length, LONGEST_NAME), name.text, nearest.length, nearest.text);
    }
}

static bool has_names(void)
{
    return TIM_LIKELY(TIM_ACQUIRE(names_filled)) || fill_names();
}

int tim_component_number(struct tim_word name)
{
    int number = has_names() ? find_name(name) : TIM_UNKNOWN_COMPONENT;
    if (number < 0)
        warn_about_unknown(name);
    return number < 0 ? TIM_UNKNOWN_COMPONENT : number;
}

const struct timemory_component *tim_component_named(const char *name)
{
    return name && has_names() ? tim_component_at(find_name(tim_word_of(name))) : NULL;
}

struct tim_selection tim_components_parse(const char *list)
{
    struct tim_selection selection = { 0 };
    for (struct tim_word name; tim_word_next(&list, &name);)
        tim_selection_add(&selection, tim_component_number(name));
    return selection;
}

static bool is_taken(struct tim_word name)
{
    return tim_component_at(find_name(name)) || tim_word_equals(name, tim_word_of("none")) ||
           tim_word_equals(name, tim_word_of("fallthrough"));
}

static bool is_alphanumeric(char letter)
{
    return (tim_lower(letter) >= 'a' && tim_lower(letter) <= 'z') ||
           (letter >= '0' && letter <= '9') || (unsigned char) letter >= 0x80;
}

/* Punctuation becomes '_' in the name of a switch, and some of it also in that of a file. */
static bool are_alike(const char *first, const char *second)
{
    for (; *first && *second; first++, second++)
        if (tim_lower(*first) != tim_lower(*second) &&
            (is_alphanumeric(*first) || is_alphanumeric(*second)))
            return false;
    return *first == *second;
}

/* The files of "wall.tree" would replace wall.tree.json. */
static bool names_other_file(const char *label)
{
    const char *dot = strrchr(label, '.');
    return are_alike(label, "metadata") || are_alike(label, "functions") ||
           (dot && (are_alike(dot, ".tree") || are_alike(dot, ".flamegraph")));
}

const char *tim_registry_find_clash(const struct timemory_component *component)
{
    if (!has_names())
        return NULL; /* adding it will fail */
    if (is_taken(tim_word_of(component->name)))
        return "that name is taken";
    const char *aliases = component->aliases;
    for (struct tim_word alias; tim_word_next(&aliases, &alias);)
        if (is_taken(alias))
            return "one of its aliases is taken";
    const char *label = tim_component_label(component);
    if (names_other_file(label))
        return "its label is the name of one of timemory's own files";
    for (int number = 0; number < TIM_MAX_COMPONENTS; number++) {
        const struct timemory_component *other = tim_component_at(number);
        if (other && are_alike(label, tim_component_label(other)))
            return "its label is taken, so they would share files or a switch";
    }
    return component->enumerator && tim_component_at(component->enumerator)
               ? "its enumerator is taken"
               : NULL;
}

static int add_custom(struct timemory_component *component, const char **problem)
{
    static int next_number = TIM_FIRST_CUSTOM_NUMBER;

    const char *clash = tim_registry_find_clash(component);
    if (clash) {
        *problem = clash;
        return -EEXIST;
    }
    if (!component->enumerator && next_number == TIM_MAX_COMPONENTS) {
        *problem = "there are too many components";
        return -ENOSPC;
    }
    if (!component->enumerator)
        component->enumerator = next_number++;
    add_entry(component);
    return add_names_of(component) ? component->enumerator : -ENOMEM;
}

int tim_registry_add(struct timemory_component *component, const char **problem)
{
    if (!has_names())
        return -ENOMEM;
    tim_lock();
    int result = add_custom(component, problem);
    tim_unlock();
    return result;
}
