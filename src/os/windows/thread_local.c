/* Thread-local variables. GCC before 16 emulates them with calls into libgcc, which uses malloc,
 * aborts without memory, and frees them before a thread's last destructors. So compiler.h leads the
 * calls here, and the variables go into a block that the system's loader gives to each thread. */
#include "os/lock.h"
#include "os/windows/win32.h"

#define BLOCK_SIZE 512
#define ALIGNMENT 16
#define BLOCKS_IN_THREAD_INFORMATION 0x58

/* As the compiler lays it out. */
struct variable {
    size_t size;
    size_t alignment;
    size_t offset; /* 0 until it has a place; the byte before says whether a thread has set it up */
    const void *initial;
};

extern const char loader_template __asm__("_tls_start");
extern const ULONG loader_index __asm__("_tls_index");

static char block_template[BLOCK_SIZE] __attribute__((section(".tls$TIM"), aligned(ALIGNMENT)));

static TIM_COLD void *set_up(struct variable *variable, char *block)
{
    static size_t taken;
    static struct tim_mutex placing;

    if (!TIM_ACQUIRE(variable->offset)) {
        tim_mutex_lock(&placing);
        if (!variable->offset) {
            size_t offset = TIM_ROUND_UP(taken + 1, variable->alignment);
            taken = offset + variable->size;
            if (taken > BLOCK_SIZE || variable->alignment > ALIGNMENT)
                __builtin_trap(); /* only a change to the library can cause this */
            TIM_PUBLISH(variable->offset, offset);
        }
        tim_mutex_unlock(&placing);
    }
    char *place = block + variable->offset;
    if (variable->initial)
        memcpy(place, variable->initial, variable->size);
    place[-1] = true;
    return place;
}

void *tim_windows_thread_local(struct variable *variable);
void *tim_windows_thread_local(struct variable *variable)
{
    char **blocks;
    __asm__("movq %%gs:%c1, %0" : "=r"(blocks) : "i"(BLOCKS_IN_THREAD_INFORMATION));
    char *block =
        blocks[loader_index] + ((uintptr_t) block_template - (uintptr_t) &loader_template);
    size_t offset = TIM_ACQUIRE(variable->offset);
    return TIM_LIKELY(offset && block[offset - 1]) ? block + offset : set_up(variable, block);
}
