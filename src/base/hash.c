#include "base/hash.h"

uint64_t tim_hash_any_text(const char *text, size_t length)
{
    return tim_hash_text_inline(text, length);
}
