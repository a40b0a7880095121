/* One of the program's threads is borrowed only to start ours, and only at a moment when it cannot
 * hold a lock that this needs. */
#ifdef __x86_64__

#include "cli/inject.h"

#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <timemory/unstable.h>
#include <unistd.h>

#include "cli/tracee_call.h"
#include "cli/tracee_maps.h"
#include "os/clock.h"

#define PATIENCE_NS (5 * TIM_NS_PER_SECOND)
#define PAUSE_NS 2000000
#define LEAST_STACK 65536
#define MOST_HANDLERS 8
#define CONTENDED 2 /* the value of a lock that a thread waits for */

enum function {
    SELF,
    DETACH,
    OPEN,
    FIND,
    EXPLAIN,
    MAP,
    CREATE,
    FUNCTIONS
};

struct boot {
    uintptr_t functions[FUNCTIONS];
    uintptr_t thread;
    char name[16];
    char symbol[32];
    struct tim_attachment attachment;
};

extern const char tim_boot_start[], tim_boot_end[];

/* The new thread's code, which gets a struct boot. It is copied, so it may refer to nothing. */
__attribute__((used)) static void define_boot_code(void)
{
    __asm__("nop\n" /* takes the line number of -g1, which the assembler refuses in .rodata */
            ".pushsection .rodata\n"
            "tim_boot_start:\n"
            "    endbr64\n"
            "    push %%rbx\n"
            "    mov %%rdi, %%rbx\n"
            "    mov %[prctl], %%eax\n"
            "    mov %[set_name], %%edi\n"
            "    lea %c[name](%%rbx), %%rsi\n"
            "    syscall\n"
            "    call *8*%c[self](%%rbx)\n"
            "    mov %%rax, %%rdi\n"
            "    call *8*%c[detach](%%rbx)\n"
            "    lea %c[library](%%rbx), %%rdi\n"
            "    mov %[mode], %%esi\n"
            "    call *8*%c[open](%%rbx)\n"
            "    test %%rax, %%rax\n"
            "    jz 1f\n"
            "    mov %%rax, %%rdi\n"
            "    lea %c[symbol](%%rbx), %%rsi\n"
            "    call *8*%c[find](%%rbx)\n"
            "    test %%rax, %%rax\n"
            "    jz 1f\n"
            "    mov %[version], %%edi\n"
            "    call *%%rax\n"
            "    test %%rax, %%rax\n"
            "    jz 1f\n"
            "    lea %c[attachment](%%rbx), %%rdi\n"
            "    pop %%rbx\n"
            "    jmp *%c[attach](%%rax)\n"
            /* The message ends with its thread, so it takes the place of the path. */
            "1:  call *8*%c[explain](%%rbx)\n"
            "    lea %c[library](%%rbx), %%rdi\n"
            "    movb $0, (%%rdi)\n"
            "    mov %%rax, %%rsi\n"
            "    test %%rax, %%rax\n"
            "    jz 3f\n"
            "2:  lodsb\n"
            "    stosb\n"
            "    test %%al, %%al\n"
            "    jnz 2b\n"
            "3:  movb %[failed], %c[phase](%%rbx)\n"
            "    pop %%rbx\n"
            "    ret\n"
            "tim_boot_end:\n"
            ".popsection" ::[prctl] "i"(SYS_prctl),
            [set_name] "i"(PR_SET_NAME), [name] "i"(offsetof(struct boot, name)), [self] "i"(SELF),
            [detach] "i"(DETACH), [library] "i"(offsetof(struct boot, attachment.strings)),
            [mode] "i"(RTLD_NOW), [open] "i"(OPEN), [symbol] "i"(offsetof(struct boot, symbol)),
            [find] "i"(FIND), [version] "i"(TIMEMORY_UNSTABLE_VERSION),
            [attachment] "i"(offsetof(struct boot, attachment)),
            [attach] "i"(offsetof(struct timemory_unstable, attach)), [explain] "i"(EXPLAIN),
            [failed] "i"(TIM_ATTACHMENT_NOT_LOADED),
            [phase] "i"(offsetof(struct boot, attachment.phase)));
}

static const void *own_signal_return(void)
{
    struct sigaction action;
    sigaction(SIGURG, NULL, &action);
    sigaction(SIGURG, &action, NULL);
    sigaction(SIGURG, NULL, &action);
    return (const void *) action.sa_restorer;
}

static bool find_functions(struct tim_tracee *tracee, struct boot *boot)
{
    static const char *const names[FUNCTIONS] = { "pthread_self",  "pthread_detach", "dlopen",
                                                  "dlsym",         "dlerror",        "mmap",
                                                  "pthread_create" };
    tim_mappings own = { 0 }, other = { 0 };
    bool are_found =
        tim_mappings_read(&own, getpid()) && tim_mappings_read(&other, tracee->pid) &&
        (tracee->signal_return = tim_mappings_translate(&other, &own, own_signal_return()));
    for (int i = 0; are_found && i < FUNCTIONS; i++)
        are_found = (boot->functions[i] =
                         tim_mappings_translate(&other, &own, dlsym(RTLD_DEFAULT, names[i])));
    tim_mappings_free(&own);
    tim_mappings_free(&other);
    return are_found;
}

/* A coroutine's stack may be tiny. A thread's own holds its control block at the top. */
static bool has_room(const tim_mappings *mappings, const struct user_regs_struct *registers)
{
    const struct tim_mapping *stack = tim_mappings_at(mappings, registers->rsp);
    if (stack && strcmp(stack->name, "[stack]") == 0)
        return registers->rsp - stack->start > TIM_LOAN_FRAME_SIZE;
    return stack && stack == tim_mappings_at(mappings, registers->fs_base) &&
           registers->rsp - stack->start > LEAST_STACK;
}

static bool holds_no_lock(const struct tim_tracee *tracee, const tim_mappings *mappings,
                          const struct user_regs_struct *registers)
{
    long call = (long) registers->orig_rax;
    if (tim_tracee_is_blocked(registers))
        return call != SYS_futex || (int) registers->rdx != CONTENDED;
    uintptr_t places[MOST_HANDLERS + 1];
    size_t count = tim_tracee_interrupted_places(tracee, registers->rsp, places, MOST_HANDLERS);
    if (call != SYS_read && call != SYS_write)
        places[count++] = registers->rip;
    for (size_t i = 0; i < count; i++)
        if (tim_mapping_may_hold_locks(tim_mappings_at(mappings, places[i])))
            return false;
    return true;
}

/* Returns 0 with the thread held, or a negative errno value. */
static int hold_if_suitable(struct tim_loan *loan)
{
    int result = tim_tracee_hold(loan->thread, &loan->registers);
    if (result < 0)
        return result == -EPERM || result == -ENOSYS || result == -EACCES ? result : -EAGAIN;
    tim_mappings mappings = { 0 };
    bool is_suitable = tim_mappings_read(&mappings, loan->tracee->pid) &&
                       has_room(&mappings, &loan->registers) &&
                       holds_no_lock(loan->tracee, &mappings, &loan->registers);
    tim_mappings_free(&mappings);
    if (!is_suitable)
        tim_tracee_release(loan->thread);
    return is_suitable ? 0 : -EAGAIN;
}

static int hold_suitable_thread(struct tim_loan *loan)
{
    tim_thread_ids threads = { 0 };
    int result = -EAGAIN;
    int64_t end = tim_clock_ns(CLOCK_MONOTONIC) + PATIENCE_NS;
    for (size_t next = 0; result == -EAGAIN && tim_clock_ns(CLOCK_MONOTONIC) < end; next++) {
        if (next >= threads.count) {
            tim_clock_sleep(next ? PAUSE_NS : 0);
            next = 0;
            if (!tim_tracee_threads(loan->tracee, &threads) || !threads.count)
                break;
        }
        tim_tracee_release_latecomers();
        loan->thread = threads.items[next];
        result = hold_if_suitable(loan);
    }
    TIM_ARRAY_FREE(threads);
    return result;
}

/* 0 on failure. */
static uintptr_t place_copy(struct tim_loan *loan, const struct boot *boot, const void *bytes,
                            size_t size, int protection)
{
    long place = 0;
    uintptr_t arguments[6] = { 0, size, (uintptr_t) protection, MAP_PRIVATE | MAP_ANONYMOUS,
                               UINTPTR_MAX };
    return tim_loan_call(loan, boot->functions[MAP], arguments, &place) && place > 0 &&
                   tim_tracee_write(loan->tracee, (uintptr_t) place, bytes, size)
               ? (uintptr_t) place
               : 0;
}

static const char *start_thread(struct tim_loan *loan, const struct boot *boot, uintptr_t *place)
{
    uintptr_t code =
        place_copy(loan, boot, tim_boot_start,
                   (uintptr_t) tim_boot_end - (uintptr_t) tim_boot_start, PROT_READ | PROT_EXEC);
    uintptr_t data = code ? place_copy(loan, boot, boot, sizeof *boot, PROT_READ | PROT_WRITE) : 0;
    if (!data)
        return "the system does not let it take on new code";
    *place = data + offsetof(struct boot, attachment);
    uintptr_t arguments[6] = { data + offsetof(struct boot, thread), 0, code, data };
    return tim_loan_call(loan, boot->functions[CREATE], arguments, &(long){ 0 })
               ? NULL
               : "it could not start a thread";
}

const char *tim_inject(struct tim_tracee *tracee, const struct tim_attachment *attachment,
                       uintptr_t *place, int *error)
{
    static struct boot boot = { .name = TIM_ATTACHING_THREAD, .symbol = "timemory_unstable" };
    static struct tim_loan loan;

    *error = 0;
    boot.attachment = *attachment;
    if (!find_functions(tracee, &boot))
        return "it is statically linked, or its C library is not the one that timemory uses";
    loan.tracee = tracee;
    int result = hold_suitable_thread(&loan);
    if (result == -EAGAIN)
        return "none of its threads came to a point where that is safe";
    if (result < 0) {
        *error = -result;
        return "ptrace is refused";
    }
    const char *failure = "its registers cannot be read";
    if (tim_loan_begin(&loan)) {
        failure = start_thread(&loan, &boot, place);
        tim_loan_end(&loan);
    }
    tim_tracee_release(loan.thread);
    return failure;
}

#endif
