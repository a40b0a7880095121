#include "counters/roofline_mode.h"

#include <strings.h>

#include "common/adapter.h"
#include "common/basics.h"

static bool is_among(const char *word, const char *first, const char *second, const char *third)
{
    return !strcasecmp(word, first) || !strcasecmp(word, second) || !strcasecmp(word, third);
}

bool tim_roofline_counts_bytes(const char *setting)
{
    const char *mode = timemory_setting_get(setting);
    mode = *mode ? mode : timemory_setting_get("ROOFLINE_MODE");
    if (is_among(mode, "ai", "ac", "activity"))
        return true;
    if (*mode && !is_among(mode, "op", "hw", "counters"))
        tim_recorder()->warn("the roofline mode '%s' is neither op nor ai; using op", mode);
    return false;
}

bool tim_roofline_is_term(const char *entry)
{
    static const char *const sums[] = { "operations=", "bytes=", "instructions=", "transactions=" };
    for (size_t i = 0; i < TIM_COUNT_OF(sums); i++)
        if (strstr(entry, sums[i]) == entry)
            return true;
    return false;
}
