#include "patch.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

#include "move.h"
#include "text.h"

#ifndef MAP_FIXED_NOREPLACE
#define MAP_FIXED_NOREPLACE 0 /* the address is then a hint */
#endif

#define PAGE 4096
#define REACH (UINT64_C(1) << 31)
#define LOWEST_MAPPING (UINT64_C(1) << 16)
#define SEARCH_STEP (UINT64_C(1) << 20)

/* The first of an object's stubs has no code; its handle is the recorder's entry. */
struct stub {
    uint8_t push_handle[6];
    uint8_t jump_to_recorder[6];
    uint8_t onward[TIM_MOVED_SIZE];
    void *handle;
};

_Static_assert(sizeof(struct stub) == 64, "a stub is one cache line");

static bool is_within_reach(const struct tim_object *object, uintptr_t start, size_t size)
{
    uintptr_t low = start < object->start ? start : object->start;
    uintptr_t high = start + size > object->end ? start + size : object->end;
    return high - low < REACH;
}

static void *map_at(const struct tim_object *object, uintptr_t place, size_t size)
{
    void *pages = mmap((void *) place, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | (place ? MAP_FIXED_NOREPLACE : 0), -1, 0);
    if (pages == MAP_FAILED)
        return NULL;
    if (is_within_reach(object, (uintptr_t) pages, size))
        return pages;
    munmap(pages, size);
    return NULL;
}

/* The heap grows from the executable's end, so above it the farthest place comes first. */
static void *map_near(const struct tim_object *object, size_t size)
{
    uintptr_t start = object->start / PAGE * PAGE;
    void *pages = map_at(object, 0, size);
    for (uintptr_t gap = size; !pages && gap < REACH && gap + LOWEST_MAPPING <= start;
         gap += SEARCH_STEP)
        pages = map_at(object, start - gap, size);
    for (uintptr_t place = start + REACH - SEARCH_STEP - size; !pages && place > object->end;
         place -= SEARCH_STEP)
        pages = map_at(object, place, size);
    return pages;
}

/* Ends the instruction that ends at `end` with its distance to `target`. */
static void aim(uint8_t *field, const uint8_t *end, const void *target)
{
    uint32_t distance = (uint32_t) ((uintptr_t) target - (uintptr_t) end);
    for (size_t i = 0; i < sizeof distance; i++)
        field[i] = (uint8_t) (distance >> 8 * i);
}

static void make_jump(uint8_t jump[TIM_JUMP_SIZE], const uint8_t *site, const void *target)
{
    jump[0] = 0xe9;
    aim(jump + 1, site + TIM_JUMP_SIZE, target);
}

static const char *fill_stub(const struct tim_object *object, const struct tim_file *file,
                             struct tim_routine *routine, struct stub *stub)
{
    uint64_t address = routine->address + routine->lead;
    const struct tim_section *section = tim_file_section_at(file, address);
    const uint8_t *code = section->bytes + (address - section->address);
    routine->site = (uint8_t *) (object->base + address);
    routine->stub = (uint8_t *) stub;
    memcpy(routine->original, code, TIM_JUMP_SIZE);
    if (memcmp(routine->site, code, routine->span) != 0 ||
        memcmp(routine->site, code, TIM_JUMP_SIZE) != 0)
        return "a debugger or another tool has changed its first instructions";

    if (routine->mechanism != TIM_BY_MOVING)
        make_jump(stub->onward, stub->onward, routine->site + routine->span);
    else if (!tim_move(code, routine->span, (uintptr_t) routine->site, stub->onward))
        return "its first instructions refer to something too far away";
    struct timemory_function function = {
        .name = routine->name,
        .onward =
            routine->mechanism == TIM_BY_MOVING ? stub->onward : routine->site + routine->span,
        .remove = tim_patch_remove,
        .context = routine,
    };
    /* Not under its own address: a hook in another object's inlined copy may name that. */
    stub->handle = tim_recorder->function_add(routine->site + 1, &function);
    memcpy(stub->push_handle, "\xff\x35", 2);
    aim(stub->push_handle + 2, stub->jump_to_recorder, &stub->handle);
    memcpy(stub->jump_to_recorder, "\xff\x25", 2);
    aim(stub->jump_to_recorder + 2, stub->onward,
        &((struct stub *) (void *) object->stubs)->handle);
    return stub->handle ? NULL : "there is not enough memory";
}

void tim_patch_prepare(struct tim_object *object, const struct tim_file *file)
{
    size_t count = 0;
    for (size_t i = 0; i < object->routines.count; i++)
        count += tim_is_wanted(&object->routines.items[i]);
    if (!count)
        return;
    object->stubs_size = ((count + 1) * sizeof(struct stub) + PAGE - 1) / PAGE * PAGE;
    struct stub *stub = map_near(object, object->stubs_size);
    if (!stub) {
        object->declined = "no memory is free within reach of its code";
        return;
    }
    object->stubs = (uint8_t *) stub;
    stub->handle = (void *) tim_recorder->function_entry;
    for (size_t i = 0; i < object->routines.count; i++) {
        struct tim_routine *routine = &object->routines.items[i];
        if (tim_is_wanted(routine))
            routine->declined = fill_stub(object, file, routine, ++stub);
    }
    if (mprotect(object->stubs, object->stubs_size, PROT_READ | PROT_EXEC) != 0) {
        object->declined = "the system forbids making code at run time";
        return;
    }
    for (size_t i = 0; i < object->routines.count; i++)
        if (tim_is_wanted(&object->routines.items[i]))
            object->routines.items[i].state = TIM_WAITING;
}

static enum tim_patch_state state_of(const struct tim_routine *routine)
{
    return __atomic_load_n(&routine->state, __ATOMIC_ACQUIRE);
}

static bool is_safe_now(const struct tim_routine *routine, const struct tim_threads *threads)
{
    if (threads->may_run_it)
        return routine->is_one_instruction && tim_text_is_indivisible(routine->site);
    for (size_t i = 0; i < threads->stopped_count; i++)
        if (threads->stopped_at[i] - (uintptr_t) (routine->site + 1) < TIM_JUMP_SIZE - 1)
            return false;
    return true;
}

/* The functions from `first` whose pages touch, and so are all code. */
static size_t end_of_run(const struct tim_object *object, size_t first, const uint8_t **end)
{
    size_t i = first;
    *end = object->routines.items[first].site;
    for (; i < object->routines.count; i++) {
        const struct tim_routine *routine = &object->routines.items[i];
        if (state_of(routine) != TIM_WAITING)
            continue;
        if ((uintptr_t) routine->site / PAGE > ((uintptr_t) *end - 1) / PAGE + 1)
            break;
        *end = routine->site + TIM_JUMP_SIZE;
    }
    return i;
}

size_t tim_patch_install(struct tim_object *object, const struct tim_threads *threads)
{
    size_t waiting = 0;
    struct tim_routine *routines = object->routines.items;
    for (size_t i = 0; i < object->routines.count;) {
        if (state_of(&routines[i]) != TIM_WAITING) {
            i++;
            continue;
        }
        const uint8_t *end;
        size_t last = end_of_run(object, i, &end);
        struct tim_text_window window;
        int error =
            tim_text_equals(routines[i].site, routines[i].original)
                ? tim_text_open(&window, routines[i].site, (size_t) (end - routines[i].site))
                : ESTALE;
        for (; i < last; i++) {
            struct tim_routine *routine = &routines[i];
            if (state_of(routine) != TIM_WAITING)
                continue;
            if (error == EBUSY || (!error && !is_safe_now(routine, threads))) {
                waiting++;
                continue;
            }
            __atomic_store_n(&routine->state, error ? TIM_UNPATCHED : TIM_PATCHED,
                             __ATOMIC_RELEASE);
            if (error) {
                routine->declined = error == ESTALE ? "its code has changed"
                                                    : "the system forbids changing its code";
                continue;
            }
            uint8_t jump[TIM_JUMP_SIZE];
            make_jump(jump, routine->site, routine->stub);
            tim_text_write(routine->site, jump);
        }
        if (!error)
            tim_text_close(&window);
    }
    return waiting;
}

static bool has_jump(const struct tim_routine *routine)
{
    uint8_t jump[TIM_JUMP_SIZE];
    make_jump(jump, routine->site, routine->stub);
    return tim_text_equals(routine->site, jump);
}

/* The stub stays, for threads that are in it. A jump that could be fetched half restored stays
 * too, and its stub passes the recorder by. */
void tim_patch_remove(void *context, void *unused)
{
    (void) unused;
    struct tim_routine *routine = context;
    /* Nothing tells us of a dlclose, after which anything may be at that place. */
    if (state_of(routine) != TIM_PATCHED || !has_jump(routine))
        return;
    __atomic_store_n(&routine->state, TIM_REMOVED, __ATOMIC_RELEASE);
    uint8_t shortcut[TIM_JUMP_SIZE];
    make_jump(shortcut, routine->stub, routine->stub + offsetof(struct stub, onward));
    bool restores = tim_text_is_indivisible(routine->site);
    uint8_t *place = restores ? routine->site : routine->stub;
    struct tim_text_window window;
    if (tim_text_open(&window, place, TIM_JUMP_SIZE) == 0) {
        tim_text_write(place, restores ? routine->original : shortcut);
        tim_text_close(&window);
    }
}

bool tim_patch_is_lost(const struct tim_object *object)
{
    bool has_patches = false;
    for (size_t i = 0; i < object->routines.count; i++) {
        const struct tim_routine *routine = &object->routines.items[i];
        if (state_of(routine) == TIM_PATCHED && has_jump(routine))
            return false;
        has_patches |= state_of(routine) == TIM_PATCHED;
    }
    return has_patches;
}
