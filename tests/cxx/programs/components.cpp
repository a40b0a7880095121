/* Components derived from tim::component::base. */
#include <map>
#include <sstream>
#include <thread>

#include <timemory/timemory.hpp>

#include "expect.hpp"

using tim::component::base;

static int64_t counter;
static std::string events;

/* Its `value` ends as an absolute reading. */
struct ticks : base<ticks> {
    static int64_t record()
    {
        return counter;
    }
    void start()
    {
        value = record();
    }
    void stop()
    {
        accum += record() - value;
        value = record();
    }
    double get() const
    {
        return static_cast<double>(load()) / static_cast<double>(get_unit());
    }
};
TIMEMORY_DEFINE_CONCRETE_TRAIT(uses_timing_units, ticks, true_type)
TIMEMORY_STATISTICS_TYPE(ticks, double)

struct only_value : base<only_value, double> {
    void stop()
    {
        value = 1.5;
    }
    double get() const
    {
        return value;
    }
};

struct largest_step : base<largest_step> {
    void start()
    {
        value = counter;
    }
    void stop()
    {
        accum += counter - value;
    }
};
TIMEMORY_DEFINE_CONCRETE_TRAIT(merge_rule, largest_step, merge_constant<TIMEMORY_MERGE_MAX>)

struct only_record : base<only_record, std::pair<int64_t, double>> {
    static value_type record()
    {
        return { counter, 0.5 * static_cast<double>(counter) };
    }
    value_type get() const
    {
        return load();
    }
};

struct traffic : base<traffic, std::array<uint64_t, 2>> {
    static std::array<const char *, 2> label_array()
    {
        return { { "sent", "received" } };
    }
    static std::string display_unit()
    {
        return "KB";
    }
    static int64_t unit()
    {
        return 1000;
    }
    traffic() = default;
    explicit traffic(std::string name) : peer(std::move(name))
    {
    }
    void audit(tim::audit::incoming, const std::string &message)
    {
        accum[0] += 1000 * message.size();
    }
    void audit(tim::audit::outgoing, int size)
    {
        accum[1] += 1000 * size;
    }
    std::map<std::string, value_type> get_secondary() const
    {
        return { { peer, accum } };
    }
    std::string peer;
};

static void values()
{
    tim::settings::timing_units() = "usec";
    EXPECT("in " + tim::settings::timing_units() == "in usec");
    EXPECT(tim::settings::timing_units() + "s" == "usecs");
    tim::lightweight_tuple<ticks, only_value, only_record, largest_step> light("light");
    tim::component_tuple<ticks, only_value, only_record> stored("stored");
    const ticks *held = stored.get<ticks>();
    counter = 500;
    for (int64_t step : { 2000, 0, 4000 }) {
        light.start(), stored.start();
        counter += step;
        light.stop(), stored.stop();
    }
    EXPECT(held->get() == 4 && held->get_laps() == 1);
    EXPECT(light.get<ticks>()->get() == 6 && light.get<only_record>()->get().second == 3000);
    EXPECT(light.get<largest_step>()->load() == 4000);
    EXPECT((light + light).get<ticks>()->get() == 12);
    CHECK(light.reset().get<ticks>()->get() == 0);

    tim::component_tuple<traffic, ticks> message("message");
    message.construct(std::string("a peer whose name is on the heap")).start();
    message.audit(tim::audit::incoming{}, std::string("abc")).audit(tim::audit::outgoing{}, 2);
    message.audit(nullptr, 1, &values).stop();
}

template <int Priority> struct logger : base<logger<Priority>, void> {
    static void global_init()
    {
        events += "init ";
    }
    void set_prefix(const std::string &label)
    {
        name = label + std::to_string(Priority);
    }
    void start()
    {
        events += name + " ";
    }
    void start(const char *more)
    {
        events += name + more + " ";
    }
    void stop()
    {
        events += "stop" + std::to_string(Priority) + " ";
    }
    std::string name;
};
TIMEMORY_DEFINE_CONCRETE_TRAIT(start_priority, logger<1>, priority_constant<1>)
TIMEMORY_SET_COMPONENT_API(logger<1>, category::logger)

static void order()
{
    tim::component_tuple<logger<1>, logger<0>> both("x");
    both.start("!").stop();
    tim::trait::runtime_enabled<tim::category::logger>::set(false);
    both.start(5).stop();
    EXPECT(events == "init init x0! x1! stop1 stop0 x0 stop0 ");
}

struct gauge : base<gauge> {
    static int64_t record()
    {
        return counter;
    }
    void measure(int level)
    {
        value = level;
    }
    void sample()
    {
        value = 9;
    }
    void start()
    {
    }
    void stop()
    {
        accum += (value = 2);
    }
};

static void readings()
{
    tim::lightweight_tuple<gauge> light("light");
    EXPECT(light.start().stop().start().stop().sample("not for it").get<gauge>()->load() == 4);
    EXPECT(light.measure(7).get<gauge>()->load() == 7);
    EXPECT(light.sample().get<gauge>()->load() == 9);
}

struct cargo : base<cargo, std::array<double, 2>> {
    static std::array<const char *, 2> label_array()
    {
        return { { "way", "load" } };
    }
    static std::array<const char *, 2> display_unit_array()
    {
        return { { "km", "t" } };
    }
    static std::array<double, 2> unit_array()
    {
        return { { 1e3, 1e6 } };
    }
    void stop()
    {
        accum[0] += 5e3;
        accum[1] += 7e6;
    }
};

static void units()
{
    tim::settings::mpi_thread_type() = "single";
    tim::component_tuple<cargo> trip("trip");
    std::ostringstream text;
    text << *trip.start().stop().get<cargo>();
    EXPECT(text.str() == "5 km way, 7 t load");
}

struct placed : base<placed> {
    static int64_t record()
    {
        return counter;
    }
    static void set_prefix(const char *label)
    {
        events += label;
    }
    static void set_scope(tim::scope::config where)
    {
        events += where.is_flat() ? " flat" : " tree";
    }
    static std::map<std::string, int64_t> get_secondary()
    {
        return { { "part", 1 } };
    }
};

static void without_start()
{
    tim::auto_tuple<placed> whole("whole", tim::scope::tree{});
    counter += 3;
    EXPECT(whole.stop().get<placed>()->get_value() == 3 && events == "whole tree");
}

struct thrower : base<thrower> {
    void stop()
    {
        throw 1;
    }
};

/* The library has a component with this label. */
struct impostor : base<impostor> {
    static std::string label()
    {
        return "wall_clock";
    }
    void stop()
    {
        accum++;
    }
};

static void failures()
{
    tim::component_tuple<thrower, impostor, only_value> mixed("mixed");
    CHECK(mixed.start().stop().get<impostor>()->load() == 0);
} /* NOLINT(clang-analyzer-core.StackAddressEscape): only with the quirk stop_last_bundle */

static void work()
{
    TIMEMORY_BASIC_MARKER(tim::auto_tuple<only_value>, "first use");
}

static void threads()
{
    std::thread team[4];
    for (std::thread &one : team)
        one = std::thread(work);
    for (std::thread &one : team)
        one.join();
}

SCENARIO_MAIN(SCENARIO(values), SCENARIO(order), SCENARIO(readings), SCENARIO(units),
              SCENARIO(without_start), SCENARIO(failures), SCENARIO(threads))
