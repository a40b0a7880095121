/* A source of events other than markers, which settings switch on. The build lists every
 * `const struct tim_source` that the folders above this one define. */
#ifndef TIM_RECORD_SOURCE_H
#define TIM_RECORD_SOURCE_H

#include <stdbool.h>

struct tim_source {
    /* With this in the environment, the recorder starts when the library is loaded: the program
     * may have no marker that would start it. */
    const char *variable;
    /* After the settings were read or have changed. Any thread, possibly several at once and
     * possibly claimed, but not under tim_lock. May be NULL. */
    void (*follow_settings)(void);
    /* At finalization, while the recorder still records. May be NULL. */
    void (*finish)(void);
    /* On a thread that is about to record for the first time. May be NULL. */
    void (*begin_thread)(void);
    /* On a thread that has recorded and is ending, before its regions end. May be NULL. */
    void (*end_thread)(void);
    /* Once, at the first use of perfetto_trace; as follow_settings. May be NULL. */
    void (*begin_trace)(void);
};

bool tim_sources_are_in_environment(void);
void tim_sources_follow_settings(void);
void tim_sources_finish(void);
void tim_sources_begin_thread(void);
void tim_sources_end_thread(void);
void tim_sources_begin_trace(void);

#endif
