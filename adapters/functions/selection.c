#include "selection.h"

#include <dlfcn.h>
#include <regex.h>
#include <string.h>

#include <timemory/settings.h>

#include "collections.h"
#include "demangle.h"
#include "orders.h"
#include "sources.h"

struct pattern {
    const char *text;
    regex_t compiled;
};

static struct pattern functions, excluded, libraries, modules, excluded_modules;
static bool takes_prepared;

static struct {
    __typeof__(regcomp) *compile;
    __typeof__(regexec) *execute;
    __typeof__(regerror) *explain;
} engine = { regcomp, regexec, regerror };

/* A program may define these names for another engine with another regex_t, as gpg does. */
static void use_engine_of_libc(void)
{
    void *libc = dlopen("libc.so.6", RTLD_LAZY | RTLD_NOLOAD);
    if (!libc) {
        dlerror();
        return;
    }
    engine.compile = (__typeof__(regcomp) *) dlsym(libc, "regcomp");
    engine.execute = (__typeof__(regexec) *) dlsym(libc, "regexec");
    engine.explain = (__typeof__(regerror) *) dlsym(libc, "regerror");
    dlclose(libc);
}

static bool read_pattern(struct pattern *pattern, const char *variable, const char *text)
{
    pattern->text = text;
    int error = *text ? engine.compile(&pattern->compiled, text, REG_EXTENDED | REG_NOSUB) : 0;
    if (error) {
        char reason[128];
        engine.explain(error, &pattern->compiled, reason, sizeof reason);
        tim_recorder->warn("no functions are measured: %s='%s' is not a regular expression: %s",
                           variable, text, reason);
    }
    return !error;
}

static bool read_setting(struct pattern *pattern, const char *setting)
{
    return read_pattern(pattern, setting, timemory_setting_get(setting));
}

static bool read_order(struct pattern *pattern, const char *variable)
{
    return read_pattern(pattern, variable, tim_order(variable));
}

static bool matches(const struct pattern *pattern, const char *text)
{
    return *pattern->text && text && engine.execute(&pattern->compiled, text, 0, NULL, 0) == 0;
}

bool tim_selection_read(bool serves_hooks)
{
    takes_prepared = serves_hooks;
    use_engine_of_libc();
    if (*tim_order(TIMEMORY_ORDER_MODULES) || *tim_order(TIMEMORY_ORDER_EXCLUDED_MODULES) ||
        *tim_order(TIMEMORY_ORDER_LISTING))
        tim_sources_prepare();
    return read_setting(&functions, "TIMEMORY_FUNCTIONS") &&
           read_setting(&excluded, "TIMEMORY_FUNCTIONS_EXCLUDE") &&
           read_setting(&libraries, "TIMEMORY_FUNCTIONS_LIBRARIES") &&
           read_order(&modules, TIMEMORY_ORDER_MODULES) &&
           read_order(&excluded_modules, TIMEMORY_ORDER_EXCLUDED_MODULES) &&
           tim_collections_read(tim_order(TIMEMORY_ORDER_COLLECTIONS));
}

static bool matches_object(const struct pattern *pattern, const struct tim_object *object)
{
    return matches(pattern, strchr(pattern->text, '/') ? object->path : object->name);
}

enum tim_interest tim_selection_interest(const struct tim_object *object)
{
    if (matches_object(&excluded_modules, object))
        return TIM_UNWANTED;
    if (*functions.text && (object->is_executable || matches_object(&libraries, object) ||
                            matches_object(&modules, object)))
        return TIM_WANTED;
    if (*modules.text || tim_collections_include_any())
        return TIM_IF_FOUND;
    return takes_prepared ? TIM_IF_PREPARED : TIM_UNWANTED;
}

struct verdict {
    bool is_matched;
    bool is_collected;
    bool is_excluded;
};

static void judge_name(struct verdict *verdict, const char *symbol, const char *name)
{
    verdict->is_matched |= !*functions.text || matches(&functions, name);
    verdict->is_collected |= tim_collections_include(symbol) || tim_collections_include(name);
    verdict->is_excluded |= matches(&excluded, name) || tim_collections_exclude(symbol) ||
                            tim_collections_exclude(name);
}

/* Demangling is a large part of the start, and mostly not needed. */
static void judge_symbol(struct verdict *verdict, const char *symbol)
{
    bool needs_name = (*functions.text && strcmp(functions.text, ".") != 0) || *excluded.text ||
                      *tim_order(TIMEMORY_ORDER_COLLECTIONS);
    char *demangled = needs_name ? tim_demangle(symbol) : NULL;
    judge_name(verdict, symbol, demangled ? demangled : symbol);
    free(demangled);
}

static bool wants(const struct tim_object *object, const struct tim_file *file,
                  const struct tim_routine *routine, struct verdict verdict)
{
    bool is_named =
        verdict.is_collected || (verdict.is_matched && *tim_order(TIMEMORY_ORDER_NAMED));
    bool is_in_modules =
        *modules.text ? matches_object(&modules, object) || matches(&modules, routine->source)
                      : verdict.is_collected || tim_selection_interest(object) != TIM_IF_FOUND;
    return (is_named || (verdict.is_matched && !tim_collections_include_any())) &&
           !verdict.is_excluded && is_in_modules && !matches(&excluded_modules, routine->source) &&
           tim_orders_allow(file, routine, is_named);
}

size_t tim_selection_mark(struct tim_object *object, const struct tim_file *file,
                          const tim_symbols *symbols)
{
    size_t count = 0;
    const struct tim_symbol *alias = symbols->items;
    for (size_t i = 0; i < object->routines.count; i++) {
        struct tim_routine *routine = &object->routines.items[i];
        struct verdict verdict = { 0 };
        judge_symbol(&verdict, routine->name);
        for (; alias < symbols->items + symbols->count && alias->address <= routine->address;
             alias++)
            if (alias->address == routine->address && alias->name &&
                tim_symbol_is_function(alias) && strcmp(alias->name, routine->name) != 0)
                judge_symbol(&verdict, alias->name);
        routine->is_selected = wants(object, file, routine, verdict);
        count += routine->is_selected;
    }
    return count;
}
