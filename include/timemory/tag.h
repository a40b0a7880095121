/* Tags switch groups of components and markers at run time. A tag is a name such as
 * "category::memory", "tpls::papi" or "project::mesh"; it needs no declaring, and starts on unless
 * the setting TIMEMORY_TAG_<FAMILY>_<NAME> is off. Switches are for the whole process, and act on
 * what begins after them.
 *
 *     TIMEMORY_DEFINE_TAG(mesh, "project::mesh", 1);    in a header; 0 compiles its markers out
 *     TIMEMORY_TAGGED_REGION(mesh, "refine");           as TIMEMORY_REGION */
#ifndef TIMEMORY_TAG_H
#define TIMEMORY_TAG_H

#include <stdbool.h>
#include <stddef.h>

#include "timemory/region.h"

TIMEMORY_BEGIN_DECLARATIONS

/* Returns 0, or -EINVAL for a name that has more than letters, digits, '_' and "::". */
TIMEMORY_FUNCTION(int, timemory_tag_set_enabled, (const char *tag, bool enabled), return 0)
/* For the macros: a word, valid for ever, that is nonzero while the tag is off. */
TIMEMORY_FUNCTION(const int *, timemory_tag_switch, (const char *tag), return NULL)

TIMEMORY_INLINE bool timemory_switch_is_on(const int *word)
{
    return word && !TIMEMORY_PEEK(int, *word);
}

TIMEMORY_INLINE bool timemory_tag_is_enabled(const char *tag)
{
    return timemory_switch_is_on(timemory_tag_switch(tag));
}

struct timemory_tag {
    const char *name;
    const int *word; /* starts as NULL */
};

TIMEMORY_INLINE bool timemory_defined_tag_is_on(struct timemory_tag *tag)
{
#ifdef __GNUC__
    const int *word = __atomic_load_n(&tag->word, __ATOMIC_ACQUIRE);
    if (!word)
        __atomic_store_n(&tag->word, word = timemory_tag_switch(tag->name), __ATOMIC_RELEASE);
    return timemory_switch_is_on(word);
#else
    return timemory_tag_is_enabled(tag->name);
#endif
}

TIMEMORY_END_DECLARATIONS

/* clang-format off */
#define TIMEMORY_DEFINE_TAG(tag, name, compiled_in) \
    enum { timemory_compiles_##tag = !!(compiled_in) }; \
    TIMEMORY_MAYBE_UNUSED static struct timemory_tag timemory_tag_of_##tag = \
        { TIMEMORY_TAGGED_TEXT(tag, name), 0 }
/* clang-format on */

/* Even a build without optimization then holds no text of what is compiled out. */
#define TIMEMORY_TAGGED_TEXT(tag, text) (timemory_compiles_##tag != 0 ? (text) : "")

/* For guarding any other marker. Keep the answer, so that its end matches its beginning. */
#define TIMEMORY_TAG_IS_ON(tag) \
    (timemory_compiles_##tag != 0 && timemory_defined_tag_is_on(&timemory_tag_of_##tag))

#define TIMEMORY_TAGGED_REGION(tag, label) \
    TIMEMORY_REGION_IF(TIMEMORY_TAG_IS_ON(tag), TIMEMORY_TAGGED_TEXT(tag, label))
/* Ended by TIMEMORY_REGION_END(token). */
#define TIMEMORY_TAGGED_REGION_BEGIN(tag, token, label) \
    TIMEMORY_REGION_BEGIN_IF(TIMEMORY_TAG_IS_ON(tag), token, TIMEMORY_TAGGED_TEXT(tag, label))

#endif
