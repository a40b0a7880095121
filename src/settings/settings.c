#include "settings/settings.h"

#include "os/compiler.h"
#include "os/lock.h"
#include "settings/parse.h"

/* What each origin says; a NULL text is nothing. Guarded by tim_lock. */
static struct tim_setting_value given[TIM_SETTING_COUNT][TIM_ORIGIN_COUNT];

/* The winner, for the getters. Each reads one field of the value, so none sees a torn one. */
static struct {
    struct tim_setting_value value;
    enum tim_origin origin;
} current[TIM_SETTING_COUNT];

int tim_setting_assign(enum tim_setting setting, enum tim_origin origin, const char *text)
{
    struct tim_setting_value value = { 0 };
    int result = text ? tim_parse_setting(tim_setting_describe(setting), text, &value) : 0;

    tim_lock();
    given[setting][origin] = value;
    enum tim_origin winner = TIM_ORIGIN_COUNT - 1;
    while (winner > TIM_FROM_DEFAULT && !given[setting][winner].text)
        winner--;
    if (winner != TIM_FROM_DEFAULT) {
        TIM_PUBLISH(current[setting].value.text, given[setting][winner].text);
        TIM_PUBLISH(current[setting].value.integer, given[setting][winner].integer);
    }
    TIM_PUBLISH(current[setting].origin, winner);
    tim_unlock();
    return result;
}

enum tim_origin tim_setting_origin(enum tim_setting setting)
{
    return TIM_ACQUIRE(current[setting].origin);
}

static const struct tim_setting_value *value_of(enum tim_setting setting)
{
    return tim_setting_origin(setting) == TIM_FROM_DEFAULT ? &tim_setting_describe(setting)->initial
                                                           : &current[setting].value;
}

int64_t tim_setting_integer(enum tim_setting setting)
{
    return TIM_LOAD(value_of(setting)->integer);
}

bool tim_setting_flag(enum tim_setting setting)
{
    return tim_setting_integer(setting) != 0;
}

double tim_setting_real(enum tim_setting setting)
{
    struct tim_setting_value value = { .integer = tim_setting_integer(setting) };
    return tim_setting_describe(setting)->type == TIM_TYPE_REAL ? value.real
                                                                : (double) value.integer;
}

const char *tim_setting_text(enum tim_setting setting)
{
    return TIM_ACQUIRE(value_of(setting)->text);
}
