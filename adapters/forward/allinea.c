#include "common/binding.h"
#include "common/switch.h"

static struct {
    void (*allinea_start_sampling)(void);
    void (*allinea_stop_sampling)(void);
} map;

static struct tim_binding binding = {
    .system = "Arm MAP's sampler",
    .files = "libmap-sampler.so",
    .only_if_loaded = true,
    .remedy = "run it under map, with ALLINEA_SAMPLER_DELAY_START=1",
    TIM_SYMBOLS(TIM_NEEDED(map, allinea_start_sampling), TIM_NEEDED(map, allinea_stop_sampling)),
};

static const char *unavailable(void)
{
    return tim_bind(&binding);
}

static bool turn_on(void)
{
    map.allinea_start_sampling();
    return true;
}

static void turn_off(void)
{
    map.allinea_stop_sampling();
}

static struct tim_switch sampling = TIM_SWITCH(turn_on, turn_off);

const struct timemory_adapted tim_allinea_map = {
    .component = { .name = "allinea_map",
                   .unavailable = unavailable,
                   TIM_SWITCHES(sampling, TIM_OUTERMOST) },
};
