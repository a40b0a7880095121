/* Labels that stand for places in the code. The process stores only a file and an offset; readers
 * turn them into functions (docs/symbols.md). */
#ifndef TIM_RECORD_ADDRESS_H
#define TIM_RECORD_ADDRESS_H

#include "base/module.h"
#include "record/names.h"
#include "record/store.h"

/* `address` is inside the instruction meant, so for a caller it is the return address less one.
 * All code without a module shares one label. The label equals no caller's text, suits any path of
 * record/charge.h, and stays valid for ever, also in a forked child.
 *
 * Async-signal-safe while the thread is claimed. A known address costs one look-up, without a lock;
 * a new one takes tim_lock, and may change errno. NULL if it is new and there is no memory. */
struct tim_label *tim_address_label(struct tim_module *module, uintptr_t address);

/* No caller's text holds a NUL, and an address's label does. */
static inline bool tim_label_is_address(const struct tim_label *label)
{
    return strlen(label->text) < label->length;
}

/* Adds the records that say what such a label, which is about to be stored as `id`, stands for. */
bool tim_address_store(const struct tim_label *label, uint32_t id, struct tim_appender *appender,
                       enum tim_need need);

#endif
