/* The cheapest markers. Each use owns a static record of its call site, so the label is read only
 * once, and must be a constant: a string literal or __func__.
 *
 *     TIMEMORY_REGION("solve");                  until the end of the enclosing block
 *
 *     TIMEMORY_REGION_BEGIN(halo, "exchange");   declares `halo`
 *     TIMEMORY_REGION_END(halo);
 *
 * They measure the current components and share rows with regions of the same name. They do not
 * call the create and delete hooks. Threads and signals: as in <timemory/library.h>. */
#ifndef TIMEMORY_REGION_H
#define TIMEMORY_REGION_H

#include "timemory/linkage.h"

#ifdef TIMEMORY_DISABLED

#define TIMEMORY_REGION_BEGIN_IF(condition, token, label) \
    TIMEMORY_MAYBE_UNUSED const int token = sizeof(label) + sizeof(condition)
#define TIMEMORY_REGION_END(token) ((void) (token))
#define TIMEMORY_REGION_IF(condition, label) ((void) sizeof(label), (void) sizeof(condition))

#else

TIMEMORY_BEGIN_DECLARATIONS

struct timemory_site {
    const char *label;
    void *key; /* the library's; starts as NULL */
};

/* For the macros. Nonzero while collection is paused; programs must not write it. */
TIMEMORY_VISIBLE extern int timemory_paused;
/* Returns what to pass to timemory_site_end, or NULL if nothing was begun. */
TIMEMORY_EXPORT struct timemory_site *timemory_site_begin(struct timemory_site *site);
TIMEMORY_EXPORT void timemory_site_end(struct timemory_site *site);

TIMEMORY_INLINE struct timemory_site *timemory_site_begin_unless_paused(struct timemory_site *site)
{
    return TIMEMORY_PEEK(int, timemory_paused) ? 0 : timemory_site_begin(site);
}

TIMEMORY_INLINE void timemory_site_end_if_begun(struct timemory_site *const *token)
{
    if (*token)
        timemory_site_end(*token);
}

TIMEMORY_END_DECLARATIONS

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of declarations */
#define TIMEMORY_SITE_BEGIN(condition, declaration, site, label) \
    static struct timemory_site site = { label, 0 }; \
    declaration = { (condition) ? timemory_site_begin_unless_paused(&site) : 0 }
/* NOLINTEND(bugprone-macro-parentheses) */

#define TIMEMORY_REGION_BEGIN_IF(condition, token, label) \
    TIMEMORY_SITE_BEGIN(condition, struct timemory_site *const token, \
                        TIMEMORY_JOIN_NAMES(timemory_site_of_, token), label)
#define TIMEMORY_REGION_END(token) timemory_site_end_if_begun(&(token))

#if defined(__cplusplus)
extern "C++" {
struct timemory_site_scope {
    struct timemory_site *token;
    ~timemory_site_scope() { timemory_site_end_if_begun(&token); }
};
}
#define TIMEMORY_SITE_SCOPE const timemory_site_scope
#elif defined(__GNUC__)
#define TIMEMORY_SITE_SCOPE \
    __attribute__((cleanup(timemory_site_end_if_begun), unused)) struct timemory_site *const
#endif

/* A C compiler without the cleanup attribute cannot end a region with its scope. */
#ifdef TIMEMORY_SITE_SCOPE
#define TIMEMORY_NUMBERED_REGION(condition, label, number) \
    TIMEMORY_SITE_BEGIN(condition, TIMEMORY_SITE_SCOPE TIMEMORY_JOIN_NAMES(timemory_scope_, number), \
                        TIMEMORY_JOIN_NAMES(timemory_site_, number), label)
#ifdef __COUNTER__
#define TIMEMORY_REGION_IF(condition, label) TIMEMORY_NUMBERED_REGION(condition, label, __COUNTER__)
#else
#define TIMEMORY_REGION_IF(condition, label) TIMEMORY_NUMBERED_REGION(condition, label, __LINE__)
#endif
#endif
/* clang-format on */

#endif

/* The _IF forms mark the region only when their condition holds. */
#define TIMEMORY_REGION_BEGIN(token, label) TIMEMORY_REGION_BEGIN_IF(1, token, label)
#define TIMEMORY_REGION(label) TIMEMORY_REGION_IF(1, label)

#endif
