/* A marked library, for ctypes. */
#include <pthread.h>

#include <timemory/timemory.h>

double dot(const double *x, const double *y, int count);
void mark(const char *label);
void around(const char *label, void (*callback)(void));
void on_own_thread(const char *label);
const char *setting(const char *name);

double dot(const double *x, const double *y, int count)
{
    TIMEMORY_REGION("c_dot");
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += x[i] * y[i];
    return sum;
}

void around(const char *label, void (*callback)(void))
{
    timemory_push_region(label);
    if (callback)
        callback();
    timemory_pop_region(label);
}

void mark(const char *label)
{
    around(label, NULL);
}

static void *work(void *label)
{
    mark(label);
    return NULL;
}

void on_own_thread(const char *label)
{
    pthread_t thread;
    pthread_create(&thread, NULL, work, (void *) label);
    pthread_join(thread, NULL);
}

const char *setting(const char *name)
{
    return timemory_setting_get(name);
}
