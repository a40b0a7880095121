#include "os/file.h"

#include "os/windows/win32.h"

int tim_windows_error(void)
{
    static const struct {
        DWORD code;
        int error;
    } known[] = {
        { ERROR_ACCESS_DENIED, EACCES },
        { ERROR_ALREADY_EXISTS, EEXIST },
        { ERROR_BAD_NETPATH, ENOENT },
        { ERROR_BROKEN_PIPE, EPIPE },
        { ERROR_COMMITMENT_LIMIT, ENOMEM },
        { ERROR_DIRECTORY, ENOTDIR },
        { ERROR_DIR_NOT_EMPTY, ENOTEMPTY },
        { ERROR_DISK_FULL, ENOSPC },
        { ERROR_FILENAME_EXCED_RANGE, ENAMETOOLONG },
        { ERROR_FILE_EXISTS, EEXIST },
        { ERROR_FILE_NOT_FOUND, ENOENT },
        { ERROR_HANDLE_DISK_FULL, ENOSPC },
        { ERROR_INVALID_DRIVE, ENOENT },
        { ERROR_INVALID_HANDLE, EBADF },
        { ERROR_INVALID_NAME, EINVAL },
        { ERROR_LOCK_VIOLATION, EAGAIN },
        { ERROR_NOT_ENOUGH_MEMORY, ENOMEM },
        { ERROR_NOT_SAME_DEVICE, EXDEV },
        { ERROR_NO_DATA, EPIPE },
        { ERROR_PATH_NOT_FOUND, ENOENT },
        { ERROR_SHARING_VIOLATION, EBUSY },
        { ERROR_USER_MAPPED_FILE, EBUSY },
        { ERROR_WRITE_PROTECT, EROFS },
    };

    DWORD code = GetLastError();
    for (size_t i = 0; i < TIM_COUNT_OF(known); i++)
        if (known[i].code == code)
            return -known[i].error;
    return -EIO;
}

const char *tim_error_text(int negative_errno)
{
    return strerror(-negative_errno);
}
