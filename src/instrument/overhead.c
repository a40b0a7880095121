/* Each thread earns a share of its CPU time and spends it on calls. Whenever it has spent another
 * quantum, the call at hand is a sample, so functions are sampled in proportion to their cost.
 * While the thread overspends, a sample whose laps are short for what they cost is a strike against
 * its function. The bar for "short" follows the median of the samples, so the worst go first, and
 * it rises for as long as that is not enough. */
#include "instrument/overhead.h"

#include "instrument/function.h"
#include "instrument/switched_off.h"
#include "record/frames.h"
#include "record/ticks.h"
#include "settings/settings.h"

/* The process starts with the budget of this much time, so that a short one keeps every call. */
#define ALLOWANCE_NS 2e8
/* A thread saves up that of this much at most. */
#define SAVINGS_NS 2e9
/* A call that took longer to record was probably preempted. */
#define DEAREST_CALL_NS 2e5
/* A thread in debt aims at this part of the budget, and so pays the debt off. */
#define REPAYING_SHARE 0.8
#define RECENT_SAMPLES 16
#define STRIKES 3
#define LOWEST_BAR 4 /* a mean lap over the cost of a call */
#define BAR_STEP 1.06
/* A row has to be merged and written at the end. Its price rises with the size of the tree, so that
 * a tree which never stops growing takes only the cube root of the time in memory. */
#define ROW_NS 5000
#define ROWS_PER_PRICE_STEP 20000

static uint64_t allowance_taken_ns;

static double price_of_row(const struct tim_thread *self)
{
    double steps =
        1 + (double) (self->index_count + self->single_lap_nodes.count) / ROWS_PER_PRICE_STEP;
    return ROW_NS * steps * steps;
}

/* CPU time, since waiting earns nothing: threads that take turns would each spend the whole run's
 * budget, and so would processes that share a core. */
static double take_elapsed_ns(struct tim_account *account)
{
    int64_t now = tim_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    /* The clock starts again in a forked child, and in the next thread to have this tree. */
    int64_t elapsed = now >= account->cpu_ns ? now - account->cpu_ns : now;
    account->cpu_ns = now;
    return (double) elapsed;
}

static bool is_overspending(struct tim_account *account, double budget)
{
    double spent = account->unsettled_ns;
    double earned = budget * take_elapsed_ns(account);
    account->unsettled_ns = 0;
    account->credit_ns = TIM_MIN(account->credit_ns + earned, budget * SAVINGS_NS) - spent;
    account->recent_excess_ns +=
        spent - REPAYING_SHARE * earned - account->recent_excess_ns / RECENT_SAMPLES;
    if (account->credit_ns < 0 && (double) TIM_LOAD(allowance_taken_ns) < budget * ALLOWANCE_NS) {
        TIM_FETCH_ADD(allowance_taken_ns, (uint64_t) -account->credit_ns);
        account->credit_ns = 0;
    }
    return account->credit_ns < 0 && account->recent_excess_ns > 0;
}

/* 0 if the call has no row of its own. */
static uint64_t laps_of_row(const struct tim_call_cost *cost)
{
    return cost->node && !(tim_set_by_id(cost->node->set)->key.scope & TIM_SCOPE_OVERFLOW)
               ? cost->node->cells[0].sequence / 2
               : 0;
}

static double mean_ticks(const struct tim_call_cost *cost)
{
    uint64_t laps = laps_of_row(cost);
    return laps ? (double) cost->node->cells[0].cell.sum.whole / (double) laps : (double) cost->lap;
}

static bool is_throttled(const struct tim_call_cost *cost, double ns_per_tick)
{
    uint64_t count = TIM_LOAD(tim_function_options.throttle_count);
    return count && laps_of_row(cost) >= count &&
           mean_ticks(cost) * ns_per_tick < (double) TIM_LOAD(tim_function_options.throttle_ns);
}

static bool is_over_budget(struct tim_thread *self, struct tim_function *function,
                           const struct tim_call_cost *cost, double budget, double ns_per_tick)
{
    struct tim_account *account = &self->account;
    double inlined_ns = (double) cost->inlined * ns_per_tick;
    double quantum_ns = TIM_IDS_PER_BATCH * inlined_ns;
    double own_ns = TIM_MIN((double) cost->own * ns_per_tick, DEAREST_CALL_NS) +
                    (cost->made_row ? price_of_row(self) : 0);
    account->unsettled_ns += own_ns + (cost->stands_for_batch ? quantum_ns : 0);
    if (account->unsettled_ns < quantum_ns)
        return false;

    bool overspends = is_overspending(account, budget);
    double call_ns = cost->stands_for_batch && own_ns < quantum_ns ? inlined_ns : own_ns;
    double bar = TIM_MAX(account->bar, LOWEST_BAR);
    bool is_short = mean_ticks(cost) * ns_per_tick < bar * call_ns;
    account->bar = overspends && !is_short ? bar * BAR_STEP : bar / BAR_STEP;
    return overspends && is_short && TIM_FETCH_ADD(function->strikes, 1) + 1 >= STRIKES;
}

void tim_overhead_note_cost(struct tim_thread *self, struct tim_link *link,
                            const struct tim_call_cost *cost)
{
    double budget = tim_setting_real(TIM_SETTING_BUDGET) / 100;
    if (budget <= 0)
        return;
    struct tim_function *function = tim_function_of(link);
    double ns_per_tick = tim_ticks_rate(tim_ticks());
    if (is_over_budget(self, function, cost, budget, ns_per_tick))
        tim_switch_off(self, function, TIM_OFF_FOR_BUDGET);
    else if (is_throttled(cost, ns_per_tick))
        tim_switch_off(self, function, TIM_OFF_BY_THROTTLE);
}
