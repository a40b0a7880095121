#include "os/pages.h"

#include "os/compiler.h"
#include "os/windows/win32.h"

#define PAGE_SIZE 4096

size_t tim_page_size(void)
{
    return PAGE_SIZE;
}

bool tim_pages_ran_out;

void *tim_pages_allocate(size_t size)
{
    TIM_KEEP_LAST_ERROR;
    void *pages = VirtualAlloc(NULL, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
    if (!pages)
        TIM_STORE(tim_pages_ran_out, true);
    return pages;
}

void *tim_pages_resize(void *pages, size_t size, size_t new_size)
{
    void *target = tim_pages_allocate(new_size);
    if (target && pages) {
        memcpy(target, pages, TIM_MIN(size, new_size));
        tim_pages_free(pages, size);
    }
    return target;
}

void tim_pages_free(void *pages, size_t size)
{
    (void) size;
    TIM_KEEP_LAST_ERROR;
    if (pages && !VirtualFree(pages, 0, MEM_RELEASE))
        UnmapViewOfFile(pages);
}

static void *map(int fd, size_t offset, size_t size, bool is_writable)
{
    TIM_KEEP_LAST_ERROR;
    HANDLE mapping = CreateFileMappingW(tim_windows_handle(fd), NULL,
                                        is_writable ? PAGE_READWRITE : PAGE_READONLY, 0, 0, NULL);
    if (!mapping)
        return NULL;
    void *pages = MapViewOfFile(mapping, is_writable ? FILE_MAP_WRITE : FILE_MAP_READ,
                                (DWORD) (offset >> 32), (DWORD) offset, size);
    CloseHandle(mapping);
    return pages;
}

void *tim_pages_map_for_writing(int fd, size_t offset, size_t size)
{
    return map(fd, offset, size, true);
}

const void *tim_pages_map_for_reading(int fd, size_t size)
{
    return map(fd, 0, size, false);
}

void tim_pages_prefault(void *start, size_t size)
{
    char *end = (char *) start + size;
    for (char *at = start; at < end; at += PAGE_SIZE - (uintptr_t) at % PAGE_SIZE)
        __atomic_fetch_add((volatile char *) at, 0, __ATOMIC_RELAXED);
}
