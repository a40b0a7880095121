/* Registers every kind of wrong description. Each must fail with its code and one warning. */
#include <errno.h>
#include <math.h>

#include "scenario.h"

static int read_one(int64_t *readings)
{
    *readings = 1;
    return 0;
}

static void hook(struct timemory_instance *self)
{
    (void) self;
}

static const struct timemory_component good = { .size = sizeof good, .read = read_one };

/* Under a name of its own, since equal warnings are printed once. */
#define REFUSED(code, change)                                     \
    do {                                                          \
        char name[16];                                            \
        snprintf(name, sizeof name, "line%d", __LINE__);          \
        struct timemory_value v[2] = { { 0 }, { 0 } };            \
        struct timemory_component c = good;                       \
        c.name = name, c.values = v, c.value_count = 1;           \
        change;                                                   \
        errno = EILSEQ;                                           \
        CHECK(timemory_component_register(&c) == -(code));        \
        CHECK(errno == EILSEQ && !timemory_component_find(name)); \
        puts(#change);                                            \
    } while (0)

static char long_text[5000];

static void names(void)
{
    memset(long_text, 'x', sizeof long_text - 1);
    struct timemory_component first = good;
    first.name = "first", first.aliases = "1st", first.label = "a/b", first.enumerator = 96;
    CHECK(timemory_component_register(&first) == 96);
    REFUSED(EINVAL, c.name = NULL);
    REFUSED(EINVAL, c.name = "");
    REFUSED(EINVAL, c.name = "two words");
    REFUSED(EINVAL, c.name = "../up\n");
    REFUSED(EINVAL, c.name = long_text);
    REFUSED(EINVAL, c.aliases = "fine b@d");
    REFUSED(EINVAL, c.label = "");
    REFUSED(EINVAL, c.label = long_text);
    REFUSED(EINVAL, c.description = long_text);
    REFUSED(EINVAL, c.tags = long_text);
    REFUSED(EINVAL, v->unit = long_text);
    REFUSED(EINVAL, c.enumerator = 80);
    REFUSED(EINVAL, c.enumerator = 97);
    REFUSED(EINVAL, c.enumerator = -1);
    REFUSED(EEXIST, c.name = "FIRST");
    REFUSED(EEXIST, c.name = "1st");
    REFUSED(EEXIST, c.name = "wall_clock");
    REFUSED(EEXIST, c.name = "wall");
    REFUSED(EEXIST, c.name = "none");
    REFUSED(EEXIST, c.aliases = "fallthrough");
    REFUSED(EEXIST, c.aliases = "new real_clock");
    REFUSED(EEXIST, c.label = "WALL");
    REFUSED(EEXIST, c.label = "a_b");
    REFUSED(EEXIST, c.label = "wall.tree");
    REFUSED(EEXIST, c.label = "wall.flamegraph");
    REFUSED(EEXIST, c.label = "metadata");
    REFUSED(EEXIST, c.enumerator = 96);
}

static void fields(void)
{
    REFUSED(EINVAL, c.size = 0);
    REFUSED(EINVAL, c.size -= sizeof(void *));
    REFUSED(EINVAL, c.size = SIZE_MAX);
    REFUSED(EINVAL, c.read = NULL);
    REFUSED(EINVAL, c.flags = 1U << 30);
    REFUSED(EINVAL, c.flags = TIMEMORY_TRACKS_DATA);
    REFUSED(EINVAL, c.values = NULL);
    REFUSED(EINVAL, c.value_count = 0);
    REFUSED(EINVAL, c.value_count = 2);
    REFUSED(EINVAL, c.value_count = UINT32_MAX);
    REFUSED(EINVAL, c.reading_count = 65);
    REFUSED(EINVAL, c.state_size = SIZE_MAX);
    REFUSED(EINVAL, v->quantity = 6);
    REFUSED(EINVAL, v->rule = TIMEMORY_RULE_ELAPSED);
    REFUSED(EINVAL, v->type = TIMEMORY_TYPE_TEXT);
    REFUSED(EINVAL, v->type = TIMEMORY_TYPE_REAL);
    REFUSED(EINVAL, v->merge = TIMEMORY_MERGE_REPLACE);
    REFUSED(EINVAL, v->unit_size = -1);
    REFUSED(EINVAL, v->unit_size = NAN);
    REFUSED(EINVAL, v->unit_size = INFINITY);
    REFUSED(EINVAL, v->reading = 64);
    REFUSED(EINVAL, (v->per_reading = 1, c.reading_count = 1));
    REFUSED(EINVAL, (v->rule = TIMEMORY_RULE_RATIO, v->merge = TIMEMORY_MERGE_MAX));
    REFUSED(EINVAL, (v->rule = TIMEMORY_RULE_RATIO, c.read = NULL, c.derive = hook));
    REFUSED(EINVAL, (v->rule = TIMEMORY_RULE_RATIO, v->quantity = TIMEMORY_QUANTITY_INSTANT));
    CHECK(timemory_component_register(NULL) == -EINVAL);
    puts("NULL");
}

static void sizes(void)
{
    size_t *older = malloc(sizeof *older); /* so that a sanitizer sees any look beyond it */
    CHECK(older);
    *older = sizeof *older;
    CHECK(timemory_component_register((void *) older) == -EINVAL);
    free(older);
    puts("older");

    struct {
        struct timemory_component known;
        void *later;
    } newer = { good, &newer };
    newer.known.size = sizeof newer, newer.known.name = "newer";
    CHECK(timemory_component_register(&newer.known) == -E2BIG);
    puts("newer");
    newer.later = NULL;
    CHECK(timemory_component_register(&newer.known) > TIMEMORY_COMPONENTS_END);
}

static void too_many(void)
{
    char name[16];
    struct timemory_component component = good;
    component.name = name;
    int count = 0, result;
    do
        snprintf(name, sizeof name, "c%d", count++);
    while ((result = timemory_component_register(&component)) > 0);
    CHECK(result == -ENOSPC && count == 145);
    puts(name);
    CHECK(strcmp(timemory_component_find("c143")->name, "c143") == 0);
}

SCENARIO_MAIN(SCENARIO(names), SCENARIO(fields), SCENARIO(sizes), SCENARIO(too_many))
