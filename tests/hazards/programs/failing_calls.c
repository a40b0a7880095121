/* A preloaded library that makes timemory's own calls fail. The file that FAILING_PLAN names says
 * which, and counts them for all processes, or for the rank that FAILING_RANK names. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <search.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum kind {
    MEMORY = 1,
    DISK = 2,
    ADAPTERS = 4 /* the part of MEMORY that they ask for themselves */
};

static struct {
    long kinds, first, last, count;
} * plan;

static bool is_command;
static long (*real_syscall)(long, ...);

/* NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): glibc's names */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);
void *__libc_memalign(size_t alignment, size_t size);
/* NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming) */

static void prepare(void)
{
    if (real_syscall)
        return;
    real_syscall = dlsym(RTLD_NEXT, "syscall");
    is_command = strncmp(program_invocation_short_name, "timem", strlen("timem")) == 0;
    const char *path = getenv("FAILING_PLAN");
    if (!path)
        abort();
    const char *wanted = getenv("FAILING_RANK"), *rank = getenv("OMPI_COMM_WORLD_RANK");
    if (wanted && (!rank || strcmp(rank, wanted) != 0))
        return;
    int fd = open(path, O_RDWR);
    plan = (void *) real_syscall(SYS_mmap, 0L, sizeof *plan, (long) (PROT_READ | PROT_WRITE),
                                 (long) MAP_SHARED, (long) fd, 0L);
    close(fd);
}

__attribute__((constructor)) static void start(void)
{
    prepare();
}

/* This takes no lock, unlike dladdr. */
static bool is_in(void *caller, const char *name)
{
    for (struct link_map *map = _r_debug.r_map; map; map = map->l_next)
        if ((ElfW(Addr)) caller > map->l_addr && caller < (void *) map->l_ld &&
            (strstr(map->l_name, name) || strstr(map->l_name, "/timemory/_native.")))
            return true;
    return false;
}

static bool fails(enum kind kind, void *caller, const char *library)
{
    if (!plan || !(plan->kinds & kind) || !(is_command || is_in(caller, library)))
        return false;
    long number = __atomic_add_fetch(&plan->count, 1, __ATOMIC_RELAXED);
    if (number < plan->first || number > plan->last)
        return false;
    errno = kind == DISK ? ENOSPC : ENOMEM;
    return true;
}

#define FAILS(kind) (prepare(), fails(kind, __builtin_return_address(0), "/libtimemory"))
/* The core calls malloc only on behalf of the program. */
#define HEAP_FAILS() fails(MEMORY | ADAPTERS, __builtin_return_address(0), "/libtimemory-")

void *malloc(size_t size)
{
    return HEAP_FAILS() ? NULL : __libc_malloc(size);
}

void *calloc(size_t nmemb, size_t size)
{
    return HEAP_FAILS() ? NULL : __libc_calloc(nmemb, size);
}

void *realloc(void *ptr, size_t size)
{
    return HEAP_FAILS() ? NULL : __libc_realloc(ptr, size);
}

void *reallocarray(void *ptr, size_t nmemb, size_t size)
{
    return HEAP_FAILS() ? NULL : __libc_realloc(ptr, nmemb * size);
}

void *aligned_alloc(size_t alignment, size_t size)
{
    return HEAP_FAILS() ? NULL : __libc_memalign(alignment, size);
}

char *strdup(const char *s)
{
    return HEAP_FAILS() ? NULL : strndup(s, strlen(s));
}

int asprintf(char **ptr, const char *fmt, ...)
{
    va_list rest;
    va_start(rest, fmt);
    int length = HEAP_FAILS() ? -1 : vasprintf(ptr, fmt, rest);
    va_end(rest);
    return length;
}

void *tsearch(const void *key, void **rootp, int (*compar)(const void *, const void *))
{
    __typeof__(tsearch) *real = dlsym(RTLD_NEXT, "tsearch");
    return !tfind(key, rootp, compar) && HEAP_FAILS() ? NULL : real(key, rootp, compar);
}

void *mmap(void *addr, size_t len, int prot, int flags, int fd, off_t offset)
{
    if (FAILS(MEMORY) || (plan && plan->kinds == ADAPTERS && HEAP_FAILS()))
        return MAP_FAILED;
    return (void *) real_syscall(SYS_mmap, addr, len, (long) prot, (long) flags, (long) fd, offset);
}

void *mremap(void *addr, size_t old_len, size_t new_len, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    void *place = va_arg(rest, void *);
    va_end(rest);
    return FAILS(MEMORY)
               ? MAP_FAILED
               : (void *) real_syscall(SYS_mremap, addr, old_len, new_len, (long) flags, place);
}

/* The descriptor for warnings stays usable, since that is where a loss is reported. */
long syscall(long sysno, ...)
{
    long a[6];
    va_list rest;
    va_start(rest, sysno);
    for (int i = 0; i < 6; i++)
        a[i] = va_arg(rest, long);
    va_end(rest);
    bool needs_space = (sysno == SYS_write && a[0] != STDERR_FILENO) || sysno == SYS_pwrite64 ||
                       sysno == SYS_fallocate || sysno == SYS_mkdirat || sysno == SYS_renameat ||
                       sysno == SYS_renameat2 || (sysno == SYS_openat && a[2] & O_CREAT);
    bool needs_memory = sysno == SYS_timer_create || (sysno == SYS_mprotect && a[2] & PROT_WRITE);
    if (FAILS(needs_space ? DISK : needs_memory ? MEMORY : 0))
        return -1;
    return real_syscall(sysno, a[0], a[1], a[2], a[3], a[4], a[5]);
}
