#include "os/file.h"

#include <linux/magic.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "os/clock.h"
#include "os/compiler.h"
#include "os/libc.h"
#include "os/process.h"
#include "os/syscall.h"

/* Above the numbers that shells and programs pick by hand, and below 64: growing the kernel's
 * table of descriptors stalls a threaded process for milliseconds. */
#define FIRST_KEPT_FD 52
#define STALLED_WRITE_SECONDS 5
#define MOST_LINKS 40 /* the kernel follows no more */

static int move_up(int fd, int lowest)
{
    int moved = (int) TIM_SYSCALL(fcntl, fd, F_DUPFD_CLOEXEC, lowest);
    if (moved >= 0)
        tim_file_close(fd);
    return moved;
}

int tim_file_open(const char *path, int flags)
{
    int fd = (int) TIM_SYSCALL(openat, AT_FDCWD, path, flags | O_CLOEXEC | O_NOCTTY, 0666);
    if (fd < 0 || fd > STDERR_FILENO)
        return fd;
    int moved = move_up(fd, STDERR_FILENO + 1);
    if (moved < 0)
        tim_file_close(fd);
    return moved;
}

int tim_file_close(int fd)
{
    /* Not TIM_SYSCALL: an interrupted close has closed, and a retry could hit the host's file. */
    int saved_errno = errno;
    int result = syscall(SYS_close, fd) == 0 || errno == EINTR ? 0 : -errno;
    errno = saved_errno;
    return result;
}

bool tim_descriptors_are_used_up(void)
{
    int fd = tim_file_open("/", O_PATH);
    if (fd >= 0)
        tim_file_close(fd);
    return fd == -EMFILE || fd == -EINVAL; /* the latter if the limit leaves only 0, 1 and 2 */
}

static int write_all(int fd, const char *bytes, size_t size)
{
    while (size > 0) {
        long written = TIM_SYSCALL(write, fd, bytes, size);
        if (written == -EAGAIN) { /* the host made its output non-blocking */
            struct pollfd wanted = { .fd = fd, .events = POLLOUT };
            struct timespec patience = { .tv_sec = STALLED_WRITE_SECONDS };
            if (TIM_SYSCALL(ppoll, &wanted, 1, &patience, NULL, 0) > 0)
                continue;
        }
        if (written <= 0)
            return written < 0 ? (int) written : -EIO;
        bytes += written;
        size -= (size_t) written;
    }
    return 0;
}

static void discard_pending(int signal_number)
{
    sigset_t one;
    sigemptyset(&one);
    sigaddset(&one, signal_number);
    struct timespec no_wait = { 0 };
    TIM_SYSCALL(rt_sigtimedwait, &one, NULL, &no_wait, _NSIG / 8);
}

int tim_file_write(int fd, const void *bytes, size_t size)
{
    sigset_t fatal;
    sigset_t before;
    sigemptyset(&fatal);
    sigaddset(&fatal, SIGPIPE);
    sigaddset(&fatal, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &fatal, &before);
    int result = write_all(fd, bytes, size);
    if (result == -EPIPE || result == -EFBIG)
        discard_pending(result == -EPIPE ? SIGPIPE : SIGXFSZ);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return result;
}

int tim_file_overwrite(int fd, const void *bytes, size_t size)
{
    long written = TIM_SYSCALL(pwrite64, fd, bytes, size, (off_t) 0);
    return written < 0 ? (int) written : (size_t) written == size ? 0 : -EIO;
}

int64_t tim_file_size(int fd)
{
    return TIM_SYSCALL(lseek, fd, (off_t) 0, SEEK_END);
}

ssize_t tim_file_read_at(int fd, void *bytes, size_t size, size_t offset)
{
    size_t total = 0;
    while (total < size) {
        long got = TIM_SYSCALL(pread64, fd, (char *) bytes + total, size - total, offset + total);
        if (got < 0)
            return got;
        if (got == 0)
            break;
        total += (size_t) got;
    }
    return (ssize_t) total;
}

int tim_file_reserve(int fd, size_t offset, size_t size)
{
    struct rlimit limit; /* going past it would raise SIGXFSZ */
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && offset + size > limit.rlim_cur)
        return -EFBIG;
    return (int) TIM_SYSCALL(fallocate, fd, 0, offset, size);
}

bool tim_folder_is_mappable(const char *folder)
{
    struct statfs system = { 0 };
    if (TIM_SYSCALL(statfs, folder, &system) < 0)
        return false;
    return system.f_type == EXT4_SUPER_MAGIC || system.f_type == XFS_SUPER_MAGIC ||
           system.f_type == OVERLAYFS_SUPER_MAGIC || system.f_type == TMPFS_MAGIC;
}

int tim_path_absolute(char absolute[PATH_MAX], const char *path)
{
    long size = path[0] == '/' ? 0 : TIM_SYSCALL(getcwd, absolute, (size_t) PATH_MAX);
    if (size < 0)
        return (int) size;
    if (size > 0 && absolute[0] != '/')
        return -ENOENT; /* the directory is outside the process's root */
    if (size > 0)
        absolute[size - 1] = '/';
    size -= size == 2; /* it is the root */
    return snprintf(absolute + size, (size_t) (PATH_MAX - size), "%s", path) < PATH_MAX - size
               ? 0
               : -ENAMETOOLONG;
}

bool tim_file_exists(const char *path)
{
    return TIM_SYSCALL(faccessat, AT_FDCWD, path, F_OK) == 0;
}

struct tim_file_facts tim_file_describe(int fd, const char *path)
{
    struct stat status = { 0 };
    if (path)
        TIM_SYSCALL(newfstatat, AT_FDCWD, path, &status, 0);
    else
        TIM_SYSCALL(fstat, fd, &status);
    return (struct tim_file_facts){
        .inode = status.st_ino,
        .modified_ns = status.st_mtim.tv_sec * TIM_NS_PER_SECOND + status.st_mtim.tv_nsec,
        .is_folder = S_ISDIR(status.st_mode),
    };
}

bool tim_paths_meet(const char *first, const char *second)
{
    struct stat status = { 0 };
    return TIM_SYSCALL(newfstatat, AT_FDCWD, first, &status, 0) == 0 &&
           tim_kept_is_at(&(struct tim_kept_file){ 0, status.st_dev, status.st_ino }, second);
}

/* Puts the target of the link at `path`..`end` in its place, and returns where that starts. */
static char *replace_link(char path[PATH_MAX], char *end)
{
    size_t rest_size = strlen(end) + 1;
    char *rest = memmove(path + PATH_MAX - rest_size, end, rest_size);
    char *target = end + 1;
    if (rest <= target)
        return NULL;
    *end = '\0';
    long length = TIM_SYSCALL(readlinkat, AT_FDCWD, path, target, rest - target);
    if (length <= 0 || length == rest - target)
        return NULL;
    char *start = *target == '/' ? path : strrchr(path, '/') + 1;
    memmove(start, target, (size_t) length);
    memmove(start + length, rest, rest_size);
    return start;
}

bool tim_path_has_planted_link(const char *path)
{
    char part[PATH_MAX];
    bool is_shared = false;
    /* The shared folder's owner can replace anything in it anyway. In a user namespace, that is
     * how root is recognized. */
    uid_t keeper = 0;
    char *end = tim_path_absolute(part, path) == 0 ? part : NULL;
    for (int links = 0; end && *end && links < MOST_LINKS;) {
        end = strchrnul(end + 1, '/');
        char kept = *end;
        struct stat status = { 0 };
        *end = '\0';
        if (TIM_SYSCALL(newfstatat, AT_FDCWD, part, &status, AT_SYMLINK_NOFOLLOW) < 0)
            return false;
        *end = kept;
        bool is_ours = status.st_uid == 0 || status.st_uid == geteuid();
        bool is_trusted = is_ours || !is_shared || status.st_uid == keeper;
        if (S_ISLNK(status.st_mode)) {
            /* A set-uid program's user chooses the working directory. */
            if (!(tim_is_set_id() ? is_ours : is_trusted))
                return true;
            end = replace_link(part, end);
            is_shared &= end != part;
            links++;
        } else if (is_trusted) {
            is_shared = status.st_mode & S_IWOTH;
            keeper = status.st_uid;
        }
    }
    return false;
}

int tim_folder_create_one(const char *path)
{
    int result = (int) TIM_SYSCALL(mkdirat, AT_FDCWD, path, 0777);
    return result == 0 ? 1 : result == -EEXIST ? 0 : result;
}

int tim_folder_remove(const char *path)
{
    return (int) TIM_SYSCALL(unlinkat, AT_FDCWD, path, AT_REMOVEDIR);
}

int tim_file_remove(const char *path)
{
    return (int) TIM_SYSCALL(unlinkat, AT_FDCWD, path, 0);
}

int tim_file_replace(const char *from, const char *to)
{
    /* ext4 answers a rename over an existing file by writing the new one to disk first, which
     * costs more than all the rest of a short run. An exchange is just as atomic. */
    struct stat old = { 0 };
    if (TIM_SYSCALL(newfstatat, AT_FDCWD, to, &old, AT_SYMLINK_NOFOLLOW) == 0 &&
        S_ISREG(old.st_mode) &&
        TIM_SYSCALL(renameat2, AT_FDCWD, from, AT_FDCWD, to, RENAME_EXCHANGE) == 0) {
        tim_file_remove(from);
        return 0;
    }
    return (int) TIM_SYSCALL(renameat, AT_FDCWD, from, AT_FDCWD, to);
}

int tim_file_rename_new(const char *from, const char *to)
{
    int result = (int) TIM_SYSCALL(renameat2, AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE);
    if (result != -EINVAL && result != -ENOSYS)
        return result;
    /* NFS has no such flag. Callers' names hold their host and pid, so nobody races for one. */
    if (tim_file_exists(to))
        return -EEXIST;
    return (int) TIM_SYSCALL(renameat, AT_FDCWD, from, AT_FDCWD, to);
}

int tim_file_try_lock(int fd, uint32_t byte)
{
    struct flock lock = { .l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1 };
    int result = (int) TIM_SYSCALL(fcntl, fd, F_SETLK, &lock);
    return result == -EACCES ? -EAGAIN : result;
}

bool tim_file_is_locked(const char *path)
{
    int fd = tim_file_open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
    if (fd < 0)
        return false;
    struct flock lock = { .l_type = F_WRLCK, .l_whence = SEEK_SET };
    bool locked = TIM_SYSCALL(fcntl, fd, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
    tim_file_close(fd);
    return locked;
}

void tim_kept_adopt(struct tim_kept_file *kept, int fd)
{
    int moved = move_up(fd, FIRST_KEPT_FD);
    fd = moved >= 0 ? moved : fd;
    struct stat status = { 0 };
    TIM_SYSCALL(fstat, fd, &status);
    *kept = (struct tim_kept_file){ fd, status.st_dev, status.st_ino };
}

static bool is_same_file(const struct tim_kept_file *kept, int fd)
{
    struct stat status = { 0 };
    return TIM_SYSCALL(fstat, fd, &status) == 0 && status.st_dev == kept->device &&
           status.st_ino == kept->inode;
}

int tim_kept_fd(const struct tim_kept_file *kept)
{
    return kept->fd > 0 && is_same_file(kept, kept->fd) ? kept->fd : -EBADF;
}

int tim_kept_reopen(struct tim_kept_file *kept, const char *path, int flags)
{
    int fd = tim_file_open(path, flags);
    if (fd < 0)
        return fd;
    if (!is_same_file(kept, fd)) {
        tim_file_close(fd);
        return -ESTALE;
    }
    tim_kept_adopt(kept, fd);
    return kept->fd;
}

void tim_kept_close(struct tim_kept_file *kept)
{
    if (tim_kept_fd(kept) >= 0)
        tim_file_close(kept->fd);
    kept->fd = 0;
}

/* Only bash exports this. It takes a high descriptor that closes on exec for one of its own, and
 * puts it back after `exec 52>file`: the script would then write into our file. */
extern char *shell_version_string(void) __attribute__((weak));

void tim_kept_close_if_scarce(struct tim_kept_file *kept)
{
    if (kept->fd < FIRST_KEPT_FD || shell_version_string)
        tim_kept_close(kept);
}

bool tim_kept_is_at(const struct tim_kept_file *kept, const char *path)
{
    struct stat status = { 0 };
    return TIM_SYSCALL(newfstatat, AT_FDCWD, path, &status, 0) == 0 &&
           status.st_dev == kept->device && status.st_ino == kept->inode;
}

const char *tim_error_text(int negative_errno)
{
    if (negative_errno == -TIM_PLANTED_LINK)
        return "The path leads through another user's link in a shared folder";
#if defined(__GLIBC__) && (__GLIBC__ > 2 || __GLIBC_MINOR__ >= 32)
    const char *text = strerrordesc_np(-negative_errno);
    return text ? text : "Unknown error";
#else
    return strerror(-negative_errno);
#endif
}
