/* Paths are in UTF-8 and have either separator. Those that we make absolute have only slashes. */
#include "os/file.h"

#include <wchar.h>

#include "os/windows/win32.h"

/* Lifts the limit of 260 characters. A share's path has "UNC" in place of its first backslash. */
#define LONG_PREFIX L"\\\\?\\"
#define SHARE_PREFIX LONG_PREFIX L"UNC"
#define LENGTH_OF(literal) (TIM_COUNT_OF(literal) - 1)

/* Piece by piece, since a folder of ours in UTF-8 may be joined to one of main's arguments. */
bool tim_windows_widen(wchar_t *wide, int count, const char *text)
{
    for (bool is_last = false; !is_last;) {
        int size = (int) strcspn(text, "/") + 1;
        bool is_utf8 = MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, size, NULL, 0);
        int made = count > 0
                       ? MultiByteToWideChar(is_utf8 ? CP_UTF8 : CP_ACP, 0, text, size, wide, count)
                       : 0;
        if (!made)
            return false;
        is_last = !text[size - 1];
        text += size;
        wide += made;
        count -= made;
    }
    return true;
}

static int full_path(wchar_t *full, DWORD count, const char *path)
{
    wchar_t given[PATH_MAX];
    if (!tim_windows_widen(given, PATH_MAX, path))
        return -ENAMETOOLONG;
    DWORD length = GetFullPathNameW(given, count, full, NULL);
    return !length ? tim_windows_error() : length >= count ? -ENAMETOOLONG : 0;
}

int tim_windows_path(wchar_t wide[PATH_MAX], const char *path)
{
    wchar_t *full = wide + LENGTH_OF(SHARE_PREFIX);
    int result = full_path(full, PATH_MAX - LENGTH_OF(SHARE_PREFIX), path);
    if (result < 0)
        return result;
    bool is_share = full[0] == L'\\';
    bool has_prefix = is_share && (full[2] == L'?' || full[2] == L'.') && full[3] == L'\\';
    size_t length = has_prefix ? 0 : is_share ? LENGTH_OF(SHARE_PREFIX) : LENGTH_OF(LONG_PREFIX);
    full += is_share && !has_prefix;
    wmemmove(wide + length, full, wcslen(full) + 1);
    wmemcpy(wide, SHARE_PREFIX, length);
    return 0;
}

int tim_path_absolute(char absolute[PATH_MAX], const char *path)
{
    TIM_KEEP_LAST_ERROR;
    wchar_t full[PATH_MAX];
    int result = full_path(full, PATH_MAX, path);
    if (result < 0)
        return result;
    if (!WideCharToMultiByte(CP_UTF8, 0, full, -1, absolute, PATH_MAX, NULL, NULL))
        return -ENAMETOOLONG;
    for (char *at = absolute; (at = strchr(at, '\\'));)
        *at = '/';
    return 0;
}

/* A mapping of a share, or of a disk that can be pulled out, may fail at any access. */
bool tim_folder_is_mappable(const char *folder)
{
    TIM_KEEP_LAST_ERROR;
    if (!folder[0] || folder[1] != ':')
        return false;
    UINT type = GetDriveTypeW((wchar_t[]){ (wchar_t) folder[0], L':', L'\\', L'\0' });
    return type == DRIVE_FIXED || type == DRIVE_RAMDISK;
}
