#include "record/lap.h"

#include "base/merge_rule.h"
#include "record/instance.h"
#include "record/ticks.h"

/* A cell's laps go into a short list, then a longer one, and from then on into buckets. Each record
 * of buckets covers over three octaves, and all records of one cell form a ring. */
#define SHORT_LIST 5
#define LONG_LIST 29
/* Laps have long tails, so new buckets reach further above the lap that they are made for. */
#define BUCKETS_BELOW 40

static struct tim_spread_record *next_in_ring(const struct tim_spread_record *record)
{
    return (struct tim_spread_record *) (uintptr_t) record->scratch;
}

static int32_t capacity_of(const struct tim_spread_record *record)
{
    return (int32_t) ((tim_tag_size(record->tag) - sizeof *record) / sizeof record->items[0]);
}

static struct tim_spread_record *create_spread(struct tim_thread *self, const struct tim_node *node,
                                               uint32_t cell, struct tim_spread_record *ring,
                                               int32_t capacity, int32_t extent)
{
    size_t size = sizeof(struct tim_spread_record) + (size_t) capacity * sizeof(uint64_t);
    struct tim_spread_record *record =
        tim_store_allocate(&self->appender, size, TIM_NEED_HISTOGRAMS);
    if (!record)
        return NULL;
    record->node = node->id;
    record->cell = cell;
    record->extent = extent;
    record->scratch = ring ? ring->scratch : (uintptr_t) record;
    if (ring)
        ring->scratch = (uintptr_t) record;
    tim_store_publish(record, capacity == TIM_BUCKETS ? TIM_RECORD_BUCKETS : TIM_RECORD_LAPS, size);
    tim_store_refresh_rate(tim_ticks());
    return record;
}

static double median_of(const struct tim_spread_record *list)
{
    double median = -__builtin_inf();
    for (int32_t i = 0; i < list->extent; i++) {
        int32_t smaller = 0;
        for (int32_t j = 0; j < list->extent; j++)
            smaller += list->items[j].lap < list->items[i].lap;
        if (smaller <= list->extent / 2)
            median = TIM_MAX(median, list->items[i].lap);
    }
    return median;
}

static struct tim_spread_record *buckets_for(struct tim_thread *self, const struct tim_node *node,
                                             uint32_t cell, struct tim_spread_record *ring,
                                             int32_t key)
{
    struct tim_spread_record *record = ring;
    do {
        if (tim_tag_type(record->tag) == TIM_RECORD_BUCKETS &&
            (uint32_t) (key - record->extent) < TIM_BUCKETS)
            return record;
        record = next_in_ring(record);
    } while (record != ring);
    return create_spread(self, node, cell, ring, TIM_BUCKETS, key - BUCKETS_BELOW);
}

/* Returns the record to try first next time. Without memory the lap is left out. */
static struct tim_spread_record *spread_lap(struct tim_thread *self, const struct tim_node *node,
                                            uint32_t cell, struct tim_spread_record *current,
                                            double lap)
{
    struct tim_spread_record *record = current;
    if (!current)
        record = create_spread(self, node, cell, current, SHORT_LIST, 0);
    else if (tim_tag_type(current->tag) == TIM_RECORD_LAPS &&
             current->extent == capacity_of(current))
        record = current->extent == SHORT_LIST
                     ? create_spread(self, node, cell, current, LONG_LIST, 0)
                     : create_spread(self, node, cell, current, TIM_BUCKETS,
                                     tim_key_of(median_of(current)) - BUCKETS_BELOW);
    if (!record)
        return current;

    if (tim_tag_type(record->tag) == TIM_RECORD_LAPS) {
        record->items[record->extent].lap = lap;
        tim_cpu_store_fence();
        record->extent++;
        return record;
    }
    int32_t key = tim_key_of(lap);
    struct tim_spread_record *buckets = buckets_for(self, node, cell, record, key);
    if (!buckets)
        return record;
    buckets->items[key - buckets->extent].count++;
    return buckets;
}

/* The inlined path counts into one record of buckets, so that is chosen with care. */
static void spread_previous_ticks(struct tim_thread *self, struct tim_node *node, double ticks)
{
    struct tim_spread_record *spread =
        spread_lap(self, node, 0, node->spread, node->cells[0].cell.last);
    /* If the new lap suits the same buckets as ever, the previous one was an outlier. */
    if (!spread || tim_key_of_positive(ticks) - node->first_key < TIM_BUCKETS)
        return;
    node->spread = spread;
    bool inlined = tim_tag_type(spread->tag) == TIM_RECORD_BUCKETS && spread->extent >= 0;
    node->first_key = inlined ? (uint16_t) spread->extent : TIM_NO_BUCKETS;
}

/* A lap on its way into a node. */
struct lap {
    struct tim_thread *self;
    struct tim_node *node;
    uint32_t cells;
};

static struct tim_spread_record **create_spread_table(const struct lap *lap)
{
    size_t size = (1 + lap->cells) * sizeof(struct tim_spread_record *); /* a tag comes first */
    struct tim_spread_record **record =
        tim_store_allocate(&lap->self->appender, size, TIM_NEED_HISTOGRAMS);
    if (!record)
        return NULL;
    tim_store_publish(record, TIM_RECORD_UNUSED, size);
    return record + 1;
}

static void spread_previous(const struct lap *lap, uint32_t cell, double number)
{
    struct tim_node *node = lap->node;
    if (lap->cells == 1) {
        spread_previous_ticks(lap->self, node, number);
        return;
    }
    if (!node->spreads)
        node->spreads = create_spread_table(lap);
    if (node->spreads)
        node->spreads[cell] =
            spread_lap(lap->self, node, cell, node->spreads[cell], node->cells[cell].cell.last);
}

/* Reading the floating-point state would cost more than all the rest of a lap of the clock. */
static double squares_of_ticks(const struct tim_cell *cell, double ticks)
{
    double squares;
    if (tim_cell_squares_quietly(cell, ticks, &squares))
        return squares;
    TIM_QUIET_FLOATS;
    volatile double rounded = tim_cell_squares_with(cell, ticks);
    return rounded;
}

static void add_to_cell(const struct lap *lap, uint32_t index, uint32_t type,
                        union timemory_number amount, bool has_percentiles)
{
    struct tim_node_cell *cell = &lap->node->cells[index];
    double number = tim_number_to_real(type, amount);
    if (cell->sequence / 2 >= 2 && has_percentiles)
        spread_previous(lap, index, number);
    uint64_t sequence = tim_lap_begin_update(cell);
    if (sequence == 0)
        tim_cell_begin(&cell->cell, number);
    if (type == TIMEMORY_TYPE_REAL)
        cell->cell.sum.real += amount.real;
    else
        cell->cell.sum.whole += (uint64_t) amount.integer;
    tim_cell_add(&cell->cell, number,
                 (index == 0 ? squares_of_ticks : tim_cell_squares_with)(&cell->cell, number));
    tim_lap_end_update(cell, sequence);
}

void tim_lap_add_ticks(struct tim_thread *self, struct tim_node *node, uint64_t ticks)
{
    const struct tim_set *set = tim_set_by_id(node->set);
    add_to_cell(&(struct lap){ self, node, set->cells }, 0, TIMEMORY_TYPE_INTEGER,
                (union timemory_number){ (int64_t) ticks }, set->reports_elapsed);
}

void tim_lap_add_values(struct tim_thread *self, struct tim_node *node, uint32_t cell,
                        const struct tim_instance *instance)
{
    struct lap lap = { self, node, tim_set_by_id(node->set)->cells };
    const struct timemory_component *component = instance->shown.component;
    for (uint32_t i = 0; i < component->value_count; i++) {
        const struct timemory_value *value = &component->values[i];
        if (value->rule == TIMEMORY_RULE_RATIO) {
            int64_t parts[2];
            tim_instance_ratio_parts(instance, i, parts);
            for (uint32_t part = 0; part < 2; part++)
                add_to_cell(&lap, cell + 1 + part, TIMEMORY_TYPE_INTEGER,
                            (union timemory_number){ parts[part] }, false);
        }
        add_to_cell(&lap, cell, tim_type_of(value), instance->shown.value[i], true);
        cell += tim_rule_cells(value->rule);
    }
}

void tim_lap_add_numbers(struct tim_thread *self, struct tim_node *node,
                         const union timemory_number *numbers)
{
    TIM_QUIET_FLOATS;
    const struct tim_set *set = tim_set_by_id(node->set);
    struct lap lap = { self, node, set->cells };
    const struct timemory_component *component = set->members[0].component;
    for (uint32_t cell = 1, i = 0; cell < lap.cells; i++) {
        add_to_cell(&lap, cell++, component->values[i].type, numbers[i], true);
        if (component->values[i].rule != TIMEMORY_RULE_RATIO)
            continue;
        union timemory_number weight = numbers[component->value_count];
        add_to_cell(&lap, cell++, TIMEMORY_TYPE_REAL,
                    (union timemory_number){ .real = numbers[i].real * weight.real }, false);
        add_to_cell(&lap, cell++, TIMEMORY_TYPE_REAL, weight, false);
    }
}

void tim_lap_clear_cell(struct tim_node *node, uint32_t cell)
{
    if (node->cells[cell].sequence == 0)
        return;
    node->cells[cell].sequence = 0;
    tim_cpu_store_fence();
    node->cells[cell].cell = (struct tim_cell){ 0 };
    node->first_key = TIM_NO_BUCKETS;
    bool has_one_cell = tim_set_by_id(node->set)->cells == 1;
    struct tim_spread_record *ring = has_one_cell    ? node->spread
                                     : node->spreads ? node->spreads[cell]
                                                     : NULL;
    for (struct tim_spread_record *record = ring; record;) {
        if (tim_tag_type(record->tag) == TIM_RECORD_LAPS)
            record->extent = 0;
        else
            memset(record->items, 0, TIM_BUCKETS * sizeof record->items[0]);
        record = next_in_ring(record) == ring ? NULL : next_in_ring(record);
    }
}
