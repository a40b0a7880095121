/* Of base/module.h, only what a profile's header needs: nothing is sampled here. */
#include "base/module.h"

#include "base/hash.h"
#include "os/windows/win32.h"

/* The linker's time and checksum are among these. */
uint64_t tim_module_program_build(void)
{
    const IMAGE_DOS_HEADER *stub = (const void *) GetModuleHandleW(NULL);
    const IMAGE_NT_HEADERS *headers = (const void *) ((const char *) stub + stub->e_lfanew);
    return tim_hash_pair(
        tim_hash_pair(headers->FileHeader.TimeDateStamp, headers->OptionalHeader.CheckSum),
        headers->OptionalHeader.SizeOfImage);
}
