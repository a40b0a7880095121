#include "text.h"

#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#define PAGE 4096
#define PAUSE_NS 100000
#define MOST_PAUSES 10000 /* the child of a raw clone may have inherited the lock */

#define UNCHECKED __attribute__((no_sanitize("address", "thread", "undefined")))

static bool is_locked;

/* The program may define libc's functions itself, and have them patched. */
static long system_call(long number, long a, long b, long c, long d)
{
#ifdef __x86_64__
    register long fourth __asm__("r10") = d;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(fourth)
                     : "rcx", "r11", "memory");
    return number;
#else
    (void) number, (void) a, (void) b, (void) c, (void) d;
    return -ENOSYS;
#endif
}

static void unlock(void)
{
    __atomic_store_n(&is_locked, false, __ATOMIC_RELEASE);
}

void tim_text_prepare(void)
{
    pthread_atfork(NULL, NULL, unlock);
}

static bool lock(void)
{
    static const struct timespec pause = { .tv_nsec = PAUSE_NS };
    for (int i = 0; i < MOST_PAUSES; i++) {
        if (!__atomic_exchange_n(&is_locked, true, __ATOMIC_ACQUIRE))
            return true;
        system_call(SYS_nanosleep, (long) &pause, 0, 0, 0);
    }
    return false;
}

static void set_signals(const uint64_t *blocked, uint64_t *before)
{
    system_call(SYS_rt_sigprocmask, SIG_SETMASK, (long) blocked, (long) before, sizeof *blocked);
}

static int protect(const struct tim_text_window *window, int protection)
{
    return (int) -system_call(SYS_mprotect, (long) window->start, (long) window->size, protection,
                              0);
}

int tim_text_open(struct tim_text_window *window, const uint8_t *start, size_t size)
{
    static const uint64_t all = UINT64_MAX;
    window->start = (uintptr_t) start / PAGE * PAGE;
    window->size = (uintptr_t) start + size - window->start;
    set_signals(&all, &window->signals);
    if (!lock()) {
        set_signals(&window->signals, NULL);
        return EBUSY;
    }
    int error = protect(window, PROT_READ | PROT_WRITE | PROT_EXEC);
    if (error) {
        unlock();
        set_signals(&window->signals, NULL);
    }
    return error;
}

/* Taking the permission away interrupts every processor that runs one of our threads, which makes
 * it fetch its instructions anew. */
void tim_text_close(const struct tim_text_window *window)
{
    protect(window, PROT_READ | PROT_EXEC);
    unlock();
    set_signals(&window->signals, NULL);
}

UNCHECKED void tim_text_write(uint8_t *site, const uint8_t bytes[TIM_JUMP_SIZE])
{
    typedef uint64_t __attribute__((aligned(1), may_alias)) unaligned;

    if (!tim_text_is_indivisible(site)) {
        for (size_t i = 0; i < TIM_JUMP_SIZE; i++)
            ((volatile uint8_t *) site)[i] = bytes[i];
        return;
    }
    size_t before = (uintptr_t) site % 16 > 8 ? (uintptr_t) site % 8 : 0;
    if ((uintptr_t) site % 8 + TIM_JUMP_SIZE <= 8)
        before = (uintptr_t) site % 8;
    volatile unaligned *word = (volatile unaligned *) (site - before);
    uint64_t value = *word;
    for (size_t i = 0; i < TIM_JUMP_SIZE; i++) {
        size_t shift = 8 * (before + i);
        value = (value & ~(UINT64_C(0xff) << shift)) | (uint64_t) bytes[i] << shift;
    }
    *word = value;
}

/* The kernel reads the word, and does not wait. */
static bool is_readable(const uint8_t *place)
{
    static const struct timespec no_time;
    return system_call(SYS_futex, (long) ((uintptr_t) place / 4 * 4), FUTEX_WAIT_PRIVATE,
                       0x5eed5eed, (long) &no_time) != -EFAULT;
}

UNCHECKED bool tim_text_equals(const uint8_t *site, const uint8_t bytes[TIM_JUMP_SIZE])
{
    if (!is_readable(site) || !is_readable(site + TIM_JUMP_SIZE - 1))
        return false;
    for (size_t i = 0; i < TIM_JUMP_SIZE; i++)
        if (((const volatile uint8_t *) site)[i] != bytes[i])
            return false;
    return true;
}
