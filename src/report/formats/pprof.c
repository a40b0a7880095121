/* pprof's profile.proto. Each label is a function with one location, and each row a sample. */
#include <errno.h>
#include <stdlib.h>

#include "base/log.h"
#include "base/merge_rule.h"
#include "report/formats/format.h"
#include "report/formats/gzip.h"
#include "report/formats/metric.h"
#include "report/formats/owners.h"
#include "report/protobuf.h"

/* The fields of each message. */
enum {
    SAMPLE_TYPE = 1,
    SAMPLE,
    MAPPING,
    LOCATION,
    FUNCTION,
    STRING,
    TIME = 9,
    DURATION,
    DEFAULT_TYPE = 14
};
enum {
    SAMPLE_LOCATIONS = 1,
    SAMPLE_VALUES,
    SAMPLE_LABEL
};
enum {
    ID = 1,
    MAPPING_FILE = 5,
    MAPPING_HAS_FUNCTIONS = 7
};
enum {
    LOCATION_MAPPING = 2,
    LOCATION_LINE = 4
};

#define THE_MAPPING 1

struct writer {
    const struct tim_report *report;
    const struct timemory_component **components;
    struct tim_emitter *out;
    struct tim_message message;
    struct tim_labels strings; /* a note is one more than the index */
    bool *has_location;        /* by the note of the profile's label */
    size_t types;
};

/* Strings may come anywhere in the file, but not inside another message. */
static uint64_t string_of(struct writer *writer, const char *text)
{
    struct tim_label *label = tim_labels_add(&writer->strings, text, strlen(text));
    writer->message.lacks_memory |= !label;
    if (label && !label->note) {
        label->note = writer->strings.table.count;
        tim_message_text(&writer->message, STRING, text);
    }
    return label ? label->note - 1 : 0;
}

/* A type has its name and unit in fields 1 and 2, a label its key and text, a function its id and
 * name, and a line its function and number. */
static void write_pair(struct tim_message *message, uint32_t field, uint64_t first, uint64_t second)
{
    size_t start = tim_message_open(message, field);
    tim_message_whole(message, 1, first);
    tim_message_whole(message, 2, second);
    tim_message_close(message, start);
}

static bool is_exported(const struct writer *writer, const struct timemory_component *component,
                        uint32_t value)
{
    return tim_shape_values(writer->report->shape.components, component, NULL) >> value & 1 &&
           tim_metric_adds_up(component, value);
}

static void write_type(struct writer *writer, const char *name, const char *unit)
{
    uint64_t name_index = string_of(writer, name);
    write_pair(&writer->message, SAMPLE_TYPE, name_index, string_of(writer, unit));
    if (writer->types == 0)
        tim_message_whole(&writer->message, DEFAULT_TYPE, name_index);
}

static void write_types(struct writer *writer)
{
    for (const struct timemory_component **each = writer->components; *each; each++) {
        for (uint32_t value = 0; value < (*each)->value_count; value++) {
            if (!is_exported(writer, *each, value))
                continue;
            char name[TIM_METRIC_NAME_SIZE];
            uint32_t quantity = (*each)->values[value].quantity;
            write_type(writer, tim_metric_name(*each, value, name),
                       quantity == TIMEMORY_QUANTITY_TIME     ? "nanoseconds"
                       : quantity == TIMEMORY_QUANTITY_MEMORY ? "bytes"
                                                              : "count");
            writer->types++;
        }
    }
}

static void write_location(struct writer *writer, const struct tim_label *label)
{
    struct tim_message *message = &writer->message;
    if (writer->has_location[label->note])
        return;
    writer->has_location[label->note] = true;
    write_pair(message, FUNCTION, label->note, string_of(writer, label->text));
    size_t start = tim_message_open(message, LOCATION);
    tim_message_whole(message, ID, label->note);
    tim_message_whole(message, LOCATION_MAPPING, THE_MAPPING);
    write_pair(message, LOCATION_LINE, label->note, 0);
    tim_message_close(message, start);
}

static void write_sample(struct writer *writer, const struct tim_tree *tree, uint32_t row,
                         size_t type, double self)
{
    struct tim_message *message = &writer->message;
    char owner[TIM_OWNER_NAME_SIZE];
    uint64_t key = *tim_owner_name(tree, row, owner) ? string_of(writer, "owner") : 0;
    uint64_t name = key ? string_of(writer, owner) : 0;
    size_t sample = tim_message_open(message, SAMPLE);
    size_t list = tim_message_open(message, SAMPLE_LOCATIONS);
    for (uint32_t frame = row; frame; frame = tree->rows.items[frame].parent)
        tim_message_varint(message, tree->rows.items[frame].label->note);
    tim_message_close(message, list);
    list = tim_message_open(message, SAMPLE_VALUES);
    uint64_t amount = (uint64_t) tim_number_from_real(TIMEMORY_TYPE_INTEGER, self).integer;
    for (size_t i = 0; i < writer->types; i++)
        tim_message_varint(message, i == type ? amount : 0);
    tim_message_close(message, list);
    if (key)
        write_pair(message, SAMPLE_LABEL, key, name);
    tim_message_close(message, sample);
}

static size_t first_type_of(const struct writer *writer, const struct timemory_component *component)
{
    size_t type = 0;
    for (const struct timemory_component **each = writer->components; *each != component; each++)
        for (uint32_t value = 0; value < (*each)->value_count; value++)
            type += is_exported(writer, *each, value);
    return type;
}

static int write_samples(const struct tim_tree *tree, void *context)
{
    struct writer *writer = context;
    size_t type = first_type_of(writer, tree->component);
    for (uint32_t value = 0; value < tree->component->value_count; value++) {
        if (!is_exported(writer, tree->component, value))
            continue;
        double *selves = tim_metric_selves(tree, value);
        if (!selves)
            return -ENOMEM;
        for (uint32_t row = 0; !writer->out->error && (row = tim_tree_next(tree, row));) {
            write_location(writer, tree->rows.items[row].label);
            if (selves[row] > 0)
                write_sample(writer, tree, row, type, selves[row]);
            tim_message_flush(&writer->message, writer->out);
        }
        free(selves);
        type++;
    }
    return 0;
}

static void write_run(struct writer *writer)
{
    struct tim_message *message = &writer->message;
    const struct tim_profile *profile = writer->report->profile;
    char program[NAME_MAX + 1];
    uint64_t name = string_of(writer, tim_process_program(profile->processes.items, program));
    size_t start = tim_message_open(message, MAPPING);
    tim_message_whole(message, ID, THE_MAPPING);
    tim_message_whole(message, MAPPING_FILE, name);
    tim_message_whole(message, MAPPING_HAS_FUNCTIONS, true);
    tim_message_close(message, start);
    tim_message_whole(message, TIME, (uint64_t) profile->processes.items->started_ns);
    tim_message_whole(message, DURATION, (uint64_t) tim_profile_elapsed_ns(profile));
    tim_message_flush(message, writer->out);
}

static int write_profile(const void *report, struct tim_emitter *out)
{
    struct writer writer = { report, tim_report_components(report), out, .types = 0 };
    writer.has_location = calloc(writer.report->profile->labels.table.count + 1, sizeof(bool));
    int result = writer.components && writer.has_location ? 0 : -ENOMEM;
    if (result == 0) {
        string_of(&writer, "");
        write_types(&writer);
    }
    if (result == 0 && writer.types == 0) {
        tim_inform("pprof needs regions with a component that adds up, such as wall_clock");
        result = -ECANCELED;
    }
    if (result == 0) {
        write_run(&writer);
        result = tim_report_each_tree(report, write_samples, &writer);
    }
    free(writer.components);
    free(writer.has_location);
    tim_labels_free(&writer.strings);
    TIM_ARRAY_FREE(writer.message.bytes);
    return result;
}

static int write_pprof(const struct tim_report *report, struct tim_emitter *out)
{
    return tim_gzip(out, write_profile, report);
}

const struct tim_format tim_format_pprof = {
    .name = "pprof",
    .summary = "For pprof, and the services that take its profiles",
    .options = TIM_TAKES_COMPONENTS | TIM_TAKES_FILTERS | TIM_TAKES_GROUPS,
    .is_binary = true,
    .write = write_pprof,
};
