/* Inserting a byte shifts all that follows, or breaks the syntax, and is refused at once. So most
 * mutations change one field: an aligned one near bytes that are in use, or a number in a text. */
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

static bool is_in_number(uint8_t byte)
{
    return (byte >= '0' && byte <= '9') || byte == '.' || byte == '-';
}

static size_t replace_number(uint8_t *data, size_t size, size_t room, unsigned *seed)
{
    static const char *const numbers[] = { "0",     "1",      "2",    "7",          "-1",
                                           "0.5",   "1e-320", "9e18", "4294967296", "65536",
                                           "1e308", "-1e308", "null", "\"1\"",      "[1,2]" };
    const char *number = numbers[(size_t) rand_r(seed) % (sizeof numbers / sizeof *numbers)];
    size_t start = (size_t) rand_r(seed) % size, length = strlen(number);
    while (start < size && !is_in_number(data[start]))
        start++;
    size_t end = start;
    while (end < size && is_in_number(data[end]))
        end++;
    if (end == start || size + length > room)
        return LLVMFuzzerMutate(data, size, room);
    memmove(data + start + length, data + end, size - end);
    memcpy(data + start, number, length); /* NOLINT(bugprone-not-null-terminated-result) */
    return size + length - (end - start);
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
    bool is_text = size && (data[0] == '{' || data[0] == '<');
    if (size < 64 || rand_r(&seed) % (is_text ? 3 : 16) == 0)
        return LLVMFuzzerMutate(data, size, room);
    if (is_text)
        return replace_number(data, size, room, &seed);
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
