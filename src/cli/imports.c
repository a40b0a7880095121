#include "cli/imports.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

#include "base/hash.h"
#include "components/registry.h"
#include "report/import.h"

#define DEEPEST 2040 /* jansson stops at 2,048 */
#define MOST_MEGABYTES 1000

static const char *const endings[] = { ".tree.json", ".tree.xml", ".json", ".xml" };

static bool ends_in(const char *text, size_t length, const char *ending)
{
    size_t size = strlen(ending);
    return length >= size && strncasecmp(text + length - size, ending, size) == 0;
}

int tim_3_3_preference(const char *path)
{
    size_t kind = 0;
    while (kind < TIM_COUNT_OF(endings) && !ends_in(path, strlen(path), endings[kind]))
        kind++;
    return (int) kind;
}

static size_t length_of_stem(const char *path)
{
    size_t kind = (size_t) tim_3_3_preference(path);
    return strlen(path) - (kind < TIM_COUNT_OF(endings) ? strlen(endings[kind]) : 0);
}

bool tim_has_3_3_ending(const char *path)
{
    return path[length_of_stem(path)] != '\0';
}

uint64_t tim_3_3_stem(const char *path)
{
    char real[PATH_MAX];
    path = realpath(path, real) ? real : path;
    return tim_hash_text(path, length_of_stem(path));
}

bool tim_is_3_3_file_name(const char *name)
{
    size_t stem = length_of_stem(name);
    size_t before_pid = stem;
    while (before_pid > 0 &&
           (isdigit((unsigned char) name[before_pid - 1]) || name[before_pid - 1] == '-'))
        before_pid--;
    return name[stem] && !ends_in(name, stem, ".flamegraph") && !ends_in(name, stem, ".diff") &&
           !ends_in(name, before_pid, "metadata") && !ends_in(name, before_pid, "functions");
}

static const struct timemory_component *describe(const char *name, const void *unused)
{
    (void) unused;
    return tim_component_named(name);
}

bool tim_profile_add_3_3_file(struct tim_profile *profile, const char *path)
{
    if (ends_in(path, length_of_stem(path), ".diff"))
        return tim_document_refuse(profile->problem,
                                   "it holds the difference of two runs, not a run");
    return tim_import_file(profile, path,
                           &(struct tim_import){ describe, NULL, { DEEPEST, MOST_MEGABYTES } });
}
