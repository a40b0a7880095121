/* Which roof each region is under, and how far. */
#include <math.h>
#include <stdlib.h>

#include "base/log.h"
#include "report/roofline/roofline.h"

/* Roofs are measurements too, and differ by about this much from one time to the next. */
#define WITHIN_NOISE 1.1
/* Further under their roof than this, plain stores are not what holds a region back. */
#define NEAR_PLAIN_STORES 0.5
/* Narrower vectors and other offsets can make a plain triad faster than the one that we time. */
#define PAST_PLAIN_STORES 1.2

static bool is_cpu(const struct tim_roofline *roofline)
{
    return !tim_roofline_is_of_gpu(roofline->type);
}

uint32_t tim_roofline_threads_per_host(const struct tim_roofline *roofline,
                                       const struct tim_point_of_region *point)
{
    uint32_t hosts = TIM_MAX(point->hosts, 1);
    return roofline->threads ? roofline->threads : (point->threads + hosts - 1) / hosts;
}

static void remark(struct tim_point_of_region *point, enum tim_remark which, bool applies)
{
    point->remarks |= (unsigned) applies << which;
}

static bool choose_roof(const struct tim_roofline *roofline, struct tim_point_of_region *point,
                        struct tim_team *team)
{
    const char *device = roofline->type->device;
    bool is_measured;
    if (!tim_roofs_choose(&roofline->roofs, device, UINT32_MAX, &team->roof, &is_measured)) {
        tim_inform("the roofs have none for a %s; --roofs takes the file of 'timemory ert --%s'",
                   device, is_cpu(roofline) ? "cpu" : "gpu");
        return false;
    }
    if (!is_cpu(roofline)) {
        team->threads = 1;
        team->hosts = point->processes;
        point->remarks &= ~(1U << TIM_REMARK_INFERRED_THREADS);
        return true;
    }
    if (point->hosts == 0) {
        uint32_t each = roofline->threads ? roofline->threads : team->roof.threads;
        point->hosts = TIM_MIN((point->threads + each - 1) / each, point->processes);
        remark(point, TIM_REMARK_UNKNOWN_HOSTS, true);
    }
    uint32_t wanted = tim_roofline_threads_per_host(roofline, point);
    tim_roofs_choose(&roofline->roofs, device, wanted, &team->roof, &is_measured);
    team->threads = team->roof.threads;
    team->hosts = point->hosts;
    remark(point, wanted > team->threads ? TIM_REMARK_MORE_THREADS : TIM_REMARK_ESTIMATED_ROOF,
           !is_measured);
    return true;
}

static bool has_both_roofs(const struct tim_roofline *roofline, const struct tim_roof *roof)
{
    enum tim_precision precision = roofline->type->precision;
    enum tim_level level = tim_roofline_level(roofline);
    if (roof->peaks[precision] == 0)
        tim_inform("the roofs lack a peak for %s; --rtype chooses the precision",
                   tim_precision_names[precision]);
    else if (roof->bandwidths[level] == 0)
        tim_inform("the roofs lack a bandwidth for %s; --bandwidth chooses the level",
                   tim_level_names[level]);
    return roof->peaks[precision] > 0 && roof->bandwidths[level] > 0;
}

/* Names the least that would have to be different for the region's speed to be possible. */
static void explain_excess(const struct tim_roofline *roofline, struct tim_point_of_region *point,
                           const struct tim_roof *roof)
{
    double rate = point->operations / point->seconds, traffic = point->bytes / point->seconds;
    int level = (int) tim_roofline_level(roofline), precision = (int) roofline->type->precision;
    while (level >= 0 && traffic > roof->bandwidths[level] * WITHIN_NOISE)
        level--;
    while (precision >= 0 && rate > roof->peaks[precision] * WITHIN_NOISE)
        precision--;
    remark(point, TIM_REMARK_AT_PEAK, point->fraction <= WITHIN_NOISE);
    if (point->fraction <= WITHIN_NOISE)
        return;
    remark(point, TIM_REMARK_TURNS, point->may_take_turns);
    remark(point, TIM_REMARK_TOO_FAST, level < 0 || precision < 0);
    if (level < 0 || precision < 0)
        return;
    point->cache = (enum tim_level) level;
    remark(point, TIM_REMARK_CACHE, point->cache != tim_roofline_level(roofline));
    remark(point, TIM_REMARK_PRECISION, precision != (int) roofline->type->precision);
}

double tim_roofline_plain_stores(const struct tim_roofline *roofline, const struct tim_roof *roof)
{
    bool is_distinct = roof->plain_stores < TIM_NEAR_THE_ROOF * roof->bandwidths[TIM_DRAM];
    return tim_roofline_level(roofline) == TIM_DRAM && is_distinct ? roof->plain_stores : 0;
}

/* Nobody tells us how a region stores, so this is a second opinion and never its bound. */
static void compare_with_plain_stores(struct tim_point_of_region *point, double bandwidth,
                                      double computing)
{
    double moving = bandwidth > 0 ? point->bytes / bandwidth : 0;
    point->plain_fraction = moving > computing ? moving / point->seconds : 0;
    remark(point, TIM_REMARK_PLAIN_STORES,
           point->fraction < TIM_NEAR_THE_ROOF && point->plain_fraction >= NEAR_PLAIN_STORES &&
               point->plain_fraction <= PAST_PLAIN_STORES);
}

static void compare(const struct tim_roofline *roofline, struct tim_point_of_region *point,
                    const struct tim_roof *roof)
{
    double peak = roof->peaks[roofline->type->precision];
    double bandwidth = roof->bandwidths[tim_roofline_level(roofline)];
    double computing = point->operations / peak, moving = point->bytes / bandwidth;
    point->is_memory_bound = moving > computing;
    point->fraction = fmax(computing, moving) / point->seconds;
    point->attainable = point->is_memory_bound ? point->operations / moving : peak;
    compare_with_plain_stores(point, tim_roofline_plain_stores(roofline, roof), computing);
    if (point->fraction > 1 && !(point->remarks & 1U << TIM_REMARK_OPEN))
        explain_excess(roofline, point, roof);
}

static uint64_t size_of(const struct tim_team *team)
{
    return (uint64_t) team->hosts << 32 | team->threads;
}

/* Keeps the teams in order, and the points before this one with theirs. */
static bool join_team(struct tim_roofline *roofline, struct tim_point_of_region *point,
                      const struct tim_team *team)
{
    if (!TIM_ARRAY_RESERVE(roofline->teams, roofline->teams.count + 1)) {
        tim_inform("out of memory");
        return false;
    }
    struct tim_team *teams = roofline->teams.items;
    uint32_t at = 0;
    while (at < roofline->teams.count && size_of(&teams[at]) < size_of(team))
        at++;
    if (at == roofline->teams.count || size_of(&teams[at]) != size_of(team)) {
        memmove(&teams[at + 1], &teams[at], (roofline->teams.count++ - at) * sizeof *teams);
        teams[at] = *team;
        for (struct tim_point_of_region *earlier = roofline->points.items; earlier < point;
             earlier++)
            earlier->team += earlier->team >= at;
    }
    teams[at].seconds = fmax(teams[at].seconds, point->seconds);
    point->team = at;
    return true;
}

bool tim_roofline_place(struct tim_roofline *roofline)
{
    for (size_t i = 0; i < roofline->points.count; i++) {
        struct tim_point_of_region *point = &roofline->points.items[i];
        struct tim_team team = { 0 };
        if (!choose_roof(roofline, point, &team) || !has_both_roofs(roofline, &team.roof))
            return false;
        tim_roof_scale(&team.roof, team.hosts);
        compare(roofline, point, &team.roof);
        if (!join_team(roofline, point, &team))
            return false;
    }
    return true;
}

static int compare_descending(const void *first, const void *second)
{
    double a = *(const double *) first, b = *(const double *) second;
    return (a < b) - (a > b);
}

double tim_roofline_cutoff(const struct tim_roofline *roofline, size_t most)
{
    size_t count = roofline->points.count;
    double *times = count > most ? malloc(count * sizeof *times) : NULL;
    if (!times)
        return 0;
    for (size_t i = 0; i < count; i++)
        times[i] = roofline->points.items[i].seconds;
    qsort(times, count, sizeof *times, compare_descending);
    double cutoff = times[most - 1];
    free(times);
    return cutoff;
}
