/* As much as the shared code uses. MinGW's own would cost a DLL, and misses some threads' ends. */
#ifndef TIM_OS_WINDOWS_PTHREAD_H
#define TIM_OS_WINDOWS_PTHREAD_H

/* There is one key. */
typedef int pthread_key_t;
#define pthread_key_create tim_windows_key_create
#define pthread_setspecific tim_windows_key_set
int pthread_key_create(pthread_key_t *key, void (*destructor)(void *));
int pthread_setspecific(pthread_key_t key, void *value);

/* Nothing forks, and nothing that we call can be cancelled. */
#define pthread_atfork(before, in_parent, in_child) ((void) (in_child))
#define pthread_setcancelstate(state, before) ((void) (before))
#define pthread_setcanceltype(type, before) ((void) (before))

#endif
