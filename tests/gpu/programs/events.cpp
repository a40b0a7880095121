#include <iostream>

#include <timemory/timemory.hpp>

#include <cuda_runtime_api.h>

#include "launch.h"

using namespace tim::component;

int main()
{
    cudaStream_t stream;
    CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) == cudaSuccess);

    tim::component_tuple<wall_clock, cuda_event, data_tracker_integer> solve("solve");
    solve.start();
    solve.mark_begin(10).mark_begin(stream);
    launch("spin", 2 * MS, stream);
    solve.mark_end(stream).mark_end(15);
    solve.stop();
    std::cout << solve.get<cuda_event>()->get() << '\n';

    cuda_event alone;
    alone.start();
    alone.mark_begin(stream);
    launch("spin", 3 * MS, stream);
    alone.mark_end(stream);
    alone.stop();
    std::cout << alone << '\n';
}
