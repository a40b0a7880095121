#include "orders.h"

#include <string.h>

#include <timemory/settings.h>

#include "../common/basics.h"
#include "shape.h"

#define USUAL_LEAST_SIZE 512

const char *tim_order(const char *variable)
{
    const char *value = tim_recorder->variable(variable);
    return value ? value : "";
}

void tim_orders_configure(struct timemory_function_options *options)
{
    if (strcmp(tim_order(TIMEMORY_ORDER_MODE), "trace") != 0)
        return;
    options->components = "user_trace_bundle";
    options->throttle_count = strtoull(timemory_setting_get("THROTTLE_COUNT"), NULL, 10);
    options->throttle_ns = strtoull(timemory_setting_get("THROTTLE_VALUE"), NULL, 10);
}

static uint64_t least_size(const char *variable, uint64_t otherwise)
{
    const char *text = tim_order(variable);
    return *text ? strtoull(text, NULL, 10) : otherwise;
}

/* By the mangled name, since a template's demangled one starts with its result. */
static bool is_of_stdlib(const char *symbol)
{
    if (strncmp(symbol, "_Z", 2) != 0)
        return false;
    const char *scope = symbol + 2 + strspn(symbol + 2, "ZNVKRO");
    return (scope[0] == 'S' && scope[1] && strchr("tabsiod", scope[1])) ||
           tim_starts_with(scope, "9__gnu_cxx");
}

bool tim_orders_allow(const struct tim_file *file, const struct tim_routine *routine, bool is_named)
{
    if (!*tim_order(TIMEMORY_ORDER_MODE) || strcmp(routine->name, "main") == 0)
        return true;
    if (!is_named && is_of_stdlib(routine->name) && !*tim_order(TIMEMORY_ORDER_STDLIB))
        return false;
    uint64_t plain = least_size(TIMEMORY_ORDER_LEAST_SIZE, is_named ? 0 : USUAL_LEAST_SIZE);
    uint64_t with_loop = least_size(TIMEMORY_ORDER_LEAST_LOOP_SIZE,
                                    plain < USUAL_LEAST_SIZE ? plain : USUAL_LEAST_SIZE);
    if (routine->size >= plain && routine->size >= with_loop)
        return true;
    struct tim_shape shape = tim_shape_of(file, routine);
    return routine->size >= (shape.has_loop ? with_loop : plain) ||
           (shape.calls_by_pointer && *tim_order(TIMEMORY_ORDER_DYNAMIC_CALLS));
}
