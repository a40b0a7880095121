#include "cli/listing.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void tim_listing_add_column(struct tim_listing *listing, const char *heading)
{
    listing->headings.cells[listing->column_count++] = heading;
}

void tim_listing_add_row(struct tim_listing *listing, const struct tim_listing_row *row)
{
    struct tim_listing_row *added = TIM_ARRAY_APPEND(listing->rows);
    if (!added) {
        listing->error = -ENOMEM;
        return;
    }
    for (int i = 0; i < listing->column_count; i++)
        added->cells[i] = row->cells[i] ? row->cells[i] : "";
}

const char *tim_listing_format(struct tim_listing *listing, const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);

    const char *kept = NULL;
    if (length >= 0) {
        kept = tim_arena_copy(&listing->texts, text, (size_t) length);
        free(text);
    }
    if (!kept)
        listing->error = -ENOMEM;
    return kept ? kept : "";
}

static int compare_rows(const void *first, const void *second)
{
    const struct tim_listing_row *one = first, *other = second;
    return strcasecmp(one->cells[0], other->cells[0]);
}

void tim_listing_sort(struct tim_listing *listing)
{
    if (listing->rows.count > 1)
        qsort(listing->rows.items, listing->rows.count, sizeof *listing->rows.items, compare_rows);
}

static bool matches(const struct tim_listing_row *row, int column_count,
                    const struct tim_listing_style *style)
{
    for (size_t i = 0; i < style->pattern_count; i++)
        for (int column = 0; column < column_count; column++)
            if (regexec(&style->patterns[i], row->cells[column], 0, NULL, 0) == 0)
                return true;
    return style->pattern_count == 0;
}

void tim_listing_filter(struct tim_listing *listing, const struct tim_listing_style *style)
{
    size_t kept = 0;
    for (size_t i = 0; i < listing->rows.count; i++)
        if (matches(&listing->rows.items[i], listing->column_count, style))
            listing->rows.items[kept++] = listing->rows.items[i];
    listing->rows.count = kept;
}

void tim_listing_free(struct tim_listing *listing)
{
    TIM_ARRAY_FREE(listing->rows);
    tim_arena_free(&listing->texts);
}
