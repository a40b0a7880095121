#include "report/component_json.h"

#include <math.h>

#include "base/json.h"
#include "base/merge_rule.h"
#include "base/number.h"
#include "base/spelling.h"
#include "os/clock.h"
#include "report/repeat.h"

#define VERSION "\"cereal_class_version\":0,"
#define FIGURE(field) offsetof(struct tim_figures, field)

/* Writes what precedes one of a component's values. A single value stands alone. */
static void begin_value(const struct timemory_component *component, struct tim_emitter *out,
                        uint32_t value)
{
    if (!tim_lists_values(component))
        return;
    if (component->flags & TIMEMORY_JSON_PAIR && component->value_count == 2) {
        tim_emit_text(out, value ? ",\"second\":" : "{\"first\":");
    } else if (component->flags & (TIMEMORY_JSON_PAIR | TIMEMORY_JSON_NUMBERED)) {
        tim_emit_text(out, value ? ",\"value" : "{\"value");
        tim_json_unsigned(out, value);
        tim_emit_text(out, "\":");
    } else {
        tim_emit_char(out, value ? ',' : '[');
    }
}

static void end_values(const struct timemory_component *component, struct tim_emitter *out)
{
    if (tim_lists_values(component))
        tim_emit_char(out,
                      component->flags & (TIMEMORY_JSON_PAIR | TIMEMORY_JSON_NUMBERED) ? '}' : ']');
}

/* Without a fraction where it has none, as 3.3's integers are written. */
static void write_amount(struct tim_emitter *out, double amount)
{
    if (__builtin_fabs(amount) < 0x1p63 && amount == (double) (int64_t) amount)
        tim_json_signed(out, (int64_t) amount);
    else
        tim_json_real(out, amount);
}

static void write_in_lower_case(struct tim_emitter *out, const char *name)
{
    char text[128];
    size_t length = strnlen(name, sizeof text);
    for (size_t i = 0; i < length; i++)
        text[i] = tim_lower(name[i]);
    tim_json_escaped(out, text, length);
}

struct word {
    const char *text;
    size_t length;
};

static bool precedes(struct word first, struct word second)
{
    int order = memcmp(first.text, second.text, TIM_MIN(first.length, second.length));
    return order < 0 || (order == 0 && first.length < second.length);
}

/* The name or alias that follows `previous` in sorted order; empty after the last. */
static struct word next_id(const struct timemory_component *component, struct word previous)
{
    struct word next = { "", 0 };
    const char *lists[] = { component->name, component->aliases };
    for (size_t i = 0; i < TIM_COUNT_OF(lists); i++) {
        for (const char *at = lists[i]; *(at += strspn(at, " "));) {
            struct word word = { at, strcspn(at, " ") };
            if (precedes(previous, word) && (!next.length || precedes(word, next)))
                next = word;
            at += word.length;
        }
    }
    return next;
}

static void write_properties(const struct timemory_component *component, struct tim_emitter *out)
{
    tim_emit_text(out, "\"properties\":{" VERSION "\"value\":");
    tim_json_signed(out, component->enumerator);
    tim_emit_text(out, ",\"enum\":");
    tim_json_string(out, component->enumerator_name);
    tim_emit_text(out, ",\"id\":");
    tim_json_string(out, component->name);
    tim_emit_text(out, ",\"ids\":[");
    const char *opening = "\"";
    for (struct word id = { "", 0 }; (id = next_id(component, id)).length; opening = ",\"") {
        tim_emit_text(out, opening);
        tim_json_escaped(out, id.text, id.length);
        tim_emit_char(out, '"');
    }
    tim_emit_text(out, "]}");
}

/* A list whatever shape the values have, since Hatchet names its columns by the items. */
static void write_type(const struct timemory_component *component, struct tim_emitter *out)
{
    if (!tim_lists_values(component)) {
        tim_json_string(out, component->label);
        return;
    }
    for (uint32_t value = 0; value < component->value_count; value++) {
        tim_emit_char(out, value ? ',' : '[');
        tim_json_string(out, component->values[value].name);
    }
    tim_emit_char(out, ']');
}

static void write_units(const struct tim_view *view, struct tim_emitter *out)
{
    const struct timemory_component *component = view->tree.component;
    tim_emit_text(out, ",\"unit_value\":");
    for (uint32_t value = 0; value < component->value_count; value++) {
        begin_value(component, out, value);
        bool percentage = component->values[value].quantity == TIMEMORY_QUANTITY_FRACTION;
        write_amount(out, percentage ? 1 : view->displays[value].unit_size);
    }
    end_values(component, out);
    tim_emit_text(out, ",\"unit_repr\":");
    for (uint32_t value = 0; value < component->value_count; value++) {
        begin_value(component, out, value);
        tim_json_string(out, view->displays[value].unit);
    }
    end_values(component, out);
}

/* No reader can know how values behave that the user chose. */
static void write_merges(const struct timemory_component *component, struct tim_emitter *out)
{
    if (!tim_weighs_laps(component) || !(component->flags & TIMEMORY_CHOSEN_VALUES))
        return;
    tim_emit_text(out, ",\"merge\":");
    for (uint32_t value = 0; value < component->value_count; value++) {
        const struct timemory_value *described = &component->values[value];
        begin_value(component, out, value);
        tim_json_string(out, described->rule == TIMEMORY_RULE_RATIO   ? "weighted"
                             : described->merge == TIMEMORY_MERGE_MAX ? "max"
                             : described->merge == TIMEMORY_MERGE_MIN ? "min"
                                                                      : "sum");
    }
    end_values(component, out);
}

static uint64_t threads_of_first_rank(const struct tim_profile *profile)
{
    const struct tim_process *processes = profile->processes.items;
    uint64_t threads = 0;
    for (size_t i = 0; i < profile->processes.count && processes[i].rank == processes->rank; i++)
        threads += processes[i].stands_for ? processes[i].threads : 0;
    return threads;
}

TIM_COLD void tim_json_component_header(const struct tim_view *view, struct tim_emitter *out)
{
    const struct timemory_component *component = view->tree.component;
    uint64_t threads = threads_of_first_rank(view->tree.profile);
    tim_emit_char(out, '"');
    write_in_lower_case(out, component->enumerator_name);
    tim_emit_text(out, "\":{");
    write_properties(component, out);
    tim_emit_text(out, ",\"type\":");
    write_type(component, out);
    tim_emit_text(out, ",\"description\":");
    tim_json_string(out, component->description);
    write_units(view, out);
    write_merges(component, out);
    tim_emit_text(out, ",\"thread_scope_only\":");
    tim_json_bool(out, component->flags & TIMEMORY_KEEP_THREADS_APART);
    tim_emit_text(out, ",\"thread_count\":");
    tim_json_unsigned(out, threads);
    tim_emit_text(out, ",\"mpi_size\":");
    tim_json_unsigned(out, view->ranks);
    tim_emit_text(out, ",\"upcxx_size\":1,\"process_count\":");
    tim_json_unsigned(out, view->ranks);
    tim_emit_text(out, ",\"num_ranks\":");
    tim_json_unsigned(out, view->ranks);
    tim_emit_text(out, ",\"concurrency\":");
    tim_json_unsigned(out, threads);
    tim_emit_char(out, ',');
}

void tim_json_load_row(const struct tim_view *view, uint32_t row)
{
    for (uint32_t value = 0; value < view->tree.component->value_count; value++)
        tim_view_figures(view, row, value, &view->figures[value]);
}

/* A row of one lap has its total in six places, so the text of the first value's total is kept. */
struct measurement {
    const struct tim_view *view;
    struct tim_emitter *out;
    double total;
    size_t total_length;
    char total_text[TIM_NUMBER_SIZE];
};

/* The most that a 64-bit integer or a real number takes. A copy of a fixed size is inlined. */
#define LONGEST_NUMBER 32

static double in_display_units(const struct tim_view *view, uint32_t value, size_t figure)
{
    double raw = *(const double *) ((const char *) &view->figures[value] + figure);
    double unit = view->displays[value].unit_size;
    return raw / (figure == FIGURE(sum_of_squares) ? unit * unit : unit);
}

static void write_several(const struct tim_view *view, struct tim_emitter *out, size_t figure)
{
    const struct timemory_component *component = view->tree.component;
    for (uint32_t value = 0; value < component->value_count; value++) {
        begin_value(component, out, value);
        tim_json_real(out, in_display_units(view, value, figure));
    }
    end_values(component, out);
}

TIM_INLINE void write_figure(const struct measurement *measurement, const char *key, size_t figure)
{
    const struct tim_view *view = measurement->view;
    struct tim_emitter *out = measurement->out;
    tim_emit_text(out, key);
    if (tim_lists_values(view->tree.component)) {
        write_several(view, out, figure);
        return;
    }
    double number = in_display_units(view, 0, figure);
    if (number == measurement->total) {
        memcpy(tim_emit_room(out, LONGEST_NUMBER), measurement->total_text, LONGEST_NUMBER);
        out->at += measurement->total_length;
    } else {
        tim_json_real(out, number);
    }
}

/* A ratio's raw form is its two sums. Beside other values, as with a rate beside its amount, it is
 * the denominator alone. */
static void write_raw(const struct tim_view *view, struct tim_emitter *out)
{
    const struct timemory_component *component = view->tree.component;
    for (uint32_t value = 0; value < component->value_count; value++) {
        const struct tim_figures *figures = &view->figures[value];
        begin_value(component, out, value);
        const struct timemory_value *described = &component->values[value];
        if (tim_has_whole_total(described)) {
            /* An exclusive total may be below zero, even of an unsigned value. */
            tim_json_whole(out, figures->exact_total,
                           figures->total > 0 && described->type == TIMEMORY_TYPE_UNSIGNED);
        } else if (described->rule != TIMEMORY_RULE_RATIO || tim_weighs_laps(component)) {
            tim_json_real(out, figures->total);
        } else if (tim_lists_values(component)) {
            write_amount(out, figures->denominator);
        } else {
            tim_emit_text(out, "{\"first\":");
            write_amount(out, figures->numerator);
            tim_emit_text(out, ",\"second\":");
            write_amount(out, figures->denominator);
            tim_emit_char(out, '}');
        }
    }
    end_values(component, out);
}

/* As in "1.500 MB read_bytes, 3.000 MB/sec read_rate". */
static TIM_COLD void write_sentence(const struct tim_view *view, struct tim_emitter *out)
{
    const struct timemory_component *component = view->tree.component;
    for (uint32_t value = 0; value < component->value_count; value++) {
        const struct tim_display *display = &view->displays[value];
        tim_emit_text(out, value ? ", " : "\"");
        out->at = tim_format_displayed(tim_emit_room(out, TIM_NUMBER_SIZE),
                                       in_display_units(view, value, FIGURE(total)), display);
        const char *words[] = { display->unit, component->values[value].name };
        for (size_t i = 0; i < TIM_COUNT_OF(words); i++) {
            const char *word = words[i] + strspn(words[i], " ");
            tim_emit_bytes(out, " ", *word != '\0');
            tim_json_escaped(out, word, strlen(word));
        }
    }
    tim_emit_char(out, '"');
}

/* One for all of a row's weighted means. Without it, rows could not be merged again. */
static void write_weight(const struct tim_view *view, struct tim_emitter *out)
{
    const struct timemory_component *component = view->tree.component;
    for (uint32_t value = 0; tim_weighs_laps(component) && value < component->value_count;
         value++) {
        if (component->values[value].rule == TIMEMORY_RULE_RATIO) {
            tim_emit_text(out, ",\"weight\":");
            write_amount(out, view->figures[value].denominator);
            return;
        }
    }
}

static void write_totals(const struct measurement *measurement)
{
    const struct tim_view *view = measurement->view;
    struct tim_emitter *out = measurement->out;
    tim_emit_text(out, ",\"value\":");
    struct tim_emit_mark raw = tim_emit_mark(out);
    write_raw(view, out);
    if (!(view->tree.component->flags & TIMEMORY_JSON_NO_ACCUM) &&
        !tim_emit_again(out, raw, ",\"accum\":"))
        write_raw(view, out);
    write_weight(view, out);
    write_figure(measurement, ",\"repr_data\":", FIGURE(total));
    if (!tim_lists_values(view->tree.component)) {
        write_figure(measurement, ",\"repr_display\":", FIGURE(total));
    } else {
        tim_emit_text(out, ",\"repr_display\":");
        write_sentence(view, out);
    }
}

static void write_statistics(const struct measurement *measurement, uint64_t laps)
{
    write_figure(measurement, "\"sum\":", FIGURE(lap_sum));
    tim_emit_text(measurement->out, ",\"count\":");
    tim_json_unsigned(measurement->out, laps);
    write_figure(measurement, ",\"min\":", FIGURE(min));
    write_figure(measurement, ",\"max\":", FIGURE(max));
    write_figure(measurement, ",\"sqr\":", FIGURE(sum_of_squares));
    write_figure(measurement, ",\"mean\":", FIGURE(mean));
    write_figure(measurement, ",\"stddev\":", FIGURE(stddev));
}

void tim_json_measurement(const struct tim_view *view, struct tim_emitter *out,
                          const struct tim_row *row, unsigned options)
{
    const struct timemory_component *component = view->tree.component;
    bool instant =
        component->value_count == 1 && component->values[0].quantity == TIMEMORY_QUANTITY_INSTANT;
    struct measurement measurement = { .view = view, .out = out };
    double total = in_display_units(view, 0, FIGURE(total));
    measurement.total = isfinite(total) ? total : NAN; /* which equals no number */
    measurement.total_length =
        (size_t) (tim_format_real(measurement.total_text, total) - measurement.total_text);

    if (options & TIM_FIRST_IN_FILE)
        tim_emit_text(out, "\"entry\":{" VERSION "\"laps\":");
    else
        tim_emit_text(out, "\"entry\":{\"laps\":");
    tim_json_unsigned(out, row->count);
    if (instant) {
        tim_emit_text(out, ",\"time_since_epoch\":");
        tim_json_signed(out, view->figures->exact_total / TIM_NS_PER_SECOND);
    } else {
        write_totals(&measurement);
    }

    tim_emit_text(out, "},\"stats\":{");
    if (options & TIM_FIRST_IN_FILE)
        tim_emit_text(out, VERSION);
    if (!(component->flags & TIMEMORY_HIDE_STATISTICS)) {
        write_statistics(&measurement, row->count);
    } else {
        if (options & TIM_ALWAYS_SUM && !instant)
            write_figure(&measurement, "\"sum\":", FIGURE(lap_sum));
        else
            tim_emit_text(out, "\"sum\":{}");
        tim_emit_text(out,
                      ",\"count\":0,\"min\":{},\"max\":{},\"sqr\":{},\"mean\":{},\"stddev\":{}");
    }
    tim_emit_char(out, '}');
}
