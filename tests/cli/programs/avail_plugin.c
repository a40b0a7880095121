/* A plug-in for `timemory avail` to list. AVAIL_TEXT is one component's description and reason. */
#include <stdlib.h>

#include <timemory/component.h>
#include <timemory/library.h>

static void mark_a_region(void)
{
    timemory_push_region("in the plug-in");
    timemory_pop_region("in the plug-in");
}

static int read_cells(int64_t *readings)
{
    readings[0] = 1;
    return 0;
}

static const char *lacks_a_sensor(void)
{
    mark_a_region();
    return getenv("AVAIL_TEXT") ? getenv("AVAIL_TEXT") : "there is no sensor";
}

__attribute__((constructor)) static void load(void)
{
    timemory_component_register(&(struct timemory_component){
        .size = sizeof(struct timemory_component),
        .name = "mesh_cells",
        .aliases = "cells",
        .label = "mesh",
        .description = "Cells of the mesh",
        .tags = "project::mesh",
        .read = read_cells,
    });
    timemory_component_register(&(struct timemory_component){
        .size = sizeof(struct timemory_component),
        .name = "sensor",
        .description = getenv("AVAIL_TEXT"),
        .read = read_cells,
        .unavailable = lacks_a_sensor,
    });
    mark_a_region();
}
