/* The unit in which a program's own component is shown. */
#ifndef TIMEMORY_CXX_UNITS_HPP
#define TIMEMORY_CXX_UNITS_HPP

#include <cstring>

#include "timemory/cxx/settings.hpp"

namespace tim
{
/* In nanoseconds and bytes. */
namespace units
{
constexpr int64_t nsec = 1, usec = 1000, msec = 1000 * usec, csec = 10 * msec, dsec = 100 * msec,
                  sec = 1000 * msec, minute = 60 * sec, hour = 60 * minute;
constexpr int64_t byte = 1, kilobyte = 1000, megabyte = 1000 * kilobyte, gigabyte = 1000 * megabyte,
                  KiB = 1024, MiB = 1024 * KiB, GiB = 1024 * MiB;
}

namespace detail
{
struct named_unit {
    std::string name;
    int64_t size;
};

inline named_unit timing_unit()
{
    using namespace units;
    const named_unit all[] = { { "nsec", nsec }, { "usec", usec }, { "msec", msec },
                               { "csec", csec }, { "dsec", dsec }, { "min", minute },
                               { "hr", hour } };
    std::string chosen = settings::timing_units();
    for (const named_unit &unit : all)
        if (unit.name == chosen)
            return unit;
    return { "sec", sec };
}

/* The setting reads as byte, or kb to pb, or kib to pib. */
inline named_unit memory_unit()
{
    named_unit unit{ settings::memory_units(), 1 };
    if (unit.name.empty())
        return { "MB", units::megabyte };
    for (const char *prefix = "bkmgtp"; *prefix && *prefix != unit.name[0]; prefix++)
        unit.size *= unit.name[1] == 'i' ? units::KiB : units::kilobyte;
    return unit;
}
}
}

#endif
