/* `--from` and `--to`. */
#ifndef TIM_CLI_SPAN_H
#define TIM_CLI_SPAN_H

#include "profile/profile.h"

/* Seconds since the start of the run. All zero asks for the whole. */
struct tim_span_request {
    double from;
    double to;
    bool has_from;
    bool has_to;
};

/* Gives the profile its timeline, if it can have one, and narrows that. False after a message. */
bool tim_span_apply(const struct tim_span_request *request, struct tim_profile *profile);

#endif
