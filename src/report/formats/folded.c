/* Folded stacks, as flamegraph.pl and speedscope read them: a path and its self, a line each. */
#include <errno.h>
#include <stdlib.h>

#include "base/log.h"
#include "base/number.h"
#include "report/formats/format.h"
#include "report/formats/metric.h"
#include "report/formats/owners.h"
#include "report/formats/path.h"

/* Ends the walk over the components with 1. */
static int write_stacks(const struct tim_tree *tree, void *context)
{
    struct tim_emitter *out = context;
    uint32_t value = tim_tree_first_shown(tree);
    while (value < tree->component->value_count &&
           !(tim_tree_shows(tree, value) && tim_metric_adds_up(tree->component, value)))
        value++;
    if (value == tree->component->value_count)
        return 0;
    double *selves = tim_metric_selves(tree, value);
    if (!selves)
        return -ENOMEM;
    bool is_real = tree->component->values[value].type == TIMEMORY_TYPE_REAL;
    struct tim_path path = { 0 };
    for (uint32_t row = 0; (row = tim_path_next(&path, tree, row, out));) {
        char owner[TIM_OWNER_NAME_SIZE];
        if (selves[row] <= 0)
            continue;
        tim_emit_text(out, tim_owner_name(tree, row, owner));
        tim_emit_bytes(out, ";", *owner != '\0');
        tim_folded_path(out, &path);
        tim_emit_char(out, ' ');
        out->at =
            tim_format_fixed(tim_emit_room(out, TIM_NUMBER_SIZE), selves[row], is_real ? 9 : 0);
        tim_emit_char(out, '\n');
    }
    free(selves);
    return 1;
}

static int write_folded(const struct tim_report *report, struct tim_emitter *out)
{
    int result = tim_report_each_tree(report, write_stacks, out);
    if (result == 0)
        tim_inform("stacks need regions with a component that adds up, such as wall_clock");
    return result == 0 ? -ECANCELED : TIM_MIN(result, 0);
}

const struct tim_format tim_format_folded = {
    .name = "folded",
    .summary = "Stacks of one component, for flamegraph.pl and speedscope",
    .options = TIM_TAKES_COMPONENTS | TIM_TAKES_FILTERS | TIM_TAKES_GROUPS,
    .write = write_folded,
};
