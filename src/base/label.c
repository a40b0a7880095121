#include "base/label.h"

_Static_assert(offsetof(struct tim_label, text) >= TIM_TEXT_MARGIN, "no margin before the text");

struct tim_label *tim_labels_find(const struct tim_labels *labels, const char *text, size_t length)
{
    uint64_t hash = tim_hash_text(text, length);
    size_t probe = 0;
    struct tim_label *label;
    while ((label = tim_table_next(&labels->table, hash, &probe)))
        if (label->length == length && memcmp(label->text, text, length) == 0)
            break;
    return label;
}

struct tim_label *tim_labels_add(struct tim_labels *labels, const char *text, size_t length)
{
    struct tim_label *label = tim_labels_find(labels, text, length);
    if (label)
        return label;
    size_t size = offsetof(struct tim_label, text) + length + TIM_TEXT_MARGIN;
    label = tim_arena_allocate(&labels->arena, TIM_ROUND_UP(size, 16)); /* most get a cache line */
    if (!label)
        return NULL;
    label->hash = tim_hash_text(text, length);
    label->length = (uint32_t) length;
    label->mask = tim_text_mask(length);
    memcpy(label->text, text, length);
    return tim_table_add(&labels->table, &labels->arena, &label->hash) ? label : NULL;
}

void tim_labels_free(struct tim_labels *labels)
{
    tim_arena_free(&labels->arena);
    labels->table = (struct tim_table){ 0 };
}
