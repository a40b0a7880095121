/* The exported functions of the toolkit, other than those in hot_*.c. */
#include "api/core.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of a definition */
#define TIM_ENTRY(result, name, parameters, arguments) \
    result timemory_##name parameters                  \
    {                                                  \
        return tim_core()->name arguments;             \
    }
#define TIM_FREQUENT_ENTRY(result, name, parameters, arguments)                     \
    result timemory_##name parameters                                               \
    {                                                                               \
        return TIM_LIKELY(tim_core_is_known_as_own()) ? tim_api_##name arguments    \
                                                      : tim_core()->name arguments; \
    }
/* NOLINTEND(bugprone-macro-parentheses) */
#include "api/toolkit.def"

static void track(struct timemory_bundle_type *type, const char *label,
                  struct timemory_argument value)
{
    struct timemory_bundle bundle;
    tim_core()->bundle_init(&bundle, type, label);
    tim_core()->bundle_apply(&bundle, TIMEMORY_STORE, &value, 1);
    tim_core()->bundle_destroy(&bundle);
}

void timemory_track_integer(const char *label, int64_t value)
{
    static struct timemory_bundle_type type = TIMEMORY_BUNDLE_TYPE("data_tracker_integer");
    track(&type, label, timemory_integer(value));
}

void timemory_track_unsigned(const char *label, uint64_t value)
{
    static struct timemory_bundle_type type = TIMEMORY_BUNDLE_TYPE("data_tracker_unsigned");
    track(&type, label, timemory_unsigned(value));
}

void timemory_track_floating(const char *label, double value)
{
    static struct timemory_bundle_type type = TIMEMORY_BUNDLE_TYPE("data_tracker_floating");
    track(&type, label, timemory_real(value));
}
