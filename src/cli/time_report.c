/* timem's report, on stderr. */
#include "cli/time.h"

#include <unistd.h>

#include "base/emit.h"
#include "base/number.h"
#include "cli/time_metrics.h"

#define INDENT 4
#define USUAL_WIDTH 16

static void print_line(struct tim_emitter *out, const char *label,
                       const struct tim_time_shown *shown)
{
    const struct tim_display *display = &shown->display;
    char text[TIM_NUMBER_SIZE];
    char *end = shown->is_count ? tim_format_signed(text, (int64_t) shown->number)
                : display->scientific
                    ? tim_format_scientific(text, shown->number, display->decimals)
                    : tim_format_fixed(text, shown->number, display->decimals);
    int width = display->width ? display->width : USUAL_WIDTH;
    tim_emit_repeat(out, ' ', (size_t) (INDENT + TIM_MAX(width - (end - text), 0)));
    tim_emit_bytes(out, text, (size_t) (end - text));
    tim_emit_text(out, shown->is_count ? "" : " ");
    tim_emit_text(out, display->unit);
    tim_emit_char(out, ' ');
    tim_emit_text(out, label);
    tim_emit_char(out, '\n');
}

static void print_events(struct tim_emitter *out, const struct tim_time_events *events)
{
    for (size_t i = 0; i < events->count; i++) {
        const struct tim_event_total *event = &events->items[i];
        char label[sizeof event->name + 48];
        int length = snprintf(label, sizeof label, "%s", event->name);
        if (event->multiplexed > 0)
            snprintf(label + length, sizeof label - (size_t) length,
                     " (estimated: %.0f %% multiplexed)", 100 * event->multiplexed);
        struct tim_time_shown shown = tim_time_shown_of_event(event);
        print_line(out, label, &shown);
    }
}

void tim_time_print(const char *title, const char *remark, const struct tim_time_result *result)
{
    const struct tim_time_sample *totals = &result->totals;
    struct tim_emitter out;
    if (tim_emit_to_descriptor(&out, STDERR_FILENO) != 0)
        return;
    tim_emit_text(&out, "\n[");
    for (const char *at = title; *at; at++)
        tim_emit_char(&out, (unsigned char) *at < ' ' || *at == '\x7f' ? '?' : *at);
    tim_emit_text(&out, "]> Measurement totals");
    tim_emit_text(&out, remark);
    tim_emit_text(&out, ":\n");
    for (const struct tim_time_metric *metric = tim_time_metrics; metric < tim_time_metrics_end;
         metric++) {
        struct tim_time_shown shown = tim_time_shown_of(metric, totals);
        if (metric->label && tim_time_is_known(metric, totals))
            print_line(&out, metric->label, &shown);
    }
    print_events(&out, &result->events);
    tim_emit_char(&out, '\n');
    tim_emit_close(&out);
}
