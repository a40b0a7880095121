#include "components/switches.h"

#include "base/label.h"
#include "components/registry.h"
#include "os/lock.h"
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
    if (!tim_settings_label_enabled(tim_component_label(component),
                                    !(component->flags & TIMEMORY_OFF_BY_DEFAULT)))
        return false;
    /* Not tim_word_next, which would split a tag at its colons. */
    for (const char *at = component->tags ? component->tags : ""; *(at += strspn(at, " ,"));) {
        struct tim_word tag = { at, (int) strcspn(at, " ,") };
        if (!tim_settings_tag_enabled(tag))
            return false;
        at += tag.length;
    }
    return true;
}
