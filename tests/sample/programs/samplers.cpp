/* tim::sampling::sampler. */
#include <csignal>
#include <set>
#include <timemory/timemory.hpp>

#include "scenario.h"

using namespace tim::component;

static int64_t level;

struct gauge : base<gauge, int64_t> {
    void sample()
    {
        value = level;
    }
    int64_t get() const
    {
        return load();
    }
};

struct depth : base<depth, int64_t> {
    void sample(const tim::sampling::frames &frames)
    {
        value = !!frames[0] + !!frames[1];
    }
    int64_t get() const
    {
        return load();
    }
};

static_assert(tim::sampling::fixed_size_t<2>::value, "");
static_assert(tim::sampling::fixed_sig_t<SIGPROF>::value, "");
static_assert(!tim::sampling::fixed_size_t<tim::sampling::dynamic>::value, "");
static_assert(!tim::sampling::fixed_sig_t<>::value, "");

static void fixed_signals()
{
    using ring = tim::sampling::sampler<tim::auto_tuple<gauge, depth, peak_rss>, 2, SIGPROF>;
    ring::set_delay(1000);
    ring sampler("ring");
    sampler.enable_backtrace();
    CHECK(!sampler.get_last());
    sampler.start();
    for (level = 1; level <= 3; level++)
        raise(SIGPROF);
    sampler.stop();
    tim::timemory_finalize();
    CHECK(sampler.count() == 3 && sampler.size() == 2 && sampler.dropped() == 0);
    CHECK(sampler.get(0).get<gauge>()->get() == 3 && sampler.get(3).get<gauge>()->get() == 2);
    CHECK(sampler.get(1).get<depth>()->get() == 2 && sampler.get(1).key() == "ring");
    CHECK(sampler.get_last()->get<peak_rss>()->get() > 0.5);
}

static void configured_signals()
{
    using growing = tim::sampling::sampler<tim::component_tuple<gauge>, tim::sampling::dynamic>;
    growing::set_delay(1000);
    growing first("first", { SIGALRM }, { SIGUSR1 });
    growing::configure(std::set<int>{ SIGALRM, SIGVTALRM });
    growing second("second");
    for (level = 1; level <= 4; level++)
        raise(level < 4 ? SIGALRM : SIGVTALRM);
    int64_t digits = 0;
    for (auto &entry : first.get_data())
        digits = digits * 10 + entry.get<gauge>()->get();
    for (auto *latest : growing::get_latest_samples())
        digits = digits * 10 + latest->get<gauge>()->get();
    CHECK(digits == 12343);

    growing::set_delay(0.001);
    growing::set_rate(500);
    CHECK(growing::get_frequency() == 0.002);
    growing::configure(SIGALRM);
    growing::pause();
    pid_t child = fork();
    if (child == 0)
        pause();
    int calls = 0;
    CHECK(growing::wait(child, [&](int) { return ++calls < 3; }) == -ECANCELED && calls == 3);
    kill(child, SIGKILL);
    CHECK(growing::wait(child) == SIGKILL);
    growing::ignore();
    CHECK(first.size() > 3 && signal(SIGALRM, SIG_DFL) == SIG_DFL);
}

SCENARIO_MAIN(SCENARIO(fixed_signals), SCENARIO(configured_signals))
