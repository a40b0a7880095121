/* One component's merged tree with its units: what each of the 3.3 formats is written from. */
#ifndef TIM_REPORT_VIEW_H
#define TIM_REPORT_VIEW_H

#include "base/emit.h"
#include "profile/tree.h"
#include "settings/units.h"

/* Deeper rows are indented no further, or the size of a file would be quadratic in its depth. */
#define TIM_DEEPEST_INDENT 1000
#define TIM_DECORATION_SIZE (2 * TIM_DEEPEST_INDENT + 128)

struct tim_view {
    struct tim_tree tree;
    const struct tim_process *process;
    struct tim_arena *arena;        /* lasts until all files are written */
    struct tim_display *displays;   /* one for each value */
    struct tim_figures *figures;    /* as many, for a writer to keep the current row in */
    uint32_t ranks;                 /* of the launch */
    uint32_t ranks_per_part;        /* in the JSON files; 0 if all are one */
    uint32_t first_rank;            /* of such a part */
    int rank_digits;                /* of the tags of rows; 0 if ranks are merged */
    uint32_t deepest;               /* the greatest depth of a row */
    int thread_digits;              /* of the tags of rows; 0 if threads are merged */
    bool has_workers;               /* in the process, whether or not they used this component */
    const struct tim_tree *earlier; /* NULL, or what is subtracted; see report/earlier.h */
    const uint32_t *earlier_rows;
};

/* Returns 0, or -ENOMEM with nothing to free. */
int tim_view_open(struct tim_view *view, const struct tim_profile *profile,
                  const struct timemory_component *component, enum tim_grouping grouping,
                  struct tim_arena *arena);
/* Writes a list's elements: the view itself, or one for each of its parts. */
void tim_view_write_parts(const struct tim_view *view, struct tim_emitter *out,
                          void (*write)(const struct tim_view *part, struct tim_emitter *out));
/* Tags its rows with their ranks. */
void tim_view_show_ranks(struct tim_view *view);
void tim_view_close(struct tim_view *view);

/* Writes what precedes a row's label, such as "|2>>>   |_", which is plain ASCII. `out` has room
 * for TIM_DECORATION_SIZE bytes. Returns the end. */
char *tim_view_decorate(const struct tim_view *view, const struct tim_row *row, char *out);

/* tim_tree_figures, with elapsed time in whole nanoseconds as in the other clocks. */
void tim_view_figures(const struct tim_view *view, uint32_t row, uint32_t value,
                      struct tim_figures *figures);

/* Adds up the totals and sums of a row's direct children, on whichever thread they ran. */
void tim_view_add_children(const struct tim_view *view, uint32_t row, uint32_t value,
                           struct tim_figures *sums);

/* The first of the threads that a row stands for. */
static inline uint32_t tim_view_thread(const struct tim_view *view, const struct tim_row *row)
{
    return view->tree.contributors.items[row->contributors].thread;
}

/* Never 0, which readers take for a placeholder. */
static inline uint64_t tim_row_hash(const struct tim_row *row)
{
    uint64_t hash = tim_hash_pair(row->label->hash, row->depth);
    return hash ? hash : 1;
}

/* Around the members of a JSON file, of which each is a component. */
#define TIM_JSON_OPENING "{\"timemory\":{"
#define TIM_JSON_CLOSING "}}\n"

/* The formats. A lack of memory is left in the emitter as its error. */
void tim_write_flat_member(const struct tim_view *view, struct tim_emitter *out);
void tim_write_tree_member(const struct tim_view *view, struct tim_emitter *out);
void tim_write_flamegraph(const struct tim_view *view, struct tim_emitter *out);
/* Formats the table once for both emitters, of which either may be NULL. Returns 0 or -ENOMEM. */
int tim_write_table(const struct tim_view *view, struct tim_emitter *file,
                    struct tim_emitter *terminal);

/* A number as the table shows it. `out` has room for TIM_NUMBER_SIZE bytes. Returns the end. */
char *tim_format_displayed(char *out, double number, const struct tim_display *display);

#endif
