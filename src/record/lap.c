#include "record/lap.h"

#include "record/ticks.h"

/* A cell's laps go into a short list, then a longer one, and from then on into buckets. Each record
 * of buckets covers nearly four octaves, and those of one cell form a ring. */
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
                                               uint32_t cell, int32_t capacity, int32_t extent)
{
    size_t size = sizeof(struct tim_spread_record) + (size_t) capacity * sizeof(uint64_t);
    struct tim_spread_record *record =
        tim_store_allocate(&self->appender, size, TIM_NEED_HISTOGRAMS);
    if (!record)
        return NULL;
    record->node = node->id;
    record->cell = cell;
    record->extent = extent;
    record->scratch = (uintptr_t) record;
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
        if ((uint32_t) (key - record->extent) < TIM_BUCKETS)
            return record;
        record = next_in_ring(record);
    } while (record != ring);
    record = create_spread(self, node, cell, TIM_BUCKETS, key - BUCKETS_BELOW);
    if (record) {
        record->scratch = ring->scratch;
        ring->scratch = (uintptr_t) record;
    }
    return record;
}

/* Returns the record to try first next time. Without memory the lap is left out. */
static struct tim_spread_record *spread_lap(struct tim_thread *self, const struct tim_node *node,
                                            uint32_t cell, struct tim_spread_record *current,
                                            double lap)
{
    struct tim_spread_record *record = current;
    if (!current)
        record = create_spread(self, node, cell, SHORT_LIST, 0);
    else if (tim_tag_type(current->tag) == TIM_RECORD_LAPS &&
             current->extent == capacity_of(current))
        record = current->extent == SHORT_LIST
                     ? create_spread(self, node, cell, LONG_LIST, 0)
                     : create_spread(self, node, cell, TIM_BUCKETS,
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

static void spread_previous_ticks(struct tim_thread *self, struct tim_node *node, uint64_t ticks)
{
    struct tim_spread_record *spread =
        spread_lap(self, node, 0, node->spread, node->cells[0].cell.last);
    /* If the new lap suits the inlined path's buckets, the previous one was an outlier. */
    if (!spread || tim_key_of_positive((double) ticks) - node->first_key < TIM_BUCKETS)
        return;
    node->spread = spread;
    bool inlined = tim_tag_type(spread->tag) == TIM_RECORD_BUCKETS && spread->extent >= 0;
    node->first_key = inlined ? (uint16_t) spread->extent : TIM_NO_BUCKETS;
}

static void spread_previous_values(struct tim_thread *self, struct tim_node *node,
                                   const struct tim_set *set)
{
    uint32_t cell = 1;
    for (uint32_t i = 0; set->cells > 1 && i < set->member_count; i++) {
        const struct timemory_component *component = set->members[i].component;
        for (uint32_t value = 0; value < component->value_count; value++) {
            uint32_t cells = tim_rule_cells(component->values[value].rule);
            struct tim_node_cell *at = &node->cells[cell];
            if (cells > 0)
                at->sequence = (uintptr_t) spread_lap(
                    self, node, cell, (struct tim_spread_record *) (uintptr_t) at->sequence,
                    at->cell.last);
            cell += cells;
        }
    }
}

static void add_statistics(struct tim_cell *cell, double lap, bool first)
{
    if (first)
        tim_cell_begin(cell, lap);
    tim_cell_add(cell, lap);
}

static void add_whole(struct tim_cell *cell, uint64_t lap, bool first)
{
    cell->sum.whole += lap;
    add_statistics(cell, (double) (int64_t) lap, first);
}

static void add_value(struct tim_node_cell *cells, const struct timemory_value *value,
                      const int64_t *start, const int64_t *stop, bool first)
{
    uint64_t lap = (uint64_t) stop[value->reading] - (uint64_t) start[value->reading];
    if (value->quantity == TIMEMORY_QUANTITY_TIME && (int64_t) lap < 0)
        lap = 0; /* the clock stepped back */
    if (value->rule == TIMEMORY_RULE_RATIO) {
        uint64_t per = tim_ticks_between((uint64_t) start[value->per_reading],
                                         (uint64_t) stop[value->per_reading]);
        double ratio = per ? (double) (int64_t) lap / (double) per : 0;
        cells[0].cell.sum.real += ratio;
        add_statistics(&cells[0].cell, ratio, first);
        add_whole(&cells[1].cell, lap, first);
        add_whole(&cells[2].cell, per, first);
        return;
    }
    if (value->rule != TIMEMORY_RULE_CHANGE)
        lap = (uint64_t) (value->rule == TIMEMORY_RULE_AT_START ? start : stop)[value->reading];
    add_whole(&cells[0].cell, lap, first);
}

void tim_lap_add(struct tim_thread *self, struct tim_node *node, const struct tim_set *set,
                 uint64_t ticks, const int64_t *readings)
{
    const struct tim_set *own = node->set == set->id ? set : tim_set_by_id(node->set);
    uint64_t earlier = node->cells[0].sequence / 2;
    if (earlier >= 2) {
        spread_previous_ticks(self, node, ticks);
        spread_previous_values(self, node, own);
    }
    for (uint32_t i = 0; i < own->cells; i++)
        node->cells[i].cell.sum_before = node->cells[i].cell.sum;

    uint64_t sequence = tim_lap_begin_update(node);
    add_whole(&node->cells[0].cell, ticks, earlier == 0);
    struct tim_node_cell *cells = &node->cells[1];
    for (uint32_t i = 0; own->cells > 1 && i < set->member_count; i++) {
        const struct tim_set_member *member = &set->members[i];
        if (own != set && !tim_selection_has(&own->key.selection, member->number))
            continue;
        const int64_t *start = readings + member->at + 1;
        for (uint32_t v = 0; v < member->component->value_count; v++) {
            const struct timemory_value *value = &member->component->values[v];
            if (value->rule != TIMEMORY_RULE_ELAPSED)
                add_value(cells, value, start, start + set->readings, earlier == 0);
            cells += tim_rule_cells(value->rule);
        }
    }
    tim_lap_end_update(node, sequence);
}
