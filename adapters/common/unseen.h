/* Memory for an adapter that runs inside the program's calls. */
#ifndef TIM_COMMON_UNSEEN_H
#define TIM_COMMON_UNSEEN_H

#include <errno.h>
#include <stdlib.h>

#include <timemory/gotcha.h>

/* realloc, or with size 0 free. It keeps errno, and TIMEMORY_MALLOC does not count it. */
static inline void *tim_resize_unseen(void *block, size_t size)
{
    int saved_errno = errno;
    timemory_gotcha_suppress(true);
    if (size)
        block = realloc(block, size);
    else
        free(block);
    timemory_gotcha_suppress(false);
    errno = saved_errno;
    return size ? block : NULL;
}

#endif
