#include "cli/span.h"

#include <errno.h>
#include <math.h>

#include "base/log.h"
#include "os/file.h"
#include "profile/intervals.h"

bool tim_span_apply(const struct tim_span_request *request, struct tim_profile *profile)
{
    int result = tim_profile_align_intervals(profile);
    double to = request->has_to ? request->to : INFINITY;
    if (result != -ENOMEM && !request->has_from && !request->has_to)
        return true;
    if (result == -ENOMEM)
        tim_inform("cannot read the intervals: %s", tim_error_text(result));
    else if (request->from >= to)
        tim_inform("the span from %g s to %g s is empty; --to must be later than --from",
                   request->from, to);
    else if (result == -ENOENT)
        tim_inform("this profile has no intervals for --from and --to to select; record it with "
                   "'timemory run --interval SECONDS' or TIMEMORY_INTERVAL");
    else if (result == -EXDEV)
        tim_inform("--from and --to need the processes of one run, and these are of several");
    else if (!tim_profile_select_span(profile, request->from, to))
        tim_inform("--from %g is past the end of the profile, at %.3f s", request->from,
                   tim_edge_seconds(&profile->timeline, profile->timeline.count));
    else
        return true;
    return false;
}
