/* Where the entries, which are in assembly, find the fields that they use. */
#ifndef TIM_INTERCEPT_OFFSETS_H
#define TIM_INTERCEPT_OFFSETS_H

#define LINK_ONWARD 8
#define LINK_NOTE 16
#define LINK_HOOK 24
#define HOOK_FUNCTION 24
#define HOOK_WANTS 32
#define CALL_SAVED_REGISTER 8
#define CALL_TAIL_CALLER 48

#endif
