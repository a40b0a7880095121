#include "report/formats/overhead.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/json.h"
#include "profile/switched_off.h"
#include "profile/tree.h"
#include "report/formats/function_name.h"
#include "report/formats/members.h"
#include "report/formats/readable.h"

#define LEAST_PERCENT_OF_ONE_THREAD 1
#define LEAST_PERCENT_OF_SAMPLES 2
#define LEAST_DILUTION 1.5

double tim_overhead_percent(const struct tim_profile *profile)
{
    double overhead = 0, busy = 0;
    for (size_t i = 0; i < profile->processes.count; i++) {
        if (profile->processes.items[i].is_imported)
            return NAN;
        overhead += (double) profile->processes.items[i].overhead_ns;
        busy += (double) profile->processes.items[i].busy_ns;
    }
    return busy > 0 ? 100 * overhead / busy : 0;
}

/* Threads and processes that only wait make the mean small, yet the run is held up by the one that
 * works. 0 unless that makes a difference. */
static double percent_of_worst_thread(const struct tim_profile *profile)
{
    int64_t overhead = 0, elapsed = 0;
    for (size_t i = 0; i < profile->processes.count; i++) {
        overhead = TIM_MAX(overhead, profile->processes.items[i].worst_thread_overhead_ns);
        elapsed = TIM_MAX(elapsed, profile->processes.items[i].elapsed_ns);
    }
    double percent = elapsed > 0 ? 100 * (double) overhead / (double) elapsed : 0;
    return percent >= LEAST_PERCENT_OF_ONE_THREAD &&
                   percent >= LEAST_DILUTION * tim_overhead_percent(profile)
               ? percent
               : 0;
}

/* Unlike the estimate, this does not shrink when threads wait, and covers every kind of hook. */
static double percent_of_samples(const struct tim_profile *profile)
{
    double own = 0, all = 0;
    for (size_t i = 0; i < profile->components.count; i++) {
        const struct timemory_component *component = profile->components.items[i];
        struct tim_tree tree;
        if (strcmp(component->name, "sampled_cpu") != 0 ||
            tim_tree_merge(&tree, profile, component, TIM_MERGE_ALL, false) < 0)
            continue;
        for (uint32_t row = 1; row < tree.rows.count; row++) {
            struct tim_figures figures;
            tim_tree_figures(&tree, row, 0, &figures);
            all += figures.self;
            if (strcmp(tree.rows.items[row].label->text, TIM_OWN_CODE_LABEL) == 0)
                own += figures.self;
        }
        tim_tree_free(&tree);
    }
    return all > 0 ? 100 * own / all : 0;
}

void tim_describe_overhead(const struct tim_profile *profile, char text[TIM_OVERHEAD_TEXT_SIZE])
{
    double worst = percent_of_worst_thread(profile);
    snprintf(text, TIM_OVERHEAD_TEXT_SIZE, "%.16s (estimated)%s%.16s%s",
             tim_readable_percent(tim_overhead_percent(profile)).number, worst ? ", but " : "",
             worst ? tim_readable_percent(worst).number : "", worst ? " on one thread" : "");
    double sampled = percent_of_samples(profile);
    if (sampled >= LEAST_PERCENT_OF_SAMPLES)
        snprintf(text + strlen(text), TIM_OVERHEAD_TEXT_SIZE - strlen(text),
                 "; %.16s of the sampled CPU time", tim_readable_percent(sampled).number);
}

static const char *reason_of(const struct tim_switched_off *one)
{
    return one->reason == TIM_OFF_FOR_BUDGET    ? "budget"
           : one->reason == TIM_OFF_BY_THROTTLE ? "throttle"
                                                : "other";
}

int tim_overhead_json(struct tim_emitter *out, const struct tim_profile *profile)
{
    tim_member_real(out, "overhead_percent", tim_overhead_percent(profile));
    double worst = percent_of_worst_thread(profile);
    if (worst)
        tim_member_real(out, "worst_thread_overhead_percent", worst);
    tim_switched_off_list list = { 0 };
    int result = tim_switched_off_gather(profile, &list);
    for (size_t i = 0; result == 0 && i < list.count; i++) {
        const struct tim_switched_off *one = &list.items[i];
        tim_emit_text(out, i == 0 ? ",\n \"switched_off\": [\n  " : ",\n  ");
        tim_emit_text(out, "{\"function\": ");
        tim_json_string(out, one->function->text);
        tim_member_text(out, "reason", reason_of(one));
        tim_member_real(out, "after", (double) one->after_ns / 1e9);
        tim_member_count(out, "processes", one->processes);
        tim_emit_text(out, i + 1 == list.count ? "}]" : "}");
    }
    TIM_ARRAY_FREE(list);
    return result;
}

bool tim_has_switched_off(const struct tim_profile *profile)
{
    for (size_t i = 0; i < profile->processes.count; i++)
        if (profile->processes.items[i].switched_off)
            return true;
    return false;
}

static void write_note(const struct tim_terminal *terminal, const tim_switched_off_list *list,
                       const char *lead)
{
    size_t for_budget = 0;
    for (size_t i = 0; i < list->count; i++)
        for_budget += list->items[i].reason == TIM_OFF_FOR_BUDGET;
    bool is_one = list->count == 1;
    const char *its = is_one ? "its" : "their";
    tim_terminal_paragraph(terminal, lead,
                           "%s function%s switched off %s: %s counts are partial, and the rest of "
                           "%s time is in %s callers.%s",
                           tim_readable_count(list->count).number, is_one ? " was" : "s were",
                           for_budget == list->count ? "to stay within the budget"
                           : for_budget              ? "by the budget or the throttle"
                                                     : "by the throttle",
                           its, its, its, for_budget ? " --budget off keeps every call." : "");
}

static void write_names(const struct tim_terminal *terminal, const tim_switched_off_list *list,
                        size_t most)
{
    for (size_t i = 0; i < TIM_MIN(list->count, most); i++) {
        struct tim_readable after = tim_readable_duration((double) list->items[i].after_ns);
        char when[2 * TIM_NUMBER_SIZE];
        int width = snprintf(when, sizeof when, "  after %5s %-3s ", after.number, after.unit);
        tim_emit_text(terminal->out, when);
        tim_terminal_write_function(terminal, list->items[i].function, terminal->width - width);
        tim_emit_char(terminal->out, '\n');
    }
    if (most > 0 && list->count > most)
        tim_terminal_paragraph(terminal, "  ", "and %s more; --format json has them all.",
                               tim_readable_count(list->count - most).number);
}

int tim_text_switched_off(const struct tim_terminal *terminal, const struct tim_profile *profile,
                          const char *lead, size_t most_names)
{
    tim_switched_off_list list = { 0 };
    int result = tim_switched_off_gather(profile, &list);
    if (result == 0 && list.count > 0) {
        write_note(terminal, &list, lead);
        write_names(terminal, &list, most_names);
    }
    TIM_ARRAY_FREE(list);
    return result;
}
