/* The macros that a program may define first. */
#define TIMEMORY_API ::tim::project::python
#define TIMEMORY_DEFAULT_AVAILABLE false_type
#define TIMEMORY_DEFAULT_ENABLED false
#define TIMEMORY_DEFAULT_OUTPUT_ARCHIVE ::tim::cereal::PrettyJSONOutputArchive
#define TIMEMORY_INPUT_ARCHIVE ::tim::cereal::XMLInputArchive
#define TIMEMORY_DEFAULT_PLOTTING true
#define TIMEMORY_PYTHON_PLOTTER "true"
#include <timemory/timemory.hpp>

TIMEMORY_DEFINE_CONCRETE_TRAIT(is_available, component::trip_count, true_type)

int main()
{
    tim::auto_tuple<tim::component::wall_clock, tim::component::trip_count> scope("scope");
}
