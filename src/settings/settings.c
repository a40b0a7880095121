#include "settings/settings.h"

#include "os/compiler.h"
#include "os/lock.h"
#include "settings/key.h"
#include "settings/parse.h"

static struct tim_key_state states[TIM_SETTING_COUNT];

struct tim_key tim_key_of_setting(enum tim_setting setting)
{
    return (struct tim_key){ tim_setting_describe(setting), &states[setting] };
}

void tim_key_store(struct tim_key key, enum tim_origin origin, struct tim_setting_value value)
{
    struct tim_key_state *state = key.state;
    tim_lock();
    state->given[origin] = value;
    enum tim_origin winner = TIM_ORIGIN_COUNT - 1;
    while (winner > TIM_FROM_DEFAULT && !state->given[winner].text)
        winner--;
    if (winner != TIM_FROM_DEFAULT) {
        TIM_PUBLISH(state->value.text, state->given[winner].text);
        TIM_PUBLISH(state->value.integer, state->given[winner].integer);
    }
    TIM_PUBLISH(state->origin, winner);
    tim_unlock();
}

enum tim_origin tim_key_origin(struct tim_key key)
{
    return TIM_ACQUIRE(key.state->origin);
}

static const struct tim_setting_value *value_of(struct tim_key key)
{
    return tim_key_origin(key) == TIM_FROM_DEFAULT ? &key.info->initial : &key.state->value;
}

struct tim_setting_value tim_key_value(struct tim_key key)
{
    const struct tim_setting_value *value = value_of(key);
    return (struct tim_setting_value){ TIM_ACQUIRE(value->text), { TIM_LOAD(value->integer) } };
}

const char *tim_key_text(struct tim_key key)
{
    return TIM_ACQUIRE(value_of(key)->text);
}

int tim_setting_assign(enum tim_setting setting, enum tim_origin origin, const char *text)
{
    struct tim_setting_value value = { 0 };
    int result = text ? tim_parse_setting(tim_setting_describe(setting), text, &value) : 0;
    tim_key_store(tim_key_of_setting(setting), origin, value);
    return result;
}

enum tim_origin tim_setting_origin(enum tim_setting setting)
{
    return tim_key_origin(tim_key_of_setting(setting));
}

int64_t tim_setting_integer(enum tim_setting setting)
{
    return TIM_LOAD(value_of(tim_key_of_setting(setting))->integer);
}

bool tim_setting_flag(enum tim_setting setting)
{
    return tim_setting_integer(setting) != 0;
}

double tim_setting_real(enum tim_setting setting)
{
    struct tim_setting_value value = { .integer = tim_setting_integer(setting) };
    const struct tim_setting_info *info = tim_setting_describe(setting);
    return info->type == TIM_TYPE_REAL || info->is_percent ? value.real : (double) value.integer;
}

const char *tim_setting_text(enum tim_setting setting)
{
    return tim_key_text(tim_key_of_setting(setting));
}
