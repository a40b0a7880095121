/* What unwinding needs of a processor. Each sub-folder provides:
 *
 *   TIM_CAN_UNWIND
 *   TIM_HAS_LINK_REGISTER           whether RETURN is a register, or else the program counter
 *   TIM_DWARF_REGISTERS, and among them TIM_DWARF_{STACK,FRAME,RETURN}
 *   TIM_DWARF_PRESERVED             the registers that a function saves, and the return address
 *   tim_cpu_read_context(context, values)
 *                                   a signal's registers; returns the program counter
 *   tim_cpu_capture(context)        enough of the registers here to begin a walk
 *   tim_cpu_call_on_stack(function, top)
 *   tim_cpu_follows_call(bytes)     whether these 8 bytes end in a call instruction
 *   tim_cpu_local_bytes(bytes)      how much stack a function that begins with these 64 reserves
 *
 * With a link register, two kinds of code have no unwind tables. These look at four instructions:
 *
 *   tim_cpu_is_in_stub(code)        whether it is a linker's stub or ours
 *   tim_cpu_signal_registers(code)  if it returns from a signal handler, how far above the stack
 *                                   pointer the registers are, followed by the program counter
 */
#ifndef TIM_SAMPLE_CPU_H
#define TIM_SAMPLE_CPU_H

#include <ucontext.h>

#include "os/compiler.h"

#if defined(__x86_64__) && defined(__LP64__)
#include "sample/x86_64/cpu.h"
#elif defined(__aarch64__) && defined(__LP64__) && defined(__AARCH64EL__)
#include "sample/aarch64/cpu.h"
#else
#include "sample/generic/cpu.h"
#endif

#if !TIM_HAS_LINK_REGISTER
#define tim_cpu_is_in_stub(code) false
#define tim_cpu_signal_registers(code) 0
#endif

#endif
