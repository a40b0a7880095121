#include "ert/allowance.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "ert/system_file.h"

struct group {
    const char *root;
    const char *controllers; /* empty in version 2 */
    const char *path;
};

static const char *read_file(struct tim_system_file *file, const struct group *group,
                             const char *name)
{
    return tim_read_system_file(file, "%s/sys/fs/cgroup/%s%s/%s", group->root, group->controllers,
                                group->path, name);
}

/* "max", -1 and a missing file all give `otherwise`. */
static uint64_t number_or(const char *text, uint64_t otherwise)
{
    return isdigit((unsigned char) *text) ? strtoull(text, NULL, 10) : otherwise;
}

static uint64_t number_after(const char *text, const char *key, uint64_t otherwise)
{
    const char *found = strstr(text, key);
    if (!found)
        return otherwise;
    found += strlen(key);
    return number_or(found + strspn(found, " "), otherwise);
}

static void apply_quota(struct tim_ert_allowance *allowance, const struct group *group)
{
    struct tim_system_file file;
    bool is_unified = !*group->controllers;
    uint64_t quota =
        number_or(read_file(&file, group, is_unified ? "cpu.max" : "cpu.cfs_quota_us"), 0);
    uint64_t period = is_unified ? number_after(file.text, " ", 0)
                                 : number_or(read_file(&file, group, "cpu.cfs_period_us"), 0);
    if (quota && period)
        allowance->processors = TIM_MIN(allowance->processors, TIM_MAX(quota / period, 1));
}

static void apply_memory_limit(struct tim_ert_allowance *allowance, const struct group *group,
                               const char *limit_name, const char *usage_name,
                               const char *cache_key)
{
    struct tim_system_file file;
    uint64_t limit = number_or(read_file(&file, group, limit_name), UINT64_MAX);
    if (limit == UINT64_MAX)
        return;
    uint64_t used = number_or(read_file(&file, group, usage_name), 0);
    uint64_t reclaimable = number_after(read_file(&file, group, "memory.stat"), cache_key, 0);
    used -= TIM_MIN(used, reclaimable);
    allowance->bytes = TIM_MIN(allowance->bytes, limit - TIM_MIN(used, limit));
}

/* A limit may be on any ancestor, and a container sees its own group as the top folder. */
static void apply_groups(struct tim_ert_allowance *allowance, const char *root,
                         const char *controllers, char *path)
{
    struct group group = { root, controllers, path };
    for (;;) {
        apply_quota(allowance, &group);
        if (*controllers) {
            apply_memory_limit(allowance, &group, "memory.limit_in_bytes", "memory.usage_in_bytes",
                               "total_inactive_file");
        } else {
            apply_memory_limit(allowance, &group, "memory.max", "memory.current", "inactive_file");
            apply_memory_limit(allowance, &group, "memory.high", "memory.current", "inactive_file");
        }
        char *slash = strrchr(path, '/');
        if (!slash)
            return;
        *slash = '\0';
    }
}

static void apply_resource_limit(struct tim_ert_allowance *allowance, int resource)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
        allowance->bytes = TIM_MIN(allowance->bytes, limit.rlim_cur);
}

struct tim_ert_allowance tim_ert_read_allowance(const char *root)
{
    struct tim_ert_allowance allowance = { UINT64_MAX, UINT64_MAX };
    struct tim_system_file file;
    uint64_t kilobytes = number_after(tim_read_system_file(&file, "%s/proc/meminfo", root),
                                      "MemAvailable:", UINT64_MAX);
    if (kilobytes != UINT64_MAX)
        allowance.bytes = kilobytes * 1024;
    apply_resource_limit(&allowance, RLIMIT_AS);
    apply_resource_limit(&allowance, RLIMIT_DATA);

    char *lines = tim_read_system_file(&file, "%s/proc/self/cgroup", root);
    for (char *line; (line = strsep(&lines, "\n"));) {
        strsep(&line, ":");
        const char *controllers = strsep(&line, ":");
        if (line)
            apply_groups(&allowance, root, controllers, line);
    }
    return allowance;
}
