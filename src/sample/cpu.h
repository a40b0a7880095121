/* What unwinding needs of a processor. Each sub-folder provides:
 *
 *   TIM_CAN_UNWIND
 *   TIM_DWARF_REGISTERS, and among them TIM_DWARF_{STACK,FRAME,RETURN}
 *   TIM_DWARF_PRESERVED             the registers that a function saves, and the return address
 *   tim_cpu_read_context(context, values)
 *                                   a signal's registers, with the program counter as RETURN
 *   tim_cpu_follows_call(bytes)     whether these 8 bytes end in a call instruction
 *   tim_cpu_local_bytes(bytes)      how much stack a function that begins with these 64 reserves
 */
#ifndef TIM_SAMPLE_CPU_H
#define TIM_SAMPLE_CPU_H

#include <ucontext.h>

#include "os/compiler.h"

#if defined(__x86_64__) && defined(__LP64__)
#include "sample/x86_64/cpu.h"
#else
#include "sample/generic/cpu.h"
#endif

#endif
