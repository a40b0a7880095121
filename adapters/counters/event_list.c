#include "counters/event_list.h"

#include <stdio.h>
#include <string.h>

#define BREAKS " \t\n;\"'{}"

bool tim_next_event_name(const char **list, char name[TIM_EVENT_NAME_SIZE])
{
    const char *start = *list + strspn(*list, BREAKS ",");
    const char *end = start + strcspn(start, BREAKS ",/");
    if (*end == '/') {
        const char *closing = end + 1 + strcspn(end + 1, BREAKS "/");
        end = *closing == '/' ? closing : end;
        end += strcspn(end, BREAKS ",");
    }
    *list = end;
    /* What is left of a name must not pass for another event. */
    if (snprintf(name, TIM_EVENT_NAME_SIZE, "%.*s", (int) (end - start), start) >=
        TIM_EVENT_NAME_SIZE)
        memcpy(name + TIM_EVENT_NAME_SIZE - sizeof "...", "...", sizeof "...");
    return end > start;
}
