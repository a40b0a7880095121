#include "collections.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "../common/basics.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define BLANKS " \t\r\n"

typedef TIM_LIST(char *) names;

static names included, excluded;

static bool add_line(char *line)
{
    if (tim_starts_with(line, BYTE_ORDER_MARK))
        line += strlen(BYTE_ORDER_MARK);
    line += strspn(line, BLANKS);
    names *list = *line == '!' ? &excluded : &included;
    line += strspn(line, "!" BLANKS);
    size_t length = strcspn(line, "#");
    while (length && strchr(BLANKS, line[length - 1]))
        length--;
    if (!length)
        return true;
    char *name = strndup(line, length);
    if (name && TIM_LIST_ADD(*list, name))
        return true;
    free(name);
    return false;
}

static bool read_file(const char *path)
{
    FILE *file = fopen(path, "re");
    bool is_read = file != NULL;
    char *line = NULL;
    for (size_t size = 0; is_read && getline(&line, &size, file) >= 0;)
        is_read = add_line(line);
    is_read = is_read && !ferror(file);
    if (!is_read)
        tim_recorder->warn("no functions are measured: cannot read '%s': %s", path,
                           strerror(errno));
    free(line);
    if (file)
        fclose(file);
    return is_read;
}

static int compare_names(const void *first, const void *second)
{
    return strcmp(*(char *const *) first, *(char *const *) second);
}

bool tim_collections_read(const char *paths)
{
    char *copy = strdup(paths);
    bool are_read = copy != NULL;
    if (!copy)
        tim_recorder->warn("no functions are measured: there is not enough memory");
    for (char *rest = copy, *path; are_read && (path = strsep(&rest, "\n"));)
        are_read = !*path || read_file(path);
    free(copy);
    TIM_LIST_SORT(included, compare_names);
    TIM_LIST_SORT(excluded, compare_names);
    return are_read;
}

static bool has_exactly(const names *list, const char *name)
{
    return name && bsearch(&name, list->items, list->count, sizeof *list->items, compare_names);
}

static bool has(const names *list, const char *name)
{
    if (!list->count)
        return false;
    char *bare = strndup(name, strcspn(name, "("));
    bool is_there = has_exactly(list, name) || has_exactly(list, bare);
    free(bare);
    return is_there;
}

bool tim_collections_include_any(void)
{
    return included.count > 0;
}

bool tim_collections_include(const char *name)
{
    return has(&included, name);
}

bool tim_collections_exclude(const char *name)
{
    return has(&excluded, name);
}
