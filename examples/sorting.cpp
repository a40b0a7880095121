/* How much do sorting algorithms gain from input that is already in order? A component of our own
 * counts comparisons beside the clock, and gets its own table and files. */
#include <algorithm>
#include <numeric>
#include <random>
#include <vector>

#include <timemory/timemory.hpp>

static int64_t compared;

struct comparisons : tim::component::base<comparisons, int64_t> {
    static std::string description()
    {
        return "Comparisons of two keys";
    }
    static int64_t record()
    {
        return compared;
    }
};

using measured = tim::auto_tuple<tim::component::wall_clock, comparisons>;

static bool before(int left, int right)
{
    compared++;
    return left < right;
}

static void sort_copies(const char *order, const std::vector<int> &keys)
{
    TIMEMORY_BLANK_MARKER(measured, order);
    for (int repeat = 0; repeat < 3; repeat++) {
        std::vector<int> first = keys;
        std::vector<int> second = keys;
        {
            TIMEMORY_BLANK_MARKER(measured, "sort");
            std::sort(first.begin(), first.end(), before);
        }
        TIMEMORY_BLANK_MARKER(measured, "stable_sort");
        std::stable_sort(second.begin(), second.end(), before);
    }
}

int main(int argc, char **argv)
{
    tim::settings::timing_units() = "msec";
    tim::timemory_init(argc, argv);

    std::vector<int> keys(50000);
    std::iota(keys.begin(), keys.end(), 0);
    TIMEMORY_METADATA("keys", keys.size());
    sort_copies("sorted", keys);
    std::shuffle(keys.begin(), keys.end(), std::mt19937(1));
    sort_copies("shuffled", keys);

    tim::timemory_finalize();
}
