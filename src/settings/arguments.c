#include "settings/arguments.h"

#include <errno.h>
#include <string.h>

#include "base/log.h"
#include "settings/config.h"
#include "settings/names.h"
#include "settings/parse.h"
#include "settings/variables.h"

#define OPTION_PREFIX "--timemory-"
#define PLACE "command line: "

struct option {
    struct tim_word name;
    const char *value; /* NULL unless it came after an equals sign */
};

static struct option split_option(const char *text)
{
    const char *end = strchrnul(text, '=');
    return (struct option){ { text, (int) (end - text) }, *end ? end + 1 : NULL };
}

static bool find_key(struct tim_word name, struct tim_key *key)
{
    char variable[TIM_VARIABLE_SIZE];
    tim_name_normalize(variable, name);
    if (tim_key_find(variable, key))
        return true;
    tim_name_warn_unknown(PLACE, name);
    return false;
}

static int lacks_value(struct tim_word name)
{
    tim_warn(PLACE "%.*s needs a value", name.length, name.text);
    return -EINVAL;
}

static int add_option(struct tim_batch *batch, struct tim_key key, struct option option)
{
    /* A reserved name may be that of a flag. */
    if (!option.value && key.info->type != TIM_TYPE_FLAG && !tim_key_is_reserved(key))
        return lacks_value(option.name);
    return tim_batch_add(batch, key, PLACE, option.value ? option.value : "on");
}

static int add_pairs(struct tim_batch *batch, const char *pairs)
{
    int result = 0;
    while (*(pairs += strspn(pairs, " \t\r\n"))) {
        struct tim_word word = { pairs, (int) strcspn(pairs, " \t\r\n") };
        pairs += word.length;
        const char *pair = tim_settings_keep(word);
        struct option option = split_option(pair ? pair : "");
        struct tim_key key;
        if (!find_key(option.name, &key) || add_option(batch, key, option) < 0)
            result = -EINVAL;
    }
    return result;
}

/* Advances *at to the option's last word. */
static int parse_option(char ***at, char **end, struct tim_batch *batch)
{
    struct option option = split_option(**at);
    bool is_pairs = tim_word_equals(option.name, tim_word_of(OPTION_PREFIX "args"));
    bool is_config = tim_word_equals(option.name, tim_word_of(OPTION_PREFIX "config")) ||
                     tim_word_equals(option.name, tim_word_of("-C"));
    struct tim_key key = { 0 };
    if (!is_pairs && !is_config && !find_key(option.name, &key))
        return -EINVAL;

    /* After a flag, a word such as input.dat is the program's. */
    const char *next = *at + 1 < end ? (*at)[1] : NULL;
    bool is_flag = key.info && key.info->type == TIM_TYPE_FLAG;
    if (!option.value && next && strncmp(next, "--", 2) != 0 && strcmp(next, "-C") != 0 &&
        (!is_flag || tim_parse_is_flag(next)))
        option.value = *++*at;

    if (key.info)
        return add_option(batch, key, option);
    if (!option.value)
        return lacks_value(option.name);
    return is_pairs ? add_pairs(batch, option.value) : tim_config_add_list(option.value);
}

int tim_arguments_parse(int *argc, char **argv, struct tim_batch *batch)
{
    if (*argc < 1)
        return 0;
    int result = 0;
    char **kept = argv + 1;
    char **end = argv + *argc;
    bool in_options = true;
    for (char **at = argv + 1; at < end; at++) {
        in_options = in_options && *at && strcmp(*at, "--") != 0;
        if (!in_options ||
            (strncmp(*at, OPTION_PREFIX, strlen(OPTION_PREFIX)) != 0 && strcmp(*at, "-C") != 0))
            *kept++ = *at;
        else if (parse_option(&at, end, batch) < 0)
            result = -EINVAL;
    }
    if (kept < end)
        *kept = NULL;
    *argc = (int) (kept - argv);
    return result;
}
