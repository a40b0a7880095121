#include "report/metadata.h"

#include <stdio.h>
#include <stdlib.h>

#include <timemory/version.h>

#include "base/json.h"
#include "base/spelling.h"
#include "os/clock.h"
#include "revision.h"
#include "settings/launch.h"
#include "settings/names.h"
#include "settings/user_metadata.h"
#include "settings/variables.h"

void tim_metadata_gather(struct tim_metadata *metadata)
{
    tim_machine_describe(&metadata->machine);
    tim_clock_local(tim_launch_time(), &metadata->launch);
}

static void write_key(struct tim_emitter *out, const char *key)
{
    tim_json_string(out, key);
    tim_emit_char(out, ':');
}

static void write_value(struct tim_emitter *out, enum tim_setting_type type,
                        struct tim_setting_value value)
{
    if (type == TIM_TYPE_FLAG)
        tim_json_bool(out, value.integer);
    else if (type == TIM_TYPE_INTEGER)
        tim_json_signed(out, value.integer);
    else if (type == TIM_TYPE_REAL)
        tim_json_real(out, value.real);
    else
        tim_json_string(out, value.text);
}

/* The members of `info`. */
struct facts {
    struct tim_emitter *emitter;
    const char *comma;
};

static void write_fact(struct facts *out, const char *key, enum tim_setting_type type,
                       struct tim_setting_value value)
{
    tim_emit_text(out->emitter, out->comma);
    out->comma = ",";
    write_key(out->emitter, key);
    write_value(out->emitter, type, value);
}

/* These two give way to the program's value for the key. */
static void write_own_text(struct facts *out, const char *key, const char *text)
{
    if (!tim_user_metadata_has(key))
        write_fact(out, key, TIM_TYPE_TEXT, (struct tim_setting_value){ .text = text ? text : "" });
}

static void write_own_integer(struct facts *out, const char *key, int64_t number)
{
    if (!tim_user_metadata_has(key))
        write_fact(out, key, TIM_TYPE_INTEGER, (struct tim_setting_value){ .integer = number });
}

static void write_machine(struct facts *out, const struct tim_machine *machine)
{
    write_own_text(out, "CPU_MODEL", machine->model);
    write_own_text(out, "CPU_VENDOR", machine->vendor);
    write_own_text(out, "CPU_FEATURES", machine->features);
    write_own_integer(out, "CPU_FREQUENCY", machine->megahertz);
    write_own_integer(out, "HW_CONCURRENCY", machine->processors);
    write_own_integer(out, "HW_PHYSICAL_CPU", machine->cores);
    write_own_integer(out, "HW_L1_CACHE_SIZE", machine->cache_bytes[0]);
    write_own_integer(out, "HW_L2_CACHE_SIZE", machine->cache_bytes[1]);
    write_own_integer(out, "HW_L3_CACHE_SIZE", machine->cache_bytes[2]);
}

static void write_info(struct facts *out, const struct tim_metadata *metadata)
{
    /* 3.3's keys, for its readers. No variable of the user's is recorded. */
    static const char *const variables[] = { "HOME", "PWD", "SHELL", "USER" };

    write_machine(out, &metadata->machine);
    for (size_t i = 0; i < TIM_COUNT_OF(variables); i++)
        write_own_text(out, variables[i], "");

    const struct tm *launch = &metadata->launch;
    char text[48];
    snprintf(text, sizeof text, "%02d/%02d/%02d", launch->tm_mon + 1, launch->tm_mday,
             launch->tm_year % 100);
    write_own_text(out, "LAUNCH_DATE", text);
    snprintf(text, sizeof text, "%02d:%02d", launch->tm_hour, launch->tm_min);
    write_own_text(out, "LAUNCH_TIME", text);

    write_own_text(out, "TIMEMORY_GIT_DESCRIBE", TIM_GIT_DESCRIBE);
    write_own_text(out, "TIMEMORY_GIT_REVISION", TIM_GIT_REVISION);
    write_own_text(out, "TIMEMORY_API", "tim::project::timemory");
    write_own_text(out, "TIMEMORY_VERSION", TIMEMORY_VERSION_STRING);

    struct tim_user_metadatum datum;
    for (size_t cursor = 0; tim_user_metadata_next(&cursor, &datum);)
        write_fact(out, datum.key, datum.type, datum.value);
}

/* A setting's name, in lower case and with `separator` between its words. */
static void write_name(struct tim_emitter *out, const char *name, char separator)
{
    char *at = tim_emit_room(out, strlen(name));
    for (; *name; name++)
        *at++ = *name == '_' ? separator : tim_lower(*name);
    out->at = at;
}

static void write_setting(struct tim_emitter *out, struct tim_key key)
{
    static const char *const data_types[] = {
        [TIM_TYPE_FLAG] = "bool",   [TIM_TYPE_INTEGER] = "long",  [TIM_TYPE_REAL] = "double",
        [TIM_TYPE_TEXT] = "string", [TIM_TYPE_CHOICE] = "string",
    };
    static const char *const origins[] = {
        [TIM_FROM_LISTED_FILE] = "config",      [TIM_FROM_ADDED_FILE] = "config",
        [TIM_FROM_PROGRAM_DEFAULT] = "program", [TIM_FROM_ENVIRONMENT] = "environment",
        [TIM_FROM_PROGRAM] = "program",
    };

    const struct tim_setting_info *info = key.info;
    const char *name = info->variable + strlen(TIM_VARIABLE_PREFIX);
    write_key(out, info->variable);
    tim_emit_text(out, "{\"name\":\"");
    write_name(out, name, '_');
    tim_emit_text(out, "\",\"environ\":");
    tim_json_string(out, info->variable);
    tim_emit_text(out, ",\"description\":");
    tim_json_string(out, info->description);
    tim_emit_text(out, ",\"count\":-1,\"max_count\":1,\"cmdline\":[\"--timemory-");
    write_name(out, name, '-');
    tim_emit_text(out, "\"],\"data_type\":\"");
    tim_emit_text(out, data_types[info->type]);
    tim_emit_text(out, "\",\"initial\":");
    write_value(out, info->type, info->initial);
    tim_emit_text(out, ",\"value\":");
    write_value(out, info->type, tim_key_value(key));
    /* As a config file, this tells a chosen value from the same one by default. */
    if (tim_key_origin(key) != TIM_FROM_DEFAULT) {
        tim_emit_text(out, ",\"origin\":");
        tim_json_string(out, origins[tim_key_origin(key)]);
    }
    tim_emit_text(out, "},");
}

/* Each variable as `before`, its name, `between`, its value and `after`. */
static void write_variables(struct tim_emitter *out, const char *before, const char *between,
                            const char *after)
{
    const char *name;
    const char *value;
    const char *comma = "";
    for (size_t cursor = 0; tim_settings_next_variable(&cursor, &name, &value);) {
        if (strcmp(name, TIM_OPEN_MPI_KEY) == 0)
            continue;
        tim_emit_text(out, comma);
        comma = ",";
        tim_emit_text(out, before);
        tim_json_escaped(out, name, strlen(name));
        tim_emit_text(out, between);
        tim_json_escaped(out, value, strlen(value));
        tim_emit_text(out, after);
    }
}

static void write_settings(struct tim_emitter *out)
{
    for (enum tim_setting setting = 0; setting < TIM_SETTING_COUNT; setting++)
        write_setting(out, tim_key_of_setting(setting));
    struct tim_key key;
    for (size_t cursor = 0; tim_key_next_added(&cursor, &key);)
        if (!tim_key_is_reserved(key) && tim_key_origin(key) != TIM_FROM_DEFAULT)
            write_setting(out, key);
    tim_emit_text(out, "\"command_line\":[");
    const char *const *arguments = tim_launch_arguments();
    for (size_t i = 0; arguments[i]; i++) {
        tim_emit_text(out, i ? "," : "");
        tim_json_string(out, arguments[i]);
    }
    tim_emit_text(out, "],\"environment\":[");
    write_variables(out, "\"", "=", "\"");
    tim_emit_char(out, ']');
}

static void write_files(struct tim_emitter *out, const struct tim_written_file *files,
                        const char *kind)
{
    const char *label = NULL;
    write_key(out, kind);
    tim_emit_char(out, '[');
    for (const struct tim_written_file *file = files; file; file = file->next) {
        if (strcmp(file->kind, kind) != 0)
            continue;
        if (file->label != label) {
            tim_emit_text(out, label ? "]},{" : "{");
            label = file->label;
            write_key(out, "key");
            tim_json_string(out, label);
            tim_emit_text(out, ",\"value\":[");
        } else {
            tim_emit_char(out, ',');
        }
        tim_json_string(out, file->path);
    }
    tim_emit_text(out, label ? "]}]" : "]");
}

void tim_write_metadata_member(const struct tim_metadata *metadata, struct tim_emitter *out)
{
    tim_emit_text(out, "\"metadata\":{\"info\":{");
    write_info(&(struct facts){ out, "" }, metadata);
    tim_emit_text(out, "},\"settings\":{");
    write_settings(out);
    tim_emit_text(out, "},\"output\":{");
    write_files(out, metadata->files, "json");
    tim_emit_char(out, ',');
    write_files(out, metadata->files, "text");
    if (tim_setting_flag(TIM_SETTING_XML_OUTPUT)) {
        tim_emit_char(out, ',');
        write_files(out, metadata->files, "xml");
    }
    tim_emit_text(out, "},\"environment\":[");
    write_variables(out, "{\"key\":\"", "\",\"value\":\"", "\"}");
    tim_emit_text(out, "]}");
}

void tim_write_metadata(const struct tim_metadata *metadata, struct tim_emitter *out)
{
    tim_emit_text(out, "{\"timemory\":{");
    tim_write_metadata_member(metadata, out);
    tim_emit_text(out, "}}\n");
}
