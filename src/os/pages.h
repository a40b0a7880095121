/* Memory straight from the kernel. The host's malloc may be wrapped, broken or interrupted. */
#ifndef TIM_OS_PAGES_H
#define TIM_OS_PAGES_H

#include <stdbool.h>
#include <stddef.h>

size_t tim_page_size(void);

/* Zeroed private memory, or NULL. */
void *tim_pages_allocate(size_t size);
/* Set for good when that has failed. */
extern bool tim_pages_ran_out;
/* Keeps the contents and zeroes the rest. On failure returns NULL and leaves `pages` valid. */
void *tim_pages_resize(void *pages, size_t size, size_t new_size);
void tim_pages_free(void *pages, size_t size);

/* A shared mapping of a file, or NULL. */
void *tim_pages_map_for_writing(int fd, size_t offset, size_t size);
const void *tim_pages_map_for_reading(int fd, size_t size);

/* Takes the write faults for this range now, in one call, where the kernel can. */
void tim_pages_prefault(void *start, size_t size);

#endif
