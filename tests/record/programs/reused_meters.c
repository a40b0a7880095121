/* Regions whose components only read, so that each gets the meter of an earlier one. */
#include <errno.h>

#include <timemory/component.h>
#include <timemory/library.h>

#define DEPTH 40

static int64_t apples, pears;
static bool fails;

static int read_apples(int64_t *readings)
{
    *readings = apples;
    return fails ? -EIO : 0;
}

static int read_pears(int64_t *readings)
{
    *readings = pears;
    return 0;
}

static void count(const char *components, const char *name, int depth)
{
    timemory_push_components(components);
    timemory_push_region(name);
    apples += 1;
    pears += 100;
    if (depth > 1)
        count(components, name, depth - 1);
    timemory_pop_region(name);
    timemory_pop_components();
}

int main(void)
{
    struct timemory_component component = { sizeof component, "apples", .read = read_apples };
    timemory_component_register(&component);
    component.name = "pears";
    component.read = read_pears;
    timemory_component_register(&component);
    timemory_set_default("none");
    for (int round = 0; round < 3; round++) {
        count("apples", "apples", 1);
        count("pears", "pears", 1);
        count("apples,pears", "deep", DEPTH);
        fails = round == 1;
        count("apples,pears", "failing", 1);
        fails = false;
        count("apples,pears", "after", 1);
    }
    return 0;
}
