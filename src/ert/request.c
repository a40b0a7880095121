/* The ERT_ settings. */
#include <stdlib.h>

#include "base/log.h"
#include "base/spelling.h"
#include "ert/ert.h"
#include "settings/settings.h"

/* 0 unless it is set. The metadata of 3.3 has the largest integer for "automatic". */
static uint64_t given(enum tim_setting setting)
{
    int64_t value = tim_setting_integer(setting);
    return tim_setting_origin(setting) == TIM_FROM_DEFAULT || value == INT64_MAX ? 0 : value;
}

/* The device's own setting, unless only the general one is given. */
static uint64_t either(enum tim_setting own, enum tim_setting general)
{
    return given(tim_setting_origin(own) != TIM_FROM_DEFAULT && tim_setting_integer(own) ? own
                                                                                         : general);
}

static struct tim_ert_counts list_of(unsigned count)
{
    return (struct tim_ert_counts){ { count }, count > 0 };
}

static bool read_skipped_ops(const char *list, unsigned *skipped)
{
    for (struct tim_word word; tim_word_next(&list, &word);) {
        if (strspn(word.text, "0123456789") < (size_t) word.length) {
            tim_inform("TIMEMORY_ERT_SKIP_OPS: '%.*s' is not a number of operations", word.length,
                       word.text);
            return false;
        }
        unsigned long ops = strtoul(word.text, NULL, 10);
        if (ops <= TIM_ERT_MOST_OPS && !(ops & (ops - 1)))
            *skipped |= ops;
    }
    return true;
}

static bool read_common_settings(struct tim_ert_request *request)
{
    request->alignment = tim_setting_integer(TIM_SETTING_ERT_ALIGNMENT);
    if (request->alignment & (request->alignment - 1)) {
        tim_inform("TIMEMORY_ERT_ALIGNMENT: %s is not a power of two",
                   tim_setting_text(TIM_SETTING_ERT_ALIGNMENT));
        return false;
    }
    return read_skipped_ops(tim_setting_text(TIM_SETTING_ERT_SKIP_OPS), &request->skipped_ops);
}

bool tim_ert_request_from_settings(struct tim_ert_request *request)
{
    *request = (struct tim_ert_request){
        .threads = either(TIM_SETTING_ERT_NUM_THREADS_CPU, TIM_SETTING_ERT_NUM_THREADS),
        .least_bytes =
            either(TIM_SETTING_ERT_MIN_WORKING_SIZE_CPU, TIM_SETTING_ERT_MIN_WORKING_SIZE),
        .most_bytes = either(TIM_SETTING_ERT_MAX_DATA_SIZE_CPU, TIM_SETTING_ERT_MAX_DATA_SIZE),
    };
    return read_common_settings(request);
}

bool tim_ert_gpu_request_from_settings(struct tim_ert_request *request)
{
    *request = (struct tim_ert_request){
        .is_gpu = true,
        .gpu.grid_size = given(TIM_SETTING_ERT_GRID_SIZE),
        /* Not the general one: as many streams as there are cores would lower the roofs. */
        .gpu.threads = list_of(given(TIM_SETTING_ERT_NUM_THREADS_GPU)),
        .gpu.streams = list_of(given(TIM_SETTING_ERT_NUM_STREAMS)),
        .gpu.block_sizes = list_of(given(TIM_SETTING_ERT_BLOCK_SIZE)),
        .least_bytes =
            either(TIM_SETTING_ERT_MIN_WORKING_SIZE_GPU, TIM_SETTING_ERT_MIN_WORKING_SIZE),
        .most_bytes = either(TIM_SETTING_ERT_MAX_DATA_SIZE_GPU, TIM_SETTING_ERT_MAX_DATA_SIZE),
    };
    return read_common_settings(request);
}
