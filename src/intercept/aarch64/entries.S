/* Where stubs lead. x16 holds the link, x17 and x9 to x15 are free, as in any call through a table,
 * and everything else is as the caller left it. Jumps go through x17, which any landing pad takes. */
#if defined(__aarch64__) && defined(__LP64__) && defined(__AARCH64EL__)

#include <features.h>

#include "intercept/offsets.h"

#define BTI_C hint #34
#define PACIASP hint #25
#define AUTIASP_CODE 0xd50323bf

/* x0 to x8, x16, q0 to q7, the address to go on to, and the return address. */
#define VECTORS 80
#define ONWARD 208
#define RETURN 216
#define FRAME 224

/* DW_CFA_expression: the return address is at x19, and the caller's x19 follows it. */
#define CFI_RETURN_IN_CALL .cfi_escape 0x10, 30, 2, 0x83, 0
#define CFI_X19_IN_CALL .cfi_escape 0x10, 19, 2, 0x83, CALL_SAVED_REGISTER

.macro FUNCTION name
    .p2align 4
    .globl \name
    .hidden \name
    .type \name, %function
\name:
.endm

.macro MOVE_REGISTERS pair
    \pair x0, x1, [sp]
    \pair x2, x3, [sp, #16]
    \pair x4, x5, [sp, #32]
    \pair x6, x7, [sp, #48]
    \pair x8, x16, [sp, #64]
    \pair q0, q1, [sp, #VECTORS]
    \pair q2, q3, [sp, #VECTORS + 32]
    \pair q4, q5, [sp, #VECTORS + 64]
    \pair q6, q7, [sp, #VECTORS + 96]
.endm

.macro SAVE
    sub sp, sp, #FRAME
    .cfi_def_cfa_offset FRAME
    str x30, [sp, #RETURN]
    .cfi_offset x30, -8
    MOVE_REGISTERS stp
.endm

.macro RESTORE
    MOVE_REGISTERS ldp
    ldp x17, x30, [sp, #ONWARD]
    .cfi_restore x30
    add sp, sp, #FRAME
    .cfi_def_cfa_offset 0
.endm

.macro JUMP_TO_HOOK
    ldr x17, [x16, #LINK_HOOK]
    ldr x17, [x17, #HOOK_FUNCTION]
    br x17
.endm

    .text

FUNCTION tim_entry_integers
    .cfi_startproc
    BTI_C
    mov x5, x16
    JUMP_TO_HOOK
    .cfi_endproc
    .size tim_entry_integers, . - tim_entry_integers

/* A signal handler's calls leave the count as they found it, so it needs no atomic update. */
FUNCTION tim_entry_typed
    .cfi_startproc
    BTI_C
#ifdef __GLIBC__
    adrp x9, :gottprel:tim_typed_links
    ldr x9, [x9, #:gottprel_lo12:tim_typed_links]
#else
    mov x10, x0
    mov x11, x1
    mov x12, x30
    .cfi_register x30, x12
    adrp x0, :tlsdesc:tim_typed_links
    ldr x1, [x0, #:tlsdesc_lo12:tim_typed_links]
    add x0, x0, #:tlsdesc_lo12:tim_typed_links
    .tlsdesccall tim_typed_links
    blr x1
    mov x9, x0
    mov x0, x10
    mov x1, x11
    mov x30, x12
    .cfi_restore x30
#endif
    mrs x10, tpidr_el0
    ldr x11, [x9, x10]
    add x11, x11, #1
    str x11, [x9, x10]
    and x11, x11, #3
    add x9, x9, x10
    add x9, x9, x11, lsl #3
    str x16, [x9, #8]
    JUMP_TO_HOOK
    .cfi_endproc
    .size tim_entry_typed, . - tim_entry_typed

FUNCTION tim_entry_sometimes
    .cfi_startproc
    BTI_C
    SAVE
    mov x0, sp
    mov x1, x30
    ldr x17, [x16, #LINK_HOOK]
    ldr x17, [x17, #HOOK_WANTS]
    blr x17
    mov w9, w0
    RESTORE
    tbnz w9, #0, 1f
    ldr x17, [x16, #LINK_ONWARD]
    ldr x17, [x17]
    br x17
1:  mov x4, x30
    adr x9, .Lreturn
    cmp x9, x30
    b.ne 2f
    ldr x4, [x19]
2:  b tim_entry_integers
    .cfi_endproc
    .size tim_entry_sometimes, . - tim_entry_sometimes

/* The table passes the address of the slot in x16, which the stub has used. */
FUNCTION tim_entry_resolver
    .cfi_startproc
    BTI_C
    ldr x17, [x16, #LINK_ONWARD]
    ldr x17, [x17]
    ldr x16, [x16, #LINK_NOTE]
    br x17
    .cfi_endproc
    .size tim_entry_resolver, . - tim_entry_resolver

/* The function must find its stack arguments where the caller put them, however many they are. So
 * this keeps the return address in a struct tim_call that x19 points to, and calls the function
 * with the caller's stack pointer. That address is not signed yet, and is never signed here. */
FUNCTION tim_entry_around
    .cfi_startproc
    BTI_C
    SAVE
    mov x0, sp
    add x1, sp, #RETURN
    mov x2, x19
    mov x3, x16
    bl tim_call_enter
    mov x9, x0
    RESTORE
    cbz x9, 2f
    ldr x10, [x9, #CALL_TAIL_CALLER]
    cbz x10, .Lcall
    /* After a tail call our return address is in x30 already. A second frame at the same place
     * could not be told from the first by an unwinder. */
    mov x19, x9
2:  br x17
.Lcall:
    mov x19, x9
    .cfi_endproc
    .size tim_entry_around, . - tim_entry_around

/* This frame has no size, but unwinders tell frames apart by their addresses, and abort a throw if
 * two are equal. So it claims eight bytes of the caller's, and states the stack pointer apart. */
    .type tim_wrapped_call, %function
tim_wrapped_call:
    .cfi_startproc
    .cfi_personality 0x1b, tim_call_personality
    .cfi_def_cfa_offset 8
    .cfi_escape 0x16, 31, 2, 0x38, 0x1c /* DW_CFA_val_expression: sp is the frame's address less 8 */
    CFI_RETURN_IN_CALL
    CFI_X19_IN_CALL
    blr x17
    .globl tim_entry_return
    .hidden tim_entry_return
tim_entry_return:
.Lreturn:
    ldr x30, [x19]
    .cfi_endproc
    .cfi_startproc
    CFI_X19_IN_CALL
    SAVE
    mov x0, sp
    mov x1, x19
    ldr x19, [x19, #CALL_SAVED_REGISTER]
    .cfi_restore x19
    bl tim_call_leave
    RESTORE
    ret
    .cfi_endproc
    .size tim_wrapped_call, . - tim_wrapped_call

/* The entries have saved all the registers that matter, which leaves the floating-point flags. */
FUNCTION tim_cpu_call_preserving
    .cfi_startproc
    BTI_C
    mrs x9, fpsr
    stp x9, x30, [sp, #-16]!
    .cfi_def_cfa_offset 16
    .cfi_offset x30, -8
    mov x17, x0
    mov x0, x1
    blr x17
    ldp x9, x30, [sp], #16
    .cfi_def_cfa_offset 0
    .cfi_restore x30
    msr fpsr, x9
    ret
    .cfi_endproc
    .size tim_cpu_call_preserving, . - tim_cpu_call_preserving

/* Builds the frame that the code at x4 takes down, signed if that code checks it. */
FUNCTION tim_cpu_call_from
    .cfi_startproc
    BTI_C
    ldr w9, [x4, #4]
    ldr w10, =AUTIASP_CODE
    cmp w9, w10
    b.ne 1f
    PACIASP
1:  stp x29, x30, [sp, #-16]!
    .cfi_undefined x30
    mov x30, x4
    mov x17, x3
    br x17
    .cfi_endproc
    .size tim_cpu_call_from, . - tim_cpu_call_from

    .bss
    .p2align 3
    .globl tim_cpu_jump_key
    .hidden tim_cpu_jump_key
tim_cpu_jump_key:
    .zero 8

/* Without this note the linker would take the protection from the whole library. */
#ifdef __ARM_FEATURE_BTI_DEFAULT
    .section .note.gnu.property, "a", %note
    .p2align 3
    .word 4, 16, 5 /* NT_GNU_PROPERTY_TYPE_0 */
    .asciz "GNU"
    .word 0xc0000000, 4, 3, 0 /* GNU_PROPERTY_AARCH64_FEATURE_1_AND: BTI and PAC */
#endif

#endif
    .section .note.GNU-stack, "", %progbits
