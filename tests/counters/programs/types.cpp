#include <timemory/timemory.hpp>

#include <cstdio>

template <class Component> static void show()
{
    Component counters;
    counters.start();
    counters.stop();
    std::vector<double> totals = counters.get();
    std::printf("%s %zu %d\n", Component::label().c_str(), totals.size(), totals.at(0) > 0);
}

int main()
{
    show<tim::component::perf_event>();
    show<tim::component::papi_vector>();
    show<tim::component::papi_array_t>();
}
