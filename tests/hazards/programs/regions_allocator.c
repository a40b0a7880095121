/* An allocator that fails the test if a marker calls it. */
#include <pthread.h>

#include "scenario.h"

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t nmemb, size_t size);
void *__libc_realloc(void *ptr, size_t size);
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static __thread volatile bool forbidden;

static void check_allowed(void)
{
    if (forbidden)
        abort();
}

void *malloc(size_t size)
{
    check_allowed();
    return __libc_malloc(size);
}

void *calloc(size_t nmemb, size_t size)
{
    check_allowed();
    return __libc_calloc(nmemb, size);
}

void *realloc(void *ptr, size_t size)
{
    check_allowed();
    return __libc_realloc(ptr, size);
}

static void *mark(void *unused)
{
    forbidden = true;
    for (int i = 0; i < 100; i++) {
        char name[16];
        snprintf(name, sizeof name, "n%d", i);
        timemory_push_region(name);
        laps("lap", 40);
    }
    TIMEMORY_REGION("site");
    FREE_TIMEMORY_AUTO_TIMER(TIMEMORY_AUTO_TIMER("timer"));
    timemory_end_record(timemory_get_begin_record_types("files", "page_rss, read_bytes, mistyped"));
    timemory_push_trace("trace");
    timemory_pop_region("stray");
    forbidden = false;
    return unused;
}

int main(void)
{
    /* A thread's first 32 keys need no allocation, so ours must be among them. */
    for (int i = 0; i < 40; i++)
        CHECK(pthread_key_create(&(pthread_key_t){ 0 }, NULL) == 0);
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, mark, NULL) == 0);
    pthread_join(thread, NULL);
    mark(NULL);
}
