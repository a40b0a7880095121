/* A table of texts between bars, for a terminal or for Markdown. Cells may hold any bytes. */
#ifndef TIM_CLI_LISTING_H
#define TIM_CLI_LISTING_H

#include <regex.h>

#include "base/arena.h"
#include "report/formats/terminal.h"

#define TIM_MOST_COLUMNS 10

struct tim_listing_row {
    const char *cells[TIM_MOST_COLUMNS];
};

/* All zero is empty. */
struct tim_listing {
    struct tim_listing_row headings;
    int column_count;
    TIM_ARRAY(struct tim_listing_row) rows;
    struct tim_arena texts;
    int error;
};

struct tim_listing_style {
    const regex_t *patterns;
    size_t pattern_count;
    int line_limit; /* 0 for none */
    int cell_limit; /* likewise */
    bool highlight;
    bool markdown; /* which knows neither limits nor colour */
};

void tim_listing_add_column(struct tim_listing *listing, const char *heading);
void tim_listing_add_row(struct tim_listing *listing, const struct tim_listing_row *row);
/* A text that lasts as long as the listing. */
const char *tim_listing_format(struct tim_listing *listing, const char *format, ...) TIM_PRINTF(2);

/* By the first column. */
void tim_listing_sort(struct tim_listing *listing);
/* If there are patterns, keeps only the rows in which one matches a cell. */
void tim_listing_filter(struct tim_listing *listing, const struct tim_listing_style *style);
void tim_listing_free(struct tim_listing *listing);

/* Wraps cells to keep within the limits. If that would break words, each cell gets its own line. */
void tim_listing_write(const struct tim_listing *listing, const struct tim_listing_style *style,
                       const struct tim_terminal *terminal);

#endif
