#include "symbols/naming.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>

#include "symbols/debug_info.h"
#include "symbols/spelling.h"

static const struct tim_label *label_without_symbol(const struct tim_debug_info *info,
                                                    const struct tim_address *address)
{
    const char *path = address->file->record->path;
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    char text[NAME_MAX + 32];
    if (tim_binary_is_in_linkage_table(info->binary, address->offset))
        snprintf(text, sizeof text, "(PLT of %.*s)", NAME_MAX, name);
    else
        snprintf(text, sizeof text, "%.*s+0x%" PRIx64, NAME_MAX, name,
                 tim_binary_function_start(info->binary, address->offset));
    return tim_profile_label(info->profile, text);
}

static bool name_address(struct tim_debug_info *info, struct tim_address *address)
{
    struct tim_source_frame frames[TIM_MOST_INLINED_FRAMES];
    const char *symbol = tim_binary_symbol(info->binary, address->offset);
    uint32_t count = tim_debug_info_frames(info, address->offset, symbol, frames);
    bool has_name = symbol || frames[0].function;
    if (!frames[0].function)
        frames[0].function =
            symbol ? tim_symbol_label(info->profile, symbol) : label_without_symbol(info, address);
    void *kept = tim_arena_allocate(&info->profile->arena, count * sizeof *frames);
    if (!kept || !frames[0].function || info->lacks_memory)
        return false;

    /* Without a name, all of the C library is taken for start-up code; the functions in which it
     * starts a thread are not exported. */
    bool starts_up = address->flags & TIM_ADDRESS_STARTS_UP;
    if (has_name && (address->file->is_c_library || !info->binary->is_dynamic))
        starts_up = tim_name_starts_up(frames[0].function->text);
    address->flags = (starts_up ? TIM_ADDRESS_STARTS_UP : 0) |
                     (symbol && tim_symbol_is_continuation(symbol) ? TIM_ADDRESS_CONTINUES : 0);
    address->frames = memcpy(kept, frames, count * sizeof *frames);
    address->frame_count = count;
    address->lacks_name = false;
    return true;
}

static bool name_all(struct tim_debug_info *info, struct tim_address *const *addresses,
                     size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && addresses[i]->offset == addresses[i - 1]->offset) {
            struct tim_code_file *own = addresses[i]->file;
            *addresses[i] = *addresses[i - 1];
            addresses[i]->file = own;
        } else if (!name_address(info, addresses[i])) {
            return false;
        }
    }
    return true;
}

const char *tim_name_addresses(struct tim_profile *profile, struct tim_address *const *addresses,
                               size_t count)
{
    if (!tim_libdw_load())
        return "cannot be read without libdw.so.1 (package libdw1 or elfutils-libs)";
    struct tim_binary binary;
    const char *problem = tim_binary_open(&binary, addresses[0]->file->record);
    if (!problem) {
        struct tim_debug_info info;
        tim_debug_info_open(&info, profile, &binary);
        if (!name_all(&info, addresses, count))
            problem = "is too large for the memory left";
        tim_debug_info_close(&info);
    }
    tim_binary_close(&binary);
    return problem;
}
