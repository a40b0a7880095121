/* Lists of events, as settings and options give them. */
#ifndef TIM_COUNTERS_EVENT_LIST_H
#define TIM_COUNTERS_EVENT_LIST_H

#include <stdbool.h>

#define TIM_EVENT_NAME_SIZE 256
#define TIM_MOST_EVENTS 48
#define TIM_TOO_MANY_EVENTS "at most 48 events are counted at once; name fewer"

/* Moves *list past its next name. A comma between the slashes of pmu/terms/ separates nothing. */
bool tim_next_event_name(const char **list, char name[TIM_EVENT_NAME_SIZE]);

#endif
