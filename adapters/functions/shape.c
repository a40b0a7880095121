#include "shape.h"

#include "decode.h"

struct tim_shape tim_shape_of(const struct tim_file *file, const struct tim_routine *routine)
{
    struct tim_shape shape = { 0 };
    const struct tim_section *section = tim_file_section_at(file, routine->address);
    uint64_t end = routine->address + routine->size;
    tim_decode_prepare();
    for (struct tim_instruction at = { .end = routine->address };
         tim_decode(section->bytes + (at.end - section->address), end - at.end, at.end, &at);) {
        shape.has_loop |= at.is_direct && at.flow != TIM_CALLS && at.target >= routine->address &&
                          at.target <= at.address;
        shape.calls_by_pointer |= at.flow == TIM_CALLS && !at.is_direct && at.base != TIM_RIP;
    }
    return shape;
}
