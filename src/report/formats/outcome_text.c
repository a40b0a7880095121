#include "report/formats/outcome_text.h"

#include <stdio.h>
#include <string.h>

struct tim_readable tim_readable_bytes(double bytes)
{
    return tim_readable_amount(&(struct timemory_value){ .quantity = TIMEMORY_QUANTITY_MEMORY },
                               bytes);
}

bool tim_outcome_is_success(const struct tim_outcome *outcome)
{
    return outcome->ending == TIM_ENDING_EXIT && outcome->code == 0;
}

static uint64_t failed_at_ns(const struct tim_outcome *outcome)
{
    if (tim_outcome_is_success(outcome))
        return UINT64_MAX;
    return outcome->ending == TIM_ENDING_UNKNOWN ? UINT64_MAX - 1 : (uint64_t) outcome->written_ns;
}

bool tim_outcome_failed_before(const struct tim_outcome *one, const struct tim_outcome *other)
{
    return failed_at_ns(one) < failed_at_ns(other);
}

struct tim_outcome tim_outcomes_total(const struct tim_outcome *const *outcomes, size_t count)
{
    struct tim_outcome total = *outcomes[0];
    const struct tim_outcome *earliest = outcomes[0];
    for (size_t i = 1; i < count; i++) {
        const struct tim_outcome *next = outcomes[i];
        if (tim_outcome_failed_before(next, earliest)) {
            earliest = next;
            total.ending = next->ending;
            total.code = next->code;
        }
        total.label = *total.label ? total.label : next->label;
        total.elapsed_ns = TIM_MAX(total.elapsed_ns, next->elapsed_ns);
        total.user_ns += next->user_ns;
        total.system_ns += next->system_ns;
        total.peak_bytes = TIM_MAX(total.peak_bytes, next->peak_bytes);
        total.delay_ns = TIM_MAX(total.delay_ns, next->delay_ns);
    }
    return total;
}

void tim_describe_ending(const struct tim_outcome *outcome, char text[TIM_OUTCOME_TEXT_SIZE])
{
    if (outcome->ending == TIM_ENDING_EXIT)
        snprintf(text, TIM_OUTCOME_TEXT_SIZE, "exit status %d", outcome->code);
    else if (outcome->ending == TIM_ENDING_SIGNAL)
        snprintf(text, TIM_OUTCOME_TEXT_SIZE, "killed by signal %d (%s)", outcome->code,
                 strsignal(outcome->code));
    else if (outcome->ending == TIM_ENDING_DETACHED)
        snprintf(text, TIM_OUTCOME_TEXT_SIZE, "detached");
    else if (outcome->ending == TIM_ENDING_GONE)
        snprintf(text, TIM_OUTCOME_TEXT_SIZE, "ended while attached");
    else
        snprintf(text, TIM_OUTCOME_TEXT_SIZE, "no end was seen");
}

void tim_describe_usage(const struct tim_outcome *outcome, char text[TIM_OUTCOME_TEXT_SIZE])
{
    struct tim_readable elapsed = tim_readable_duration((double) outcome->elapsed_ns);
    struct tim_readable user = tim_readable_duration((double) outcome->user_ns);
    struct tim_readable system = tim_readable_duration((double) outcome->system_ns);
    struct tim_readable both =
        tim_readable_duration((double) outcome->user_ns + (double) outcome->system_ns);
    struct tim_readable peak = tim_readable_bytes((double) outcome->peak_bytes);
    snprintf(
        text, TIM_OUTCOME_TEXT_SIZE,
        "%.20s %s elapsed, %.20s %s CPU (%.20s %s user, %.20s %s system), %.20s %s peak memory",
        elapsed.number, elapsed.unit, both.number, both.unit, user.number, user.unit, system.number,
        system.unit, peak.number, peak.unit);
}
