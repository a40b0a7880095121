#include "components/switches.h"

#include "base/label.h"
#include "base/log.h"
#include "components/registry.h"
#include "os/lock.h"
#include "settings/names.h"
#include "settings/settings.h"

#define MOST_TAGS 4096

struct tag {
    int off;
    const struct tim_label *name;
    struct tag *next;
};

static struct tim_labels names; /* a note is the tag's address */
static struct tag *tags;

static bool is_off(const struct tag *tag)
{
    return !tim_settings_tag_enabled(tim_word_of(tag->name->text));
}

static TIM_COLD const struct tag *add_tag(const char *name)
{
    tim_lock();
    struct tim_label *label =
        names.table.count < MOST_TAGS ? tim_labels_add(&names, name, strlen(name)) : NULL;
    struct tag *tag = label ? (struct tag *) (uintptr_t) label->note : NULL;
    if (label && !tag && (tag = tim_arena_allocate(&names.arena, sizeof *tag))) {
        *tag = (struct tag){ .name = label, .next = tags };
        tag->off = is_off(tag);
        TIM_PUBLISH(tags, tag);
        TIM_PUBLISH(label->note, (uintptr_t) tag);
    }
    tim_unlock();
    return tag;
}

const int *tim_tag_switch(const char *name)
{
    static const int always_on;

    name = name ? name : TIM_DEFAULT_TAG;
    const struct tim_label *label = tim_labels_find(&names, name, strlen(name));
    const struct tag *tag = label ? (struct tag *) (uintptr_t) TIM_ACQUIRE(label->note) : NULL;
    tag = tag ? tag : add_tag(name);
    return tag ? &tag->off : &always_on;
}

void tim_tag_switches_refresh(void)
{
    tim_lock();
    for (struct tag *tag = tags; tag; tag = tag->next)
        TIM_STORE(tag->off, is_off(tag));
    tim_unlock();
}

bool tim_component_is_on(const struct timemory_component *component)
{
    bool on = tim_settings_label_enabled(tim_component_label(component),
                                         !(component->flags & TIMEMORY_OFF_BY_DEFAULT));
    const char *list = component->tags;
    for (struct tim_word tag; on && tim_item_next(&list, TIM_TAG_SEPARATORS, &tag);)
        on = tim_settings_tag_enabled(tag);
    return on;
}

/* As their variables spell them. Other projects are left out, since any name may be one. */
static const char standard_tags[] =
    "PROJECT_TIMEMORY CATEGORY_DEBUGGER CATEGORY_DECORATOR CATEGORY_EXTERNAL CATEGORY_IO "
    "CATEGORY_LOGGER CATEGORY_HARDWARE_COUNTER CATEGORY_MEMORY CATEGORY_RESOURCE_USAGE "
    "CATEGORY_TIMING CATEGORY_VISUALIZATION TPLS_ALLINEA TPLS_CALIPER TPLS_CRAYPAT TPLS_GOTCHA "
    "TPLS_GPERFTOOLS TPLS_INTEL TPLS_LIKWID TPLS_NVIDIA TPLS_OPENMP TPLS_PAPI TPLS_ROCM TPLS_TAU "
    "DEVICE_CPU DEVICE_GPU OS_AGNOSTIC OS_SUPPORTS_UNIX OS_SUPPORTS_LINUX OS_SUPPORTS_DARWIN "
    "OS_SUPPORTS_WINDOWS";

/* Short names are one edit from others that make sense, as DEVICE_TPU and TPLS_OPENMPI are. */
#define SHORTEST_FOR_A_SLIP 13

static bool is_among(const char *list, const char *variable)
{
    for (struct tim_word tag; tim_item_next(&list, TIM_TAG_SEPARATORS, &tag);) {
        char own[TIM_VARIABLE_SIZE];
        tim_name_compose(own, TIM_TAG_PREFIX, tag, "");
        if (strcmp(own, variable) == 0)
            return true;
    }
    return false;
}

static bool is_in_use(const char *variable)
{
    bool found = is_among(standard_tags, variable);
    for (const struct tag *tag = TIM_ACQUIRE(tags); tag && !found; tag = tag->next)
        found = is_among(tag->name->text, variable);
    for (int number = 0; number < TIM_MAX_COMPONENTS && !found; number++)
        found = tim_component_at(number) && is_among(tim_component_at(number)->tags, variable);
    return found;
}

/* The standard tag that was surely meant, or an empty word. */
static struct tim_word meant_by(struct tim_word typed)
{
    struct tim_suggestion suggestion = { .typed = typed };
    const char *list = standard_tags;
    for (struct tim_word tag; tim_word_next(&list, &tag);) {
        int family = (int) strcspn(tag.text, "_") + 1;
        if (tim_word_equals(typed, (struct tim_word){ tag.text + family, tag.length - family }))
            return tag;
        if (tag.length >= SHORTEST_FOR_A_SLIP && tag.length - typed.length <= 1)
            tim_suggestion_offer(&suggestion, tag);
    }
    return suggestion.distance <= 1 ? suggestion.nearest : (struct tim_word){ 0 };
}

void tim_tag_switches_check(void)
{
    struct tim_key key;
    for (size_t cursor = 0; tim_key_next_added(&cursor, &key);) {
        const char *variable = key.info->variable;
        if (strncmp(variable, TIM_TAG_PREFIX, strlen(TIM_TAG_PREFIX)) != 0 ||
            tim_key_origin(key) == TIM_FROM_DEFAULT || is_in_use(variable))
            continue;
        struct tim_word meant = meant_by(tim_word_of(variable + strlen(TIM_TAG_PREFIX)));
        if (meant.length)
            tim_warn("%s switches no tag; did you mean " TIM_TAG_PREFIX "%.*s?", variable,
                     meant.length, meant.text);
    }
}
