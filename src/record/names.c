#include "record/names.h"

#include "base/log.h"
#include "os/lock.h"

/* A label's head and margin, and its share of the table and of the table's outgrown copies. */
#define BYTES_PER_LABEL 96

static struct tim_labels labels;

struct tim_name tim_name_of(const char *text)
{
    text = text ? text : "(null)";
    size_t length = strnlen(text, TIM_MAX_LABEL_LENGTH + 1);
    if (length > TIM_MAX_LABEL_LENGTH) {
        length = TIM_MAX_LABEL_LENGTH;
        tim_warn("a label is longer than %zu bytes; the rest of it is ignored", length);
    }
    return (struct tim_name){ text, length, tim_hash_text(text, length) };
}

struct tim_label *tim_name_intern(const struct tim_name *name, enum tim_need need)
{
    struct tim_label *label = tim_labels_find(&labels, name->text, name->length);
    if (label || !tim_budget_take(name->length + BYTES_PER_LABEL, need))
        return label;
    tim_lock();
    /* By the time that this one is needed, there may be no memory for it. */
    if (labels.table.count == 0)
        tim_labels_add(&labels, TIM_OVERFLOW_LABEL, strlen(TIM_OVERFLOW_LABEL));
    label = tim_labels_add(&labels, name->text, name->length);
    tim_unlock();
    if (!label)
        tim_budget_exhaust();
    return label;
}

struct tim_label *tim_name_intern_or_overflow(const char *text)
{
    struct tim_name name = tim_name_of(text);
    struct tim_label *label = tim_name_intern(&name, TIM_NEED_ROWS);
    if (label)
        return label;
    tim_budget_warn();
    name = tim_name_of(TIM_OVERFLOW_LABEL);
    return tim_name_intern(&name, TIM_NEED_ESSENTIAL);
}
