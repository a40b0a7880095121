#include "settings/parse.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/log.h"
#include "base/number.h"
#include "os/cpu.h"
#include "settings/variables.h"

#define WHITE_SPACE " \t\r\n\v\f"
#define FALSE_WORDS "off false no 0 n f"
#define TRUE_WORDS "on true yes 1 y t"

/* A long value is cut, so that the advice after it still fits the line. */
#define LONGEST_QUOTE 80
#define WARN(variable, typed, format, ...)                                            \
    tim_warn("%s=\"%.*s\" " format, variable, TIM_MIN((typed).length, LONGEST_QUOTE), \
             (typed).text, __VA_ARGS__)

struct tim_word tim_parse_trim(const char *text)
{
    struct tim_word word = tim_word_of(text + strspn(text, WHITE_SPACE));
    while (word.length > 0 && strchr(WHITE_SPACE, word.text[word.length - 1]))
        word.length--;
    return word;
}

static bool is_listed(struct tim_word typed, const char *list)
{
    for (struct tim_word word; tim_word_next(&list, &word);)
        if (tim_word_equals(typed, word))
            return true;
    return false;
}

static void offer_all(struct tim_suggestion *suggestion, const char *list)
{
    for (struct tim_word word; tim_word_next(&list, &word);)
        tim_suggestion_offer(suggestion, word);
}

bool tim_parse_is_false(const char *text)
{
    return is_listed(tim_parse_trim(text), FALSE_WORDS);
}

bool tim_parse_is_flag(const char *text)
{
    return is_listed(tim_parse_trim(text), FALSE_WORDS " " TRUE_WORDS);
}

static int check_flag(const char *variable, const char *text)
{
    struct tim_word typed = tim_parse_trim(text);
    if (typed.length == 0 || tim_parse_is_flag(text))
        return 0;
    struct tim_suggestion suggestion = { .typed = typed };
    offer_all(&suggestion, FALSE_WORDS " " TRUE_WORDS);
    if (suggestion.distance * 2 <= typed.length)
        WARN(variable, typed, "is neither on nor off, and counts as on; did you mean \"%.*s\"?",
             suggestion.nearest.length, suggestion.nearest.text);
    else
        WARN(variable, typed, "is neither on nor off, and counts as %s", "on");
    return -EINVAL;
}

static int parse_choice(const struct tim_setting_info *info, struct tim_word typed,
                        struct tim_setting_value *value)
{
    for (const struct tim_choice *choice = info->choices; choice->name; choice++) {
        if (is_listed(typed, choice->name) || is_listed(typed, choice->aliases)) {
            *value = (struct tim_setting_value){ choice->name, { choice - info->choices } };
            return 0;
        }
    }
    struct tim_suggestion suggestion = { .typed = typed };
    char names[256];
    int length = 0;
    for (const struct tim_choice *choice = info->choices; choice->name; choice++) {
        offer_all(&suggestion, choice->name);
        offer_all(&suggestion, choice->aliases);
        if (length < (int) sizeof names)
            length += snprintf(names + length, sizeof names - (size_t) length, "%s%s",
                               length ? ", " : "", choice->name);
    }
    WARN(info->variable, typed, "is not one of %s, and is ignored; did you mean \"%.*s\"?", names,
         suggestion.nearest.length, suggestion.nearest.text);
    return -EINVAL;
}

/* The scanners advance *at past what they use. Doubles hold every integer that a setting allows
 * exactly, and cannot wrap around. */
static double scan_sign(const char **at)
{
    return **at == '-' || **at == '+' ? (*(*at)++ == '-' ? -1 : 1) : 1;
}

/* Appends digits to *number, and returns how many there were. */
static int scan_digits(const char **at, double *number)
{
    int count = 0;
    for (; **at >= '0' && **at <= '9'; count++)
        *number = *number * 10 + (*(*at)++ - '0');
    return count;
}

static double scan_exponent(const char **at)
{
    if (tim_lower(**at) != 'e')
        return 0;
    const char *after = *at + 1;
    double sign = scan_sign(&after);
    double exponent = 0;
    if (scan_digits(&after, &exponent) > 0)
        *at = after;
    return sign * exponent;
}

/* False if the text does not start with a number. */
static bool scan_number(const char **at, bool real, double *number)
{
    double sign = scan_sign(at);
    *number = 0;
    int digits = scan_digits(at, number);
    if (real) {
        int decimals = 0;
        if (**at == '.') {
            ++*at;
            decimals = scan_digits(at, number);
        }
        digits += decimals;
        double exponent = scan_exponent(at) - decimals;
        double power = 1;
        for (int i = (int) TIM_MIN(__builtin_fabs(exponent), 400); i > 0; i--)
            power *= 10;
        *number = exponent < 0 ? *number / power : *number * power;
    }
    *number *= sign;
    return digits > 0;
}

static int parse_number(const struct tim_setting_info *info, struct tim_word typed,
                        struct tim_setting_value *value)
{
    bool real = info->type == TIM_TYPE_REAL;
    double lowest = (double) info->lowest;
    double highest = (double) info->highest;
    const char *end = typed.text;
    double number = 0;
    bool found = scan_number(&end, real, &number);
    if (info->capped)
        number = TIM_MIN(number, highest);
    bool is_enough = real ? number > lowest || number == info->initial.real : number >= lowest;
    if (!(found && number <= highest && is_enough)) {
        WARN(info->variable, typed, "is not a %s %lld %s %lld, and is ignored",
             real ? "number above" : "whole number from", (long long) info->lowest,
             real ? "and up to" : "to", (long long) info->highest);
        return -EINVAL;
    }

    char digits[TIM_NUMBER_SIZE];
    struct tim_word usual = { digits, 0 };
    if (real) {
        value->real = number;
        usual.length = (int) (tim_format_real(digits, number) - digits);
    } else {
        value->integer = (int64_t) number;
        usual.length = (int) (tim_format_signed(digits, value->integer) - digits);
    }
    value->text = tim_settings_keep(usual);
    if (end == typed.text + typed.length)
        return 0;
    WARN(info->variable, typed, "is not a %snumber; using %.*s", real ? "" : "whole ", usual.length,
         usual.text);
    return -EINVAL;
}

bool tim_parse_percent(const char *text, double *percent)
{
    struct tim_word typed = tim_parse_trim(text);
    *percent = 0;
    if (is_listed(typed, "off"))
        return true;
    const char *end = typed.text;
    return scan_number(&end, true, percent) && end + (*end == '%') == typed.text + typed.length &&
           *percent > 0 && *percent <= 100;
}

static int parse_percent(const struct tim_setting_info *info, struct tim_word typed,
                         struct tim_setting_value *value)
{
    if (!tim_parse_percent(typed.text, &value->real)) {
        WARN(info->variable, typed, "is %s, and is ignored", TIM_NO_PERCENT);
        return -EINVAL;
    }
    value->text = tim_settings_keep(typed);
    return 0;
}

int tim_parse_setting(const struct tim_setting_info *info, const char *text,
                      struct tim_setting_value *value)
{
    TIM_QUIET_FLOATS;
    *value = (struct tim_setting_value){ 0 };
    if (info->type == TIM_TYPE_FLAG) {
        value->integer = !tim_parse_is_false(text);
        value->text = value->integer ? "on" : "off";
        return check_flag(info->variable, text);
    }
    struct tim_word typed = tim_parse_trim(text);
    if (info->type == TIM_TYPE_TEXT && !info->is_percent) {
        value->text = tim_settings_keep(typed);
        return 0;
    }
    if (typed.length == 0) /* as from VARIABLE=$UNSET in a script */
        return 0;
    if (info->is_percent)
        return parse_percent(info, typed, value);
    return info->type == TIM_TYPE_CHOICE ? parse_choice(info, typed, value)
                                         : parse_number(info, typed, value);
}
