/* Where stubs lead. r11 holds the link; everything else is as the caller left it. */
#if defined(__x86_64__) && defined(__LP64__)

#ifdef __CET__
#include <cet.h>
#else
#define _CET_ENDBR
#endif

#include <features.h>

#include "intercept/offsets.h"

/* Above the 32 bytes that an ms_abi function may use: struct tim_registers, r10, r11, xmm0 to xmm5. */
#define REGISTERS 32
#define FRAME 216

/* DW_CFA_expression: the return address is at rbx, and the caller's rbx follows it. */
#define CFI_RETURN_IN_CALL .cfi_escape 0x10, 16, 2, 0x73, 0
#define CFI_RBX_IN_CALL .cfi_escape 0x10, 3, 2, 0x73, CALL_SAVED_REGISTER

.macro FUNCTION name
    .globl \name
    .hidden \name
    .type \name, @function
\name:
.endm

.macro SAVE pushed=0
    sub $(FRAME - \pushed), %rsp
    .cfi_adjust_cfa_offset FRAME - \pushed
    mov %rdi, REGISTERS(%rsp)
    mov %rsi, REGISTERS + 8(%rsp)
    mov %rdx, REGISTERS + 16(%rsp)
    mov %rcx, REGISTERS + 24(%rsp)
    mov %r8, REGISTERS + 32(%rsp)
    mov %r9, REGISTERS + 40(%rsp)
    mov %rax, REGISTERS + 48(%rsp)
    mov %r10, REGISTERS + 56(%rsp)
    mov %r11, REGISTERS + 64(%rsp)
    .irp n, 0, 1, 2, 3, 4, 5
    movups %xmm\n, REGISTERS + 80 + 16 * \n(%rsp)
    .endr
.endm

/* These are not VEX instructions, so the upper parts of the vector registers stay as they are. */
.macro RESTORE
    .irp n, 0, 1, 2, 3, 4, 5
    movups REGISTERS + 80 + 16 * \n(%rsp), %xmm\n
    .endr
#ifndef __GLIBC__ /* GCC forgets that ms_abi keeps these when it calls __tls_get_addr */
    mov REGISTERS(%rsp), %rdi
    mov REGISTERS + 8(%rsp), %rsi
#endif
    mov REGISTERS + 16(%rsp), %rdx
    mov REGISTERS + 24(%rsp), %rcx
    mov REGISTERS + 32(%rsp), %r8
    mov REGISTERS + 40(%rsp), %r9
    mov REGISTERS + 48(%rsp), %rax
    mov REGISTERS + 56(%rsp), %r10
    mov REGISTERS + 64(%rsp), %r11
.endm

    .text

    .p2align 4
FUNCTION tim_entry_integers
    .cfi_startproc
    _CET_ENDBR
    mov %r11, %r9
    mov LINK_HOOK(%r11), %r11
    jmp *HOOK_FUNCTION(%r11)
    .cfi_endproc
    .size tim_entry_integers, . - tim_entry_integers

    .p2align 4
FUNCTION tim_entry_typed
    .cfi_startproc
    _CET_ENDBR
#ifdef __GLIBC__
    mov tim_typed_links@gottpoff(%rip), %r10
#else
    mov %rax, %r10
    lea tim_typed_links@tlsdesc(%rip), %rax
    call *tim_typed_links@tlscall(%rax)
    xchg %rax, %r10
#endif
    mov %rax, -8(%rsp)
    incq %fs:(%r10)
    mov %fs:(%r10), %rax
    and $3, %eax
    mov %r11, %fs:8(%r10, %rax, 8)
    mov -8(%rsp), %rax
    mov LINK_HOOK(%r11), %r11
    jmp *HOOK_FUNCTION(%r11)
    .cfi_endproc
    .size tim_entry_typed, . - tim_entry_typed

    .p2align 4
FUNCTION tim_entry_sometimes
    .cfi_startproc
    _CET_ENDBR
    SAVE
    lea REGISTERS(%rsp), %rdi
    mov FRAME(%rsp), %rsi
    mov LINK_HOOK(%r11), %rax
    call *HOOK_WANTS(%rax)
    mov %al, REGISTERS + 56(%rsp) /* becomes r10 */
    mov REGISTERS(%rsp), %rdi
    mov REGISTERS + 8(%rsp), %rsi
    RESTORE
    add $FRAME, %rsp
    .cfi_adjust_cfa_offset -FRAME
    test %r10b, %r10b
    jnz 1f
    mov LINK_ONWARD(%r11), %r11
    jmp *(%r11)
1:  mov (%rsp), %r8
    lea tim_entry_return(%rip), %r10
    cmp %r10, %r8
    jne tim_entry_integers
    mov (%rbx), %r8
    jmp tim_entry_integers
    .cfi_endproc
    .size tim_entry_sometimes, . - tim_entry_sometimes

/* The tables that mold links pass the index in r11, which the stub has used. */
    .p2align 4
FUNCTION tim_entry_resolver
    .cfi_startproc
    _CET_ENDBR
    mov LINK_ONWARD(%r11), %r10
    mov LINK_NOTE(%r11), %r11
    jmp *(%r10)
    .cfi_endproc
    .size tim_entry_resolver, . - tim_entry_resolver

/* The function must find its stack arguments where the caller put them, however many they are. So
 * this takes the return address off the stack, keeps it in a struct tim_call that rbx points to,
 * and calls the function in the caller's place. tim_call_enter replaces the pushed link with the
 * address to go on to, which is then in the red zone: no register is free to hold it. */
    .p2align 6
FUNCTION tim_entry_around
    .cfi_startproc
    _CET_ENDBR
    push %r11
    .cfi_adjust_cfa_offset 8
    .globl tim_entry_pushed
    .hidden tim_entry_pushed
tim_entry_pushed:
    _CET_ENDBR
    SAVE 8
    lea REGISTERS(%rsp), %rcx
    lea FRAME(%rsp), %rdx
    mov %rbx, %r8
    mov FRAME - 8(%rsp), %r9
    call tim_call_enter
    test %rax, %rax
    jz 2f
    cmpq $0, CALL_TAIL_CALLER(%rax)
    jne 1f
    .cfi_remember_state
    mov %rax, %rbx
    CFI_RBX_IN_CALL
    RESTORE
    add $(FRAME + 8), %rsp
    .cfi_def_cfa_offset 0
    CFI_RETURN_IN_CALL
    jmp .Lcall
    .cfi_restore_state
    /* After a tail call our return address is on the stack already. A second frame at the same
     * place could not be told from the first by an unwinder. */
1:  mov %rax, %rbx
2:  RESTORE
    add $FRAME, %rsp
    .cfi_adjust_cfa_offset -FRAME
    jmp *-8(%rsp)
    .cfi_endproc
    .size tim_entry_around, . - tim_entry_around

/* This frame has no size, but unwinders tell frames apart by their addresses, and abort a throw if
 * two are equal. So it claims eight bytes of the caller's, and states the stack pointer apart. */
    .p2align 4
FUNCTION tim_wrapped_call
    .cfi_startproc
    .cfi_personality 0x1b, tim_call_personality
    .cfi_escape 0x14, 7, 1 /* .cfi_val_offset %rsp, -8, which Clang 14 lacks */
    CFI_RETURN_IN_CALL
    CFI_RBX_IN_CALL
.Lcall:
    call *-16(%rsp)
    .globl tim_entry_return
    .hidden tim_entry_return
tim_entry_return:
    push (%rbx)
    .cfi_endproc
    .cfi_startproc
    CFI_RBX_IN_CALL
    SAVE
    lea REGISTERS(%rsp), %rcx
    mov %rbx, %rdx
    mov CALL_SAVED_REGISTER(%rbx), %rbx
    .cfi_restore %rbx
    call tim_call_leave
    RESTORE
    add $FRAME, %rsp
    .cfi_adjust_cfa_offset -FRAME
    ret
    .cfi_endproc
    .size tim_wrapped_call, . - tim_wrapped_call

/* x87, SSE, AVX and AVX-512. A caller that knows its callee may keep values in any of them. */
#define STATE_COMPONENTS 0xe7

    .p2align 4
FUNCTION tim_cpu_call_preserving
    .cfi_startproc
    _CET_ENDBR
    push %rbp
    .cfi_adjust_cfa_offset 8
    .cfi_rel_offset %rbp, 0
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
    mov %rdi, %r11
    mov %rsi, %rdi
    mov tim_cpu_state_size(%rip), %rax
    test %rax, %rax
    jz 1f
    sub %rax, %rsp
    and $-64, %rsp
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7
    movq $0, 512 + 8 * \n(%rsp)
    .endr
    mov $STATE_COMPONENTS, %eax
    xor %edx, %edx
    xsave (%rsp)
    emms /* a long double result is on the x87 stack, which a function expects to be empty */
    call *%r11
    mov $STATE_COMPONENTS, %eax
    xor %edx, %edx
    xrstor (%rsp)
    jmp 2f
1:  sub $512, %rsp
    and $-64, %rsp
    fxsave (%rsp)
    emms
    call *%r11
    fxrstor (%rsp)
2:  leave
    .cfi_def_cfa %rsp, 8
    .cfi_restore %rbp
    ret
    .cfi_endproc
    .size tim_cpu_call_preserving, . - tim_cpu_call_preserving

    .p2align 4
FUNCTION tim_cpu_call_from
    .cfi_startproc
    _CET_ENDBR
    lea 1f(%rip), %rax
    push %rax
    .cfi_adjust_cfa_offset 8
    push %r8
    .cfi_adjust_cfa_offset 8
    jmp *%rcx
    .cfi_adjust_cfa_offset -16
1:  ret
    .cfi_endproc
    .size tim_cpu_call_from, . - tim_cpu_call_from

    .bss
    .p2align 3
    .globl tim_cpu_state_size
    .hidden tim_cpu_state_size
tim_cpu_state_size:
    .zero 8

#endif
    .section .note.GNU-stack, "", %progbits
