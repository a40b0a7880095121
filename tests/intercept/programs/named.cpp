#include <csetjmp>

#include "named.hpp"
#include "scenario.h"

static void everything()
{
    mesh::grid grid;
    CHECK(store_open(1) == 2 && store_read1(2) == 2 && store_read2(3) == 3);
    CHECK(store_options[3] == 4);
    CHECK(mesh::refine(1) == 2 && mesh::refine(1, 4) == 5);
    CHECK(grid.size() == 3 && grid.name() == "3");
}

static void among_markers()
{
    timemory_push_region("outer");
    store_wait(30, [] { laps("callback", 2); });
    timemory_pause();
    store_open(1);
    timemory_resume();
    store_open(1);
    timemory_pop_region("outer");
}

static void set_by_the_program()
{
    store_open(1);
    CHECK(timemory_setting_set("WRAP", "store_open") == 0);
    laps("first", 1);
    store_open(1);
    store_read1(1);
    CHECK(timemory_setting_set("WRAP", "store_open,store_read?") == 0);
    store_open(1);
    store_read1(1);
}

static void returning_twice()
{
    static jmp_buf place;
    if (setjmp(place) == 0) // NOLINT(cert-err52-cpp)
        longjmp(place, 1);
    pid_t child = vfork(); // NOLINT(clang-analyzer-security.insecureAPI.vfork)
    if (child == 0)
        _exit(0);
    CHECK(child > 0);
    store_open(1);
}

SCENARIO_MAIN(SCENARIO(everything), SCENARIO(among_markers), SCENARIO(set_by_the_program),
              SCENARIO(returning_twice))
