/* CrayPat's pat_api.h. */
#ifndef TIM_FORWARD_CRAYPAT_H
#define TIM_FORWARD_CRAYPAT_H

#define TIM_PAT_OK 1

extern struct tim_craypat {
    int (*PAT_record)(int state);
    int (*PAT_region_begin)(int id, const char *label);
    int (*PAT_region_end)(int id);
    int (*PAT_heap_stats)(void);
    int (*PAT_flush_buffer)(unsigned long *bytes);
    int (*PAT_counters)(int category, const char *names[], unsigned long values[], int *count);
} tim_craypat;

/* Fills that in. */
const char *tim_craypat_unavailable(void);

#endif
