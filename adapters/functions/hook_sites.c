#include "hook_sites.h"

#include "text.h"

#define CALL_DIRECTLY 0xe8
#define RETURN 0xc3
/* Two instructions as long as the calls, which change only the flags. */
#define TEST_IMMEDIATE 0xa9
#define TEST_MEMORY 0x85

/* Only the first byte changes, so no processor can see half of it. */
static void remove_site(const struct tim_hook_site *site)
{
    struct tim_text_window window;
    if (!tim_text_equals(site->place, site->original) ||
        tim_text_open(&window, site->place, 1) != 0)
        return;
    *(volatile uint8_t *) site->place = site->is_jump                        ? RETURN
                                        : site->original[0] == CALL_DIRECTLY ? TEST_IMMEDIATE
                                                                             : TEST_MEMORY;
    tim_text_close(&window);
}

void tim_hook_sites_remove(const struct tim_object *object, const void *function)
{
    size_t count = object ? object->hook_sites.count : 0, low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (object->hook_sites.items[middle].function < (uintptr_t) function)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < count && object->hook_sites.items[low].function == (uintptr_t) function; low++) {
        struct tim_hook_site *site = &object->hook_sites.items[low];
        if (__atomic_exchange_n(&site->is_removed, true, __ATOMIC_RELAXED))
            return;
        remove_site(site);
    }
}
