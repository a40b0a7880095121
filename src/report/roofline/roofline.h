/* A run's regions under a machine's roofs. Not part of libtimemory. */
#ifndef TIM_REPORT_ROOFLINE_ROOFLINE_H
#define TIM_REPORT_ROOFLINE_ROOFLINE_H

#include <string.h>

#include "profile/tree.h"
#include "report/formats/terminal.h"
#include "report/roofline/roofs.h"

#define TIM_NEAR_THE_ROOF 0.895 /* shown as 90% */

/* What a roofline counts, and in which units. */
struct tim_roofline_type {
    const char *name; /* for --rtype */
    const char *device;
    const char *component;
    enum tim_precision precision;
    bool counts_instructions;
    const char *operations; /* the names of the component's two values */
    const char *traffic;
    const char *operation_unit;
    const char *traffic_unit;
};

#define TIM_ROOFLINE_TYPES 8
extern const struct tim_roofline_type tim_roofline_types[TIM_ROOFLINE_TYPES];

/* The components that can time declared work on a GPU, the best first. */
#define TIM_GPU_TIMERS 3
extern const char *const tim_gpu_timers[TIM_GPU_TIMERS];

static inline bool tim_roofline_is_of_gpu(const struct tim_roofline_type *type)
{
    return strcmp(type->device, "gpu") == 0;
}

/* Why a region's place should be read with care. Each is a bit of its `remarks`. */
enum tim_remark {
    TIM_REMARK_OPEN,
    TIM_REMARK_PLAIN_STORES,
    TIM_REMARK_CACHE,
    TIM_REMARK_PRECISION,
    TIM_REMARK_TURNS,
    TIM_REMARK_AT_PEAK,
    TIM_REMARK_TOO_FAST,
    TIM_REMARK_INFERRED_THREADS,
    TIM_REMARK_ESTIMATED_ROOF,
    TIM_REMARK_MORE_THREADS,
    TIM_REMARK_UNKNOWN_HOSTS,
    TIM_REMARKS,
};

/* One region. Amounts are those of all threads and processes. */
struct tim_point_of_region {
    uint32_t row; /* in the roofline's `paths` */
    double operations;
    double bytes;
    double seconds; /* elapsed */
    uint32_t threads;
    uint32_t hosts; /* 0 until it is placed, if only a summary of ranks was kept */
    uint32_t processes;
    bool may_take_turns; /* its threads' times would fit one after another */
    unsigned remarks;

    /* These are set by placing. */
    uint32_t team;
    bool is_memory_bound;
    double attainable;     /* operations per second at its intensity */
    double fraction;       /* of the roof that bounds it */
    double plain_fraction; /* of the roof for plain stores; 0 unless that would bound it */
    enum tim_level cache;  /* with TIM_REMARK_CACHE: the slowest that is fast enough */
};

/* The regions that ran on as many threads and hosts share their roofs. */
struct tim_team {
    uint32_t threads; /* on each host; a host is a device, if that is no CPU */
    uint32_t hosts;
    struct tim_roof roof; /* of all those together */
    double seconds;       /* of its longest region */
};

/* Zero it, and set the first five. */
struct tim_roofline {
    const struct tim_roofline_type *type;
    unsigned levels;  /* a bit for each that was asked for; the slowest is the memory roof */
    uint32_t threads; /* whose roof every region gets; 0 for those that ran it */
    int32_t rank;     /* the only one to look at, or -1 */
    tim_roofs roofs;

    bool is_declared;
    const char *timer; /* the component that gave the times */
    char command[256];
    struct tim_tree paths; /* only its rows */
    struct tim_labels labels;
    TIM_ARRAY(struct tim_point_of_region) points; /* in pre-order */
    TIM_ARRAY(struct tim_team) teams;             /* the smallest first */
    bool is_incomplete;
    bool has_untimed_work;
    bool has_unmatched_regions; /* in only one of the two runs */
};

/* regions.c. From counters if `traffic`, the run that counted bytes, is not NULL; else from
 * declared work. Returns 0 or -ENOMEM. */
int tim_roofline_find_regions(struct tim_roofline *roofline, const struct tim_profile *profile,
                              const struct tim_profile *traffic);
/* Whether the profile has that value of the type's component. */
bool tim_roofline_is_counted(const struct tim_roofline_type *type,
                             const struct tim_profile *profile, const char *value);
void tim_roofline_free(struct tim_roofline *roofline);

/* placing.c. How many threads of one host the point needs a roof for. */
uint32_t tim_roofline_threads_per_host(const struct tim_roofline *roofline,
                                       const struct tim_point_of_region *point);
/* False after a message, if a roof is missing. */
bool tim_roofline_place(struct tim_roofline *roofline);
/* The bandwidth for plain stores, or 0 unless that is clearly under the memory roof. */
double tim_roofline_plain_stores(const struct tim_roofline *roofline, const struct tim_roof *roof);
/* The time of the shortest region among the `most` longest. */
double tim_roofline_cutoff(const struct tim_roofline *roofline, size_t most);

static inline enum tim_level tim_roofline_level(const struct tim_roofline *roofline)
{
    return (enum tim_level)(31 - __builtin_clz(roofline->levels));
}

static inline const struct tim_label *tim_point_label(const struct tim_roofline *roofline,
                                                      const struct tim_point_of_region *point)
{
    return roofline->paths.rows.items[point->row].label;
}

/* table.c. Of the `most` longest regions. */
void tim_roofline_write_text(const struct tim_roofline *roofline,
                             const struct tim_terminal *terminal, size_t most);
void tim_roofline_write_html_table(const struct tim_roofline *roofline, struct tim_emitter *out,
                                   size_t most);
/* data.c */
void tim_roofline_write_json(const struct tim_roofline *roofline, struct tim_emitter *out);
void tim_roofline_write_path(const struct tim_roofline *roofline, uint32_t row,
                             struct tim_emitter *out);
/* section.c. `json` escapes for a script element, and leads to `out`. */
void tim_roofline_write_section(const struct tim_roofline *roofline, struct tim_emitter *out,
                                struct tim_emitter *json);

struct tim_chart_style {
    const char
        *title; /* NULL for a chart inside the HTML report, which follows that page's theme */
    int width;  /* in pixels */
    int height;
    double scale; /* pixels to a unit of the layout, in which text is 13 high */
};

/* chart.c */
void tim_roofline_write_svg(const struct tim_roofline *roofline,
                            const struct tim_chart_style *style, struct tim_emitter *out);

#endif
