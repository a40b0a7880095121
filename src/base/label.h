/* One copy of each text, so that labels compare by address. */
#ifndef TIM_BASE_LABEL_H
#define TIM_BASE_LABEL_H

#include "base/hash.h"
#include "base/table.h"
#include "os/cpu.h"

struct tim_label {
    uint64_t hash; /* tim_hash_text of the text */
    uint64_t note; /* the table's owner may keep anything here */
    uint32_t length;
    uint32_t mask; /* tim_text_mask of the length */
    char text[];   /* terminated, with TIM_TEXT_MARGIN readable bytes on either side */
};

/* All zero is empty. Threads as for tim_table. */
struct tim_labels {
    struct tim_table table;
    struct tim_arena arena;
};

/* `text` need not be terminated. */
struct tim_label *tim_labels_find(const struct tim_labels *labels, const char *text, size_t length);
/* Finds or adds; NULL without memory. */
struct tim_label *tim_labels_add(struct tim_labels *labels, const char *text, size_t length);
void tim_labels_free(struct tim_labels *labels);

TIM_INLINE bool tim_label_is(const struct tim_label *label, const char *text)
{
    return tim_cpu_text_equals(text, label->text, label->length, label->mask);
}

#endif
