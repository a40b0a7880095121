// A Kokkos program that knows nothing of timemory. Its argument names what it does.
#include <Kokkos_Core.hpp>

#include <chrono>
#include <cstdio>
#include <string>
#include <thread>

namespace profiling = Kokkos::Profiling;

namespace
{

void wait_ms(int milliseconds)
{
    std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds));
}

void kernels()
{
    const int length = 1000;
    profiling::pushRegion("solve");
    {
        Kokkos::View<double *> x("x", length), y("y", length);
        double total = 0;
        for (int step = 0; step < 3; step++)
            Kokkos::parallel_for("fill", length, [=](int i) { x(i) += i; });
        Kokkos::deep_copy(y, x);
        Kokkos::parallel_reduce(
            "sum", length, [=](int i, double &sum) { sum += y(i); }, total);
        Kokkos::parallel_scan("prefix", length, [=](int i, double &sum, bool) { sum += y(i); });
        Kokkos::parallel_for("1 slow", 2, [](int) { wait_ms(10); });
        Kokkos::parallel_for(std::string(5000, 'k'), 1, [](int) {});
        std::printf("%.0f\n", total);
    }
    // Kokkos 3.4 has this callback, but its own fences do not use it.
    uint64_t fence = 0;
    Kokkos::Tools::beginFence("halo", 1U << 24, &fence);
    Kokkos::Tools::endFence(fence);
    profiling::popRegion();
    Kokkos::Tools::declareMetadata("mesh", "a \"fine\" one");
}

void sections()
{
    uint32_t first = 0, second = 0;
    profiling::createProfileSection("first", &first);
    profiling::createProfileSection("second", &second);
    for (int lap = 0; lap < 2; lap++) {
        profiling::startSection(first);
        profiling::startSection(first);
        profiling::startSection(second);
        wait_ms(5);
        profiling::stopSection(first);
        profiling::stopSection(second);
        profiling::stopSection(second);
        profiling::pushRegion("between");
        profiling::popRegion();
    }
    profiling::startSection(first);
    profiling::destroyProfileSection(first);
    profiling::startSection(first);
    profiling::createProfileSection("third", &first);
    profiling::startSection(first);
    profiling::stopSection(first);
}

void threads()
{
    std::thread workers[4];
    for (std::thread &worker : workers)
        worker = std::thread([] {
            for (int lap = 0; lap < 100; lap++) {
                uint32_t section = 0;
                profiling::createProfileSection("part", &section);
                profiling::startSection(section);
                profiling::destroyProfileSection(section);
            }
            profiling::pushRegion("left open");
        });
    for (std::thread &worker : workers)
        worker.join();
}

void mistakes()
{
    profiling::popRegion();
    uint32_t section = 0;
    profiling::createProfileSection("handed over", &section);
    profiling::startSection(section);
    std::thread([=] { profiling::destroyProfileSection(section); }).join();
    profiling::stopSection(12345);
    for (int depth = 0; depth < 100; depth++)
        profiling::pushRegion("deep");
}

void throwing()
{
    profiling::pushRegion("attempt");
    try {
        Kokkos::parallel_for("fails", 1, [](int) { throw 1; });
    } catch (int) {
    }
    profiling::popRegion();
    Kokkos::parallel_for("next", 1, [](int) {});
}

} // namespace

int main(int argc, char **argv)
{
    const std::string what = argc > 1 ? argv[1] : "";
    Kokkos::initialize(argc, argv);
    if (what == "sections")
        sections();
    else if (what == "threads")
        threads();
    else if (what == "mistakes")
        mistakes();
    else if (what == "throwing")
        throwing();
    else
        kernels();
    Kokkos::finalize();
}
