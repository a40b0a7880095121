/* The part of component_json.h that runs for each row. */
#include "report/component_json.h"

#include <math.h>

#include "base/json.h"
#include "base/merge_rule.h"
#include "base/number.h"
#include "os/clock.h"
#include "report/repeat.h"

#define FIGURE(field) offsetof(struct tim_figures, field)

void tim_json_begin_value(const struct timemory_component *component, struct tim_emitter *out,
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

void tim_json_end_values(const struct timemory_component *component, struct tim_emitter *out)
{
    if (tim_lists_values(component))
        tim_emit_char(out,
                      component->flags & (TIMEMORY_JSON_PAIR | TIMEMORY_JSON_NUMBERED) ? '}' : ']');
}

void tim_json_amount(struct tim_emitter *out, double amount)
{
    if (__builtin_fabs(amount) < 0x1p63 && amount == (double) (int64_t) amount)
        tim_json_signed(out, (int64_t) amount);
    else
        tim_json_real(out, amount);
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
        tim_json_begin_value(component, out, value);
        tim_json_real(out, in_display_units(view, value, figure));
    }
    tim_json_end_values(component, out);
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
        tim_json_begin_value(component, out, value);
        const struct timemory_value *described = &component->values[value];
        if (tim_has_whole_total(described)) {
            /* An exclusive total may be below zero, even of an unsigned value. */
            tim_json_whole(out, figures->exact_total,
                           figures->total > 0 && described->type == TIMEMORY_TYPE_UNSIGNED);
        } else if (described->rule != TIMEMORY_RULE_RATIO || tim_weighs_laps(component)) {
            tim_json_real(out, figures->total);
        } else if (tim_lists_values(component)) {
            tim_json_amount(out, figures->denominator);
        } else {
            tim_emit_text(out, "{\"first\":");
            tim_json_amount(out, figures->numerator);
            tim_emit_text(out, ",\"second\":");
            tim_json_amount(out, figures->denominator);
            tim_emit_char(out, '}');
        }
    }
    tim_json_end_values(component, out);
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
            tim_json_amount(out, view->figures[value].denominator);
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
        tim_emit_text(out, "\"entry\":{" TIM_JSON_VERSION "\"laps\":");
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
        tim_emit_text(out, TIM_JSON_VERSION);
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
