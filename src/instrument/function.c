#include "instrument/function.h"

#include <stdio.h>

#include "base/module.h"
#include "instrument/compiled.h"
#include "instrument/overhead.h"
#include "instrument/switched_off.h"
#include "intercept/open_calls.h"
#include "intercept/stub.h"
#include "os/lock.h"
#include "record/recorder.h"
#include "record/stack.h"
#include "record/ticks.h"

struct tim_table tim_functions;
struct timemory_function_options tim_function_options;

static struct tim_arena arena;
static struct tim_function *newest;
static struct tim_lineup *lineup;

static bool open_region(struct tim_thread *self, struct tim_call *call, const uintptr_t *arguments)
{
    (void) arguments;
    struct tim_lineup *own = TIM_ACQUIRE(lineup);
    bool is_open = tim_calls_open_region(
        self, call, own ? tim_lineup_resolve(own, self->ready_state) : tim_stack_set(self));
    tim_switched_off_catch_up(self);
    return is_open;
}

static const struct tim_hook patched = { .kind = TIM_HOOK_REGION,
                                         .before = open_region,
                                         .note_cost = tim_overhead_note_cost };
static const struct tim_hook compiled = { .kind = TIM_HOOK_COMPILED,
                                          .before = open_region,
                                          .note_cost = tim_overhead_note_cost };

bool tim_functions_configure(const struct timemory_function_options *options)
{
    tim_recorder_start();
    if (options->components) {
        struct tim_selection selection = tim_components_parse(options->components);
        TIM_PUBLISH(lineup, tim_lineup_of(&selection));
    }
    tim_lock();
    if (options->throttle_count) {
        TIM_STORE(tim_function_options.throttle_count, options->throttle_count);
        TIM_STORE(tim_function_options.throttle_ns, options->throttle_ns);
    }
    if (options->describe)
        tim_function_options.describe = options->describe;
    tim_unlock();
    /* For the hooks on longjmp, vfork and catch. Compiled hooks can do without. */
    tim_compiled_add_catch_hook();
    return tim_hooks_are_possible() ? tim_hooks_apply() : options->describe != NULL;
}

/* The caller holds tim_lock. */
static struct tim_function *find_or_create(const void *address)
{
    struct tim_function *function = tim_function_at(address);
    if (function ||
        !(function = tim_arena_allocate(&arena, TIM_ROUND_UP(sizeof *function, TIM_CACHE_LINE))))
        return function;
    *function = (struct tim_function){ .hash = tim_hash_address(address),
                                       .link = { .onward = &function->onward, .hook = &compiled },
                                       .address = address,
                                       .older = newest };
    if (!tim_table_add(&tim_functions, &arena, &function->hash))
        return NULL;
    newest = function;
    return function;
}

static bool describe(struct tim_function *function, const struct timemory_function *given)
{
    const char *name = given->name ? given->name : "";
    const char *symbol = function->link.symbol;
    if (!symbol || strcmp(symbol, name) != 0)
        symbol = tim_arena_copy(&arena, name, strlen(name));
    function->onward = given->onward;
    function->remove = given->remove;
    function->context = given->context;
    function->link.hook = given->onward ? &patched : &compiled;
    TIM_STORE(function->link.note, NULL);
    TIM_STORE(function->link.is_off, !given->name);
    TIM_STORE(function->strikes, 0);
    TIM_PUBLISH(function->link.symbol, symbol);
    return symbol != NULL;
}

void *tim_function_add(const void *address, const struct timemory_function *given)
{
    tim_lock();
    struct tim_function *function = find_or_create(address);
    bool is_described = function && describe(function, given);
    tim_unlock();
    return is_described ? &function->link : NULL;
}

/* As reports show a sample in a stripped library. */
static void name_by_place(const void *address, char *name, size_t size)
{
    const struct tim_module *module =
        tim_module_at(&(struct tim_module_search){ 0 }, (uintptr_t) address);
    const char *slash = module ? strrchr(module->path, '/') : NULL;
    snprintf(name, size, "%s+0x%zx", slash ? slash + 1 : "",
             (size_t) ((uintptr_t) address - (module ? module->base : 0)));
}

struct tim_function *tim_function_of_hook(const void *address)
{
    struct tim_function *function = tim_function_at(address);
    if (function && TIM_ACQUIRE(function->link.symbol))
        return function;
    uint64_t start = tim_ticks();
    tim_lock();
    function = find_or_create(address);
    if (function && !function->link.symbol) {
        /* A function that is wrapped too finds its own address in the table that we rewrote. */
        const struct tim_stub_cell *cell = tim_stub_cell(address);
        const void *code = cell && cell->function ? cell->function : address;
        char place[128];
        struct timemory_function given = { 0 };
        if (!tim_function_options.describe || !tim_function_options.describe(code, &given)) {
            name_by_place(code, place, sizeof place);
            given.name = place;
        }
        function = describe(function, &given) ? function : NULL;
    }
    tim_unlock();
    tim_cost_note_preparation(start);
    return function;
}

void tim_functions_forget(const void *start, size_t size)
{
    tim_lock();
    for (struct tim_function *function = newest; function; function = function->older) {
        if ((uintptr_t) function->address - (uintptr_t) start < size) {
            function->remove = NULL;
            TIM_STORE(function->link.note, NULL);
            TIM_STORE(function->link.symbol, NULL);
            TIM_STORE(function->link.is_off, false);
        }
    }
    tim_unlock();
}
