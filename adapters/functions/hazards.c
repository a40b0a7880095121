#include "hazards.h"

#include <string.h>

#include "../common/basics.h"
#include "unwind.h"

const char tim_reason_runtime[] = "it belongs to the unwinder, a sanitizer or timemory";
static const char reason_resolver[] = "the loader calls it to choose an implementation";

/* `prefixes` are separated by single spaces. */
static bool starts_with_any(const char *name, const char *prefixes)
{
    for (const char *at = prefixes; *at;) {
        size_t length = strcspn(at, " ");
        if (*at == *name && strncmp(name, at, length) == 0)
            return true;
        at += length + (at[length] == ' ');
    }
    return false;
}

const char *tim_hazard_of_library(const char *name)
{
    if (starts_with_any(name, "libc.so libc-2. ld-linux ld-2. ld-musl linux-vdso libpthread. "
                              "libpthread-2. libdl. libdl-2. librt. librt-2."))
        return "it is part of the C library";
    if (starts_with_any(name, "libgcc_s libstdc++ libc++abi libunwind"))
        return "exceptions pass through it";
    if (starts_with_any(name, "libasan. libtsan. liblsan. libubsan. libhwasan. libclang_rt. "
                              "vgpreload"))
        return "it is part of a checking tool";
    if (starts_with_any(name, "libtimemory libctimemory libftimemory"))
        return "it is part of timemory";
    return NULL;
}

/* Those libraries, linked statically. What they call is found by following their code. */
static bool is_of_runtime(const char *name)
{
    return starts_with_any(
        name,
        "timemory_ c_timemory_ "
        "cxx_timemory_ _Unwind_ __gxx_personality __gcc_personality __cxa_ _ZN10__cxxabiv1 "
        "_ZNK10__cxxabiv1 __interceptor_ ___interceptor_ __sanitizer_ __asan_ __tsan_ __msan_ "
        "__lsan_ __ubsan_ __xray_ _ZN11__sanitizer _ZNK11__sanitizer _ZN6__asan _ZN6__tsan "
        "_ZN6__msan _ZN6__lsan _ZN7__ubsan _ZN6__xray _ZN14__interception");
}

static bool is_start_up(const char *name)
{
    static const char *const names[] = { "_start",
                                         "_init",
                                         "_fini",
                                         "frame_dummy",
                                         "register_tm_clones",
                                         "deregister_tm_clones",
                                         "__do_global_dtors_aux",
                                         "__libc_csu_init",
                                         "__libc_csu_fini",
                                         "_dl_relocate_static_pie" };
    for (size_t i = 0; i < TIM_COUNT_OF(names); i++)
        if (*name == *names[i] && strcmp(name, names[i]) == 0)
            return true;
    return false;
}

static bool holds_recorder(const struct tim_object *object)
{
    return (uintptr_t) tim_recorder->function_entry - object->start < object->end - object->start;
}

static const char *hazard_of_symbol(const struct tim_object *object,
                                    const struct tim_symbol *symbol)
{
    if (symbol->type == STT_GNU_IFUNC)
        return reason_resolver;
    if (is_of_runtime(symbol->name) ||
        (holds_recorder(object) && starts_with_any(symbol->name, "tim_")))
        return tim_reason_runtime;
    if (strncmp(symbol->name, "_Z", 2) == 0)
        return NULL;
    if (is_start_up(symbol->name))
        return "it is part of starting and ending";
    if (starts_with_any(symbol->name, "__x86_indirect_thunk __x86_return_thunk __llvm_retpoline "
                                      "__llvm_external_retpoline __llvm_lvi_thunk"))
        return "it is a thunk that rewrites its return address";
    return tim_recorder->function_hazard(symbol->name);
}

static void decline_resolver(const Elf64_Rela *relocation, void *object)
{
    struct tim_routine *routine = ELF64_R_TYPE(relocation->r_info) == R_X86_64_IRELATIVE
                                      ? tim_object_routine(object, (uint64_t) relocation->r_addend)
                                      : NULL;
    if (routine)
        tim_decline(routine, reason_resolver);
}

static bool has_text_relocations(const struct tim_file *file)
{
    const struct tim_section *dynamic = tim_file_section(file, ".dynamic");
    Elf64_Dyn tag;
    for (size_t i = 0; dynamic && i < dynamic->size / sizeof tag; i++) {
        memcpy(&tag, dynamic->bytes + i * sizeof tag, sizeof tag);
        if (tag.d_tag == DT_TEXTREL || (tag.d_tag == DT_FLAGS && tag.d_un.d_val & DF_TEXTREL))
            return true;
    }
    return false;
}

/* During a measured call, the return address and the caller's rbx are not on the stack. Run-time
 * systems that look for them there are known by a function that only they define. */
static const char *hazard_of_defining(const char *name)
{
    static const struct {
        const char *name;
        const char *hazard;
    } marks[] = {
        { "__morestack", "it was compiled with -fsplit-stack" },
        { "caml_start_program", "OCaml's collector reads the return addresses on its stacks" },
        { "_ZN2v87Isolate10GetCurrentEv", "V8 reads the return addresses on its stacks" },
        { "JVM_FillInStackTrace", "the Java VM reads the return addresses on its stacks" },
        { "luaJIT_setmode", "LuaJIT handles its stack frames itself" },
        { "PyInit__greenlet", "greenlet copies its stacks, and its functions return twice" },
        { "rb_gc_mark", "Ruby's collector would miss a pointer, and free what is in use" },
    };
    for (size_t i = 0; i < TIM_COUNT_OF(marks); i++)
        if (*name == *marks[i].name && strcmp(name, marks[i].name) == 0)
            return marks[i].hazard;
    return NULL;
}

static const char *hazard_of_object(const struct tim_object *object, const struct tim_file *file,
                                    const tim_symbols *symbols)
{
    if (tim_file_section(file, ".note.go.buildid") || tim_file_section(file, ".gopclntab"))
        return "Go moves its stacks and reads their return addresses";
    if (has_text_relocations(file))
        return "the loader rewrites its code; compile it with -fPIC";
    if (object->is_stripped && holds_recorder(object))
        return "timemory is linked into it, and without symbols cannot be told from the rest";
    for (size_t i = 0; i < symbols->count; i++) {
        const char *name = symbols->items[i].name;
        const char *hazard = name ? hazard_of_defining(name) : NULL;
        if (hazard)
            return hazard;
    }
    return NULL;
}

void tim_hazards_mark(struct tim_object *object, const struct tim_file *file,
                      const tim_symbols *symbols)
{
    object->declined = hazard_of_object(object, file, symbols);
    for (size_t i = 0; i < symbols->count; i++) {
        const struct tim_symbol *symbol = &symbols->items[i];
        const char *hazard = symbol->name && tim_symbol_is_function(symbol)
                                 ? hazard_of_symbol(object, symbol)
                                 : NULL;
        if (hazard) {
            struct tim_routine *routine = tim_object_routine(object, symbol->address);
            routine->is_runtime |= hazard == tim_reason_runtime;
            tim_decline(routine, hazard);
        }
    }
    tim_file_relocations(file, decline_resolver, object);

    const struct tim_section *eh_frame = tim_file_section(file, ".eh_frame");
    for (size_t i = 0; i < object->routines.count; i++) {
        struct tim_routine *routine = &object->routines.items[i];
        struct tim_unwind_entry entry;
        if (routine->unwind && tim_unwind_read(eh_frame, routine->unwind, &entry) &&
            !tim_unwind_starts_as_called(&entry)) {
            routine->is_part |= !routine->has_symbol;
            tim_decline(routine, "its unwind entry says that it is not entered by a call");
        }
    }
}
