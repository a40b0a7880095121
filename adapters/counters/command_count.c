#include "counters/command.h"

#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "counters/command_papi.h"
#include "counters/perf_count.h"
#include "counters/perf_open.h"
#include "counters/postfix.h"

static struct counted {
    struct tim_event_total total;
    char postfix[sizeof((struct tim_event_formula *) 0)->postfix];
    double scale;
    size_t term_count;
    int fds[TIM_MOST_TERMS];
} counted[TIM_MOST_EVENTS];
static size_t counted_count;

static const char *translate(const char *name, struct tim_event_formula *formula, bool *is_of_papi)
{
    *formula = (struct tim_event_formula){ .term_count = 1, .postfix = "N0|" };
    const char *problem = tim_perf_parse(name, formula->terms);
    *is_of_papi = problem == tim_perf_unknown;
    if (!*is_of_papi)
        return problem;
    problem = tim_papi_translate(name, formula);
    /* PAPI's names are in capitals, or name their unit. */
    return problem && *name >= 'a' && !strstr(name, "::") ? tim_perf_unknown : problem;
}

/* Not as a group: then each counts even if they do not all fit. */
static const char *open_term(struct counted *event, struct tim_perf_event *term, pid_t child)
{
    const char *problem = tim_perf_probe(term);
    if (problem)
        return problem;
    term->attr.disabled = term->attr.enable_on_exec = term->attr.inherit = 1;
    term->attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    int fd = tim_perf_open(&term->attr, child, -1);
    if (fd < 0)
        return tim_perf_explain(fd);
    event->fds[event->term_count++] = fd;
    return NULL;
}

static const char *open_event(const char *name, pid_t child)
{
    static struct tim_event_formula formula;

    if (counted_count == TIM_MOST_EVENTS)
        return TIM_TOO_MANY_EVENTS;
    struct counted *event = &counted[counted_count];
    bool is_of_papi;
    const char *problem = translate(name, &formula, &is_of_papi);
    *event = (struct counted){ .scale = formula.terms->scale };
    for (size_t i = 0; !problem && i < formula.term_count; i++)
        problem = open_term(event, &formula.terms[i], child);
    snprintf(event->total.name, sizeof event->total.name, "%.*s", TIM_EVENT_NAME_SIZE - 1,
             is_of_papi ? name : formula.terms->name);
    event->total.is_time = !is_of_papi && tim_perf_is_time(formula.terms);
    memcpy(event->postfix, formula.postfix, sizeof event->postfix);

    bool is_kept = !problem;
    for (size_t i = 0; i < counted_count; i++)
        is_kept &= strcmp(counted[i].total.name, event->total.name) != 0;
    while (!is_kept && event->term_count > 0)
        close(event->fds[--event->term_count]);
    counted_count += is_kept;
    return problem;
}

void tim_events_open(const char *list, pid_t child, tim_event_complaint complain)
{
    for (char name[TIM_EVENT_NAME_SIZE]; tim_next_event_name(&list, name);) {
        const char *problem = open_event(name, child);
        if (problem)
            complain(name, problem);
    }
}

static const char *read_event(const struct counted *event, struct tim_event_total *total)
{
    *total = event->total;
    double terms[TIM_MOST_TERMS], amount;
    for (size_t i = 0; i < event->term_count; i++) {
        struct tim_perf_count count;
        if (syscall(SYS_read, (long) event->fds[i], &count, sizeof count) != sizeof count ||
            count.running == 0)
            return "it was never on a counter; name fewer events, or a longer command";
        terms[i] = (double) tim_perf_estimate(count, count);
        double off = 1 - (double) count.running / (double) count.enabled;
        total->multiplexed = off > total->multiplexed ? off : total->multiplexed;
    }
    if (!tim_postfix_evaluate(event->postfix, terms, event->term_count, &amount))
        return "it is a rate; name the counts that it comes from";
    total->amount = (int64_t) (amount * event->scale);
    return NULL;
}

size_t tim_events_read(struct tim_event_total totals[TIM_MOST_EVENTS], tim_event_complaint complain)
{
    size_t count = 0;
    for (size_t i = 0; i < counted_count; i++) {
        const char *problem = read_event(&counted[i], &totals[count]);
        if (problem)
            complain(counted[i].total.name, problem);
        count += !problem;
    }
    return count;
}
