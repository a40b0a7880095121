/* A shared library's sections, symbols, unwind tables and code, as `run --functions` examines them,
 * up to the stubs that it would jump to. */
#include "functions/hazards.h"
#include "functions/hook_sites.h"
#include "functions/pads.h"
#include "functions/patch.h"
#include "functions/proof.h"
#include "loader.h"

static void *add_function(const void *address, const struct timemory_function *function)
{
    REQUIRE(strlen(function->name) < LARGEST_IMAGE * 8);
    return (void *) address;
}

static void examine(struct tim_object *object, const struct tim_file *file)
{
    tim_symbols symbols = { 0 };
    REQUIRE(tim_symbols_read(object, file, &symbols));
    for (size_t i = 0; i < object->routines.count; i++)
        object->routines.items[i].is_selected = true;
    tim_hook_sites_find(object, file, &symbols);
    tim_hazards_mark(object, file, &symbols);
    if (!object->declined) {
        tim_pads_find(object, file);
        tim_prove(object, file, &symbols);
    }
    if (!object->declined)
        tim_patch_prepare(object, file);
    for (size_t i = 0; i < object->routines.count; i++) {
        const struct tim_routine *routine = &object->routines.items[i];
        uintptr_t site = (uintptr_t) routine->site;
        REQUIRE(routine->state != TIM_WAITING ||
                (site >= object->start && site + TIM_JUMP_SIZE <= object->end));
    }
    free(symbols.items);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct timemory_unstable recorder;
    recorder = *timemory_unstable(TIMEMORY_UNSTABLE_VERSION);
    recorder.function_add = add_function;
    tim_recorder = &recorder;

    struct dl_phdr_info loaded;
    if (!load(&loaded, data, size))
        return 0;
    write_input(loaded.dlpi_name, data, size);
    struct tim_object *object = tim_object_create(&loaded);
    REQUIRE(object);
    struct tim_file file;
    if (!tim_file_open(&file, object, &loaded))
        examine(object, &file);
    tim_file_close(&file);
    tim_object_free(object);
    return 0;
}
