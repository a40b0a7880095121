/* A shared library's unwind tables, as the sampler reads them. The loader never looks at them, so a
 * program runs with damaged ones. The input is also the stack. */
#include "sample/unwind.h"
#include "loader.h"
#include "os/elf.h"

#define MOST_CODE 2048
#define MOST_FRAMES 4

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* The walker remembers rules by their module's address. */
    static struct tim_module modules[4096];
    static unsigned turn;

    struct dl_phdr_info loaded;
    if (!load(&loaded, data, size))
        return 0;
    struct tim_module *module = &modules[turn++ % TIM_COUNT_OF(modules)];
    *module = (struct tim_module){ .base = loaded.dlpi_addr };
    for (int i = 0; i < loaded.dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &loaded.dlpi_phdr[i];
        if (segment->p_type == PT_GNU_EH_FRAME &&
            tim_elf_is_loaded(loaded.dlpi_phdr, loaded.dlpi_phnum, segment)) {
            module->frame_index = module->base + segment->p_vaddr;
            module->frame_index_size = segment->p_memsz;
        }
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_X) {
            module->start = module->base + segment->p_vaddr;
            module->end = module->start + TIM_MIN(segment->p_memsz, MOST_CODE);
        }
    }
    for (uintptr_t address = module->start; address < module->end; address += 11) {
        struct tim_unwinder unwinder;
        tim_unwind_from_copy(&unwinder, address, 0x10000, data, size / 8 * 8);
        unwinder.search.found[unwinder.search.count++] = module;
        if (address % 2) {
            unwinder.values[TIM_DWARF_FRAME] = 0x10040;
            unwinder.known = (UINT32_C(1) << (TIM_DWARF_REGISTERS - 1) << 1) - 1;
        }
        for (int frames = 0; frames < MOST_FRAMES && tim_unwind_next(&unwinder);)
            frames++;
    }
    return 0;
}
