/* Looks into a program's file, to say why it does not start or cannot be measured inside. */
#include "cli/run.h"

#include <errno.h>
#include <link.h>
#include <paths.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/log.h"
#include "os/file.h"
#include "os/libc.h"

#define MOST_INTERPRETERS 4 /* the kernel follows no longer chain of scripts */
#define FIRST_LINE_SIZE 256
#define SUBJECT_SIZE 800

/* The linker puts this at the command's own header, which is of the library's kind. */
extern const ElfW(Ehdr) __ehdr_start; /* NOLINT */

enum kind {
    UNREADABLE,
    TEXT,
    UNKNOWN_BINARY,
    SCRIPT,
    FOREIGN,
    STATIC,
    DYNAMIC,
};

struct file {
    char path[PATH_MAX];
    enum kind kind;
    char interpreter[PATH_MAX]; /* a script's, or a program's dynamic loader */
};

/* As execvp searches: the first executable file, or else the first of that name. */
static bool find(const char *name, char path[PATH_MAX])
{
    if (strchr(name, '/'))
        return snprintf(path, PATH_MAX, "%s", name) < PATH_MAX;
    const char *folders = getenv("PATH");
    path[0] = '\0';
    for (const char *at = folders ? folders : "/bin:/usr/bin"; *name; at++) {
        int length = (int) strcspn(at, ":");
        char candidate[PATH_MAX];
        struct stat status;
        if (snprintf(candidate, PATH_MAX, "%.*s%s/%s", length, at, length ? "" : ".", name) <
                PATH_MAX &&
            stat(candidate, &status) == 0) {
            bool runs = S_ISREG(status.st_mode) && eaccess(candidate, X_OK) == 0;
            if (runs || !path[0])
                memcpy(path, candidate, PATH_MAX);
            if (runs)
                break;
        }
        if (!*(at += length))
            break;
    }
    return path[0];
}

/* The dynamic loader has no interpreter either, but unlike a static program it has a name. */
static bool has_soname(int fd, const ElfW(Phdr) * segment)
{
    ElfW(Dyn) entry;
    for (size_t at = 0; at < segment->p_filesz; at += sizeof entry) {
        if (tim_file_read_at(fd, &entry, sizeof entry, segment->p_offset + at) != sizeof entry ||
            entry.d_tag == DT_NULL)
            break;
        if (entry.d_tag == DT_SONAME)
            return true;
    }
    return false;
}

static enum kind read_elf(struct file *file, int fd)
{
    ElfW(Ehdr) header;
    if (tim_file_read_at(fd, &header, sizeof header, 0) != sizeof header)
        return UNKNOWN_BINARY;
    if (memcmp(header.e_ident, __ehdr_start.e_ident, EI_VERSION) != 0 ||
        header.e_machine != __ehdr_start.e_machine)
        return FOREIGN;
    enum kind kind = header.e_phnum ? STATIC : UNKNOWN_BINARY;
    for (size_t i = 0; i < header.e_phnum; i++) {
        ElfW(Phdr) segment;
        if (tim_file_read_at(fd, &segment, sizeof segment, header.e_phoff + i * sizeof segment) !=
            sizeof segment)
            return UNKNOWN_BINARY;
        if (segment.p_type == PT_INTERP)
            tim_file_read_at(fd, file->interpreter, TIM_MIN(segment.p_filesz, PATH_MAX - 1),
                             segment.p_offset);
        if (segment.p_type == PT_INTERP ||
            (segment.p_type == PT_DYNAMIC && has_soname(fd, &segment)))
            kind = DYNAMIC;
    }
    return kind;
}

static void inspect(struct file *file)
{
    memset(file->interpreter, 0, sizeof file->interpreter);
    file->kind = UNREADABLE;
    int fd = tim_file_open(file->path, O_RDONLY | O_NONBLOCK);
    if (fd < 0)
        return;
    char line[FIRST_LINE_SIZE] = "";
    ssize_t got = tim_file_read_at(fd, line, sizeof line - 1, 0);
    const char *word = line + 2 + strspn(line + 2, " \t");
    if (strncmp(line, ELFMAG, SELFMAG) == 0) {
        file->kind = read_elf(file, fd);
    } else if (strncmp(line, "#!", 2) == 0 && strcspn(word, " \t\n") > 0) {
        memcpy(file->interpreter, word, strcspn(word, " \t\n"));
        file->kind = SCRIPT;
    } else if (got >= 0) {
        file->kind = strchr(line, '\n') || (ssize_t) strlen(line) == got ? TEXT : UNKNOWN_BINARY;
    }
    tim_file_close(fd);
}

bool tim_run_finds(const char *program, char path[PATH_MAX])
{
    return find(program, path) && tim_file_exists(path);
}

void tim_run_execute(char **arguments)
{
    struct file file;
    if (!find(arguments[0], file.path)) {
        errno = ENOENT;
        return;
    }
    execv(file.path, arguments);
    if (errno != ENOEXEC)
        return;
    inspect(&file);
    if (file.kind == TEXT)
        execvp(file.path, arguments); /* which hands it to the shell */
    errno = ENOEXEC;
}

static bool has_mount_flag(const char *path, unsigned long flag)
{
    struct statvfs mount;
    return statvfs(path, &mount) == 0 && mount.f_flag & flag;
}

/* NULL if the file itself is in order. */
static const char *fault_of(const struct file *file, int error)
{
    struct stat status;
    if (stat(file->path, &status) != 0)
        return errno != ENOENT            ? "cannot be reached"
               : strchr(file->path, '\r') ? "does not exist; the script has Windows line endings"
                                          : "does not exist";
    if (S_ISDIR(status.st_mode))
        return "is a folder";
    if (has_mount_flag(file->path, ST_NOEXEC))
        return "is on a file system that is mounted noexec";
    if (eaccess(file->path, X_OK) != 0)
        return "is not executable; see chmod +x";
    if (file->kind == FOREIGN)
        return "was built for another architecture";
    return error == ENOEXEC && file->kind != SCRIPT ? "is neither a program nor a script" : NULL;
}

static void go_to_interpreter(struct file *file, char subject[SUBJECT_SIZE])
{
    snprintf(subject, SUBJECT_SIZE, "its %s '%.400s'",
             file->kind == SCRIPT ? "interpreter" : "dynamic loader", file->interpreter);
    memcpy(file->path, file->interpreter, PATH_MAX);
}

void tim_run_explain_failure(const char *program, int error)
{
    struct file file;
    if (!find(program, file.path)) {
        if (*program && !strchr(program, '/') && tim_file_exists(program))
            tim_inform("cannot run '%s': not found in PATH; did you mean './%s'?", program,
                       program);
        else
            tim_inform("cannot run '%s': not found in PATH", program);
        return;
    }
    char subject[SUBJECT_SIZE] = "it";
    for (int level = 0; level <= MOST_INTERPRETERS; level++) {
        inspect(&file);
        const char *fault = fault_of(&file, error);
        if (fault) {
            tim_inform("cannot run '%.400s': %s %s (%s)", program, subject, fault,
                       tim_error_text(-error));
            return;
        }
        if (!file.interpreter[0])
            break;
        go_to_interpreter(&file, subject);
    }
    tim_inform("cannot run '%.400s': %s", program, tim_error_text(-error));
}

static bool has_other_libc(const struct file *file)
{
    return file->kind == DYNAMIC &&
           strstr(file->interpreter, TIM_HAS_GLIBC ? "/ld-musl" : "/ld-linux");
}

/* The dynamic loader ignores LD_PRELOAD in a program that gains privileges. */
static const char *obstacle_in(const struct file *file)
{
    struct stat status;
    if (file->kind == STATIC)
        return "is statically linked";
    if (file->kind == FOREIGN)
        return "was built for another architecture";
    if (has_other_libc(file))
        return TIM_HAS_GLIBC ? "uses musl, and this timemory glibc"
                             : "uses glibc, and this timemory musl";
    if (stat(file->path, &status) != 0 || has_mount_flag(file->path, ST_NOSUID))
        return NULL;
    if (status.st_mode & S_ISUID && status.st_uid != getuid())
        return "is set-uid";
    if (status.st_mode & S_ISGID && status.st_mode & S_IXGRP && status.st_gid != getgid())
        return "is set-gid";
    if (getuid() != 0 && getxattr(file->path, "security.capability", NULL, 0) > 0)
        return "has file capabilities";
    return NULL;
}

static bool find_binary(const char *program, struct file *file, char subject[SUBJECT_SIZE])
{
    if (!find(program, file->path))
        return false;
    inspect(file);
    for (int level = 0; level < MOST_INTERPRETERS && file->kind == SCRIPT; level++) {
        go_to_interpreter(file, subject);
        inspect(file);
    }
    return true;
}

bool tim_run_has_other_libc(const char *program)
{
    struct file file;
    char subject[SUBJECT_SIZE];
    return find_binary(program, &file, subject) && has_other_libc(&file);
}

bool tim_run_explain_obstacle(const char *program)
{
    struct file file;
    char subject[SUBJECT_SIZE] = "it";
    const char *obstacle = find_binary(program, &file, subject) ? obstacle_in(&file) : NULL;
    if (obstacle)
        tim_inform("cannot load timemory into '%.400s': %s %s. Its time and memory are measured "
                   "as a whole, but not its library calls",
                   program, subject, obstacle);
    return obstacle;
}
