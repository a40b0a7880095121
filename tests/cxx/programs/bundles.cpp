/* Bundles, markers, trackers, tags and settings. */
#include <algorithm>
#include <functional>
#include <sstream>
#include <vector>

#include <timemory/timemory.hpp>

#include "expect.hpp"

using namespace tim::component;
using clock_tuple = tim::component_tuple<wall_clock>;
using counted = tim::component_tuple<wall_clock, trip_count>;

TIMEMORY_DEFINE_NS_API(project, mesh)

TIMEMORY_DECLARE_API(solver)
TIMEMORY_DECLARE_COMPONENT(undefined)
static_assert(std::is_class<tim::api::solver>::value, "it is declared");
static_assert(std::is_class<tim::component::undefined>::value, "it is declared");
TIMEMORY_DEFINE_API(solver)
static_assert(std::is_base_of<tim::concepts::api, tim::api::solver>::value, "it is a tag");
TIMEMORY_DECLARE_NS_API(project, retired)
TIMEMORY_DEFINE_CONCRETE_TRAIT(is_available, project::retired, false_type)
TIMEMORY_DEFINE_CONCRETE_TRAIT(is_available, component::page_rss, false_type)

struct point {
    int x, y;
};

static std::ostream &operator<<(std::ostream &out, point where)
{
    return out << '(' << where.x << ',' << where.y << ')';
}

static void labels()
{
    {
        TIMEMORY_BLANK_MARKER(clock_tuple, "n=", -3, '/', 2.5, std::string("s"), point{ 1, 2 },
                              true);
    }
    {
        TIMEMORY_BASIC_MARKER(clock_tuple, "");
    }
    {
        TIMEMORY_MARKER(clock_tuple, "line ", __LINE__);
    }
    {
        TIMEMORY_CONDITIONAL_BLANK_MARKER(false, clock_tuple, "never");
    }
    for (char last : { 'a', 'b', 'a' }) {
        const char text[] = { 'x', last, '\0' };
        TIMEMORY_BASIC_MARKER(clock_tuple, text);
    }
    CHECK(TIMEMORY_JOIN('-', "a", 1) == "a-1");
}

static void reading()
{
    tim::lightweight_tuple<wall_clock, trip_count, current_peak_rss, tau_marker> light("light");
    const trip_count *trips = light.get<trip_count>();
    light.start().stop().start();
    nap_ms(2);
    light.stop();
    EXPECT(trips->get() == 2 && light.laps() == 2 && light.key() == "light");
    EXPECT(std::get<0>(light.get()) >= 0.002 && std::get<2>(light.get()).second > 0);
    EXPECT(std::get<1>(light.get_labeled()) == std::make_tuple(std::string("trip_count"), 2));
    CHECK(!light.get<cpu_clock>() && light.get<tau_marker>()->get_laps() == 0);

    auto moved = std::move(light);
    moved.start().stop();
    EXPECT(trips->get() == 3 && (moved + moved).get<trip_count>()->get() == 6);
    EXPECT((moved - moved).laps() == 0 && (*trips + *trips).get() == 6 && trips->get() == 3);
    std::ostringstream text;
    text << moved << '|' << *trips;
    EXPECT(text.str().find(">>>  light : ") == 0);
    EXPECT(text.str().find("[laps: 3]|3 trip_count") != std::string::npos);
    CHECK(moved.reset().laps() == 0);

    wall_clock alone;
    alone.start();
    nap_ms(2);
    alone.stop();
    double seconds = alone.get();
    tim::settings::timing_units() = "ms";
    EXPECT(seconds >= 0.002 && alone.get() > 999 * seconds && wall_clock::record() > 0);
    EXPECT(wall_clock::display_unit() == "msec" && wall_clock::label() == "wall");
    CHECK(trip_count::display_unit().empty());

    tim::auto_tuple<wall_clock> running("running");
    EXPECT(running.get<wall_clock>()->get_is_running());
}

static void lists()
{
    using list = tim::component_list<counted, cpu_clock, user_global_bundle>;
    list by_name("by name");
    CHECK(!by_name.get<wall_clock>());
    tim::initialize(by_name, tim::enumerate_components("real_clock, peak_rss"));
    CHECK(!by_name.start().stop().get<peak_rss>());

    list by_number("by number");
    tim::initialize(by_number, { TRIP_COUNT });
    tim::initialize(by_number, std::vector<std::string>{ "cpu_clock" });
    EXPECT(by_number.start().stop().get<cpu_clock>() != nullptr);

    list::get_initializer() = [](list &made) { made.initialize<wall_clock>(); };
    {
        TIMEMORY_BLANK_MARKER(list, "initialized");
    }
    list("skipped", tim::quirk::config<tim::quirk::no_init>{}).start().stop();

    user_global_bundle::configure<trip_count>();
    tim::configure<user_global_bundle>("wall_clock");
    {
        TIMEMORY_BLANK_MARKER(tim::auto_tuple<user_global_bundle>, "configured");
    }
    user_global_bundle::reset();
    tim::component_tuple<user_global_bundle> own("own");
    own.get<user_global_bundle>()->insert<trip_count>();
    own.start().stop();
}

static void quirks()
{
    using namespace tim::quirk;
    tim::auto_tuple<wall_clock> outer("outer");
    {
        tim::auto_tuple<wall_clock, flat_scope> flat("flat");
    }
    {
        tim::auto_tuple<wall_clock> flat("flat", tim::scope::flat{});
    }
    {
        tim::auto_tuple<wall_clock, explicit_start> waiting("never started");
    }
    {
        clock_tuple eager("eager", config<auto_start, exit_report>{});
    }
    clock_tuple("not stored", false).start().stop();
    {
        tim::component_tuple<wall_clock, explicit_push, explicit_pop> manual("before");
        manual.rekey("manual");
        manual.push().start().stop().start().stop().pop();
    }
    {
        tim::auto_tuple<wall_clock, stop_last_bundle> first("first");
        tim::auto_tuple<wall_clock, stop_last_bundle> second("second");
    }
    const tim::mpl::piecewise_select<trip_count> only_trips{};
    counted("subset").start(only_trips).stop(only_trips);
}

struct residual_tag;
using residuals = data_tracker<double, residual_tag>;

static void trackers()
{
    residuals::label() = "residual";
    tim::auto_tuple<data_tracker_integer, residuals> solve("solve");
    solve.store(3).store(std::plus<intmax_t>{}, 4).store(0.5);
    solve.store([](auto kept, auto next) { return std::max(kept, next); }, 0.25);
    solve.mark_begin(10).mark_end(std::plus<>{}, 15);
    EXPECT(solve.get<data_tracker_integer>()->get() == 12 && solve.get<residuals>()->get() == 0.5);

    auto *rank = solve.get<data_tracker_integer>()->add_secondary("rank", 2);
    rank->add_secondary("tag", 1);
    solve.add_secondary("rank", std::plus<>{}, 3);
    solve.stop().start();
    rank->store(100); /* in the next lap, when the library's first row is gone */
}

static void tags()
{
    using in_mesh = tim::auto_bundle<tim::project::mesh, wall_clock>;
    using retired = tim::auto_bundle<tim::project::retired, wall_clock>;
    static_assert(tim::concepts::is_runtime_configurable<tim::category::memory>::value, "");
    {
        TIMEMORY_BLANK_MARKER(in_mesh, "mesh");
    }
    {
        TIMEMORY_BLANK_MARKER(retired, "retired");
    }
    tim::trait::runtime_enabled<tim::project::mesh>::set(false);
    CHECK(!timemory_tag_is_enabled("project::mesh"));
    CHECK(in_mesh("mesh").get<wall_clock>()->get() == 0);

    using several = tim::auto_tuple<wall_clock, trip_count, peak_rss, page_rss>;
    tim::trait::runtime_enabled<tim::category::memory>::set(false);
    tim::trait::runtime_enabled<wall_clock>::set(false);
    EXPECT(!tim::trait::runtime_enabled<wall_clock>::get() &&
           tim::trait::runtime_enabled<trip_count>::get());
    CHECK(several("trips only").get<page_rss>()->get() == 0);
    tim::trait::runtime_enabled<tim::category::memory>::set(true);
    tim::trait::runtime_enabled<wall_clock>::set(true);
    {
        TIMEMORY_BLANK_MARKER(several, "all");
    }
}

static void settings()
{
    tim::timemory_init("named");
    tim::settings::precision() = 5;
    tim::settings::width() = tim::settings::precision();
    tim::settings::output_prefix() = "a";
    tim::settings::output_prefix() += "-";
    tim::settings::checkpoint_interval() = 0.125;
    tim::settings::plot_output() = false;
    int width = static_cast<int>(tim::settings::width());
    EXPECT(width == 5 && tim::settings::precision() == 5 && tim::settings::enabled());
    EXPECT(tim::settings::output_prefix() == "a-" && tim::settings::checkpoint_interval() == 0.125);
    tim::settings::output_prefix() = "";
    tim::manager::instance()->add_metadata("cells", 12);
    TIMEMORY_METADATA("step", 0.5);
    TIMEMORY_METADATA("origin", (point{ 0, 1 }));
    TIMEMORY_BLANK_AUTO_TIMER("timed");
}

SCENARIO_MAIN(SCENARIO(labels), SCENARIO(reading), SCENARIO(lists), SCENARIO(quirks),
              SCENARIO(trackers), SCENARIO(tags), SCENARIO(settings))
