/* Loads wall_clock's XML with the library that timemory 3.3 used, and prints a line for each row.
 */
#include <cereal/archives/xml.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>
#include <fstream>
#include <iostream>

namespace
{
struct Entry {
    int64_t laps = 0, accum = 0;
    template <class Archive> void serialize(Archive &archive, unsigned /* version */)
    {
        archive(CEREAL_NVP(laps), CEREAL_NVP(accum));
    }
};

struct Stats {
    double sum = 0, max = 0;
    template <class Archive> void serialize(Archive &archive, unsigned /* version */)
    {
        archive(CEREAL_NVP(sum), CEREAL_NVP(max));
    }
};

struct Row {
    uint64_t hash = 0;
    std::string prefix;
    Entry entry;
    Stats stats;
    template <class Archive> void serialize(Archive &archive)
    {
        archive(CEREAL_NVP(hash), CEREAL_NVP(prefix), CEREAL_NVP(entry), CEREAL_NVP(stats));
    }
};

struct Rank {
    std::vector<Row> graph;
    template <class Archive> void serialize(Archive &archive)
    {
        archive(CEREAL_NVP(graph));
    }
};

struct Component {
    bool thread_scope_only = true;
    std::vector<Rank> ranks;
    template <class Archive> void serialize(Archive &archive)
    {
        archive(CEREAL_NVP(thread_scope_only), CEREAL_NVP(ranks));
    }
};

struct Components {
    Component wall_clock;
    template <class Archive> void serialize(Archive &archive)
    {
        archive(CEREAL_NVP(wall_clock));
    }
};
}

int main(int /* argc */, char **argv)
try {
    std::ifstream file(argv[1]);
    cereal::XMLInputArchive archive(file);
    Components timemory;
    archive(CEREAL_NVP(timemory));
    for (const Row &row : timemory.wall_clock.ranks.at(0).graph)
        std::cout << row.hash << '\t' << row.prefix << '\t' << row.entry.laps << '\t'
                  << row.entry.accum << '\t' << row.stats.sum << '\t' << row.stats.max << '\n';
    return timemory.wall_clock.thread_scope_only;
} catch (const std::exception &error) {
    std::cerr << error.what() << '\n';
    return 1;
}
