/* For binary formats. Inserting a byte shifts all that follows and is refused at once, so most
 * mutations change one aligned field, near bytes that are in use. */
#include "fuzz.h"

/* NOLINTBEGIN(readability-identifier-naming): libFuzzer's names */
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);
/* NOLINTEND(readability-identifier-naming) */

static size_t pick_field(const uint8_t *data, size_t size, size_t width, unsigned *seed)
{
    static const uint8_t unused[16];
    size_t at = 0;
    for (int attempt = 0; attempt < 100; attempt++) {
        at = (size_t) rand_r(seed) % (size - sizeof unused) / width * width;
        if (memcmp(data + at, unused, sizeof unused) != 0)
            break;
    }
    return at;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    /* 0, limits of integers, and as doubles: the largest, infinity, not a number, -1 */
    static const uint64_t edges[] = { 0,
                                      UINT64_MAX,
                                      INT64_MAX,
                                      UINT64_C(1) << 63,
                                      INT32_MAX,
                                      0x7fefffffffffffff,
                                      0x7ff0000000000000,
                                      0x7ff8000000000000,
                                      0xbff0000000000000 };
    if (size < 64 || data[0] == '{' || rand_r(&seed) % 16 == 0)
        return LLVMFuzzerMutate(data, size, room);
    size_t width = (size_t) 1 << rand_r(&seed) % 4;
    uint8_t *field = data + pick_field(data, size, width, &seed);
    uint64_t value = 0;
    memcpy(&value, field, width);
    switch (rand_r(&seed) % 6) {
    case 0:
        value = edges[(size_t) rand_r(&seed) % (sizeof edges / sizeof *edges)];
        break;
    case 1:
        value += (uint64_t) (rand_r(&seed) % 17 - 8);
        break;
    case 2:
        value ^= UINT64_C(1) << (size_t) rand_r(&seed) % (8 * width);
        break;
    case 3:
        memcpy(&value, data + pick_field(data, size, width, &seed), width);
        break;
    case 4:
        value = (uint64_t) (rand_r(&seed) % 100);
        break;
    default:
        LLVMFuzzerMutate((uint8_t *) &value, width, width);
    }
    memcpy(field, &value, width);
    return size;
}
