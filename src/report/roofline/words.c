#include "report/roofline/words.h"

#include <stdarg.h>
#include <stdio.h>

#include "report/formats/readable.h"

const struct tim_remark_text tim_remark_texts[] = {
    [TIM_REMARK_OPEN] = { "open", "A lap had not ended. Its time is a lower bound, so the rates "
                                  "may be too high." },
    [TIM_REMARK_PLAIN_STORES] = { "near_plain_stores",
                                  "The plain roof is the limit for plain stores, as in STREAM's "
                                  "triad, since each first reads its cache line. To pass it, a "
                                  "loop needs non-temporal stores, or to store in place or not at "
                                  "all." },
    [TIM_REMARK_CACHE] = { "fits_in_cache",
                           "Above the memory roof: its data probably fits in a cache, so fewer "
                           "bytes reach memory. --bandwidth compares it with that cache." },
    [TIM_REMARK_PRECISION] = { "lower_precision",
                               "Above the compute roof: it probably works in a lower precision. "
                               "--rtype compares it with that peak." },
    [TIM_REMARK_TURNS] = { "threads_in_turn",
                           "Its threads may have run one after another, and then it took longer "
                           "than the slowest of them. The region around them has the true time." },
    [TIM_REMARK_AT_PEAK] = { "within_noise",
                             "Above the roof by less than 10%, as much as roofs vary between "
                             "measurements." },
    [TIM_REMARK_TOO_FAST] = { "above_every_roof",
                              "Above every roof: its work is overstated, more threads ran it than "
                              "were seen, or the roofs are of a slower or busy machine." },
    [TIM_REMARK_INFERRED_THREADS] = { "threads_from_cpu_time",
                                      "The number of threads comes from the process's CPU time, "
                                      "which includes any that only spin. --num-threads sets it." },
    [TIM_REMARK_ESTIMATED_ROOF] = { "estimated_roof",
                                    "No roof was measured for this many threads, so it is an upper "
                                    "bound from the nearest counts." },
    [TIM_REMARK_MORE_THREADS] = { "more_threads_than_roofs",
                                  "It ran on more threads than any roof was measured for, and is "
                                  "compared with the largest." },
    [TIM_REMARK_UNKNOWN_HOSTS] = { "unknown_hosts",
                                   "The job kept only a summary of its ranks, so they are taken to "
                                   "have filled their hosts." },
};

static TIM_PRINTF(1) struct tim_words say(const char *format, ...)
{
    struct tim_words words;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(words.text, sizeof words.text, format, arguments);
    va_end(arguments);
    return words;
}

static struct tim_words three_digits(double figure)
{
    if (figure >= 1e6 || figure < 0.9995)
        return say("%.3g", figure);
    return say("%.*f", figure < 9.995 ? 2 : figure < 99.95 ? 1 : 0, figure);
}

struct tim_words tim_words_rate(double per_second, const char *unit)
{
    static const char *const prefixes[] = { "", "K", "M", "G", "T", "P", "E" };
    size_t prefix = 0;
    for (; per_second >= 999.5 && prefix + 1 < TIM_COUNT_OF(prefixes); prefix++)
        per_second /= 1000;
    return say("%s %s%s/s", three_digits(per_second).text, prefixes[prefix], unit);
}

struct tim_words tim_words_intensity(const struct tim_point_of_region *point)
{
    return point->bytes > 0 ? three_digits(point->operations / point->bytes) : say("-");
}

const char *tim_words_bound(const struct tim_roofline *roofline,
                            const struct tim_point_of_region *point)
{
    return point->is_memory_bound ? tim_level_titles[tim_roofline_level(roofline)] : "compute";
}

struct tim_words tim_words_fraction(const struct tim_point_of_region *point)
{
    double percent = 100 * point->fraction;
    return percent < 9.95 ? say("%s", tim_readable_percent(percent).number)
                          : say(percent < 1e6 ? "%.0f%%" : "%.3g%%", percent);
}

struct tim_words tim_words_distance(const struct tim_point_of_region *point)
{
    bool is_above = point->fraction > 1;
    if (!is_above && point->fraction >= TIM_NEAR_THE_ROOF)
        return say("at the roof");
    if (point->remarks & 1U << TIM_REMARK_AT_PEAK)
        return say("just above");
    if (point->remarks & 1U << TIM_REMARK_PLAIN_STORES)
        return point->plain_fraction >= TIM_NEAR_THE_ROOF
                   ? say("at the plain roof")
                   : say("%.1fx below plain roof", 1 / point->plain_fraction);
    double factor = is_above ? point->fraction : 1 / point->fraction;
    bool fits = point->remarks & 1U << TIM_REMARK_CACHE;
    return say("%sx %s%s%s",
               say(factor < 9.95  ? "%.1f"
                   : factor < 1e6 ? "%.0f"
                                  : "%.0e",
                   factor)
                   .text,
               is_above ? "above" : "below", fits ? ": fits " : "",
               fits ? tim_level_titles[point->cache] : "");
}

struct tim_words tim_words_team(const struct tim_roofline *roofline, const struct tim_team *team)
{
    if (strcmp(roofline->type->device, "cpu") != 0)
        return say("%u device%s", team->hosts, tim_plural(team->hosts, "s"));
    struct tim_words each = say("%u thread%s", team->threads, tim_plural(team->threads, "s"));
    return team->hosts > 1 ? say("%u hosts of %s", team->hosts, each.text) : each;
}

const char *tim_words_peak(const struct tim_roofline *roofline, enum tim_precision precision)
{
    return roofline->type->counts_instructions ? "peak" : tim_precision_names[precision];
}

const char *tim_words_source(const struct tim_roofline *roofline)
{
    if (!roofline->is_declared)
        return "from hardware counters";
    if (!tim_roofline_is_of_gpu(roofline->type))
        return "declared by the program";
    return strcmp(roofline->timer, "wall_clock") == 0
               ? "declared by the program, and timed on the host: a region must wait for its "
                 "kernels"
               : "declared by the program, and timed on the GPU";
}
