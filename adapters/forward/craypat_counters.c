#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "common/basics.h"
#include "common/tool.h"
#include "forward/craypat.h"

#define SEPARATORS ",;: \t"
#define PREFIX "PAT_CTRS_"

static struct category {
    const char *name;
    int number;
    bool is_chosen;
    int count;
} categories[] = {
    { .name = "cpu", .number = 0 },   { .name = "network", .number = 1 },
    { .name = "accel", .number = 2 }, { .name = "rapl", .number = 4 },
    { .name = "pm", .number = 5 },    { .name = "uncore", .number = 6 },
};

static struct category *const past_categories = categories + TIM_COUNT_OF(categories);

static struct timemory_value values[TIMEMORY_MAX_VALUES];
static struct tim_tool tool = { .name = "CrayPat" };

static int count_of(const struct category *category)
{
    int count = 0;
    return tim_craypat.PAT_counters(category->number, NULL, NULL, &count) == TIM_PAT_OK ? count : 0;
}

/* PAT_counters takes no size, so the count is checked first. */
static bool ask(const struct category *category, const char **names, unsigned long *numbers)
{
    int count = count_of(category);
    return count == category->count &&
           tim_craypat.PAT_counters(category->number, names, numbers, &count) == TIM_PAT_OK;
}

static int read_counters(int64_t *readings)
{
    if (!tim_tool_enter(&tool))
        return -ESHUTDOWN;
    int result = 0;
    for (const struct category *category = categories; category < past_categories; category++) {
        const char *names[TIMEMORY_MAX_VALUES];
        unsigned long numbers[TIMEMORY_MAX_VALUES] = { 0 };
        if (category->count > 0 && !ask(category, names, numbers))
            result = -EIO;
        for (int i = 0; i < category->count; i++)
            *readings++ = (int64_t) numbers[i];
    }
    tim_tool_leave(&tool);
    return result;
}

static void choose(const char *word, size_t length)
{
    size_t skipped = strncasecmp(word, PREFIX, strlen(PREFIX)) == 0 ? strlen(PREFIX) : 0;
    for (struct category *category = categories; category < past_categories; category++) {
        if (strlen(category->name) == length - skipped &&
            strncasecmp(word + skipped, category->name, length - skipped) == 0) {
            category->is_chosen = true;
            return;
        }
    }
    tim_recorder()->warn("TIMEMORY_CRAYPAT has no category '%.*s'; it takes cpu, network, accel, "
                         "rapl, pm and uncore",
                         (int) length, word);
}

/* Returns how many values there are then. */
static uint32_t add_values(struct category *category, uint32_t used)
{
    const char *names[TIMEMORY_MAX_VALUES] = { 0 };
    unsigned long numbers[TIMEMORY_MAX_VALUES];
    category->count = count_of(category);
    bool fits = category->count <= (int) (TIMEMORY_MAX_VALUES - used);
    if (!fits)
        tim_recorder()->warn("craypat_counters leaves out the category '%s': it takes %d counters",
                             category->name, TIMEMORY_MAX_VALUES);
    if (category->count <= 0 || !fits || !ask(category, names, numbers))
        category->count = 0;
    for (int i = 0; i < category->count; i++, used++)
        values[used] =
            (struct timemory_value){ .name = strdup(names[i] ? names[i] : category->name),
                                     .reading = used,
                                     .type = TIMEMORY_TYPE_UNSIGNED };
    return used;
}

static const char *prepare(struct timemory_component *component)
{
    const char *list = timemory_setting_get("CRAYPAT");
    for (const char *at = list; *(at += strspn(at, SEPARATORS)); at += strcspn(at, SEPARATORS))
        choose(at, strcspn(at, SEPARATORS));
    uint32_t count = 0;
    for (struct category *category = categories; category < past_categories; category++)
        if (category->is_chosen || !*list)
            count = add_values(category, count);
    if (count == 0)
        return "CrayPat has no counters; name some in PAT_RT_PERFCTR, and see TIMEMORY_CRAYPAT";
    component->values = values;
    component->value_count = component->reading_count = count;
    component->read = read_counters;
    return NULL;
}

const struct timemory_adapted tim_craypat_counters = {
    .component = { .name = "craypat_counters", .unavailable = tim_craypat_unavailable },
    .prepare = prepare,
};
