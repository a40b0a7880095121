#include "profile/component_record.h"

#include <errno.h>

#include "base/spelling.h"

static size_t put_string(struct tim_component_record *record, size_t at, const char *text)
{
    size_t length = text ? strlen(text) : 0;
    if (record && text)
        memcpy((char *) record + at, text, length + 1);
    return at + length + 1;
}

size_t tim_component_record_write(struct tim_component_record *record,
                                  const struct timemory_component *component)
{
    const char *strings[] = {
        component->name,        component->aliases, component->label,
        component->description, component->tags,    component->enumerator_name
    };
    size_t size = sizeof *record + component->value_count * sizeof record->values[0];
    for (size_t i = 0; i < TIM_COUNT_OF(strings); i++)
        size = put_string(record, size, strings[i]);
    for (uint32_t i = 0; i < component->value_count; i++) {
        const struct timemory_value *value = &component->values[i];
        size = put_string(record, put_string(record, size, value->name), value->unit);
        if (record)
            record->values[i] =
                (struct tim_value_record){ value->unit_size, (uint16_t) value->quantity,
                                           (uint16_t) value->type, (uint16_t) value->rule,
                                           (uint16_t) value->merge };
    }
    if (record) {
        record->enumerator = component->enumerator;
        record->flags = component->flags;
        record->value_count = component->value_count;
    }
    return size;
}

const char *tim_take_string(const char **at, const char *end)
{
    const char *text = *at;
    const char *terminator = memchr(text, '\0', (size_t) (end - text));
    if (!terminator)
        return NULL;
    *at = terminator + 1;
    return text;
}

static int read_value(const struct tim_value_record *stored, const char **at, const char *end,
                      const char *label, struct timemory_value *value)
{
    value->name = tim_take_string(at, end);
    value->unit = tim_take_string(at, end);
    if (!value->name || !value->unit || stored->rule > TIMEMORY_RULE_ELAPSED ||
        stored->type > TIMEMORY_TYPE_REAL || stored->merge > TIMEMORY_MERGE_MEAN ||
        stored->quantity > TIMEMORY_QUANTITY_INSTANT || !(stored->unit_size >= 0))
        return -EBADMSG;
    value->name = value->name[0] ? value->name : label;
    value->unit_size = stored->unit_size > 0 ? stored->unit_size : 1;
    value->quantity = stored->quantity;
    value->rule = stored->rule;
    value->type = stored->type;
    value->merge = stored->merge;
    return 0;
}

static const char *capitals(struct tim_arena *arena, const char *text)
{
    char *copy = tim_arena_copy(arena, text, strlen(text));
    for (char *letter = copy; letter && *letter; letter++)
        *letter = tim_upper(*letter);
    return copy;
}

int tim_component_record_read(const struct tim_component_record *record, size_t size,
                              struct tim_arena *arena, struct timemory_component **component)
{
    uint32_t count = record->value_count;
    if (count == 0 || count > TIMEMORY_MAX_VALUES ||
        sizeof *record + count * sizeof record->values[0] > size)
        return -EBADMSG;
    struct timemory_component *read = tim_arena_allocate(arena, sizeof *read);
    struct timemory_value *values = tim_arena_allocate(arena, count * sizeof *values);
    if (!read || !values)
        return -ENOMEM;
    *read = (struct timemory_component){ .size = sizeof *read,
                                         .enumerator = record->enumerator,
                                         .flags = record->flags,
                                         .values = values,
                                         .value_count = count };

    /* A copy, since the component outlasts this file if another stands in for it. */
    size -= sizeof *record + count * sizeof record->values[0];
    const char *at = tim_arena_copy(arena, (const char *) &record->values[count], size);
    if (!at)
        return -ENOMEM;
    const char *end = at + size;
    const char **strings[] = { &read->name,        &read->aliases, &read->label,
                               &read->description, &read->tags,    &read->enumerator_name };
    for (size_t i = 0; i < TIM_COUNT_OF(strings); i++)
        if (!(*strings[i] = tim_take_string(&at, end)))
            return -EBADMSG;
    if (!read->label[0])
        read->label = read->name;
    if (!read->enumerator_name[0] && !(read->enumerator_name = capitals(arena, read->name)))
        return -ENOMEM;
    for (uint32_t i = 0; i < count; i++)
        if (read_value(&record->values[i], &at, end, read->label, &values[i]) < 0)
            return -EBADMSG;
    *component = read;
    return 0;
}
