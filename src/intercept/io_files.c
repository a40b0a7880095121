/* The kernel names every descriptor, so it does not matter who opened or duplicated one. Asking is
 * dear, so the answer is kept until the descriptor is seen to be closed. A close can go unseen, so
 * the file's identity is checked again now and then. */
#include "intercept/io_files.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "base/number.h"
#include "os/libc.h"
#include "os/lock.h"
#include "os/pages.h"
#include "os/syscall.h"
#include "record/names.h"
#include "record/pool.h"

#define KEPT_DESCRIPTORS 65536U
/* About 0.1 ms of the cycle counter, so that checking adds under 1 %. */
#define TICKS_BETWEEN_CHECKS 250000
#define NAME_SIZE (2 * (size_t) PATH_MAX)
#define ARROW " -> "
#define DELETED " (deleted)"

struct descriptor {
    struct tim_label *label; /* NULL if it is not known */
    /* Of the label and the file's identity, so that a mix of two threads' stores does not pass. */
    uint64_t seal;
    uint64_t checked_at;
};

/* Each kind of name has its own limit, so that connections or a search cannot crowd out files. */
struct quota {
    uint32_t left;
    const char *rest;
    struct tim_label *rest_label;
};

static struct quota files = { 10000, "(other files)", NULL };
static struct quota missed_paths = { 1000, "(other paths)", NULL };
static struct quota channels = { 1000, "(other pipes and sockets)", NULL };

static struct tim_table admitted;
static struct tim_arena arena;
static struct descriptor *descriptors;
static unsigned descriptors_in_use; /* one more than the highest that was ever kept */

bool tim_io_files_prepare(void)
{
    tim_lock();
    if (!descriptors)
        TIM_PUBLISH(descriptors, tim_pages_allocate(KEPT_DESCRIPTORS * sizeof *descriptors));
    bool prepared = descriptors != NULL;
    tim_unlock();
    return prepared;
}

struct tim_label *tim_io_fixed_label(struct tim_label **kept, const char *text)
{
    struct tim_label *label = TIM_ACQUIRE(*kept);
    if (TIM_UNLIKELY(!label)) {
        struct tim_name name = tim_name_of(text);
        label = tim_name_intern(&name, TIM_NEED_ESSENTIAL);
        TIM_PUBLISH(*kept, label);
    }
    return label;
}

static struct tim_label *find_admitted(const struct tim_name *name)
{
    size_t probe = 0;
    struct tim_label *label;
    while ((label = tim_table_next(&admitted, name->hash, &probe)) &&
           strcmp(label->text, name->text) != 0)
        continue;
    return label;
}

static struct tim_label *admit(struct quota *quota, const char *text)
{
    struct tim_name name = tim_name_of(text);
    struct tim_label *label = find_admitted(&name);
    if (!label && TIM_LOAD(quota->left) > 0) {
        tim_lock();
        label = find_admitted(&name);
        if (!label && quota->left > 0 && (label = tim_name_intern(&name, TIM_NEED_ROWS)) &&
            tim_table_add(&admitted, &arena, &label->hash))
            TIM_STORE(quota->left, quota->left - 1);
        tim_unlock();
    }
    return label ? label : tim_io_fixed_label(&quota->rest_label, quota->rest);
}

struct identity {
    uint64_t hash;
    bool is_unlinked;
};

/* False if the descriptor is not open. fstat is the second choice, because for the size and times
 * that we do not need, a network file system asks its server and may first flush the file. */
static bool identify(int fd, struct identity *identity)
{
    struct statx brief;
    if (TIM_SYSCALL(statx, fd, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_INO | STATX_NLINK,
                    &brief) == 0) {
        dev_t device = makedev(brief.stx_dev_major, brief.stx_dev_minor);
        *identity = (struct identity){ tim_hash_pair(device, brief.stx_ino), !brief.stx_nlink };
        return true;
    }
    struct stat full;
    if (TIM_SYSCALL(fstat, fd, &full) < 0)
        return false;
    *identity = (struct identity){ tim_hash_pair(full.st_dev, full.st_ino), !full.st_nlink };
    return true;
}

/* Writes at most PATH_MAX bytes, terminated. Returns the length, or 0 if the kernel does not say.
 * /proc/self would have no descriptors once the main thread has ended. */
static size_t ask_kernel(int fd, char *name)
{
    static const char folder[] = "/proc/thread-self/fd/";

    char link[sizeof folder + TIM_NUMBER_SIZE];
    *tim_format_signed(stpcpy(link, folder), fd) = '\0';
    long length = fd == AT_FDCWD ? TIM_SYSCALL(getcwd, name, PATH_MAX) - 1
                                 : TIM_SYSCALL(readlinkat, AT_FDCWD, link, name, PATH_MAX - 1);
    length = TIM_MAX(length, 0);
    name[length] = '\0';
    return (size_t) length;
}

static void join(int folder, const char *path, char *name)
{
    size_t length = path[0] == '/' ? 0 : ask_kernel(folder, name);
    if (length > 0 && name[length - 1] != '/')
        name[length++] = '/';
    while (length > 0 && path[0] == '.' && path[1] == '/')
        path += 1 + strspn(path + 1, "/");
    *(char *) mempcpy(name + length, path, strnlen(path, PATH_MAX - 1)) = '\0';
}

/* Names are built in the pool, since the caller may be a signal handler on a small stack. */
static struct tim_label *look_up(int fd, const char *path, bool is_unlinked)
{
    char *name = tim_pool_take(NAME_SIZE);
    if (!name)
        return NULL;
    size_t length = ask_kernel(fd, name);
    size_t suffix = strlen(DELETED);
    if (is_unlinked && length > suffix && strcmp(name + length - suffix, DELETED) == 0)
        name[length - suffix] = '\0';
    if (length == 0 && path)
        join(AT_FDCWD, path, name);
    else if (length == 0)
        memcpy(tim_format_signed(stpcpy(name, "(descriptor "), fd), ")", 2);
    struct tim_label *label = admit(name[0] == '/' ? &files : &channels, name);
    tim_pool_give(name, NAME_SIZE);
    return label;
}

static struct descriptor *entry_of(int fd)
{
    return (unsigned) fd < KEPT_DESCRIPTORS ? &TIM_ACQUIRE(descriptors)[fd] : NULL;
}

static TIM_NOINLINE struct tim_label *check(int fd, struct tim_label *label, const char *path,
                                            uint64_t now)
{
    static struct tim_label *not_open;

    struct descriptor *entry = entry_of(fd);
    struct identity identity;
    if (fd < 0 || !identify(fd, &identity)) {
        tim_io_forget((unsigned) fd, (unsigned) fd);
        return tim_io_fixed_label(&not_open, "(not open)");
    }
    if (!label || TIM_LOAD(entry->seal) != (identity.hash ^ (uintptr_t) label))
        label = look_up(fd, path, identity.is_unlinked);
    if (!entry)
        return label;
    unsigned in_use = TIM_LOAD(descriptors_in_use);
    while (in_use <= (unsigned) fd && !TIM_REPLACE(descriptors_in_use, &in_use, (unsigned) fd + 1))
        continue;
    TIM_STORE(entry->seal, identity.hash ^ (uintptr_t) label);
    TIM_STORE(entry->checked_at, now);
    TIM_PUBLISH(entry->label, label);
    return label;
}

struct tim_label *tim_io_descriptor_label(int fd, uint64_t now)
{
    struct descriptor *entry = entry_of(fd);
    struct tim_label *label = entry ? TIM_ACQUIRE(entry->label) : NULL;
    if (TIM_LIKELY(label && now - TIM_LOAD(entry->checked_at) < TICKS_BETWEEN_CHECKS))
        return label;
    return check(fd, label, NULL, now);
}

struct tim_label *tim_io_opened_label(int fd, const char *path, uint64_t now)
{
    return check(fd, NULL, path, now);
}

struct tim_label *tim_io_missed_label(int folder, const char *path)
{
    char *name = tim_pool_take(NAME_SIZE);
    if (!name)
        return NULL;
    join(folder, path, name);
    struct tim_label *label = admit(&missed_paths, name);
    tim_pool_give(name, NAME_SIZE);
    return label;
}

struct tim_label *tim_io_copy_label(const struct tim_label *from, const struct tim_label *to)
{
    size_t size = from && to ? from->length + sizeof ARROW + to->length : 0;
    char *name = size ? tim_pool_take(size) : NULL;
    if (!name)
        return NULL;
    stpcpy(stpcpy(stpcpy(name, from->text), ARROW), to->text);
    bool joins_files = from->text[0] == '/' && to->text[0] == '/';
    struct tim_label *label = admit(joins_files ? &files : &channels, name);
    tim_pool_give(name, size);
    return label;
}

void tim_io_forget(unsigned first, unsigned last)
{
    unsigned in_use = TIM_ACQUIRE(descriptors_in_use);
    for (unsigned fd = first; fd <= last && fd < in_use; fd++)
        TIM_STORE(entry_of((int) fd)->label, NULL);
}
