/* For the files that call Windows itself. */
#ifndef TIM_OS_WINDOWS_WIN32_H
#define TIM_OS_WINDOWS_WIN32_H

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include "os/compiler.h"

static inline void tim_restore_last_error(const DWORD *error)
{
    SetLastError(*error);
}

/* The host may call a marker between a failure and its GetLastError. */
#define TIM_KEEP_LAST_ERROR \
    __attribute__((cleanup(tim_restore_last_error), unused)) DWORD host_error = GetLastError()

/* GetLastError as a negative errno value. */
int tim_windows_error(void);

/* From UTF-8, or else from the code page that main's arguments are in. False if it does not fit. */
bool tim_windows_widen(wchar_t *wide, int count, const char *text);
/* A path as the system takes it at any length. Returns 0 or a negative errno value. */
int tim_windows_path(wchar_t wide[PATH_MAX], const char *path);

int64_t tim_windows_epoch_ns(FILETIME time);

/* The handle behind a descriptor of os/file.h. */
HANDLE tim_windows_handle(int fd);

/* Whether ExitProcess has ended all other threads, wherever they were. */
bool tim_windows_is_exiting(void);

#endif
