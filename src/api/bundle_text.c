/* A bundle on one line. */
#include "api/bundle.h"

#include "api/core.h"
#include "base/merge_rule.h"
#include "base/number.h"
#include "os/cpu.h"
#include "os/file.h"
#include "os/process.h"
#include "settings/units.h"

#define LONGEST_PRINTED 2048

struct line {
    char *text;
    size_t size;
    size_t length; /* that all of it has */
};

static void append(struct line *line, const char *text)
{
    size_t length = strlen(text);
    if (line->length < line->size)
        *(char *) mempcpy(line->text + line->length, text,
                          TIM_MIN(length, line->size - 1 - line->length)) = '\0';
    line->length += length;
}

static void append_value(struct line *line, const struct tim_instance *member, uint32_t index)
{
    TIM_QUIET_FLOATS;
    const struct timemory_component *component = member->shown.component;
    const struct timemory_value *value = &component->values[index];
    struct tim_display display;
    tim_display_of(value, &display);
    char number[TIM_NUMBER_SIZE + 1];
    *(display.scientific ? tim_format_scientific : tim_format_fixed)(
        number, member->shown.result[index].real, display.decimals) = '\0';
    append(line, number);
    append(line, display.unit[0] ? " " : "");
    append(line, display.unit);
    append(line, " ");
    append(line, value->name ? tim_value_name(value) : tim_component_label(component));
}

static size_t describe(const struct tim_bundle_body *body, char *text, size_t size)
{
    struct line line = { text, text ? size : 0, 0 };
    append(&line, body ? ">>>  " : "");
    if (!body)
        return 0;
    append(&line, body->meter.label);
    const char *separator = " : ";
    uint64_t laps = 0;
    for (struct tim_instance *member = body->meter.first; member; member = member->next) {
        if (member->is_unlisted)
            continue;
        tim_instance_apply(member, TIMEMORY_GET, (struct tim_arguments){ 0 });
        laps = TIM_MAX(laps, member->shown.laps);
        for (uint32_t i = 0; i < member->shown.component->value_count; i++, separator = ", ") {
            append(&line, separator);
            append_value(&line, member, i);
        }
    }
    char number[TIM_NUMBER_SIZE + 1];
    *tim_format_unsigned(number, laps) = '\0';
    append(&line, " [laps: ");
    append(&line, number);
    append(&line, "]");
    return line.length;
}

size_t tim_api_bundle_format(struct timemory_bundle *bundle, char *text, size_t size)
{
    return describe(tim_bundle_body(bundle), text, size);
}

void tim_bundle_print(struct tim_bundle_body *body)
{
    char text[LONGEST_PRINTED];
    size_t length = TIM_MIN(describe(body, text, sizeof text), sizeof text - 1);
    for (size_t i = 0; i < length; i++)
        text[i] = (unsigned char) text[i] < ' ' ? '?' : text[i];
    text[length] = '\n';
    int fd = tim_flushed_stdout(false);
    if (fd >= 0)
        tim_file_write(fd, text, length + 1);
}
