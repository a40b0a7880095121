#include "os/objects.h"

#include "os/windows/win32.h"

#include <psapi.h>

#define MOST_MODULES 1024

/* Another thread may be unloading the module. */
static bool peek(void *to, const char *from, size_t size)
{
    return ReadProcessMemory(GetCurrentProcess(), from, to, size, NULL);
}

static const void *find_note(const char *module, const char *name)
{
    IMAGE_DOS_HEADER stub;
    IMAGE_NT_HEADERS headers;
    if (!peek(&stub, module, sizeof stub) ||
        !peek(&headers, module + stub.e_lfanew, sizeof headers))
        return NULL;
    const char *sections = module + stub.e_lfanew + offsetof(IMAGE_NT_HEADERS, OptionalHeader) +
                           headers.FileHeader.SizeOfOptionalHeader;
    for (size_t i = 0; i < headers.FileHeader.NumberOfSections; i++) {
        IMAGE_SECTION_HEADER section;
        const void *target;
        if (peek(&section, sections + i * sizeof section, sizeof section) &&
            strncmp((const char *) section.Name, name, sizeof section.Name) == 0)
            return peek(&target, module + section.VirtualAddress, sizeof target) ? target : NULL;
    }
    return NULL;
}

const void *tim_objects_first_note(const char *name)
{
    TIM_KEEP_LAST_ERROR;
    HMODULE modules[MOST_MODULES];
    DWORD size = 0;
    const void *found = NULL;
    if (strlen(name) > IMAGE_SIZEOF_SHORT_NAME ||
        !EnumProcessModules(GetCurrentProcess(), modules, sizeof modules, &size))
        return NULL;
    for (size_t i = 0; i < TIM_MIN(size / sizeof(HMODULE), MOST_MODULES) && !found; i++)
        found = find_note((const char *) modules[i], name);
    return found;
}

void tim_objects_pin(const void *address)
{
    TIM_KEEP_LAST_ERROR;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                       address, &(HMODULE){ NULL });
}

const char *tim_objects_load(const char *path)
{
    TIM_KEEP_LAST_ERROR;
    wchar_t wide[PATH_MAX];
    if (!tim_windows_widen(wide, PATH_MAX, path))
        return "its name is too long";
    for (wchar_t *at = wide; (at = wcschr(at, L'/'));)
        *at = L'\\';
    /* A failure must not open a dialog. */
    DWORD mode = 0;
    SetThreadErrorMode(SEM_FAILCRITICALERRORS, &mode);
    HMODULE library = LoadLibraryW(wide);
    bool is_missing = GetLastError() == ERROR_MOD_NOT_FOUND;
    SetThreadErrorMode(mode, NULL);
    return library      ? NULL
           : is_missing ? "it, or a DLL that it needs, was not found"
                        : "Windows does not accept it as a DLL for this program";
}
