/* The regions that Kokkos has open on each thread, and its sections. All keep errno. */
#ifndef TIM_API_KOKKOS_REGIONS_H
#define TIM_API_KOKKOS_REGIONS_H

#include <stdbool.h>
#include <stdint.h>

enum tim_kokkos_kind {
    TIM_KOKKOS_KERNEL, /* or a fence */
    TIM_KOKKOS_REGION,
    TIM_KOKKOS_SECTION,
    TIM_KOKKOS_COPY,
};

/* The parts, up to a NULL, as one text. It lasts until this thread's next call; NULL without
 * memory. */
const char *tim_kokkos_join(const char *const *parts);

/* With a NULL label nothing is measured, but there is something to end. */
void tim_kokkos_begin(enum tim_kokkos_kind kind, uint64_t id, const char *label);
/* The latest of this kind and id. False if this thread has none open. */
bool tim_kokkos_end(enum tim_kokkos_kind kind, uint64_t id);
void tim_kokkos_end_all(void);

/* The label is copied, and may be NULL. No id is 0, which is also the answer without memory. */
uint32_t tim_kokkos_section_create(const char *label);
/* Starting one that runs on this thread does nothing. */
void tim_kokkos_section_start(uint32_t id);
void tim_kokkos_section_stop(uint32_t id);
void tim_kokkos_section_destroy(uint32_t id);

#endif
