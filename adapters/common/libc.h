/* What differs between glibc and musl. */
#ifndef TIM_COMMON_LIBC_H
#define TIM_COMMON_LIBC_H

#include <pthread.h>

/* musl keeps the type in the first word. */
#ifndef PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP
/* clang-format off */
#define PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP { { { PTHREAD_MUTEX_ERRORCHECK } } }
/* clang-format on */
#endif

/* With a `library` that is no object's handle, the handler is exit's to run, and not some object's
 * destructor's. Never pass NULL: ThreadSanitizer then drops the argument. */
int tim_add_exit_handler(void (*function)(void *), void *argument,
                         void *library) __asm__("__cxa_atexit");

#endif
