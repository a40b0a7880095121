#include "os/own_calls.h"

TIM_THREAD_LOCAL unsigned tim_hooks_suppressed;
