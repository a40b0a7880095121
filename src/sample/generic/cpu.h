/* A processor for which unwinding is not written: every stack is empty. */
#ifndef TIM_SAMPLE_GENERIC_CPU_H
#define TIM_SAMPLE_GENERIC_CPU_H

#define TIM_CAN_UNWIND 0
#define TIM_HAS_LINK_REGISTER 0
#define TIM_DWARF_REGISTERS 3
#define TIM_DWARF_FRAME 0
#define TIM_DWARF_STACK 1
#define TIM_DWARF_RETURN 2
#define TIM_DWARF_PRESERVED TIM_DWARF_FRAME, TIM_DWARF_RETURN

#define tim_cpu_read_context(context, values) ((void) (context), (uintptr_t) 0)
#define tim_cpu_follows_call(bytes) false
#define tim_cpu_local_bytes(bytes) 0

#endif
