/* The cost of one scoped marker, in C++ and in C. */
#include <timemory/timemory.hpp>

#include "rounds.h"

TIMEMORY_DEFINE_NS_API(project, silenced)
TIMEMORY_DEFINE_TAG(heard, "project::heard", 1);
TIMEMORY_DEFINE_TAG(silenced, "project::silenced", 1);

using timer = tim::auto_tuple<tim::component::wall_clock>;
using silenced_timer = tim::auto_bundle<tim::project::silenced, tim::component::wall_clock>;
static timemory_bundle_type c_timer = TIMEMORY_BUNDLE_TYPE("wall_clock");
static timemory_bundle_type c_silenced_timer =
    TIMEMORY_BUNDLE_TYPE_WITH("wall_clock", "project::silenced", 0);

#define SCOPES(name, marker)                \
    static void name()                      \
    {                                       \
        for (int i = 0; i < REGIONS; i++) { \
            marker;                         \
        }                                   \
    }

LOOP(floor_one, ONE_NAME, FLOOR, FLOOR)
SCOPES(blank, TIMEMORY_BLANK_MARKER(timer, "label"))
SCOPES(basic, TIMEMORY_BASIC_MARKER(timer, "label"))
SCOPES(full, TIMEMORY_MARKER(timer, "label"))
SCOPES(in_parts, TIMEMORY_BLANK_MARKER(timer, "label ", i % 2))
SCOPES(blank_off, TIMEMORY_BLANK_MARKER(silenced_timer, "label"))
SCOPES(bundle, TIMEMORY_SCOPED_BUNDLE(scope, &c_timer, "label"))
SCOPES(bundle_off, TIMEMORY_SCOPED_BUNDLE(scope, &c_silenced_timer, "label"))
SCOPES(tagged, TIMEMORY_TAGGED_REGION(heard, "label"))
SCOPES(tagged_off, TIMEMORY_TAGGED_REGION(silenced, "label"))

static workload row(const char *title, const char *required, loop *ours, bool paused = false)
{
    return { title, required, { floor_one, ours }, false, paused };
}

int main(int argc, char **argv)
{
    tim::settings::cout_output() = false;
    tim::timemory_init(argc, argv);
    tim::trait::runtime_enabled<tim::project::silenced>::set(false);
    const workload workloads[] = {
        row("C++ blank marker, literal label", "1.6", blank),
        row("C++ basic marker", "1.6", basic),
        row("C++ full marker", "1.6", full),
        row("C++ label of a text and a number", "-", in_parts),
        row("C++ marker, paused", "0.25", blank, true),
        row("C++ marker, its tag off", "0.25", blank_off),
        row("C scoped bundle", "1.6", bundle),
        row("C scoped bundle, paused", "0.25", bundle, true),
        row("C scoped bundle, its tag off", "0.25", bundle_off),
        row("Tagged region", "1.15", tagged),
        row("Tagged region, its tag off", "0.05", tagged_off),
    };
    compare("One scoped marker", workloads, sizeof workloads / sizeof *workloads);
}
