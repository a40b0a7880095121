/* What stderr is told about a fatal signal. */
#include "sample/signals.h"

#include <stdio.h>
#include <sys/auxv.h>

#include "base/log.h"
#include "os/elf.h"
#include "os/syscall.h"
#include "sample/unwind.h"
#include "settings/launch.h"

#define MOST_FRAMES 32
#define FRAMES_TO_ABORT 6

static const char *name_of(int number)
{
#define NAME(signal) [signal] = #signal
    static const char *const names[] = {
        NAME(SIGHUP),  NAME(SIGINT),  NAME(SIGQUIT), NAME(SIGILL),    NAME(SIGTRAP), NAME(SIGABRT),
        NAME(SIGBUS),  NAME(SIGFPE),  NAME(SIGUSR1), NAME(SIGSEGV),   NAME(SIGUSR2), NAME(SIGPIPE),
        NAME(SIGALRM), NAME(SIGTERM), NAME(SIGXCPU), NAME(SIGVTALRM), NAME(SIGXFSZ), NAME(SIGPROF),
        NAME(SIGIO),   NAME(SIGPWR),  NAME(SIGSYS),
    };
#undef NAME
    return (size_t) number < TIM_COUNT_OF(names) && names[number] ? names[number] : "a signal";
}

static const char *cause_of_fault(const struct tim_signal *signal)
{
    static const struct {
        int number;
        int code;
        const char *text;
    } causes[] = {
        { SIGSEGV, SEGV_MAPERR, "nothing is mapped" },
        { SIGSEGV, SEGV_ACCERR, "access is not permitted" },
        { SIGBUS, BUS_ADRALN, "misaligned access" },
        { SIGBUS, BUS_ADRERR, "no storage behind the mapping" },
        { SIGBUS, BUS_OBJERR, "hardware error" },
        { SIGFPE, FPE_INTDIV, "integer division by zero or overflow" },
        { SIGFPE, FPE_INTOVF, "integer overflow" },
        { SIGFPE, FPE_FLTDIV, "floating-point division by zero" },
        { SIGFPE, FPE_FLTOVF, "floating-point overflow" },
        { SIGFPE, FPE_FLTUND, "floating-point underflow" },
        { SIGFPE, FPE_FLTRES, "inexact floating-point result" },
        { SIGFPE, FPE_FLTINV, "invalid floating-point operation" },
        { SIGILL, ILL_PRVOPC, "privileged instruction" },
    };
    for (size_t i = 0; i < TIM_COUNT_OF(causes); i++)
        if (causes[i].number == signal->number && causes[i].code == signal->info->si_code)
            return causes[i].text;
    return signal->number == SIGILL ? "illegal instruction" : "fault";
}

void tim_crash_print_cause(const struct tim_signal *signal)
{
    const siginfo_t *info = signal->info;
    char cause[96] = "sent by the kernel";
    if (tim_signal_is_fault(signal) && info->si_code == SI_KERNEL)
        snprintf(cause, sizeof cause, "protection fault at an unknown address");
    else if (tim_signal_is_fault(signal))
        snprintf(cause, sizeof cause, "%s at 0x%zx", cause_of_fault(signal),
                 (size_t) info->si_addr);
    else if (info->si_code == SI_USER || info->si_code == SI_TKILL || info->si_code == SI_QUEUE)
        snprintf(cause, sizeof cause, "sent by process %d", info->si_pid);
    char rank[24] = "";
    if (tim_launch_rank() >= 0)
        snprintf(rank, sizeof rank, "rank %d ", tim_launch_rank());
    tim_inform("[%d/%ld] %scaught %s (%d): %s", getpid(), syscall(SYS_gettid), rank,
               name_of(signal->number), signal->number, cause);
}

static void read_object(const struct tim_module *module, struct tim_elf *object)
{
    struct dl_phdr_info info = { .dlpi_addr = module->base };
    if (getauxval(AT_ENTRY) - module->start < module->end - module->start) {
        info.dlpi_phdr = (const void *) getauxval(AT_PHDR);
        info.dlpi_phnum = (ElfW(Half)) getauxval(AT_PHNUM);
    } else {
        const ElfW(Ehdr) *header = (const void *) module->base;
        info.dlpi_phdr = (const void *) (module->base + header->e_phoff);
        info.dlpi_phnum = header->e_phnum;
    }
    tim_elf_read(object, &info);
}

/* Nothing states it but the hash tables. In GNU's, the last chain ends at the last symbol. */
static size_t count_symbols(const struct tim_elf *object)
{
    const uint32_t *table = object->gnu_hash;
    if (!table)
        return object->sysv_hash ? object->sysv_hash[1] : 0;
    const uint32_t *buckets = table + 4 + table[2] * (sizeof(ElfW(Addr)) / sizeof *table);
    uint32_t last = 0;
    for (uint32_t i = 0; i < table[0]; i++)
        last = TIM_MAX(last, buckets[i]);
    if (last < table[1])
        return 0;
    while (!(buckets[table[0] + last - table[1]] & 1))
        last++;
    return (size_t) last + 1;
}

/* The dynamic symbol that covers the frame, and the distance from its start; else NULL. */
static const char *symbol_of(const struct tim_unwinder *frame, size_t *distance)
{
    if (!frame->module)
        return NULL;
    struct tim_elf object;
    read_object(frame->module, &object);
    size_t count = object.symbols && object.names ? count_symbols(&object) : 0;
    for (const tim_elf_symbol *symbol = object.symbols; count > 0; symbol++, count--) {
        *distance = frame->address - object.base - symbol->st_value;
        if (tim_elf_is_function(symbol) && symbol->st_shndx != SHN_UNDEF &&
            *distance < symbol->st_size)
            return object.names + symbol->st_name;
    }
    return NULL;
}

void tim_crash_print_frames(const struct tim_signal *signal)
{
    struct tim_unwinder frame;
    tim_unwind_from_context(&frame, signal->context);
    for (int level = 0; level < MOST_FRAMES && tim_unwind_next(&frame); level++) {
        char tag[48];
        snprintf(tag, sizeof tag, "[%d/%ld] #%-2d", getpid(), syscall(SYS_gettid), level);
        size_t distance;
        const char *symbol = symbol_of(&frame, &distance);
        size_t offset = frame.address - (frame.module ? frame.module->base : 0);
        if (symbol)
            tim_inform("%s %s+0x%zx %s+0x%zx", tag, frame.module->path, offset, symbol, distance);
        else if (frame.module)
            tim_inform("%s %s+0x%zx", tag, frame.module->path, offset);
        else
            tim_inform("%s 0x%zx", tag, offset);
    }
}

bool tim_signal_is_from_abort(const struct tim_signal *signal)
{
    if (signal->number != SIGABRT || signal->info->si_code != SI_TKILL)
        return false;
    struct tim_unwinder frame;
    tim_unwind_from_context(&frame, signal->context);
    for (int level = 0; level < FRAMES_TO_ABORT && tim_unwind_next(&frame); level++) {
        size_t distance;
        const char *symbol = symbol_of(&frame, &distance);
        if (symbol && strcmp(symbol, "abort") == 0)
            return true;
    }
    return false;
}
