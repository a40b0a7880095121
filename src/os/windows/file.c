/* Our descriptors are marked handles, so the host's C runtime neither counts nor closes them, and
 * never changes a line's end. An unmarked one is the runtime's, such as that of stdout. */
#include "os/file.h"

#include <io.h>

#include "os/windows/win32.h"

#define OWN_MARK (1 << 30) /* handles are below 2^26 */
#define LARGEST_TRANSFER ((size_t) 1 << 30)
#define CONSOLE_PIECE 1024
#define REPLACING_ATTEMPTS 4

HANDLE tim_windows_handle(int fd)
{
    return (HANDLE) (fd & OWN_MARK ? fd - OWN_MARK : _get_osfhandle(fd));
}

/* Others may read, rename and remove the file meanwhile, as on Linux. */
static int open_handle(const char *path, DWORD access, DWORD disposition, DWORD flags)
{
    TIM_KEEP_LAST_ERROR;
    wchar_t wide[PATH_MAX];
    int result = tim_windows_path(wide, path);
    if (result < 0)
        return result;
    HANDLE file = CreateFileW(wide, access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                              NULL, disposition, flags, NULL);
    return file == INVALID_HANDLE_VALUE ? tim_windows_error() : (int) (intptr_t) file + OWN_MARK;
}

int tim_file_open(const char *path, int flags)
{
    return open_handle(path,
                       (flags & O_WRONLY ? 0 : GENERIC_READ) |
                           (flags & (O_WRONLY | O_RDWR) ? GENERIC_WRITE : 0),
                       flags & O_EXCL    ? CREATE_NEW
                       : flags & O_CREAT ? OPEN_ALWAYS
                                         : OPEN_EXISTING,
                       flags & O_NOFOLLOW ? FILE_FLAG_OPEN_REPARSE_POINT : 0);
}

int tim_file_close(int fd)
{
    TIM_KEEP_LAST_ERROR;
    return CloseHandle(tim_windows_handle(fd)) ? 0 : tim_windows_error();
}

bool tim_descriptors_are_used_up(void)
{
    return false;
}

/* A console would read bytes in its own code page. */
static bool write_to_console(HANDLE console, const char *bytes, size_t size, DWORD *written)
{
    size_t piece = TIM_MIN(size, CONSOLE_PIECE);
    while (piece < size && piece > CONSOLE_PIECE - 3 && (bytes[piece] & 0xc0) == 0x80)
        piece--;
    wchar_t wide[CONSOLE_PIECE];
    int count = MultiByteToWideChar(CP_UTF8, 0, bytes, (int) piece, wide, CONSOLE_PIECE);
    *written = (DWORD) piece;
    return WriteConsoleW(console, wide, (DWORD) count, &(DWORD){ 0 }, NULL);
}

int tim_file_write(int fd, const void *bytes, size_t size)
{
    TIM_KEEP_LAST_ERROR;
    HANDLE file = tim_windows_handle(fd);
    bool is_console = !(fd & OWN_MARK) && GetConsoleMode(file, &(DWORD){ 0 });
    for (const char *at = bytes; size > 0;) {
        DWORD written;
        if (is_console
                ? !write_to_console(file, at, size, &written)
                : !WriteFile(file, at, (DWORD) TIM_MIN(size, LARGEST_TRANSFER), &written, NULL))
            return tim_windows_error();
        if (!written)
            return -EIO;
        at += written;
        size -= written;
    }
    return 0;
}

static OVERLAPPED position(size_t offset)
{
    return (OVERLAPPED){ .Offset = (DWORD) offset, .OffsetHigh = (DWORD) (offset >> 32) };
}

static int write_at(int fd, const void *bytes, size_t size, size_t offset)
{
    TIM_KEEP_LAST_ERROR;
    OVERLAPPED at = position(offset);
    DWORD written;
    if (!WriteFile(tim_windows_handle(fd), bytes, (DWORD) size, &written, &at))
        return tim_windows_error();
    return written == size ? 0 : -EIO;
}

int tim_file_overwrite(int fd, const void *bytes, size_t size)
{
    return write_at(fd, bytes, size, 0);
}

int tim_file_reserve(int fd, size_t offset, size_t size)
{
    static char zeros[64 << 10];

    int result = 0;
    for (size_t done = 0; done < size && result == 0; done += sizeof zeros)
        result = write_at(fd, zeros, TIM_MIN(size - done, sizeof zeros), offset + done);
    return result;
}

int64_t tim_file_size(int fd)
{
    TIM_KEEP_LAST_ERROR;
    LARGE_INTEGER size;
    return GetFileSizeEx(tim_windows_handle(fd), &size) ? size.QuadPart : tim_windows_error();
}

ssize_t tim_file_read_at(int fd, void *bytes, size_t size, size_t offset)
{
    TIM_KEEP_LAST_ERROR;
    size_t total = 0;
    for (DWORD got = 1; got > 0 && total < size; total += got) {
        OVERLAPPED at = position(offset + total);
        if (!ReadFile(tim_windows_handle(fd), (char *) bytes + total,
                      (DWORD) TIM_MIN(size - total, LARGEST_TRANSFER), &got, &at))
            return GetLastError() == ERROR_HANDLE_EOF ? (ssize_t) total : tim_windows_error();
    }
    return (ssize_t) total;
}

/* Of `path`, or if that is NULL of `fd`. */
static bool inspect(int fd, const char *path, BY_HANDLE_FILE_INFORMATION *about)
{
    TIM_KEEP_LAST_ERROR;
    if (path)
        fd = open_handle(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
    bool found = fd >= 0 && GetFileInformationByHandle(tim_windows_handle(fd), about);
    if (path && fd >= 0)
        tim_file_close(fd);
    return found;
}

static uint64_t inode_of(const BY_HANDLE_FILE_INFORMATION *about)
{
    return (uint64_t) about->nFileIndexHigh << 32 | about->nFileIndexLow;
}

struct tim_file_facts tim_file_describe(int fd, const char *path)
{
    BY_HANDLE_FILE_INFORMATION about;
    if (!inspect(fd, path, &about))
        return (struct tim_file_facts){ 0 };
    return (struct tim_file_facts){
        .inode = inode_of(&about),
        .modified_ns = tim_windows_epoch_ns(about.ftLastWriteTime),
        .is_folder = about.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY,
    };
}

bool tim_file_exists(const char *path)
{
    return inspect(-1, path, &(BY_HANDLE_FILE_INFORMATION){ 0 });
}

bool tim_paths_meet(const char *first, const char *second)
{
    BY_HANDLE_FILE_INFORMATION about;
    return inspect(-1, first, &about) &&
           tim_kept_is_at(
               &(struct tim_kept_file){ 0, about.dwVolumeSerialNumber, inode_of(&about) }, second);
}

static int act_on(const char *path, BOOL(WINAPI *action)(const wchar_t *))
{
    TIM_KEEP_LAST_ERROR;
    wchar_t wide[PATH_MAX];
    int result = tim_windows_path(wide, path);
    return result < 0 ? result : action(wide) ? 0 : tim_windows_error();
}

static BOOL WINAPI create_folder(const wchar_t *path)
{
    return CreateDirectoryW(path, NULL);
}

/* Links are not checked here; see docs/limits.md. */
bool tim_path_has_planted_link(const char *path)
{
    (void) path;
    return false;
}

int tim_folder_create_one(const char *path)
{
    /* A drive's root is refused in other words. */
    int result = act_on(path, create_folder);
    return result == 0 ? 1 : result == -EEXIST || tim_file_exists(path) ? 0 : result;
}

int tim_folder_remove(const char *path)
{
    return act_on(path, RemoveDirectoryW);
}

int tim_file_remove(const char *path)
{
    return act_on(path, DeleteFileW);
}

enum naming {
    RENAME,
    REPLACE,
    LINK
};

static int give_name(const char *from, const char *to, enum naming how)
{
    TIM_KEEP_LAST_ERROR;
    wchar_t old[PATH_MAX], new[PATH_MAX];
    int result = tim_windows_path(old, from);
    if (result < 0 || (result = tim_windows_path(new, to)) < 0)
        return result;
    bool done = how == LINK ? CreateHardLinkW(new, old, NULL)
                            : MoveFileExW(old, new, how == REPLACE ? MOVEFILE_REPLACE_EXISTING : 0);
    return done ? 0 : tim_windows_error();
}

/* This fails while the old file is open, as a virus scanner has it for a moment. It always fails
 * for a mapped profile, which then stays as it is, complete but not compact. */
int tim_file_replace(const char *from, const char *to)
{
    int result = give_name(from, to, REPLACE);
    for (int i = 1; i < REPLACING_ATTEMPTS && (result == -EACCES || result == -EBUSY); i++) {
        Sleep(1U << 2 * (i - 1));
        result = give_name(from, to, REPLACE);
    }
    return result;
}

int tim_file_rename_new(const char *from, const char *to)
{
    return give_name(from, to, RENAME);
}

int link(const char *from, const char *to)
{
    errno = -give_name(from, to, LINK);
    return errno ? -1 : 0;
}

static int lock_range(int fd, size_t offset, DWORD size)
{
    TIM_KEEP_LAST_ERROR;
    OVERLAPPED at = position(offset);
    return LockFileEx(tim_windows_handle(fd), LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY,
                      0, size, 0, &at)
               ? 0
               : tim_windows_error();
}

int tim_file_try_lock(int fd, uint32_t byte)
{
    /* Here a lock conflicts with its owner's earlier one too. */
    TIM_KEEP_LAST_ERROR;
    UnlockFile(tim_windows_handle(fd), byte, 0, 1, 0);
    return lock_range(fd, byte, 1);
}

bool tim_file_is_locked(const char *path)
{
    int fd = tim_file_open(path, O_RDONLY | O_NOFOLLOW);
    if (fd < 0)
        return false;
    bool locked = lock_range(fd, 0, MAXDWORD) == -EAGAIN;
    tim_file_close(fd);
    return locked;
}

/* No program closes handles that it does not know, so keeping one takes no care. */

void tim_kept_adopt(struct tim_kept_file *kept, int fd)
{
    BY_HANDLE_FILE_INFORMATION about = { 0 };
    inspect(fd, NULL, &about);
    *kept = (struct tim_kept_file){ fd, about.dwVolumeSerialNumber, inode_of(&about) };
}

int tim_kept_fd(const struct tim_kept_file *kept)
{
    return kept->fd > 0 ? kept->fd : -EBADF;
}

int tim_kept_reopen(struct tim_kept_file *kept, const char *path, int flags)
{
    int fd = tim_kept_is_at(kept, path) ? tim_file_open(path, flags) : -ENOENT;
    if (fd >= 0)
        tim_kept_adopt(kept, fd);
    return fd;
}

void tim_kept_close(struct tim_kept_file *kept)
{
    if (kept->fd > 0)
        tim_file_close(kept->fd);
    kept->fd = 0;
}

void tim_kept_close_if_scarce(struct tim_kept_file *kept)
{
    (void) kept;
}

bool tim_kept_is_at(const struct tim_kept_file *kept, const char *path)
{
    BY_HANDLE_FILE_INFORMATION about;
    return inspect(-1, path, &about) && about.dwVolumeSerialNumber == kept->device &&
           inode_of(&about) == kept->inode;
}
