#include "intercept/stub.h"

#include <sys/mman.h>

#include "base/arena.h"
#include "base/log.h"
#include "intercept/cpu.h"
#include "os/pages.h"
#include "os/syscall.h"

/* An aarch64 load reaches less than a megabyte. */
#define LARGEST_BLOCK ((size_t) 512 << 10)

/* The code is written once and is never writable while it can run. Its cells follow it. */
struct block {
    unsigned char *code;
    size_t size;
    struct block *older;
};

_Static_assert(sizeof(struct tim_stub_cell) == TIM_STUB_SIZE, "a cell is one size from its stub");

static struct block *newest;
static size_t used;

static bool add_block(void)
{
    size_t size = newest ? TIM_MIN(2 * newest->size, LARGEST_BLOCK) : tim_page_size();
    struct block *block = tim_allocate_forever(sizeof *block);
    unsigned char *code = block ? tim_pages_allocate(2 * size) : NULL;
    if (!code)
        return false;
    for (size_t at = 0; at < size; at += TIM_STUB_SIZE)
        tim_cpu_write_stub(code + at, (int32_t) size);
    __builtin___clear_cache((char *) code, (char *) code + size);
    if (TIM_SYSCALL(mprotect, code, size, PROT_READ | PROT_EXEC) < 0) {
        tim_pages_free(code, 2 * size);
        return false;
    }
    *block = (struct block){ code, size, newest };
    TIM_PUBLISH(newest, block);
    used = 0;
    return true;
}

void *tim_stub_create(void)
{
    if ((!newest || used == newest->size) && !add_block()) {
        tim_warn("cannot intercept calls: the system gives this process no executable memory");
        return NULL;
    }
    used += TIM_STUB_SIZE;
    return newest->code + used - TIM_STUB_SIZE;
}

struct tim_stub_cell *tim_stub_cell(const void *address)
{
    for (const struct block *block = TIM_ACQUIRE(newest); block; block = block->older) {
        size_t offset = (uintptr_t) address - (uintptr_t) block->code;
        if (offset < block->size && offset % TIM_STUB_SIZE == 0)
            return (struct tim_stub_cell *) (void *) (block->code + block->size + offset);
    }
    return NULL;
}
