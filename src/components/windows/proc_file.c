/* Windows has no /proc. Of its readings, only the resident memory has an equal here. */
#include "components/proc_file.h"

#include "os/system.h"
#include "os/windows/win32.h"
#include "settings/settings.h"

#include <psapi.h>

const char *tim_proc_unavailable(struct tim_proc_file *file)
{
    return strcmp(file->name, "statm") == 0 ? NULL : TIM_ONLY_ON_LINUX;
}

int tim_proc_read(struct tim_proc_file *file, int64_t *readings)
{
    TIM_KEEP_LAST_ERROR;
    PROCESS_MEMORY_COUNTERS memory;
    if (tim_proc_unavailable(file) || tim_setting_integer(TIM_SETTING_TARGET_PID))
        return -ENOSYS;
    if (!GetProcessMemoryInfo(GetCurrentProcess(), &memory, sizeof memory))
        return tim_windows_error();
    readings[0] = 0; /* virtual_memory is unavailable */
    readings[1] = (int64_t) memory.WorkingSetSize;
    return 0;
}

/* No file's `parse` is called. */

const char *tim_proc_next_line(struct tim_proc_file *file)
{
    (void) file;
    return NULL;
}

bool tim_proc_numbers(const char *text, int64_t *numbers, size_t count)
{
    (void) text, (void) numbers, (void) count;
    return false;
}
