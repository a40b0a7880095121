/* The loaded object that holds an address. This never enters the dynamic loader, so it may run in
 * a signal handler that has interrupted it. The first sight of an object takes tim_lock. */
#ifndef TIM_BASE_MODULE_H
#define TIM_BASE_MODULE_H

#include "os/memory.h"

/* One loading of a file. It is never freed, and only `note` changes. */
struct tim_module {
    uintptr_t base; /* an address less this is the one that the file gives */
    uintptr_t start;
    uintptr_t end;
    uintptr_t frame_index; /* .eh_frame_hdr, or 0 */
    size_t frame_index_size;
    const char *path; /* absolute, or "[vdso]" */
    uint32_t build_id_size;
    unsigned char build_id[64];
    uint64_t note; /* the sampler may keep anything here */

    /* What tells it from a later tenant of its addresses: the build id, or else the headers. */
    uintptr_t mark;
    size_t mark_size;
    uint64_t mark_hash;
    bool is_permanent;
    struct tim_module *next;
};

/* The modules that one walk has found to be still loaded. All zero is empty. */
struct tim_module_search {
    struct tim_memory_probe probe;
    struct tim_module *found[8];
    unsigned count;
};

/* NULL for generated code, and while the loader is changing its list. */
struct tim_module *tim_module_at(struct tim_module_search *search, uintptr_t address);

/* A hash of the executable's build id, or else of its file's size and time. The caller holds
 * tim_lock. */
uint64_t tim_module_program_build(void);

#endif
