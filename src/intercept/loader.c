#include "intercept/loader.h"

#include <dlfcn.h>
#include <string.h>

#include "intercept/binding.h"
#include "intercept/cpu.h"
#include "intercept/patch.h"
#include "intercept/scan.h"
#include "intercept/stub.h"
#include "os/lock.h"

static bool is_hooked_symbol(const uintptr_t *arguments)
{
    const char *symbol = (const char *) arguments[1];
    tim_hooks_follow_loader();
    tim_lock();
    bool wanted = symbol && tim_bindings_want(symbol);
    tim_unlock();
    return wanted;
}

struct look_up {
    const char *symbol;
    const void *caller;
    void *function;
    bool caller_defines_it;
    const void *place_in_caller;
};

static void examine_caller(void *argument)
{
    struct look_up *look_up = argument;
    struct tim_elf caller;
    if (tim_elf_find(look_up->caller, &caller)) {
        look_up->caller_defines_it =
            look_up->symbol && tim_elf_definition(&caller, look_up->symbol, NULL);
        look_up->place_in_caller = tim_cpu_return_in(caller.finalizer);
    }
}

/* A wrapped function has jumped to the loader, which would take us for the one who asks. */
static bool is_wrapper(const void *caller)
{
    return caller == (const void *) tim_entry_return;
}

static bool is_plain_path(const char *path)
{
    return path && strchr(path, '/') && !strchr(path, '$');
}

/* Any other name is looked for along the caller's own search path, so we stay out of the way unless
 * a wrapper is in it already. That library is patched when it initializes itself, or else at the
 * next look-up. */
static bool wants_opening(const uintptr_t *arguments, const void *caller)
{
    return is_plain_path((const char *) arguments[0]) || is_wrapper(caller);
}

static void *open_library(const char *path, uintptr_t flags, uintptr_t third, uintptr_t fourth,
                          const void *caller, struct tim_link *link)
{
    (void) third, (void) fourth;
    struct look_up look_up = { .caller = caller };
    if (!is_plain_path(path))
        tim_scan_hold_objects(examine_caller, &look_up);
    void *(*original)(const char *, int) = tim_link_original(link);
    void *handle = look_up.place_in_caller ? tim_cpu_call_from(path, (const void *) flags, NULL,
                                                               original, look_up.place_in_caller)
                                           : original(path, (int) flags);
    if (handle)
        tim_hooks_follow_loader();
    return handle;
}

static void substitute_stub(void *argument)
{
    struct look_up *look_up = argument;
    if (tim_bindings_want(look_up->symbol))
        look_up->function = tim_patch_address(look_up->symbol, look_up->function);
}

static bool depends_on_caller(const void *handle)
{
    return handle == RTLD_DEFAULT || handle == RTLD_NEXT;
}

/* A library that asks for the next definition of a name that it defines is passing on a call which
 * has been counted on its way in. */
static bool passes_on(const void *handle, const struct look_up *look_up)
{
    return handle == RTLD_NEXT && look_up->caller_defines_it;
}

static bool wants_look_up(const uintptr_t *arguments, const void *caller)
{
    if (!is_hooked_symbol(arguments) || is_wrapper(caller))
        return is_wrapper(caller);
    const void *handle = (const void *) arguments[0];
    if (!depends_on_caller(handle))
        return true;
    struct look_up look_up = { .symbol = (const char *) arguments[1], .caller = caller };
    tim_scan_hold_objects(examine_caller, &look_up);
    return look_up.place_in_caller && !passes_on(handle, &look_up);
}

static void *look_up_symbol(void *handle, const char *symbol, const char *version, uintptr_t fourth,
                            const void *caller, struct tim_link *link)
{
    (void) fourth;
    struct look_up look_up = { .symbol = symbol, .caller = caller };
    void *(*original)(void *, const char *, const char *) = tim_link_original(link);
    if (depends_on_caller(handle))
        tim_scan_hold_objects(examine_caller, &look_up);
    if (look_up.place_in_caller) {
        look_up.function =
            tim_cpu_call_from(handle, symbol, version, original, look_up.place_in_caller);
    } else {
        look_up.function = original(handle, symbol, version);
    }
    if (look_up.function && !passes_on(handle, &look_up))
        tim_scan_hold_objects(substitute_stub, &look_up);
    return look_up.function;
}

/* Libraries find their own files by asking about the address of one of their functions. */
static int describe_address(const void *address, void *info, void *extra, uintptr_t flags,
                            uintptr_t fifth, struct tim_link *link)
{
    (void) fifth;
    const struct tim_stub_cell *cell = tim_stub_cell(address);
    int (*original)(const void *, void *, void *, int) = tim_link_original(link);
    return original(cell && cell->function ? cell->function : address, info, extra, (int) flags);
}

#define HOOK(name, hook_kind, hook_function, hook_wants)                        \
    {                                                                           \
        .symbol = (name), .kind = (hook_kind), .priority = TIM_PRIORITY_ENGINE, \
        .function = (void (*)(void))(hook_function), .wants = (hook_wants)      \
    }

void tim_loader_add_hooks(void)
{
    static const struct tim_hook hooks[] = {
        HOOK("dlopen", TIM_HOOK_SOMETIMES, open_library, wants_opening),
        HOOK("dlsym", TIM_HOOK_SOMETIMES, look_up_symbol, wants_look_up),
        HOOK("dlvsym", TIM_HOOK_SOMETIMES, look_up_symbol, wants_look_up),
        HOOK("dladdr", TIM_HOOK_INTEGERS, describe_address, NULL),
        HOOK("dladdr1", TIM_HOOK_INTEGERS, describe_address, NULL),
    };
    for (size_t i = 0; i < TIM_COUNT_OF(hooks); i++)
        tim_hooks_add(&hooks[i]);
}
