/* A plug-in whose every lap is 1.5 km. */
#include <timemory/timemory.h>

static int read_metres(int64_t *readings)
{
    static _Thread_local int64_t metres;
    *readings = metres += 1500;
    return 0;
}

static const struct timemory_component odometer = {
    .size = sizeof odometer,
    .name = "odometer",
    .description = "Distance covered",
    .values = &(const struct timemory_value){ .unit = "km", .unit_size = 1000 },
    .value_count = 1,
    .enumerator = 81,
    .read = read_metres,
};
TIMEMORY_REGISTER_COMPONENT(odometer);

#ifdef USES_TIMEMORY_WHILE_LOADING
__attribute__((constructor)) static void load(void)
{
    timemory_push_region("loading");
    timemory_pop_region("loading");
    timemory_component_find("odometer");
}
#endif
