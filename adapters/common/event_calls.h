/* What a vendor supplies to events.h. An adapter has one vendor. */
#ifndef TIM_COMMON_EVENT_CALLS_H
#define TIM_COMMON_EVENT_CALLS_H

#include <stdbool.h>
#include <stdint.h>

/* Results are 0, one of these, or the vendor's own positive number. */
enum {
    TIM_EVENT_NO_CONTEXT = -1,
    TIM_EVENT_NOT_READY = -2,
    TIM_EVENT_CAPTURED = -3,
    TIM_EVENT_UNREAD_ERROR = -4, /* of the program's, which a call would erase */
    /* No vendor gives these. */
    TIM_EVENT_NO_ROOM = -5,
    TIM_EVENT_FORKED = -6,
    TIM_EVENT_UNMATCHED = -7,
};

/* What events and streams belong to, and end with. */
struct tim_gpu_context {
    void *handle;
    uint64_t id; /* never used again */
};

struct tim_event_calls {
    const char *component;
    const char *(*error_name)(int error);

    /* Around all the others, so that they disturb no capture and leave no error behind. */
    int (*open)(int *saved, bool is_ending);
    void (*close)(int saved);

    int (*context_of)(void *stream, struct tim_gpu_context *context);
    bool (*exists)(struct tim_gpu_context context);
    /* Around the rest. */
    int (*enter)(struct tim_gpu_context context, int *saved);
    void (*leave)(int saved);

    int (*create_event)(void **event);
    int (*create_stream)(void **stream); /* one that waits for no other */
    int (*record)(void *event, void *stream);
    /* Never waits. */
    int (*elapsed)(float *ms, void *begin, void *end);
};

extern const struct tim_event_calls tim_event_calls;

/* Its definition, from the functions of these names in the vendor's file. */
#define TIM_EVENT_CALLS(name, context_exists)                                                    \
    {                                                                                            \
        .component = (name), .error_name = error_name, .open = open_calls, .close = close_calls, \
        .context_of = context_of, .exists = (context_exists), .enter = enter, .leave = leave,    \
        .create_event = create_event, .create_stream = create_stream, .record = record,          \
        .elapsed = elapsed                                                                       \
    }

/* Both vendors give their default streams these handles: null, legacy and per thread. */
static inline bool tim_is_default_stream(const void *stream)
{
    return (uintptr_t) stream <= 2;
}

#endif
