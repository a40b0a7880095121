#include "os/pages.h"

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

#include "os/compiler.h"
#include "os/syscall.h"

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif

/* Tables this large are read all over, and would miss the TLB each time. */
#define LEAST_FOR_HUGE_PAGES ((size_t) 8 << 20)

bool tim_pages_ran_out;

size_t tim_page_size(void)
{
    return (size_t) getpagesize();
}

static void *map(size_t size, int protection, int flags, int fd, size_t offset)
{
    int saved_errno = errno;
    void *pages = mmap(NULL, size, protection, flags, fd, (off_t) offset);
    errno = saved_errno;
    return pages == MAP_FAILED ? NULL : pages;
}

void *tim_pages_allocate(size_t size)
{
    void *pages = map(size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (!pages)
        TIM_STORE(tim_pages_ran_out, true);
    else if (size >= LEAST_FOR_HUGE_PAGES)
        TIM_SYSCALL(madvise, pages, size, MADV_HUGEPAGE);
    return pages;
}

void *tim_pages_resize(void *pages, size_t size, size_t new_size)
{
    /* The target is mapped first because ThreadSanitizer forgets what it knew about an address
     * only in mmap: a freely moving mremap makes it report races with the previous tenant. */
    void *target = tim_pages_allocate(new_size);
    if (!target || !pages)
        return target;
    int saved_errno = errno;
    if (mremap(pages, size, new_size, MREMAP_MAYMOVE | MREMAP_FIXED, target) == MAP_FAILED) {
        /* The kernel may have unmapped the target before it failed, so it is no longer ours to use
         * or to free. */
        target = tim_pages_allocate(new_size);
        if (target) {
            memcpy(target, pages, size);
            munmap(pages, size);
        }
    }
    errno = saved_errno;
    return target;
}

void tim_pages_free(void *pages, size_t size)
{
    if (pages)
        munmap(pages, size);
}

void *tim_pages_map_for_writing(int fd, size_t offset, size_t size)
{
    return map(size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, offset);
}

const void *tim_pages_map_for_reading(int fd, size_t size)
{
    return map(size, PROT_READ, MAP_SHARED, fd, 0);
}

void tim_pages_prefault(void *start, size_t size)
{
    size_t lead = (uintptr_t) start % tim_page_size();
    TIM_SYSCALL(madvise, (char *) start - lead, size + lead, MADV_POPULATE_WRITE);
}
