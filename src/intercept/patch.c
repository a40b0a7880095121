#include "intercept/patch.h"

#include "base/attachment.h"
#include "base/log.h"
#include "intercept/binding.h"
#include "intercept/cpu.h"
#include "intercept/stub.h"
#include "os/memory.h"
#include "os/pages.h"

struct patching {
    const struct tim_elf *object;
    struct tim_elf_window slots;
    struct tim_elf_window relocations;
};

static const char *name_of(const struct tim_elf *object)
{
    return object->path[0] ? object->path : "the program";
}

static bool open_window(struct patching *patching, struct tim_elf_window *window, void *word)
{
    /* In a small object the two may be one page, which the first to close would protect. */
    struct tim_elf_window *other =
        window == &patching->slots ? &patching->relocations : &patching->slots;
    if (other->page && (uintptr_t) word - (uintptr_t) other->page < tim_page_size())
        window = other;
    if (tim_elf_window_open(window, patching->object, word))
        return true;
    tim_warn("calls from %s are not intercepted: its tables cannot be made writable",
             name_of(patching->object));
    return false;
}

static void replace(struct patching *patching, void **word, void *expected,
                    const struct tim_binding *binding)
{
    if (binding && open_window(patching, &patching->slots, word))
        TIM_REPLACE(*word, &expected, binding->stub);
}

/* Whether everyone who takes this function's address gets it from a table, so that the stub can
 * stand for it in comparisons. The program takes the addresses of its own functions directly, and
 * so does a library those that are protected. */
static bool can_stand_for(const char *symbol, const void *function, bool must_be_exact)
{
    struct tim_elf definer;
    if (!tim_elf_find(function, &definer) || !definer.path[0])
        return false;
    const tim_elf_symbol *found = NULL;
    while ((found = tim_elf_definition(&definer, symbol, found)))
        if (definer.base + found->st_value == (uintptr_t) function ||
            (!must_be_exact && ELF64_ST_TYPE(found->st_info) == STT_GNU_IFUNC))
            return tim_elf_is_function(found) && !(found->st_other & TIM_OWN_CONVENTION) &&
                   ELF64_ST_VISIBILITY(found->st_other) == STV_DEFAULT;
    return false;
}

/* An indirect function may have chosen code in another object, as time does in the kernel's. */
static bool is_foreign_code(const char *symbol, const void *function)
{
    struct tim_elf holder;
    return tim_elf_find(function, &holder) && holder.path[0] &&
           tim_elf_segment_at(&holder, function)->p_flags & PF_X &&
           !tim_elf_definition(&holder, symbol, NULL);
}

static struct tim_binding *bind_address(const char *symbol, void *function, bool is_function)
{
    return can_stand_for(symbol, function, false) ||
                   (is_function && is_foreign_code(symbol, function))
               ? tim_binding_of(function, symbol, function)
               : NULL;
}

/* An older linker puts relocations in the segment of the code, and ThreadSanitizer's own record of
 * such memory is read-only. */
static TIM_UNCHECKED __attribute__((noinline)) void move_relocation(tim_elf_relocation *relocation,
                                                                    uintptr_t offset)
{
    *(volatile uintptr_t *) &relocation->r_offset = offset;
}

/* Only the loader knows which definition a lazy import will get: that depends on versions, on the
 * object's scope and on what is loaded by then. So it is left to look, and told to put the answer
 * into the binding instead of the slot. */
static void patch_lazy_call(struct patching *patching, tim_elf_relocation *relocation, void **slot,
                            const char *symbol)
{
    size_t index = (size_t) (relocation - patching->object->of_calls.items);
    struct tim_binding *binding = tim_binding_of_lazy(slot, symbol, index);
    if (!binding || !open_window(patching, &patching->slots, slot) ||
        !open_window(patching, &patching->relocations, &relocation->r_offset))
        return;
    move_relocation(relocation, (uintptr_t) &binding->target - patching->object->base);
    TIM_PUBLISH(*slot, binding->stub);
}

/* The slot or word, or NULL if the relocation has none that could hold a function. */
static void **place_of(const struct tim_elf *object, const tim_elf_relocation *relocation)
{
    int type = ELF64_ST_TYPE(object->symbols[ELF64_R_SYM(relocation->r_info)].st_info);
    void **place = (void **) (object->base + relocation->r_offset);
    return (type == STT_FUNC || type == STT_GNU_IFUNC || type == STT_NOTYPE) &&
                   relocation->r_addend == 0 && (uintptr_t) place % sizeof *place == 0
               ? place
               : NULL;
}

/* Whether the code does nothing with the slot but call or jump through it. */
static bool is_only_called(const struct tim_elf *object, void *const *slot)
{
    for (int i = 0; i < object->segment_count; i++) {
        const tim_elf_segment *segment = &object->segments[i];
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_X &&
            (!(segment->p_flags & PF_R) ||
             tim_cpu_code_reads((const void *) (object->base + segment->p_vaddr), segment->p_filesz,
                                slot)))
            return false;
    }
    return true;
}

/* A program that was attached to has copies of addresses, and compares them with its tables'. */
static bool must_keep_address(const struct tim_elf *object, void *const *slot, const char *symbol)
{
    if (!tim_attachment || (slot && is_only_called(object, slot)))
        return false;
    tim_warn("calls of %s from %s may be missing: it uses that function's address", symbol,
             name_of(object));
    return true;
}

static void patch_import(struct patching *patching, tim_elf_relocation *relocation)
{
    const struct tim_elf *object = patching->object;
    unsigned type = ELF64_R_TYPE(relocation->r_info);
    if (type != TIM_RELOCATION_CALL && type != TIM_RELOCATION_ADDRESS)
        return;
    const tim_elf_symbol *imported = &object->symbols[ELF64_R_SYM(relocation->r_info)];
    const char *symbol = object->names + imported->st_name;
    void **slot = place_of(object, relocation);
    void *value = slot ? TIM_LOAD(*slot) : NULL;
    /* A place outside the object is the binding of a lazy call that is patched already. */
    if (!value || !tim_bindings_want(symbol) || tim_stub_cell(value) ||
        !tim_elf_segment_at(object, slot))
        return;
    if (imported->st_other & TIM_OWN_CONVENTION) {
        tim_warn("calls of %s are not intercepted: it has a calling convention of its own", symbol);
        return;
    }
    if (type == TIM_RELOCATION_ADDRESS && must_keep_address(object, slot, symbol))
        return;
    if (type == TIM_RELOCATION_ADDRESS)
        replace(patching, slot, value, bind_address(symbol, value, tim_elf_is_function(imported)));
    else if (tim_elf_segment_at(object, value) &&
             (imported->st_shndx == SHN_UNDEF ||
              (uintptr_t) value != object->base + imported->st_value))
        patch_lazy_call(patching, relocation, slot, symbol);
    else
        replace(patching, slot, value, tim_binding_of(value, symbol, value));
}

void tim_patch_imports(const struct tim_elf *object)
{
    struct patching patching = { .object = object };
    for (size_t i = 0; i < object->of_data.count; i++)
        patch_import(&patching, &object->of_data.items[i]);
    for (size_t i = 0; i < object->of_calls.count; i++)
        patch_import(&patching, &object->of_calls.items[i]);
    tim_elf_window_close(&patching.slots);
    tim_elf_window_close(&patching.relocations);
}

/* The program may have stored another function in the word since. */
static void patch_word(struct patching *patching, void **word, const char *symbol)
{
    void *value = TIM_LOAD(*word);
    if (!value || !tim_bindings_want(symbol))
        return;
    if ((tim_binding_find(value, symbol) || can_stand_for(symbol, value, true)) &&
        !must_keep_address(patching->object, NULL, symbol))
        replace(patching, word, value, bind_address(symbol, value, true));
}

static void patch_copy(struct patching *patching, const tim_elf_relocation *relocation)
{
    const struct tim_elf *object = patching->object;
    void **words = (void **) (object->base + relocation->r_offset);
    size_t count = object->symbols[ELF64_R_SYM(relocation->r_info)].st_size / sizeof *words;
    for (size_t i = 0; i < count && (uintptr_t) words % sizeof *words == 0; i++) {
        void *value = TIM_LOAD(words[i]);
        struct tim_binding *binding = value ? tim_binding_find(value, NULL) : NULL;
        if (binding && binding->target == value && can_stand_for(binding->symbol, value, false) &&
            !must_keep_address(object, NULL, binding->symbol))
            replace(patching, &words[i], value, binding);
    }
}

void tim_patch_data(const struct tim_elf *object)
{
    struct patching patching = { .object = object };
    for (size_t i = 0; i < object->of_data.count; i++) {
        const tim_elf_relocation *relocation = &object->of_data.items[i];
        const tim_elf_symbol *imported = &object->symbols[ELF64_R_SYM(relocation->r_info)];
        unsigned type = ELF64_R_TYPE(relocation->r_info);
        void **word = type == TIM_RELOCATION_WORD ? place_of(object, relocation) : NULL;
        if (word)
            patch_word(&patching, word, object->names + imported->st_name);
    }
    tim_elf_window_close(&patching.slots);
}

void tim_patch_copies(const struct tim_elf *object)
{
    struct patching patching = { .object = object };
    for (size_t i = 0; !object->path[0] && i < object->of_data.count; i++)
        if (ELF64_R_TYPE(object->of_data.items[i].r_info) == TIM_RELOCATION_COPY)
            patch_copy(&patching, &object->of_data.items[i]);
    tim_elf_window_close(&patching.slots);
}

void *tim_patch_address(const char *symbol, void *function)
{
    if (tim_attachment)
        return function;
    const struct tim_binding *binding =
        bind_address(symbol, function, tim_binding_find(function, symbol) != NULL);
    return binding ? binding->stub : function;
}
