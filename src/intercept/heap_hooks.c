/* Hooks on the allocator's functions.
 *
 * These call one another: `new[]` may call `new`, which calls `malloc`. Only the outermost call
 * counts. A count of depth would stay raised when `new` throws, and would hide what a new-handler
 * does. So each hook leaves a note of its request, and the next one to run takes it: a request that
 * is at least as large is being made on the other's behalf. */
#include <errno.h>
#include <pthread.h>

#include "base/log.h"
#include "intercept/heap_count.h"
#include "intercept/hook.h"
#include "os/objects.h"

/* Each function gets the first three arguments of its call, however many it takes. */
typedef void *allocator(uintptr_t first, uintptr_t second, uintptr_t third);
typedef void deallocator(void *block, uintptr_t second, uintptr_t third);
typedef int posix_allocator(void **block, size_t alignment, size_t size);

struct heap_hook {
    struct tim_hook hook;
    enum tim_heap_function function;
};

/* ThreadSanitizer has libc allocate on a thread before it has set that thread up, and libc frees
 * after it has taken the thread apart. Then any call of libc by us would crash. So under that
 * sanitizer, libc's calls count only between a thread's first other call and its end. */
__attribute__((weak)) void __tsan_init(void); /* NOLINT(bugprone-reserved-identifier,cert-dcl*) */

static struct {
    uintptr_t start;
    size_t size; /* 0 without the sanitizer */
} libc_code;

#if __has_attribute(disable_sanitizer_instrumentation)
#define CALLED_BY_LIBC static __attribute__((disable_sanitizer_instrumentation))
#else
#define CALLED_BY_LIBC static __attribute__((no_sanitize("thread")))
#endif

#define IS_UNSAFE()                                                                     \
    (TIM_UNLIKELY((uintptr_t) __builtin_return_address(0) - TIM_LOAD(libc_code.start) < \
                  TIM_LOAD(libc_code.size)) &&                                          \
     !tim_heap_local.own)

static void look_for_sanitizer(void)
{
    uintptr_t start;
    if (!__tsan_init)
        return;
    size_t size = tim_objects_segment((const void *) pthread_getattr_np, &start);
    TIM_STORE(libc_code.start, start);
    TIM_STORE(libc_code.size, size);
}

TIM_INLINE void *pass_on(const struct tim_link *link, uintptr_t first, uintptr_t second,
                         uintptr_t third)
{
    return ((allocator *) tim_link_original(link))(first, second, third);
}

TIM_INLINE enum tim_heap_function function_of(const struct tim_link *link)
{
    return ((const struct heap_hook *) tim_link_hook(link))->function;
}

/* Returns whether this call is part of another. The note is the size plus one. */
TIM_INLINE bool begin_allocation(size_t size)
{
    bool is_inner = size >= tim_heap_local.outer_request - 1 && tim_heap_local.outer_request;
    tim_heap_local.outer_request = size + 1;
    tim_heap_local.latest_block = NULL;
    return is_inner;
}

TIM_INLINE void end_allocation_inline(const struct tim_link *link, bool is_inner, const void *block,
                                      size_t size)
{
    tim_heap_local.outer_request = 0;
    /* After a new-handler has run, `new` calls `malloc` again, and that call finds no note. */
    if (is_inner || TIM_UNLIKELY(block && block == tim_heap_local.latest_block))
        return;
    tim_heap_count_allocation(block, size, function_of(link));
    tim_heap_local.latest_block = block;
}

static TIM_NOINLINE void end_allocation(const struct tim_link *link, bool is_inner,
                                        const void *block, size_t size)
{
    end_allocation_inline(link, is_inner, block, size);
}

TIM_INLINE size_t product(size_t count, size_t size)
{
    size_t bytes;
    return __builtin_mul_overflow(count, size, &bytes) ? PTRDIFF_MAX : bytes;
}

TIM_INLINE void *allocate(const struct tim_link *link, size_t size, uintptr_t first,
                          uintptr_t second, uintptr_t third)
{
    bool is_inner = begin_allocation(size);
    void *block = pass_on(link, first, second, third);
    end_allocation(link, is_inner, block, size);
    return block;
}

static TIM_NOINLINE void *reallocate(const struct tim_link *link, size_t size, uintptr_t old,
                                     uintptr_t second, uintptr_t third)
{
    struct tim_block_facts facts;
    bool is_known = tim_block_take(old, &facts);
    bool is_inner = begin_allocation(size);
    tim_heap_local.is_freeing = old != 0;
    void *block = pass_on(link, old, second, third);
    tim_heap_local.is_freeing = false;
    /* With a size of 0, NULL means that the block was freed. */
    if (is_known && !block && size)
        tim_block_put(tim_block_entry(old), old, facts);
    else if (is_known)
        tim_heap_release(facts);
    end_allocation(link, is_inner, block, size);
    return block;
}

#define PARAMETERS                                                                                \
    uintptr_t first, uintptr_t second, uintptr_t third, __attribute__((unused)) uintptr_t fourth, \
        __attribute__((unused)) uintptr_t fifth, const struct tim_link *link

CALLED_BY_LIBC void *with_size_first(PARAMETERS)
{
    if (IS_UNSAFE())
        return pass_on(link, first, second, third);
    bool is_inner = begin_allocation(first);
    void *block = pass_on(link, first, second, third);
    end_allocation_inline(link, is_inner, block, first);
    return block;
}

static void *with_size_second(PARAMETERS)
{
    return allocate(link, second, first, second, third);
}

CALLED_BY_LIBC void *with_count_and_size(PARAMETERS)
{
    if (IS_UNSAFE())
        return pass_on(link, first, second, third);
    return allocate(link, product(first, second), first, second, third);
}

static int as_posix_memalign(PARAMETERS)
{
    void **block = (void **) first;
    bool is_inner = begin_allocation(third);
    int error = ((posix_allocator *) tim_link_original(link))(block, second, third);
    end_allocation(link, is_inner, error ? NULL : *block, third);
    return error;
}

CALLED_BY_LIBC void *as_realloc(PARAMETERS)
{
    if (IS_UNSAFE())
        return pass_on(link, first, second, third);
    return reallocate(link, second, first, second, third);
}

static void *as_reallocarray(PARAMETERS)
{
    return reallocate(link, product(second, third), first, second, third);
}

CALLED_BY_LIBC void as_free(PARAMETERS)
{
    void *block = (void *) first;
    if (IS_UNSAFE()) {
        ((deallocator *) tim_link_original(link))(block, second, third);
        return;
    }
    struct tim_block_facts facts;
    if (TIM_LIKELY(block && !tim_heap_local.is_freeing))
        tim_heap_count_free(block, function_of(link));
    else if (block && tim_block_take(first, &facts))
        tim_heap_release(facts);
    if (block == tim_heap_local.latest_block)
        tim_heap_local.latest_block = NULL;
    tim_heap_local.is_freeing = true;
    ((deallocator *) tim_link_original(link))(block, second, third);
    tim_heap_local.is_freeing = false;
}

/* clang-format off */
#define HOOK(name, wrapper, row) { name, (void (*)(void)) (wrapper), TIM_HEAP_##row }
/* clang-format on */

/* Parts of C++ symbols, where size_t is an unsigned long. */
#define NOTHROW "RKSt9nothrow_t"
#define ALIGNED "St11align_val_t"
#define NEW_FORMS(stem, row)                                                            \
    HOOK(stem "m", with_size_first, row), HOOK(stem "m" NOTHROW, with_size_first, row), \
        HOOK(stem "m" ALIGNED, with_size_first, row),                                   \
        HOOK(stem "m" ALIGNED NOTHROW, with_size_first, row)
#define DELETE_FORMS(stem, row)                                                       \
    HOOK(stem "Pv", as_free, row), HOOK(stem "Pvm", as_free, row),                    \
        HOOK(stem "Pv" NOTHROW, as_free, row), HOOK(stem "Pv" ALIGNED, as_free, row), \
        HOOK(stem "Pvm" ALIGNED, as_free, row), HOOK(stem "Pv" ALIGNED NOTHROW, as_free, row)

static const struct {
    const char *symbol;
    void (*wrapper)(void);
    enum tim_heap_function function;
} wrapped[] = {
    HOOK("free", as_free, FREE),
    HOOK("cfree", as_free, FREE),
    HOOK("free_sized", as_free, FREE),
    HOOK("free_aligned_sized", as_free, FREE),
    DELETE_FORMS("_Zdl", DELETE),
    DELETE_FORMS("_Zda", DELETE_ARRAY),
    HOOK("realloc", as_realloc, REALLOC),
    HOOK("reallocarray", as_reallocarray, REALLOCARRAY),
    HOOK("malloc", with_size_first, MALLOC),
    HOOK("calloc", with_count_and_size, CALLOC),
    HOOK("aligned_alloc", with_size_second, ALIGNED_ALLOC),
    HOOK("posix_memalign", as_posix_memalign, POSIX_MEMALIGN),
    HOOK("memalign", with_size_second, MEMALIGN),
    HOOK("valloc", with_size_first, VALLOC),
    HOOK("pvalloc", with_size_first, PVALLOC),
    NEW_FORMS("_Znw", NEW),
    NEW_FORMS("_Zna", NEW_ARRAY),
};

static enum installation {
    NOT_INSTALLED,
    INSTALLED,
    IMPOSSIBLE,
} installation;

static TIM_COLD bool add_hooks(void)
{
    static struct heap_hook hooks[TIM_COUNT_OF(wrapped)];
    static size_t added;

    tim_lock();
    for (; added < TIM_COUNT_OF(hooks); added++) {
        hooks[added] = (struct heap_hook){ { .symbol = wrapped[added].symbol,
                                             .kind = TIM_HOOK_INTEGERS,
                                             .priority = TIM_PRIORITY_COUNTING,
                                             .function = wrapped[added].wrapper },
                                           wrapped[added].function };
        if (!tim_hooks_add(&hooks[added].hook))
            break;
    }
    bool has_all = added == TIM_COUNT_OF(hooks);
    tim_unlock();
    return has_all;
}

/* No thread waits for another here, since one may hold the loader's lock. Each does all the work.
 */
static TIM_COLD enum installation install(void)
{
    int saved_errno = errno;
    tim_hooks_suppressed++;
    tim_heap_prepare_for_forks();
    look_for_sanitizer();
    bool is_installed = add_hooks() && tim_hooks_apply();
    if (is_installed && tim_objects_executable_defines("malloc"))
        tim_warn("the allocator is linked into the executable, whose own calls of it cannot be "
                 "seen; the figures of the heap are those of its libraries' calls alone");
    tim_hooks_suppressed--;
    errno = saved_errno;
    return is_installed ? INSTALLED : IMPOSSIBLE;
}

bool tim_heap_hooks_install(void)
{
    if (TIM_UNLIKELY(TIM_ACQUIRE(installation) == NOT_INSTALLED))
        TIM_PUBLISH(installation, install());
    return TIM_LOAD(installation) == INSTALLED;
}

bool tim_heap_hooks_are_impossible(void)
{
    return TIM_LOAD(installation) == IMPOSSIBLE;
}
