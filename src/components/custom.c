#include "components/custom.h"

#include <errno.h>
#include <limits.h>
#include <string.h>

#include "base/arena.h"
#include "base/log.h"
#include "base/merge_rule.h"
#include "components/registry.h"
#include "components/trackers.h"
#include "os/objects.h"
#include "os/system.h"
#include "settings/settings.h"

#define LARGEST_DESCRIPTOR 4096
#define LONGEST_NAME 100
#define LONGEST_TEXT 4096
#define LARGEST_STATE ((size_t) 1 << 20)
#define KNOWN_FLAGS (2U * TIMEMORY_TRACKS_DATA - 1)
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"

static bool is_name(struct tim_word word)
{
    return word.length > 0 && word.length <= LONGEST_NAME &&
           strspn(word.text, NAME_CHARACTERS) >= (size_t) word.length;
}

static bool is_too_long(const char *text)
{
    return text && strnlen(text, LONGEST_TEXT + 1) > LONGEST_TEXT;
}

/* Each of these says what is wrong, or returns NULL. */

static const char *check_names(const struct timemory_component *component)
{
    if (!component->name)
        return "it has no name";
    if (!is_name(tim_word_of(component->name)))
        return "a name has 1 to 100 letters, digits, '_' and '-'";
    const char *aliases = component->aliases;
    for (struct tim_word alias; tim_word_next(&aliases, &alias);)
        if (!is_name(alias))
            return "an alias has 1 to 100 letters, digits, '_' and '-'";
    if (component->label && (!component->label[0] || strlen(component->label) > LONGEST_NAME))
        return "a label has 1 to 100 bytes";
    if (is_too_long(component->aliases) || is_too_long(component->description) ||
        is_too_long(component->tags) || is_too_long(component->enumerator_name))
        return "one of its texts is longer than 4096 bytes";
    return NULL;
}

static const char *check_value(const struct timemory_component *component,
                               const struct timemory_value *value)
{
    uint32_t readings = component->reading_count ? component->reading_count : TIMEMORY_MAX_READINGS;
    if (value->quantity > TIMEMORY_QUANTITY_INSTANT || value->rule > TIMEMORY_RULE_RATIO ||
        value->type > TIMEMORY_TYPE_REAL || value->merge > TIMEMORY_MERGE_MEAN)
        return "a value has a quantity, rule, type or merge rule that components cannot have";
    if (!(value->unit_size >= 0 && value->unit_size < __builtin_inf()))
        return "a unit_size is not a positive number";
    if (is_too_long(value->name) || is_too_long(value->unit))
        return "a value's name or unit is longer than 4096 bytes";
    if (component->value_count > 1 && !value->name)
        return "each of several values needs a name";
    if (value->reading >= readings || value->per_reading >= readings)
        return "a value uses a reading that `read` does not store";
    if (value->rule == TIMEMORY_RULE_RATIO && (!component->read || value->merge))
        return "a ratio needs `read`, and has no merge rule";
    if (value->quantity == TIMEMORY_QUANTITY_INSTANT && !tim_has_whole_total(value))
        return "an instant is a whole number, and has no mean";
    if (value->rule != TIMEMORY_RULE_RATIO && value->type == TIMEMORY_TYPE_REAL && component->read)
        return "`read` gives whole numbers; a real value needs the RECORD operation instead";
    return NULL;
}

static const char *check_measuring(const struct timemory_component *component)
{
    bool tracks = component->flags & TIMEMORY_TRACKS_DATA;
    bool has_hook = component->read || component->derive || tracks;
    for (int operation = 0; operation < TIMEMORY_OPERATION_END; operation++)
        has_hook |= component->operations[operation] != NULL;
    if (!has_hook)
        return "it has no `read`, `operations` or `derive`, so it would do nothing";
    if (component->flags & ~KNOWN_FLAGS)
        return "it has flags that this version does not know";
    if (component->value_count > TIMEMORY_MAX_VALUES ||
        component->reading_count > TIMEMORY_MAX_READINGS)
        return "it has more than 64 values or readings";
    if (!component->values != !component->value_count)
        return "`values` and `value_count` go together";
    if (tracks && (component->value_count > 1 || component->read || component->state_size))
        return "a data tracker has one value, and no `read` or state of its own";
    if (component->state_size > LARGEST_STATE)
        return "its state is larger than 1 MiB";
    if (component->enumerator && (component->enumerator < TIMEMORY_NATIVE_COMPONENTS_END ||
                                  component->enumerator >= TIMEMORY_COMPONENTS_END))
        return "an enumerator is 0, or from 81 to 96";
    for (uint32_t i = 0; i < component->value_count; i++) {
        const char *problem = check_value(component, &component->values[i]);
        if (problem)
            return problem;
    }
    return NULL;
}

static int check_size(const struct timemory_component *given)
{
    if (!given) {
        tim_warn("cannot register a component: its description is NULL");
        return -EINVAL;
    }
    if (given->size < sizeof *given || given->size > LARGEST_DESCRIPTOR) {
        tim_warn("cannot register a component: its `size` is %zu, where "
                 "sizeof(struct timemory_component) is %zu",
                 given->size, sizeof *given);
        return -EINVAL;
    }
    for (size_t at = sizeof *given; at < given->size; at++) {
        if (((const char *) given)[at]) {
            tim_warn("cannot register component '%.100s': it needs a newer timemory",
                     given->name ? given->name : "");
            return -E2BIG;
        }
    }
    return 0;
}

static bool keep(const char **text)
{
    return !*text || (*text = tim_copy_forever(*text));
}

/* With the defaults filled in. NULL without memory. */
static struct timemory_component *copy_of(const struct timemory_component *given)
{
    bool implies_value = given->read || given->flags & TIMEMORY_TRACKS_DATA;
    uint32_t count = TIM_MAX(given->value_count, (uint32_t) implies_value);
    struct timemory_component *copy =
        tim_allocate_forever(sizeof *copy + count * sizeof *copy->values);
    if (!copy)
        return NULL;
    struct timemory_value *values = (struct timemory_value *) (copy + 1);
    *copy = *given;
    copy->size = sizeof *copy;
    copy->values = values;
    copy->value_count = count;
    bool kept = keep(&copy->name) && keep(&copy->aliases) && keep(&copy->label) &&
                keep(&copy->description) && keep(&copy->tags) && keep(&copy->enumerator_name);
    for (uint32_t i = 0; i < count; i++) {
        if (given->values)
            values[i] = given->values[i];
        kept = kept && keep(&values[i].name) && keep(&values[i].unit);
        uint32_t last = TIM_MAX(values[i].reading, values[i].per_reading);
        copy->reading_count = copy->read ? TIM_MAX(copy->reading_count, last + 1) : 0;
    }
    if (!copy->description)
        copy->description = copy->name;
    if (copy->flags & TIMEMORY_TRACKS_DATA)
        tim_make_tracker(copy);
    return kept ? copy : NULL;
}

static void pin(const void *address)
{
    if (address)
        tim_objects_pin(address);
}

/* Each may be in another library. */
static void pin_functions(const struct timemory_component *component)
{
    const void *functions[] = {
        (void *) component->read,        (void *) component->unavailable,
        (void *) component->create,      (void *) component->destroy,
        (void *) component->assemble,    (void *) component->derive,
        (void *) component->global_init, (void *) component->global_finalize,
        (void *) component->thread_init, (void *) component->thread_finalize,
    };
    for (size_t i = 0; i < TIM_COUNT_OF(functions); i++)
        pin(functions[i]);
    for (int operation = 0; operation < TIMEMORY_OPERATION_END; operation++)
        pin((void *) component->operations[operation]);
    pin(component->data);
}

int tim_component_register(const struct timemory_component *given)
{
    int result = check_size(given);
    if (result < 0)
        return result;
    const char *problem = check_names(given);
    problem = problem ? problem : check_measuring(given);
    result = -EINVAL;
    /* Asked before the copy is made, since that cannot be freed. */
    if (!problem && (problem = tim_registry_find_clash(given)))
        result = -EEXIST;
    if (!problem) {
        struct timemory_component *copy = copy_of(given);
        problem = "out of memory";
        result = copy ? tim_registry_add(copy, &problem) : -ENOMEM;
    }
    if (result < 0)
        tim_warn("cannot register component '%.100s': %s", given->name ? given->name : "", problem);
    else
        pin_functions(given);
    return result;
}

void tim_plugins_load(void)
{
    static const char *loaded;

    /* Threads that race here both load, and the loader makes the later one wait. */
    const char *list = tim_setting_text(TIM_SETTING_PLUGINS);
    const char *at = list == TIM_ACQUIRE(loaded) ? "" : list;
    /* Not tim_word_next, since a path may hold spaces. */
    while (*(at += strspn(at, TIM_PATH_LIST_SEPARATORS " \t"))) {
        size_t length = strcspn(at, TIM_PATH_LIST_SEPARATORS);
        char path[PATH_MAX];
        size_t kept = TIM_MIN(length, sizeof path - 1);
        while (at[kept - 1] == ' ' || at[kept - 1] == '\t')
            kept--;
        *(char *) mempcpy(path, at, kept) = '\0';
        const char *problem = tim_objects_load(path);
        if (problem)
            tim_warn("TIMEMORY_PLUGINS: %s", problem);
        at += length;
    }
    TIM_PUBLISH(loaded, list);
}
