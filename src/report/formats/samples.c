#include "report/formats/samples.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/map.h"

#define LONGEST_LINE 512
#define READABLE_ROWS 120
#define HIGHEST_LEAST_PERCENT 10

int tim_each_unnamed_file(const struct tim_profile *profile,
                          void (*visit)(const struct tim_code_file *file, void *context),
                          void *context)
{
    struct tim_map seen = { 0 };
    int result = 0;
    for (size_t i = 0; i < profile->processes.count; i++) {
        const struct tim_process *process = &profile->processes.items[i];
        for (uint32_t label = 0; label < tim_process_address_limit(process); label++) {
            const struct tim_address *address = tim_process_address(process, label);
            if (!address || !address->lacks_name || !address->file->problem ||
                tim_map_get(&seen, address->file->identity))
                continue;
            if (tim_map_add(&seen, address->file->identity, 1))
                visit(address->file, context);
            else
                result = -ENOMEM;
        }
    }
    tim_map_free(&seen);
    return result;
}

struct sized_row {
    double size;
    uint32_t row;
};

static int compare_sizes(const void *first, const void *second)
{
    const struct sized_row *a = first, *b = second;
    return a->size != b->size ? (a->size < b->size ? -1 : 1)
                              : (a->row < b->row) - (a->row > b->row);
}

int tim_keep_largest_rows(struct tim_tree *tree, int *least_percent)
{
    struct tim_row *rows = tree->rows.items;
    uint32_t count = (uint32_t) tree->rows.count;
    struct sized_row *sized = calloc(count, sizeof *sized);
    if (!sized)
        return -ENOMEM;
    /* Not a row's own total, which leaves out other threads' rows if those are kept apart. */
    for (uint32_t row = count - 1; row > 0; row--) {
        struct tim_figures figures;
        tim_tree_figures(tree, row, 0, &figures);
        sized[row] = (struct sized_row){ sized[row].size + figures.self, row };
        sized[rows[row].parent].size += sized[row].size;
        rows[rows[row].parent].first_child = 0;
    }
    qsort(sized + 1, count - 1, sizeof *sized, compare_sizes);
    double percent = sized[0].size / 100;
    double one_too_many = count - 1 > READABLE_ROWS ? sized[count - 1 - READABLE_ROWS].size : 0;
    *least_percent = 1;
    while (*least_percent < HIGHEST_LEAST_PERCENT && one_too_many >= *least_percent * percent)
        ++*least_percent;
    int unlinked = 0;
    for (uint32_t i = 1; i < count; i++) {
        struct tim_row *row = &rows[sized[i].row];
        if (sized[i].size < *least_percent * percent) {
            unlinked++;
            continue;
        }
        row->next_sibling = rows[row->parent].first_child;
        rows[row->parent].first_child = sized[i].row;
    }
    free(sized);
    return unlinked;
}

static int compare_places(const void *first, const void *second)
{
    const struct tim_source_frame *a = &(*(const struct tim_hotspot *const *) first)->place;
    const struct tim_source_frame *b = &(*(const struct tim_hotspot *const *) second)->place;
    if (a->file != b->file)
        return a->file->note < b->file->note ? -1 : 1;
    return (a->line > b->line) - (a->line < b->line);
}

static FILE *open_source(const struct tim_profile *profile, const char *path)
{
    struct stat status;
    if (path[0] != '/' || stat(path, &status) != 0 || !S_ISREG(status.st_mode) || !status.st_size)
        return NULL;
    double changed_ns = (double) status.st_mtim.tv_sec * 1e9 + (double) status.st_mtim.tv_nsec;
    return changed_ns <= (double) profile->processes.items[0].started_ns ? fopen(path, "re") : NULL;
}

/* Keeps the start of a long line. */
static bool read_line(FILE *file, char text[LONGEST_LINE])
{
    size_t length = 0;
    int byte;
    while ((byte = getc_unlocked(file)) != EOF && byte != '\n')
        if (length < LONGEST_LINE - 1 && (length > 0 || (byte != ' ' && byte != '\t')))
            text[length++] = (char) (byte == '\t' || byte == '\r' ? ' ' : byte);
    while (length > 0 && text[length - 1] == ' ')
        length--;
    text[length] = '\0';
    return byte != EOF || length > 0;
}

int tim_source_lines_read(struct tim_source_lines *lines, const struct tim_profile *profile,
                          const struct tim_hotspot *spots, size_t count)
{
    *lines = (struct tim_source_lines){ 0 };
    lines->texts = tim_arena_allocate(&lines->arena, count * sizeof *lines->texts);
    const struct tim_hotspot **sorted = tim_arena_allocate(&lines->arena, count * sizeof *sorted);
    if (!lines->texts || !sorted)
        return -ENOMEM;
    size_t placed = 0;
    for (size_t i = 0; i < count; i++)
        if (spots[i].place.file && spots[i].place.line)
            sorted[placed++] = &spots[i];
    qsort(sorted, placed, sizeof *sorted, compare_places);

    for (size_t i = 0; i < placed;) {
        const struct tim_label *path = sorted[i]->place.file;
        FILE *file = open_source(profile, path->text);
        char text[LONGEST_LINE] = "";
        bool has_lines = file != NULL;
        for (uint32_t line = 0; i < placed && sorted[i]->place.file == path; i++) {
            for (; has_lines && line < sorted[i]->place.line; line++)
                has_lines = read_line(file, text);
            if (has_lines)
                lines->texts[sorted[i] - spots] = tim_arena_copy(&lines->arena, text, strlen(text));
        }
        if (file)
            fclose(file);
    }
    return 0;
}
