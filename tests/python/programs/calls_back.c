/* A plug-in whose hook runs whatever the script has put into `on_start`. */
#include <timemory/component.h>

void (*on_start)(void);

static void start(struct timemory_instance *self)
{
    (void) self;
    on_start();
}

static const struct timemory_component calls_back = {
    .size = sizeof(struct timemory_component),
    .name = "calls_back",
    .values = &(const struct timemory_value){ 0 },
    .value_count = 1,
    .operations = { [TIMEMORY_START] = start },
};
TIMEMORY_REGISTER_COMPONENT(calls_back);
