/* What a tool calls each label, for those that must be asked only once. */
#ifndef TIM_COMMON_LABELS_H
#define TIM_COMMON_LABELS_H

#include <pthread.h>
#include <stdint.h>

struct tim_labels {
    uintptr_t (*create)(const char *label); /* one call at a time; the text lasts */
    pthread_mutex_t lock;
    void *tree;
};

/* 0 without memory. Between tim_tool_enter and _leave, which keep forked children off the lock. */
uintptr_t tim_label_handle(struct tim_labels *labels, const char *label);

#endif
