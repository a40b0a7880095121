#include "record/lap.h"

#include "base/log.h"
#include "os/file.h"
#include "record/ticks.h"

/* A cell's laps go into a short list, then a longer one, and from then on into buckets. Each record
 * of buckets covers over three octaves, and those of one cell form a ring. */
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

enum cell_use {
    WHOLE = 0,
    REAL = 1 << 0,
    NO_PERCENTILES = 1 << 1,
};

static void add_to_cell(const struct lap *lap, uint32_t index, union tim_amount amount,
                        unsigned use)
{
    struct tim_node_cell *cell = &lap->node->cells[index];
    double number = use & REAL ? amount.real : (double) (int64_t) amount.whole;
    if (cell->sequence / 2 >= 2 && !(use & NO_PERCENTILES))
        spread_previous(lap, index, number);
    uint64_t sequence = tim_lap_begin_update(cell);
    if (sequence == 0)
        tim_cell_begin(&cell->cell, number);
    if (use & REAL)
        cell->cell.sum.real += amount.real;
    else
        cell->cell.sum.whole += amount.whole;
    tim_cell_add(&cell->cell, number);
    tim_lap_end_update(cell, sequence);
}

static void add_value(const struct lap *lap, uint32_t cell, const struct timemory_value *value,
                      const int64_t *start, const int64_t *stop)
{
    uint64_t change = (uint64_t) stop[value->reading] - (uint64_t) start[value->reading];
    if (value->quantity == TIMEMORY_QUANTITY_TIME && (int64_t) change < 0)
        change = 0; /* the clock stepped back */
    if (value->rule == TIMEMORY_RULE_RATIO) {
        uint64_t per = tim_ticks_between((uint64_t) start[value->per_reading],
                                         (uint64_t) stop[value->per_reading]);
        double ratio = per ? (double) (int64_t) change / (double) per : 0;
        add_to_cell(lap, cell + 2, (union tim_amount){ per }, NO_PERCENTILES);
        add_to_cell(lap, cell + 1, (union tim_amount){ change }, NO_PERCENTILES);
        add_to_cell(lap, cell, (union tim_amount){ .real = ratio }, REAL);
        return;
    }
    if (value->rule != TIMEMORY_RULE_CHANGE)
        change = (uint64_t) (value->rule == TIMEMORY_RULE_AT_START ? start : stop)[value->reading];
    add_to_cell(lap, cell, (union tim_amount){ change }, WHOLE);
}

static TIM_COLD void warn_about_reading(const struct timemory_component *component, int64_t error)
{
    tim_warn("cannot read component '%s': %s; such laps are missing from its results",
             component->name, tim_error_text((int) error));
}

void tim_lap_add(struct tim_thread *self, struct tim_node *node, const struct tim_set *set,
                 uint64_t ticks, const int64_t *readings)
{
    struct lap lap = { self, node, set->cells };
    uint32_t cell = 1;
    for (uint32_t i = 0; readings && i < set->member_count; i++) {
        const struct timemory_component *component = set->members[i].component;
        const int64_t *start = readings + set->members[i].at;
        const int64_t *stop = start + set->readings;
        int64_t error = component->read ? TIM_MIN(*start, *stop) : 0;
        if (error < 0)
            warn_about_reading(component, error);
        for (uint32_t v = 0; v < component->value_count; v++) {
            const struct timemory_value *value = &component->values[v];
            if (error >= 0 && value->rule != TIMEMORY_RULE_ELAPSED)
                add_value(&lap, cell, value, start + 1, stop + 1);
            cell += tim_rule_cells(value->rule);
        }
    }
    add_to_cell(&lap, 0, (union tim_amount){ ticks },
                set->reports_elapsed ? WHOLE : NO_PERCENTILES);
}
