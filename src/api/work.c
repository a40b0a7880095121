#include <errno.h>

#include "api/core.h"
#include "base/log.h"
#include "os/cpu.h"
#include "record/charge.h"
#include "record/frames.h"

#define LARGEST_AMOUNT 1e30

extern const struct timemory_component tim_component_declared_work;

static struct tim_charger charger = { .component = &tim_component_declared_work };

static bool is_amount(double amount)
{
    return amount >= 0 && amount <= LARGEST_AMOUNT;
}

static bool is_flat(const struct tim_node *node)
{
    return tim_set_by_id(node->set)->key.scope & TIMEMORY_SCOPE_FLAT;
}

/* A flat region is below no other, so each that is open needs a lap of its own. */
static void charge(struct tim_thread *self, struct tim_label *own,
                   const union timemory_number *amounts)
{
    bool is_charged = false;
    for (const struct tim_frame *frame = self->top; frame > self->frames; frame--) {
        const struct tim_node *node = tim_frame_kind(frame) != TIM_KIND_NONE ? frame->node : NULL;
        if (node ? !is_flat(node) : self->cursor->label != NULL)
            break;
        if (!node)
            continue;
        struct tim_label *path[] = { node->label, own };
        struct tim_node *row = tim_charge_row_under(self, &charger, NULL, path, 2);
        if (row)
            tim_charge_lap(self, row, amounts);
        is_charged = true;
    }
    if (!is_charged || self->cursor->label)
        tim_charge(self, &charger, &own, 1, amounts);
}

void tim_api_declare_work(double operations, double bytes)
{
    TIM_QUIET_FLOATS;
    int saved_errno = errno;
    struct tim_thread *self = tim_thread_enter();
    if (self) {
        struct tim_label *own = tim_name_intern_or_overflow("(declared)");
        if (!is_amount(operations) || !is_amount(bytes))
            tim_warn("timemory_declare_work ignores a call unless both amounts are from 0 to 1e30");
        else if (own)
            charge(self, own,
                   (union timemory_number[]){ { .real = operations }, { .real = bytes } });
        tim_thread_leave(self);
    }
    errno = saved_errno;
}
