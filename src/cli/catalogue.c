#include "cli/catalogue.h"

#include <dlfcn.h>
#include <inttypes.h>

#include <timemory/component.h>
#include <timemory/settings.h>
#include <timemory/tag.h>
#include <timemory/unstable.h>

#include "base/log.h"
#include "base/merge_rule.h"
#include "base/spelling.h"
#include "counters/command.h"
#include "os/tool.h"
#include "settings/describe.h"

struct column {
    const char *heading; /* NULL ends a list */
    unsigned detail;     /* 0: always shown */
};

static const char *enabled_by_user;

void tim_catalogue_open(void)
{
    enabled_by_user = timemory_setting_get("enabled");
    /* Unlike timemory_setting_set, an option overrides the environment before initialization. */
    timemory_settings_parse_arguments(&(int){ 2 },
                                      (char *[]){ "timemory", "--timemory-enabled=off", NULL });
    timemory_component_next(NULL);
}

static bool is_shown(const struct column *column, unsigned details)
{
    return !column->detail || column->detail & details;
}

static void add_columns(struct tim_listing *listing, const struct column *columns, unsigned details)
{
    for (; columns->heading; columns++)
        if (is_shown(columns, details))
            tim_listing_add_column(listing, columns->heading);
}

/* `cells` has one for each of `columns`, shown or not. */
static void add_row(struct tim_listing *listing, const struct column *columns, unsigned details,
                    const char *const *cells)
{
    struct tim_listing_row row = { 0 };
    for (int shown = 0; columns->heading; columns++, cells++)
        if (is_shown(columns, details))
            row.cells[shown++] = *cells;
    tim_listing_add_row(listing, &row);
}

static const char *truth(bool value)
{
    return value ? "true" : "false";
}

static const char *append_words(struct tim_listing *listing, const char *text, const char *words)
{
    for (struct tim_word word; tim_word_next(&words, &word);)
        text = tim_listing_format(listing, "%s, %.*s", text, word.length, word.text);
    return text;
}

/* In capitals, with one underscore for each "::". */
static const char *prefixed_name(struct tim_listing *listing, const char *prefix, const char *name)
{
    char capitals[256];
    size_t length = 0;
    for (; *name && length < sizeof capitals; name++)
        if (name[0] != ':' || name[1] != ':')
            capitals[length++] = (char) (*name == ':' ? '_' : tim_upper(*name));
    return tim_listing_format(listing, TIM_VARIABLE_PREFIX "%s%.*s", prefix, (int) length,
                              capitals);
}

static const char *value_type(struct tim_listing *listing,
                              const struct timemory_component *component)
{
    static const char *const names[] = { [TIMEMORY_TYPE_INTEGER] = "int64_t",
                                         [TIMEMORY_TYPE_UNSIGNED] = "uint64_t",
                                         [TIMEMORY_TYPE_REAL] = "double" };
    if (component->value_count == 0) /* without its adapter, a component's values are unknown */
        return timemory_component_unavailable(component) ? "" : "void";

    const char *first = names[tim_type_of(&component->values[0])];
    const char *each = first;
    bool alike = true;
    for (uint32_t i = 1; i < component->value_count; i++) {
        const char *name = names[tim_type_of(&component->values[i])];
        each = tim_listing_format(listing, "%s, %s", each, name);
        alike = alike && name == first;
    }
    return alike && component->value_count > 1
               ? tim_listing_format(listing, "%s[%" PRIu32 "]", first, component->value_count)
               : each;
}

void tim_list_components(struct tim_listing *listing, unsigned details)
{
    static const struct column columns[] = {
        { "COMPONENT", 0 },
        { "AVAILABLE", TIM_DETAIL_STATE },
        { "VALUE_TYPE", TIM_DETAIL_TYPE },
        { "ENUMERATION", TIM_DETAIL_ENUMERATOR },
        { "C++/PYTHON NAME", TIM_DETAIL_LANGUAGES },
        { "STRING_IDS", TIM_DETAIL_NAMES },
        { "FILENAME", TIM_DETAIL_LABEL },
        { "DESCRIPTION", TIM_DETAIL_DESCRIPTION },
        { "TAGS", TIM_DETAIL_TAGS },
        { "REASON", TIM_DETAIL_REASON },
        { 0 },
    };
    add_columns(listing, columns, details);
    for (const struct timemory_component *it = NULL; (it = timemory_component_next(it));) {
        const char *reason = timemory_component_unavailable(it);
        bool is_builtin = it->enumerator <= TIMEMORY_WRITTEN_CHAR_idx;
        const char *cells[] = {
            it->name,
            truth(!reason),
            value_type(listing, it),
            is_builtin
                ? prefixed_name(listing, "", it->enumerator_name ? it->enumerator_name : it->name)
                : tim_listing_format(listing, "%" PRId32, it->enumerator),
            is_builtin ? it->name : "",
            append_words(listing, it->name, it->aliases),
            it->label ? it->label : it->name,
            it->description,
            it->tags ? it->tags + strspn(it->tags, " ") : "",
            reason,
        };
        add_row(listing, columns, details, cells);
    }
}

static const char *list_choices(struct tim_listing *listing, const struct tim_choice *choice)
{
    const char *text = "";
    for (; choice->name; choice++)
        text = append_words(
            listing, tim_listing_format(listing, "%s%s%s", text, *text ? "; " : "", choice->name),
            choice->aliases);
    return text;
}

static const char *accepted_values(struct tim_listing *listing, const struct tim_setting_info *info)
{
    switch (info->type) {
    case TIM_TYPE_FLAG:
        return "true; false";
    case TIM_TYPE_INTEGER:
        return info->capped ? tim_listing_format(listing, "%" PRId64 " or more", info->lowest)
                            : tim_listing_format(listing, "%" PRId64 " to %" PRId64, info->lowest,
                                                 info->highest);
    case TIM_TYPE_REAL:
        return tim_listing_format(listing, "above %" PRId64, info->lowest);
    case TIM_TYPE_CHOICE:
        return list_choices(listing, info->choices);
    default:
        return info->is_percent ? "above 0, up to 100; off" : "text";
    }
}

static const char *default_value(const struct tim_setting_info *info)
{
    return info->type == TIM_TYPE_FLAG ? truth(info->initial.integer) : info->initial.text;
}

void tim_list_settings(struct tim_listing *listing, unsigned details)
{
    static const struct column columns[] = {
        { "ENVIRONMENT VARIABLE", 0 },
        { "VALUE", TIM_DETAIL_STATE },
        { "VALUE_TYPE", TIM_DETAIL_TYPE },
        { "DEFAULT", TIM_DETAIL_TYPE },
        { "DESCRIPTION", TIM_DETAIL_DESCRIPTION },
        { 0 },
    };
    add_columns(listing, columns, details);
    for (enum tim_setting setting = 0; setting < TIM_SETTING_COUNT; setting++) {
        const struct tim_setting_info *info = tim_setting_describe(setting);
        const char *value =
            setting == TIM_SETTING_ENABLED ? enabled_by_user : timemory_setting_get(info->variable);
        const char *cells[] = { info->variable, value, accepted_values(listing, info),
                                default_value(info), info->description };
        add_row(listing, columns, details, cells);
    }
    tim_listing_sort(listing);
}

static bool is_listed(const struct tim_listing *listing, const char *name)
{
    for (size_t i = 0; i < listing->rows.count; i++)
        if (strcasecmp(listing->rows.items[i].cells[0], name) == 0)
            return true;
    return false;
}

void tim_list_tags(struct tim_listing *listing, unsigned details)
{
    static const struct column columns[] = {
        { "TAG", 0 },
        { "ENABLED", TIM_DETAIL_STATE },
        { "ENVIRONMENT VARIABLE", 0 },
        { 0 },
    };
    add_columns(listing, columns, details);
    for (const struct timemory_component *it = NULL; (it = timemory_component_next(it));) {
        const char *tags = it->tags;
        for (struct tim_word word; tim_item_next(&tags, TIM_TAG_SEPARATORS, &word);) {
            const char *tag = tim_listing_format(listing, "%.*s", word.length, word.text);
            if (!is_listed(listing, tag))
                add_row(listing, columns, details,
                        (const char *[]){ tag, truth(timemory_tag_is_enabled(tag)),
                                          prefixed_name(listing, "TAG_", tag) });
        }
    }
    tim_listing_sort(listing);
}

static const struct column counter_columns[] = {
    { "HARDWARE COUNTER", 0 },
    { "AVAILABLE", TIM_DETAIL_STATE },
    { "COMPONENT", TIM_DETAIL_REASON },
    { "SUMMARY", 0 },
    { 0 },
};

struct counter_table {
    struct tim_listing *listing;
    unsigned details;
};

static void add_counter(void *context, const char *name, const char *component, const char *summary)
{
    const struct counter_table *table = context;
    add_row(table->listing, counter_columns, table->details,
            (const char *[]){ tim_listing_format(table->listing, "%s", name), truth(true),
                              component, tim_listing_format(table->listing, "%s", summary) });
}

static void explain_absence(const char *kind, const char *problem)
{
    tim_inform("no %s are listed: %s", kind, problem);
}

static void add_gpu_metric(void *context, const char *name, const char *summary)
{
    add_counter(context, name, "cupti_counters", summary);
}

/* A machine without NVIDIA's driver needs no explanation. */
static void add_gpu_metrics(struct counter_table *table)
{
    if (timemory_component_unavailable(timemory_component_find("cupti_counters")))
        return;
    timemory_metric_lister list = (timemory_metric_lister) dlsym(
        tim_tool_open("libtimemory-cuda.so"), "timemory_gpu_metrics");
    const char *problem = list ? list(add_gpu_metric, table) : NULL;
    if (problem)
        explain_absence("GPU metrics", problem);
}

void tim_list_counters(struct tim_listing *listing, unsigned details)
{
    struct counter_table table = { listing, details };
    add_columns(listing, counter_columns, details);
    tim_events_visit(add_counter, &table, explain_absence);
    add_gpu_metrics(&table);
}

int tim_write_starter_config(const struct tim_terminal *terminal)
{
    struct tim_emitter *out = terminal->out;
    tim_emit_text(out, "## timemory reads this file if it is ~/.timemory.cfg, or named in "
                       "TIMEMORY_CONFIG_FILE.\n"
                       "## Each setting is at its default. To change one, take away its '#'.\n"
                       "## The environment overrides this file.\n");
    struct tim_listing tags = { 0 };
    tim_list_tags(&tags, 0);
    for (enum tim_setting setting = 0; setting < TIM_SETTING_COUNT; setting++) {
        if (setting == TIM_SETTING_CONFIG_FILE || setting == TIM_SETTING_SUPPRESS_CONFIG)
            continue; /* too late, once a file is being read */
        const struct tim_setting_info *info = tim_setting_describe(setting);
        const char *value = default_value(info);
        tim_emit_text(out, tim_listing_format(&tags, "\n## %s\n## Values: %s\n# %s =%s%s\n",
                                              info->description, accepted_values(&tags, info),
                                              info->variable, *value ? " " : "", value));
    }

    tim_emit_text(out, "\n## A tag switches all the components and markers that carry it.\n");
    for (size_t i = 0; i < tags.rows.count; i++) {
        const char *variable = tags.rows.items[i].cells[1];
        tim_emit_text(out, "# ");
        tim_terminal_write(terminal, variable, strlen(variable), INT_MAX);
        tim_emit_text(out, " = true\n");
    }
    int error = tags.error;
    tim_listing_free(&tags);
    return error;
}
