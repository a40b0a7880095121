/* The ERT_ settings. */
#include <stdlib.h>

#include "base/log.h"
#include "ert/ert.h"
#include "settings/settings.h"

#define SEPARATORS " \t,;:"

/* The processor's own setting, unless only the general one is given. */
static uint64_t for_cpu(enum tim_setting own, enum tim_setting general)
{
    bool has_own = tim_setting_origin(own) != TIM_FROM_DEFAULT && tim_setting_integer(own);
    int64_t value = tim_setting_integer(has_own || !tim_setting_integer(general) ? own : general);
    /* The metadata of 3.3 has the largest integer for "automatic". */
    return value == INT64_MAX ? 0 : (uint64_t) value;
}

static bool read_skipped_ops(const char *list, unsigned *skipped)
{
    for (const char *at = list; *(at += strspn(at, SEPARATORS));) {
        size_t length = strcspn(at, SEPARATORS);
        if (strspn(at, "0123456789") != length) {
            tim_inform("TIMEMORY_ERT_SKIP_OPS: '%.*s' is not a number of operations", (int) length,
                       at);
            return false;
        }
        unsigned long ops = strtoul(at, NULL, 10);
        if (ops <= TIM_ERT_MOST_OPS && !(ops & (ops - 1)))
            *skipped |= ops;
        at += length;
    }
    return true;
}

bool tim_ert_request_from_settings(struct tim_ert_request *request)
{
    *request = (struct tim_ert_request){
        .threads = for_cpu(TIM_SETTING_ERT_NUM_THREADS_CPU, TIM_SETTING_ERT_NUM_THREADS),
        .least_bytes =
            for_cpu(TIM_SETTING_ERT_MIN_WORKING_SIZE_CPU, TIM_SETTING_ERT_MIN_WORKING_SIZE),
        .most_bytes = for_cpu(TIM_SETTING_ERT_MAX_DATA_SIZE_CPU, TIM_SETTING_ERT_MAX_DATA_SIZE),
        .alignment = tim_setting_integer(TIM_SETTING_ERT_ALIGNMENT),
    };
    if (request->alignment & (request->alignment - 1)) {
        tim_inform("TIMEMORY_ERT_ALIGNMENT: %s is not a power of two",
                   tim_setting_text(TIM_SETTING_ERT_ALIGNMENT));
        return false;
    }
    return read_skipped_ops(tim_setting_text(TIM_SETTING_ERT_SKIP_OPS), &request->skipped_ops);
}
