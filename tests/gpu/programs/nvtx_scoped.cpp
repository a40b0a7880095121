#include <nvtx3/nvtx3.hpp>

struct solver {
    static constexpr char const *name = "solver";
};

static void step()
{
    NVTX3_FUNC_RANGE_IN(solver);
    nvtx3::mark("checked");
}

int main()
{
    nvtx3::scoped_range all{ "all", nvtx3::rgb{ 0, 0, 255 }, nvtx3::payload{ 7 } };
    nvtx3::unique_range moved{ "movable" };
    step();
    step();
}
