#include "report/formats/shape.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/log.h"
#include "base/spelling.h"
#include "report/formats/metric.h"

#define NAME_SEPARATORS ",;" /* a value's name may have spaces */

static uint64_t values_named(struct tim_word name, const struct timemory_component *component)
{
    bool is_whole = tim_word_equals(name, tim_word_of("all")) ||
                    tim_word_equals(name, tim_word_of(component->name)) ||
                    tim_word_equals(name, tim_word_of(component->label));
    const char *aliases = component->aliases;
    for (struct tim_word alias; tim_word_next(&aliases, &alias);)
        is_whole |= tim_word_equals(name, alias);
    uint64_t values = 0;
    char full[TIM_METRIC_NAME_SIZE];
    for (uint32_t value = 0; value < component->value_count; value++)
        if (is_whole || tim_word_equals(name, tim_word_of(tim_metric_name(component, value, full))))
            values |= UINT64_C(1) << value;
    return values;
}

uint64_t tim_shape_values(const char *list, const struct timemory_component *component,
                          size_t *place)
{
    uint64_t values = 0;
    size_t before = 0;
    list = list ? list : "all";
    for (struct tim_word name; tim_item_next(&list, NAME_SEPARATORS, &name); before += !values)
        values |= values_named(name, component);
    if (place)
        *place = before;
    return values;
}

bool tim_shape_check_components(const char *list, const struct tim_profile *profile)
{
    for (struct tim_word name; list && tim_item_next(&list, NAME_SEPARATORS, &name);) {
        char known[512] = "", full[TIM_METRIC_NAME_SIZE];
        bool is_known = tim_word_equals(name, tim_word_of("all"));
        for (size_t i = 0; i < profile->components.count; i++) {
            const struct timemory_component *component = profile->components.items[i];
            is_known |= values_named(name, component) != 0;
            for (uint32_t value = 0; value < component->value_count; value++)
                snprintf(known + strlen(known), sizeof known - strlen(known), "%s%s",
                         *known ? ", " : "", tim_metric_name(component, value, full));
        }
        if (!is_known) {
            tim_inform("the profile has no component '%.*s'; it has %s", name.length, name.text,
                       *known ? known : "none");
            return false;
        }
    }
    return true;
}

bool tim_shape_check_one_metric(const char *list, const struct tim_profile *profile,
                                const char *user)
{
    size_t names = 0, components = 0;
    struct tim_word name;
    for (const char *rest = list; tim_item_next(&rest, NAME_SEPARATORS, &name);)
        names++;
    bool is_instant = false;
    for (size_t i = 0; i < profile->components.count; i++) {
        const struct timemory_component *component = profile->components.items[i];
        if (tim_shape_values(list, component, NULL)) {
            components++;
            is_instant = tim_metric_kind(component, 0) == TIM_METRIC_INSTANT;
        }
    }
    const char *problem = names > 1 || components > 1 ? "compares one component at a time"
                          : is_instant                ? "compares amounts, not a time of day"
                                                      : NULL;
    if (problem)
        tim_inform("%s %s", user, problem);
    return !problem;
}

struct keyed_row {
    double key;
    const char *name; /* if that is the key */
    uint32_t row;
};

static double key_of(const struct tim_tree *tree, uint32_t row, enum tim_sort_key sort)
{
    uint32_t value = tim_tree_first_shown(tree);
    struct tim_figures figures;
    tim_tree_figures(tree, row, value, &figures);
    double key = sort == TIM_SORT_TOTAL   ? tim_metric_size(tree, row, value)
                 : sort == TIM_SORT_SELF  ? figures.self
                 : sort == TIM_SORT_COUNT ? (double) tree->rows.items[row].count
                 : sort == TIM_SORT_MEAN  ? figures.mean
                 : sort == TIM_SORT_MAX   ? figures.max
                 : sort == TIM_SORT_P99   ? tim_tree_percentile(tree, row, value, 0.99)
                                          : 0;
    return isnan(key) ? -INFINITY : key;
}

static int compare_keys(const void *first, const void *second)
{
    const struct keyed_row *a = first, *b = second;
    int order = a->name ? strcmp(a->name, b->name) : (a->key < b->key) - (a->key > b->key);
    return order ? order : (a->row > b->row) - (a->row < b->row);
}

static int sort_rows(struct tim_tree *tree, enum tim_sort_key sort)
{
    struct tim_row *rows = tree->rows.items;
    struct keyed_row *keyed = calloc(tree->rows.count, sizeof *keyed);
    if (!keyed)
        return -ENOMEM;
    for (uint32_t parent = 0; parent < tree->rows.count; parent++) {
        size_t count = 0;
        for (uint32_t row = rows[parent].first_child; row; row = rows[row].next_sibling)
            keyed[count++] =
                (struct keyed_row){ key_of(tree, row, sort),
                                    sort == TIM_SORT_NAME ? rows[row].label->text : NULL, row };
        qsort(keyed, count, sizeof *keyed, compare_keys);
        for (rows[parent].first_child = 0; count-- > 0;) {
            rows[keyed[count].row].next_sibling = rows[parent].first_child;
            rows[parent].first_child = keyed[count].row;
        }
    }
    free(keyed);
    return 0;
}

/* Each label is tried once. False without memory. */
static bool hide_unmatched(const struct tim_shape *shape, struct tim_tree *tree)
{
    enum {
        UNTRIED,
        MATCHED,
        MISSED
    };
    TIM_ARRAY(char) verdicts = { 0 };
    struct tim_row *rows = tree->rows.items;
    bool has_memory = true;
    for (struct tim_row *row = rows + 1; row < rows + tree->rows.count; row++) {
        if (!(has_memory = TIM_ARRAY_RESERVE(verdicts, row->label->note + 1) && verdicts.items))
            break;
        char *verdict = &verdicts.items[row->label->note];
        if (*verdict == UNTRIED)
            *verdict = regexec(shape->match, row->label->text, 0, NULL, 0) ? MISSED : MATCHED;
        row->is_hidden = shape->outline == TIM_OUTLINE_CALLERS && row->parent
                             ? rows[row->parent].is_hidden
                             : *verdict == MISSED;
    }
    TIM_ARRAY_FREE(verdicts);
    return has_memory;
}

int tim_shape_apply(const struct tim_shape *shape, struct tim_tree *tree)
{
    if (!tim_shape_changes_rows(shape))
        return 0;
    if (shape->match && !hide_unmatched(shape, tree))
        return -ENOMEM;
    uint32_t value = tim_tree_first_shown(tree);
    double least = shape->least_percent / 100 * tim_metric_whole(tree, value);
    for (uint32_t row = 1; row < tree->rows.count; row++)
        tree->rows.items[row].is_hidden |=
            (shape->levels && tree->rows.items[row].depth >= shape->levels) ||
            (least > 0 && fabs(tim_metric_size(tree, row, value)) < least);
    tim_tree_drop_hidden_rows(tree);

    bool has_self = tim_metric_kind(tree->component, value) <= TIM_METRIC_SAMPLED &&
                    !tree->profile->timeline.is_narrowed;
    if (shape->sort || shape->outline)
        return sort_rows(tree, shape->sort                                      ? shape->sort
                               : shape->outline == TIM_OUTLINE_FLAT && has_self ? TIM_SORT_SELF
                                                                                : TIM_SORT_TOTAL);
    return 0;
}
