#include "os/machine.h"

#include <cpuid.h>

#include "os/pages.h"
#include "os/windows/win32.h"

#define FIRST_MODEL_LEAF 0x80000002
#define MODEL_LEAVES 3
#define VENDOR_OFFSET 64

static void name_processor(struct tim_machine *machine)
{
    unsigned words[4] = { 0 };
    for (size_t i = 0; i < MODEL_LEAVES; i++)
        if (__get_cpuid((unsigned) (FIRST_MODEL_LEAF + i), words, words + 1, words + 2, words + 3))
            memcpy(machine->text + i * sizeof words, words, sizeof words);
    machine->model = machine->text + strspn(machine->text, " ");
    /* The name is in ebx, edx and ecx. */
    __get_cpuid(0, words, words + 1, words + 3, words + 2);
    machine->vendor = memcpy(machine->text + VENDOR_OFFSET, words + 1, 3 * sizeof *words);
}

void tim_machine_describe(struct tim_machine *machine)
{
    TIM_KEEP_LAST_ERROR;
    *machine = (struct tim_machine){ .features = "",
                                     .processors = GetActiveProcessorCount(ALL_PROCESSOR_GROUPS) };
    name_processor(machine);

    DWORD room = 0;
    GetLogicalProcessorInformationEx(RelationAll, NULL, &room);
    char *parts = tim_pages_allocate(room);
    DWORD size = room;
    if (!parts || !GetLogicalProcessorInformationEx(RelationAll, (void *) parts, &size))
        size = 0;
    for (DWORD at = 0; at < size;) {
        const SYSTEM_LOGICAL_PROCESSOR_INFORMATION_EX *part = (const void *) (parts + at);
        machine->cores += part->Relationship == RelationProcessorCore;
        if (part->Relationship == RelationCache && part->Cache.Type != CacheInstruction &&
            part->Cache.Level - 1U < TIM_COUNT_OF(machine->cache_bytes))
            machine->cache_bytes[part->Cache.Level - 1] = part->Cache.CacheSize;
        at += part->Size;
    }
    tim_pages_free(parts, room);
}
