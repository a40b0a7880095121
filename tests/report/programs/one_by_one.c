/* Linked in with --wrap, so that pthread_create returns once the new thread sleeps. Threads that
 * start together may get their numbers in one order and make their first rows in the other. */
#include <pthread.h>
#include <stdbool.h>
#include <time.h>

int real_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*body)(void *),
                void *argument) __asm__("__real_pthread_create");
int real_sleep(const struct timespec *time, struct timespec *left) __asm__("__real_nanosleep");
int create_and_wait(pthread_t *thread, const pthread_attr_t *attributes, void *(*body)(void *),
                    void *argument) __asm__("__wrap_pthread_create");
int count_and_sleep(const struct timespec *time, struct timespec *left) __asm__("__wrap_nanosleep");

static int sleepers;

int count_and_sleep(const struct timespec *time, struct timespec *left)
{
    static __thread bool is_counted;

    __atomic_fetch_add(&sleepers, !is_counted, __ATOMIC_RELEASE);
    is_counted = true;
    return real_sleep(time, left);
}

int create_and_wait(pthread_t *thread, const pthread_attr_t *attributes, void *(*body)(void *),
                    void *argument)
{
    int before = __atomic_load_n(&sleepers, __ATOMIC_ACQUIRE);
    int error = real_create(thread, attributes, body, argument);
    while (!error && __atomic_load_n(&sleepers, __ATOMIC_ACQUIRE) == before)
        real_sleep(&(struct timespec){ .tv_nsec = 100000 }, NULL);
    return error;
}
