#include "settings/batch.h"

#include <errno.h>

#include "os/lock.h"
#include "settings/names.h"

int tim_batch_add(struct tim_batch *batch, struct tim_key key, const char *place, const char *text)
{
    struct tim_setting_value value;
    int result = tim_key_parse(key, place, text, &value);
    if (result < 0 && !value.text)
        return result;
    struct tim_batch_entry *entry = TIM_ARRAY_APPEND(batch->entries);
    if (!entry)
        return -ENOMEM;
    *entry = (struct tim_batch_entry){ key, value };
    return result;
}

/* The getters take no lock, so each key is stored once, with the last value that it was given. */
static void store_and_mark(const struct tim_batch *batch, enum tim_origin origin, uint64_t mark)
{
    for (size_t i = batch->entries.count; i-- > 0;) {
        const struct tim_batch_entry *entry = &batch->entries.items[i];
        if (entry->key.state->mark != mark)
            tim_key_store(entry->key, origin, entry->value);
        entry->key.state->mark = mark;
    }
}

static void withdraw_unmarked(struct tim_key key, enum tim_origin origin, uint64_t mark)
{
    if (key.state->mark != mark && key.state->given[origin].text)
        tim_key_store(key, origin, (struct tim_setting_value){ 0 });
}

static uint64_t last_mark;

void tim_batch_store(const struct tim_batch *batch, enum tim_origin origin)
{
    tim_lock();
    store_and_mark(batch, origin, ++last_mark);
    tim_unlock();
}

void tim_batch_replace(const struct tim_batch *batch, enum tim_origin origin)
{
    tim_lock();
    store_and_mark(batch, origin, ++last_mark);
    for (enum tim_setting setting = 0; setting < TIM_SETTING_COUNT; setting++)
        withdraw_unmarked(tim_key_of_setting(setting), origin, last_mark);
    struct tim_key key;
    for (size_t cursor = 0; tim_key_next_added(&cursor, &key);)
        withdraw_unmarked(key, origin, last_mark);
    tim_unlock();
}

void tim_batch_free(struct tim_batch *batch)
{
    TIM_ARRAY_FREE(batch->entries);
}
