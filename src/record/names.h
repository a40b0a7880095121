/* The process's labels. They are private memory that outlives a fork, so a call site can keep the
 * address of one. */
#ifndef TIM_RECORD_NAMES_H
#define TIM_RECORD_NAMES_H

#include "base/label.h"
#include "profile/format.h"
#include "record/budget.h"

/* A caller's text, measured and hashed once. */
struct tim_name {
    const char *text;
    size_t length;
    uint64_t hash;
};

struct tim_name tim_name_of(const char *text);

static inline struct tim_name tim_name_of_label(const struct tim_label *label)
{
    return (struct tim_name){ label->text, label->length, label->hash };
}

/* NULL if the label is new and there is no memory for it. */
struct tim_label *tim_name_intern(const struct tim_name *name, enum tim_need need);
/* Past the limit on memory, the label of the overflow row. */
struct tim_label *tim_name_intern_or_overflow(const char *text);

#endif
