#include "selection.h"

#include <regex.h>
#include <string.h>

#include <timemory/settings.h>

#include "demangle.h"

struct pattern {
    const char *text;
    regex_t compiled;
};

static struct pattern functions;
static struct pattern libraries;

static bool read_pattern(struct pattern *pattern, const char *setting)
{
    pattern->text = timemory_setting_get(setting);
    int error =
        *pattern->text ? regcomp(&pattern->compiled, pattern->text, REG_EXTENDED | REG_NOSUB) : 0;
    if (error) {
        char reason[128];
        regerror(error, &pattern->compiled, reason, sizeof reason);
        tim_recorder->warn("no functions are measured: %s='%s' is not a regular expression: %s",
                           setting, pattern->text, reason);
    }
    return !error;
}

static bool matches(const struct pattern *pattern, const char *text)
{
    return *pattern->text && regexec(&pattern->compiled, text, 0, NULL, 0) == 0;
}

bool tim_selection_read(void)
{
    return read_pattern(&functions, "TIMEMORY_FUNCTIONS") &&
           read_pattern(&libraries, "TIMEMORY_FUNCTIONS_LIBRARIES");
}

bool tim_selection_wants_object(const struct tim_object *object)
{
    return object->is_executable ||
           matches(&libraries, strchr(libraries.text, '/') ? object->path : object->name);
}

static bool wants_name(const char *symbol)
{
    if (strcmp(functions.text, ".") == 0)
        return true;
    char *demangled = tim_demangle(symbol);
    bool is_wanted = matches(&functions, demangled ? demangled : symbol);
    free(demangled);
    return is_wanted;
}

size_t tim_selection_mark(struct tim_object *object, const tim_symbols *symbols)
{
    size_t count = 0;
    const struct tim_symbol *alias = symbols->items;
    for (size_t i = 0; i < object->routines.count; i++) {
        struct tim_routine *routine = &object->routines.items[i];
        routine->is_selected = wants_name(routine->name);
        for (; alias < symbols->items + symbols->count && alias->address <= routine->address;
             alias++)
            if (!routine->is_selected && alias->address == routine->address && alias->name &&
                tim_symbol_is_function(alias) && strcmp(alias->name, routine->name) != 0)
                routine->is_selected = wants_name(alias->name);
        count += routine->is_selected;
    }
    return count;
}
