/* Intervals between two events, and the laps that wait for them. Any thread may finish a lap. */
#ifndef TIM_COMMON_EVENT_QUEUE_H
#define TIM_COMMON_EVENT_QUEUE_H

#include <sys/queue.h>

#include "common/adapter.h"
#include "common/event_calls.h"

/* One that has begun. */
struct tim_interval {
    void *stream;
    struct tim_gpu_context context;
    void *event; /* NULL if there was no context */
    int64_t host_ns;
    uint64_t thread_records;
};

struct tim_event_lap;

/* What an instance has yet to add to its total. All zero at first. */
struct tim_event_account {
    LIST_HEAD(, tim_event_lap) waiting;
    int64_t ns;
    uint64_t lost_laps;
};

/* Those that return a number give one of event_calls.h. */

int tim_interval_begin(struct tim_interval *interval, void *stream);
/* Adds it to the lap, which is NULL at first. After a failure, too, the interval is over. */
int tim_interval_end(struct tim_interval *interval, struct tim_event_lap **lap);
void tim_interval_abandon(struct tim_interval *interval);

/* It has all its intervals, and goes to the instance's row and the account when they are known. */
void tim_event_lap_close(struct tim_event_lap *lap, const struct timemory_instance *instance,
                         struct tim_event_account *account);
void tim_event_lap_abandon(struct tim_event_lap *lap);

/* Waits for its laps, and empties it. */
void tim_event_account_take(struct tim_event_account *account, int64_t *ns, uint64_t *lost_laps);
/* Its laps still reach their rows. */
void tim_event_account_clear(struct tim_event_account *account);

/* The vendor's library has been started in this process, so forked children must not call it. */
void tim_events_claim(void);
/* For the occasions of timemory_settler, and before a context ends. */
void tim_events_settle(enum timemory_occasion occasion);
/* One notice for each cause. */
void tim_events_explain_loss(int error);

#endif
