#include "report/roofline/roofs.h"

#include <stdio.h>

#include "base/json.h"
#include "report/formats/members.h"

#define HIGHEST_RATE 1e24
#define MOST_THREADS 1e6

const char *const tim_precision_names[] = { "fp16", "fp32", "fp64" };
const char *const tim_level_names[] = { "l1", "l2", "l3", "dram" };
const char *const tim_level_titles[] = { "L1", "L2", "L3", "DRAM" };

static const char *text_of(const struct tim_document *document, const void *node, const char *key)
{
    const char *text = tim_document_text(document, tim_document_member(document, node, key));
    return text ? text : "";
}

static double number_of(const struct tim_document *document, const void *node, const char *key)
{
    return tim_document_number(document, tim_document_member(document, node, key));
}

/* One that is missing, null or 0 was not measured. */
static bool read_rate(double number, double *rate)
{
    *rate = number >= 1 ? number : 0;
    return !(number < 0 || number > HIGHEST_RATE);
}

static bool read_roof(struct tim_roof *roof, const struct tim_document *document, const void *peak)
{
    double threads = number_of(document, peak, "threads");
    bool is_valid = threads >= 1 && threads <= MOST_THREADS;
    *roof = (struct tim_roof){ .threads = is_valid ? (uint32_t) threads : 0 };
    snprintf(roof->device, sizeof roof->device, "%s", text_of(document, peak, "device"));
    snprintf(roof->name, sizeof roof->name, "%s", text_of(document, peak, "name"));
    roof->is_disturbed = number_of(document, peak, "disturbed") == 1;
    const void *flops = tim_document_member(document, peak, "flops");
    for (int i = 0; i < TIM_PRECISIONS; i++)
        is_valid &= read_rate(number_of(document, flops, tim_precision_names[i]), &roof->peaks[i]);
    struct tim_cursor levels = { .parent = tim_document_member(document, peak, "bandwidth") };
    for (const void *level; (level = tim_document_next(document, &levels));) {
        const char *name = text_of(document, level, "level");
        for (int i = 0; i < TIM_LEVELS; i++)
            if (strcmp(name, tim_level_names[i]) == 0)
                is_valid &=
                    read_rate(number_of(document, level, "bytes_per_second"), &roof->bandwidths[i]);
        const void *patterns = tim_document_member(document, level, "patterns");
        if (strcmp(name, tim_level_names[TIM_DRAM]) == 0)
            is_valid &= read_rate(number_of(document, patterns, "triad"), &roof->plain_stores);
    }
    return is_valid && *roof->device;
}

/* Of several measurements of one thing, the best is the least disturbed. */
static bool add_roof(tim_roofs *roofs, const struct tim_roof *roof)
{
    for (size_t at = 0; at < roofs->count; at++) {
        struct tim_roof *same = &roofs->items[at];
        if (same->threads != roof->threads || strcmp(same->device, roof->device) != 0)
            continue;
        for (int i = 0; i < TIM_PRECISIONS; i++)
            same->peaks[i] = TIM_MAX(same->peaks[i], roof->peaks[i]);
        for (int i = 0; i < TIM_LEVELS; i++)
            same->bandwidths[i] = TIM_MAX(same->bandwidths[i], roof->bandwidths[i]);
        same->plain_stores = TIM_MAX(same->plain_stores, roof->plain_stores);
        same->is_disturbed &= roof->is_disturbed;
        return true;
    }
    struct tim_roof *added = TIM_ARRAY_APPEND(*roofs);
    if (added)
        *added = *roof;
    return added != NULL;
}

bool tim_roofs_read(tim_roofs *roofs, const struct tim_document *document,
                    char problem[TIM_PROBLEM_SIZE])
{
    const void *top = tim_document_member(document, document->root, "timemory");
    struct tim_cursor ranks = { .parent = tim_document_member(document, top, "ranks") };
    for (const void *rank; (rank = tim_document_next(document, &ranks));) {
        const void *roofline = tim_document_member(document, rank, "roofline");
        struct tim_cursor peaks = { .parent = tim_document_member(document, roofline, "peaks") };
        struct tim_roof roof;
        for (const void *peak; (peak = tim_document_next(document, &peaks));) {
            if (!read_roof(&roof, document, peak))
                return tim_document_refuse(
                    problem, "a peak lacks its device or threads, or has an impossible rate");
            if (!add_roof(roofs, &roof))
                return tim_document_refuse(problem, "out of memory");
        }
    }
    return roofs->count > 0 ||
           tim_document_refuse(problem, "no peaks here; 'timemory ert' writes a file with them");
}

void tim_roof_write_rates(const struct tim_roof *roof, struct tim_emitter *out)
{
    tim_emit_text(out, "\"threads\": ");
    tim_json_unsigned(out, roof->threads);
    tim_emit_text(out, ", \"disturbed\": ");
    tim_json_bool(out, roof->is_disturbed);
    tim_emit_text(out, ", \"flops\": {");
    for (int i = 0, written = 0; i < TIM_PRECISIONS; i++) {
        if (roof->peaks[i] == 0)
            continue;
        tim_emit_text(out, written++ ? ", " : "");
        tim_json_string(out, tim_precision_names[i]);
        tim_emit_text(out, ": ");
        tim_json_real(out, roof->peaks[i]);
    }
    tim_emit_text(out, "}, \"bandwidth\": [");
    for (int i = 0, written = 0; i < TIM_LEVELS; i++) {
        if (roof->bandwidths[i] == 0)
            continue;
        tim_emit_text(out, written++ ? ", {\"level\": " : "{\"level\": ");
        tim_json_string(out, tim_level_names[i]);
        tim_member_real(out, "bytes_per_second", roof->bandwidths[i]);
        if (i == TIM_DRAM && roof->plain_stores > 0) {
            tim_emit_text(out, ", \"patterns\": {\"triad\": ");
            tim_json_real(out, roof->plain_stores);
            tim_emit_char(out, '}');
        }
        tim_emit_char(out, '}');
    }
    tim_emit_char(out, ']');
}

void tim_roofs_write(const tim_roofs *roofs, struct tim_emitter *out)
{
    tim_emit_text(out, "\"timemory\": {\"ranks\": [{\"roofline\": {\"peaks\": [");
    for (size_t i = 0; i < roofs->count; i++) {
        tim_emit_text(out, i ? ",\n  {\"device\": " : "\n  {\"device\": ");
        tim_json_string(out, roofs->items[i].device);
        tim_member_text(out, "name", roofs->items[i].name);
        tim_emit_text(out, ", ");
        tim_roof_write_rates(&roofs->items[i], out);
        tim_emit_char(out, '}');
    }
    tim_emit_text(out, "]}}]}");
}

void tim_roof_scale(struct tim_roof *roof, double factor)
{
    for (int i = 0; i < TIM_PRECISIONS; i++)
        roof->peaks[i] *= factor;
    for (int i = 0; i < TIM_LEVELS; i++)
        roof->bandwidths[i] *= factor;
    roof->plain_stores *= factor;
}

static void lower_to(double *rates, const double *limits, int count)
{
    for (int i = 0; i < count; i++)
        if (limits[i] > 0)
            rates[i] = TIM_MIN(rates[i], limits[i]);
}

bool tim_roofs_choose(const tim_roofs *roofs, const char *device, uint32_t threads,
                      struct tim_roof *chosen, bool *is_measured)
{
    const struct tim_roof *fewer = NULL, *more = NULL;
    for (size_t i = 0; i < roofs->count; i++) {
        const struct tim_roof *roof = &roofs->items[i];
        if (strcmp(roof->device, device) != 0)
            continue;
        if (roof->threads <= threads && (!fewer || roof->threads > fewer->threads))
            fewer = roof;
        if (roof->threads >= threads && (!more || roof->threads < more->threads))
            more = roof;
    }
    if (!fewer && !more)
        return false;
    *chosen = more ? *more : *fewer;
    *is_measured = fewer == more;
    if (!more || *is_measured)
        return true;

    /* Cores have their own arithmetic, so that scales down. They share memory, so interpolating its
     * bandwidth would put the roof too low: it is no more than that of more threads, and no more
     * than in proportion to that of fewer. */
    chosen->threads = threads;
    for (int i = 0; !fewer && i < TIM_PRECISIONS; i++)
        chosen->peaks[i] *= (double) threads / more->threads;
    if (fewer) {
        struct tim_roof scaled = *fewer;
        tim_roof_scale(&scaled, (double) threads / fewer->threads);
        lower_to(chosen->peaks, scaled.peaks, TIM_PRECISIONS);
        lower_to(chosen->bandwidths, scaled.bandwidths, TIM_LEVELS);
        lower_to(&chosen->plain_stores, &scaled.plain_stores, 1);
        chosen->is_disturbed |= fewer->is_disturbed;
    }
    return true;
}
