/* tim::component::gotcha. With LIBRARY defined, the C++ functions that it wraps. */
#include <memory>
#include <stdexcept>
#include <string>

namespace shop
{
struct till {
    int ring(int amount) const;
    int total;
};
std::string greet(std::string name, const till &at);
std::unique_ptr<int> pass_on(std::unique_ptr<int> owned);
int &total_of(till &at);
void refuse(int code);
}

#ifdef LIBRARY
int shop::till::ring(int amount) const
{
    return total + amount;
}

std::string shop::greet(std::string name, const till &at)
{
    return name.append(std::to_string(at.total));
}

std::unique_ptr<int> shop::pass_on(std::unique_ptr<int> owned)
{
    return owned;
}

int &shop::total_of(till &at)
{
    return at.total;
}

void shop::refuse(int code)
{
    throw std::runtime_error(std::to_string(code));
}
#else
#include <dlfcn.h>
#include <mutex>
#include <set>
#include <vector>

#include <timemory/timemory.hpp>

#include "gotcha_library.h"
#include "scenario.h"

using namespace tim::component;
using clock_alone = tim::component_tuple<wall_clock>;

struct spy : base<spy, void> {
    spy() = default;
    spy(int a, int b)
    {
        printf("construct %d %d\n", a, b);
    }
    void start()
    {
        printf("start %d\n", add(0, 0));
    }
    void stop()
    {
        errno = EIO;
        puts("stop");
    }
    void audit(const gotcha_data &names, tim::audit::incoming, int a, int b)
    {
        printf("in %s %s %d %d\n", names.wrap_id.c_str(), names.tool_id.c_str(), a, b);
    }
    void audit(tim::audit::incoming, const std::string &name, const shop::till &at)
    {
        printf("in %s %d\n", name.c_str(), at.total);
    }
    void audit(tim::audit::outgoing, int result)
    {
        printf("out %d\n", result);
    }
    void audit(tim::audit::outgoing)
    {
        puts("out");
    }
};

using spied = gotcha<7, tim::component_tuple<wall_clock, spy>>;

static void start_spying()
{
    spied::get_initializer() = [] {
        CHECK((spied::construct<0, int, int, int>("add", 0, "tool")));
        CHECK(TIMEMORY_C_GOTCHA(spied, 1, fail));
        TIMEMORY_CXX_GOTCHA(spied, 2, shop::greet);
        TIMEMORY_CXX_GOTCHA(spied, 3, shop::pass_on);
        TIMEMORY_CXX_GOTCHA(spied, 4, shop::total_of);
        TIMEMORY_CXX_GOTCHA(spied, 5, shop::refuse);
        TIMEMORY_CXX_GOTCHA(spied, 6, shop::till::ring);
    };
    spied().start();
}

static void audits()
{
    start_spying();
    CHECK(add(2, 3) == 5);
    fail();
    CHECK(errno == EDOM);
}

static void objects()
{
    start_spying();
    shop::till at{ 7 };
    CHECK(shop::greet(std::string(40, 'x'), at) == std::string(40, 'x') + "7");
    CHECK(*shop::pass_on(std::make_unique<int>(4)) == 4);
    CHECK(&shop::total_of(at) == &at.total && at.ring(1) == 8);
}

static void exceptions()
{
    using timed = gotcha<1, clock_alone>;
    start_spying();
    CHECK(TIMEMORY_CXX_GOTCHA(timed, 0, shop::refuse));
    tim::auto_tuple<wall_clock, timed> region("region");
    int caught = 0;
    for (int i = 0; i < 3; i++) {
        try {
            shop::refuse(i);
        } catch (const std::runtime_error &error) {
            caught += error.what() == std::to_string(i);
        }
    }
    CHECK(caught == 3 && add(1, 1) == 2);
}

static void through_c()
{
    void *plugin = dlopen(scenario_arguments[0], RTLD_LAZY);
    CHECK(plugin && reinterpret_cast<int (*)()>(dlsym(plugin, "start_wrapping"))() == 0);
    int caught = 0;
    for (int i = 0; i < 50; i++) {
        try {
            call_back([] { shop::refuse(0); });
        } catch (const std::runtime_error &) {
            caught++;
        }
    }
    CHECK(caught == 50);
    laps("after", 1);
}

struct doubler : base<doubler, void> {
    int operator()(int a, int b) const
    {
        if (a < 0)
            throw std::domain_error("negative");
        return 2 * add(a, b);
    }
};

static void replaces()
{
    using doubled = gotcha<1, std::tuple<>, doubler>;
    doubled::get_initializer() = [] { TIMEMORY_C_GOTCHA(doubled, 0, add); };
    {
        tim::auto_tuple<doubled> region("region");
        try {
            CHECK(add(-1, 0) == 12345);
        } catch (const std::domain_error &) {
            CHECK(add_twice(1, 2) == 16);
        }
    }
    CHECK(add(1, 2) == 3);
}

static void members()
{
    using set = gotcha<4, clock_alone, struct first>;
    using other = gotcha<4, clock_alone, struct second>;
    using info = std::array<size_t, 5>;
    CHECK(set::label() == "gotcha" && other::label() == "gotcha_2" && !set::description().empty());
    set::get_permit_list() = [] { return std::set<std::string>{ "add", "factorial", "fail" }; };
    set::get_reject_list() = [] { return std::set<std::string>{ "fail" }; };
    set::get_default_ready() = true;
    set::add_global_suppression("factorial");
    set::get_initializer() = [] {
        std::lock_guard<std::mutex> lock(set::get_mutex());
        CHECK((set::configure<0, int, int, int>(std::vector<std::string>{ "add_twice", "add" })));
        CHECK((set::gotcha_factory<1, int, int>("factorial", "factory", 3)));
        CHECK((!set::instrument<2, void>::generate("fail", "", 0)));
    };
    CHECK(!set::is_configured());
    set::thread_init();
    set::enable();
    CHECK(set::is_configured() && (set::get_info() == info{ 1, 2, 2, 0, 1 }));
    CHECK(add(1, 1) == 2 && factorial(3) == 6);
    auto ready = set::set_ready({ { false, true, true, true } });
    CHECK(ready[0] == std::make_pair(true, false) && ready[1].second && !ready[2].second);
    CHECK(add(1, 1) == 2 && factorial(3) == 6);
    ready = set::set_ready(true);
    CHECK(ready[0].second && ready == set::get_ready() && set::revert<1>() && !set::revert<2>());
    CHECK((set::get_info() == info{ 1, 2, 1, 0, 1 }) && other::get_info() == info{});
    {
        gotcha_suppression suppressed;
        CHECK(add(1, 1) == 2);
    }
    set::global_finalize();
    CHECK(add(1, 1) == 2 && (set::get_info() == info{ 0, 2, 0, 4, 1 }));
}

SCENARIO_MAIN(SCENARIO(audits), SCENARIO(objects), SCENARIO(exceptions), SCENARIO(replaces),
              SCENARIO(members), SCENARIO(through_c))
#endif
