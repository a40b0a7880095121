#include "common/adapter.h"

#define TIM_REGISTER(name) extern const struct timemory_adapted name;
#include "adapted.def"
#undef TIM_REGISTER

static const struct timemory_adapted *const components[] = {
#define TIM_REGISTER(name) &(name),
#include "adapted.def"
#undef TIM_REGISTER
    NULL
};

TIMEMORY_VISIBLE const struct timemory_adapter timemory_adapter = { TIMEMORY_UNSTABLE_VERSION,
                                                                    components };
