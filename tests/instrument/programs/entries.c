/* Functions whose first bytes are hard to replace. Each is called 100 times. */
#include <dlfcn.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#include "scenario.h"

#define FUNCTION(name, code)                                                              \
    long name(long);                                                                      \
    __asm__(".text; .p2align 4; .globl " #name "; .type " #name ", @function\n" #name ":" \
            ".cfi_startproc\n" code "\n.cfi_endproc; .size " #name ", . - " #name)

long datum = 7;

/* clang-format off */
FUNCTION(f_loops_into_prologue, "xor %eax, %eax; 1: inc %rax; dec %rdi; jg 1b; ret");
FUNCTION(f_loops_to_entry, "1: sub $1, %rdi; lea 5(%rdi), %rax; jg 1b; ret");
FUNCTION(f_entered_midway, "inc %rdi; .Lmidway: lea 1(%rdi), %rax; ret");
FUNCTION(f_jumps_midway, "lea 100(%rdi), %rdi; nop; jmp .Lmidway");
FUNCTION(f_reads_datum, "mov datum(%rip), %rax; add %rdi, %rax; ret");
FUNCTION(f_branches_first, "test %rdi, %rdi; jz 1f; lea 1(%rdi), %rax; ret; 1: mov $9, %eax; ret");
FUNCTION(f_jumps_first, "jmp f_reads_datum");
FUNCTION(f_wants_return_address, "mov (%rsp), %rax; movzbl -5(%rax), %eax; ret");
FUNCTION(f_holds_data, "lea 3(%rdi), %rax; nop; ret; .byte 0x06, 0x07");
FUNCTION(f_spills_rbx, "lea 1(%rdi), %rbx; mov %rbx, -8(%rsp); mov -8(%rsp), %rax; ret");
FUNCTION(keeps_rbx, "push %rbx; .cfi_adjust_cfa_offset 8; call f_spills_rbx; pop %rbx;"
                    ".cfi_adjust_cfa_offset -8; ret");
FUNCTION(f_shifts_stack, "mov $0, %eax; add %rax, %rsp; ret");
/* A thread faults at its second instruction, and stays in the handler. */
FUNCTION(f_faults_in_prologue, "nop; mov (%rdi), %rax; nop; ret");
/* clang-format on */

static void call_each(void)
{
    long sum = 0;
    for (long i = 0; i < 100; i++)
        sum += f_loops_into_prologue(i) + f_loops_to_entry(i) + f_entered_midway(i) +
               f_jumps_midway(i) + f_reads_datum(i) + f_branches_first(i) + f_jumps_first(i) +
               f_wants_return_address(i) + f_holds_data(i) + keeps_rbx(i) + f_shifts_stack(i);
    printf("%ld\n", sum);
}

static void *page;
static sem_t has_faulted, may_go_on;

static void *fault(void *unused)
{
    CHECK(f_faults_in_prologue((long) page) == 0);
    return unused;
}

static void stay(int number)
{
    (void) number;
    sem_post(&has_faulted);
    CHECK(sem_wait(&may_go_on) == 0 && mprotect(page, 1, PROT_READ) == 0);
}

/* Functions are asked for, or attached to, only once the thread is there. */
static void thread_in_prologue(void)
{
    pthread_t id;
    page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    sem_init(&has_faulted, 0, 0);
    sem_init(&may_go_on, 0, 0);
    sigaction(SIGSEGV, &(struct sigaction){ .sa_handler = stay }, NULL);
    CHECK(pthread_create(&id, NULL, fault, NULL) == 0 && sem_wait(&has_faulted) == 0);
    int (*set)(const char *, const char *) = dlsym(RTLD_DEFAULT, "timemory_setting_set");
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    puts("ready");
    fflush(stdout);
    CHECK(set ? set("FUNCTIONS", "^f_") == 0 : getchar() != EOF);
    sem_post(&may_go_on);
    pthread_join(id, NULL);
    call_each();
}

SCENARIO_MAIN(SCENARIO(call_each), SCENARIO(thread_in_prologue))
