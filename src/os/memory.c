#include "os/memory.h"

#include <signal.h>
#include <sys/uio.h>

#include "os/syscall.h"

#define SMALLEST_PAGE 4096

/* The kernel reads the set before it refuses the operation. */
static bool page_is_readable(uintptr_t page)
{
    return page && TIM_SYSCALL(rt_sigprocmask, -1, page, NULL, _NSIG / 8) == -EINVAL;
}

bool tim_memory_is_readable(struct tim_memory_probe *probe, uintptr_t address, size_t size)
{
    if (address + size < address)
        return false;
    for (uintptr_t page = address - address % SMALLEST_PAGE; page < address + size;
         page += SMALLEST_PAGE) {
        uintptr_t *known = &probe->pages[page / SMALLEST_PAGE % TIM_COUNT_OF(probe->pages)];
        if (!page || (*known != page && !page_is_readable(page)))
            return false;
        *known = page;
    }
    return true;
}

TIM_UNCHECKED size_t tim_memory_copy(void *to, uintptr_t from, size_t size)
{
    struct iovec local = { to, size };
    struct iovec remote = { (void *) from, size };
    long thread = TIM_SYSCALL(gettid, 0); /* the first thread may have ended */
    long copied = TIM_SYSCALL(process_vm_readv, thread, &local, 1, &remote, 1, 0);
    if (copied != -ENOSYS && copied != -EPERM)
        return copied > 0 ? (size_t) copied : 0;
    /* Some sandboxes forbid that call. */
    struct tim_memory_probe probe = { 0 };
    size_t done = 0;
    for (; done < size && tim_memory_is_readable(&probe, from + done, 1); done++)
        ((char *) to)[done] = ((const volatile char *) from)[done];
    return done;
}
