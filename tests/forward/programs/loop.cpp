#include <timemory/timemory.hpp>

using namespace tim::component;

int main()
{
    tim::component_tuple<wall_clock, roctx_marker, caliper_loop_marker> loop{ "steps" };
    loop.start();
    loop.mark_begin(3);
    loop.mark_end();
    loop.stop();
}
