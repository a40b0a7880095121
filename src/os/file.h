/* Files, from inside someone else's process. Every function returns a negative errno value on
 * failure, leaves errno alone, is no cancellation point and raises no signal. */
#ifndef TIM_OS_FILE_H
#define TIM_OS_FILE_H

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* A close-on-exec descriptor that is never 0, 1 or 2, even if the host has closed those. */
int tim_file_open(const char *path, int flags);
int tim_file_close(int fd);
bool tim_descriptors_are_used_up(void);

/* Writes everything. A closed pipe or a file size limit is an error, not a signal. */
int tim_file_write(int fd, const void *bytes, size_t size);
/* Replaces bytes that are already at the start of the file. */
int tim_file_overwrite(int fd, const void *bytes, size_t size);
int64_t tim_file_size(int fd);
/* Reads from `offset` until `size` bytes or the end; returns how many. */
ssize_t tim_file_read_at(int fd, void *bytes, size_t size, size_t offset);
/* The start of a file, terminated; returns its length. */
ssize_t tim_file_read_text(const char *path, char *text, size_t size);

/* Allocates disk blocks, so that a store through a mapping cannot end in SIGBUS. */
int tim_file_reserve(int fd, size_t offset, size_t size);
/* Whether reserved space on the folder's file system stays reserved when it is overwritten, and a
 * mapping there is cheap: true of ext4, XFS, overlayfs and tmpfs. */
bool tim_folder_is_mappable(const char *folder);

/* Joins a relative path to the working directory. */
int tim_path_absolute(char absolute[PATH_MAX], const char *path);
/* What follows the last separator. */
const char *tim_path_leaf(const char *path);
bool tim_file_exists(const char *path);
/* Whether both lead to one file or folder. */
bool tim_paths_meet(const char *first, const char *second);

/* Whether the path leads through a link that a stranger could have put into a shared folder; see
 * docs/limits.md. No folder or draft is created through one. */
bool tim_path_has_planted_link(const char *path);
#define TIM_PLANTED_LINK ENOSTR /* which no file system gives */

struct tim_file_facts {
    uint64_t inode;
    int64_t modified_ns;
    bool is_folder;
};

/* Of `path`, or if that is NULL of `fd`. All zero on failure. */
struct tim_file_facts tim_file_describe(int fd, const char *path);

/* Returns 1, or 0 if it existed. */
int tim_folder_create_one(const char *path);
/* Creates a folder and its parents. Returns how many are new, so 0 if it existed. */
int tim_folder_create(const char *path);
/* Fails unless the folder is empty. */
int tim_folder_remove(const char *path);
int tim_file_remove(const char *path);

/* Creates a hidden file beside `path`, and the folders that it needs. Returns its descriptor, and
 * its name in `draft`. */
int tim_file_open_draft(const char *path, char draft[PATH_MAX]);
/* Both move a file atomically. The second gives -EEXIST instead of replacing one. */
int tim_file_replace(const char *from, const char *to);
int tim_file_rename_new(const char *from, const char *to);

/* Locks one byte, until the process ends or closes the file; -EAGAIN if another process has it.
 * Children do not inherit the lock. */
int tim_file_try_lock(int fd, uint32_t byte);
/* Whether another process has any byte. Asking ends this process's own locks on the file. */
bool tim_file_is_locked(const char *path);

/* A descriptor that stays open while the host runs. The host may close it and reuse the number,
 * so its identity is checked at every use. All zero is "none". */
struct tim_kept_file {
    int fd;
    uint64_t device;
    uint64_t inode;
};

/* Takes over `fd` and moves it out of the way of the numbers that the host expects to get. */
void tim_kept_adopt(struct tim_kept_file *kept, int fd);
/* The descriptor, or -EBADF if it is no longer ours. */
int tim_kept_fd(const struct tim_kept_file *kept);
/* Opens `path` again if it is still the same file, and returns the descriptor. */
int tim_kept_reopen(struct tim_kept_file *kept, const char *path, int flags);
void tim_kept_close(struct tim_kept_file *kept);
/* Closes a descriptor that could not be moved out of the way: the host has few, and may need it. */
void tim_kept_close_if_scarce(struct tim_kept_file *kept);
/* Whether `path` leads to the file, which need not be open any more. */
bool tim_kept_is_at(const struct tim_kept_file *kept, const char *path);

/* What strerror says in the C locale, without its locks. */
const char *tim_error_text(int negative_errno);

#endif
