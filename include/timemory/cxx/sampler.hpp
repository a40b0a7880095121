/* tim::sampling::sampler, over <timemory/sampler.h>. */
#ifndef TIMEMORY_CXX_SAMPLER_HPP
#define TIMEMORY_CXX_SAMPLER_HPP

#include "timemory/cxx/bundle.hpp"
#include "timemory/sampler.h"

namespace tim
{
namespace detail
{
/* A number, a braced list or any container of signals. */
struct signal_set {
    signal_set() = default;
    signal_set(int number)
    {
        add(number);
    }
    signal_set(std::initializer_list<int> numbers)
    {
        for (int number : numbers)
            add(number);
    }
    template <class Numbers, class = decltype(std::declval<const Numbers &>().begin())>
    signal_set(const Numbers &numbers)
    {
        for (int number : numbers)
            add(number);
    }
    /* What is no signal becomes SIGKILL, which the library refuses. */
    void add(int number)
    {
        bits |= TIMEMORY_SIGNAL(number >= 1 && number <= 64 ? number : 9);
    }

    uint64_t bits = 0;
};

/* A bundle that has its members even when collection has ended, so that entries can be read. */
template <class Plain> struct sampled_bundle;
template <class Tag, class... Listed>
struct sampled_bundle<bundle<Tag, Listed...>> : bundle<Tag, Listed...> {
    using tag = Tag;

    explicit sampled_bundle(const std::string &label) : bundle<Tag, Listed...>(unopened{})
    {
        this->open_now(*this, label.c_str(), TIMEMORY_LIGHTWEIGHT | waits_for_start);
    }
    bool read(timemory_sampler *from, uint64_t index)
    {
        bool exists = timemory_sampler_read(from, index, this->c_bundle(), nullptr) == 0;
        (exists ? *this : this->reset()).pop(); /* which brings the C++ objects up to date */
        return exists;
    }
};

/* Stands in for a std::vector, whose header would slow every file that has a marker. Its items are
 * fetched one at a time. */
template <class Item, class Source> class fetched_range
{
public:
    struct iterator {
        Item &operator*()
        {
            return item = range->source(index);
        }
        iterator &operator++()
        {
            index++;
            return *this;
        }
        bool operator!=(const iterator &other) const
        {
            return index != other.index;
        }

        const fetched_range *range;
        size_t index;
        Item item;
    };

    fetched_range(size_t items, Source fetch) : count(items), source(fetch)
    {
    }
    size_t size() const
    {
        return count;
    }
    bool empty() const
    {
        return count == 0;
    }
    Item operator[](size_t index) const
    {
        return source(index);
    }
    iterator begin() const
    {
        return { this, 0, source(count) };
    }
    iterator end() const
    {
        return { this, count, source(count) };
    }

private:
    size_t count;
    Source source;
};

template <class Source> auto fetched(size_t count, Source source)
{
    return fetched_range<decltype(source(0)), Source>(count, source);
}
}

namespace sampling
{
constexpr size_t dynamic = 0;
template <size_t N> using fixed_size_t = std::integral_constant<bool, N != dynamic>;
template <int... Signals> using fixed_sig_t = std::integral_constant<bool, sizeof...(Signals) != 0>;

/* The static functions concern all samplers of the type, and are for one thread at a time, as are
 * the constructor and the destructor. */
template <class Bundle, size_t N, int... Signals> class sampler
{
    using entry = detail::sampled_bundle<typename Bundle::component_type>;
    using signal_set = detail::signal_set;

public:
    using this_type = sampler;
    using bundle_type = typename Bundle::component_type;

    /* `good` narrows the signals of configure(), and adds to those of the type. */
    explicit sampler(std::string name, signal_set good = {}, signal_set bad = {})
        : label(std::move(name)), last(label), good_signals(good.bits), bad_signals(bad.bits)
    {
        create();
        next = std::exchange(shared().first, this);
    }
    sampler(const sampler &) = delete;
    sampler &operator=(const sampler &) = delete;
    ~sampler()
    {
        sampler **place = &shared().first;
        while (*place != this)
            place = &(*place)->next;
        *place = next;
        timemory_sampler_destroy(handle);
    }

    void start()
    {
        timemory_sampler_timer timer = timer_for(signal_set{ Signals... }.bits | good_signals);
        timemory_sampler_start(handle, fixed_sig_t<Signals...>::value ? &timer : nullptr);
    }
    void stop()
    {
        timemory_sampler_stop(handle);
    }
    /* Before it has taken any sample or been started. Own components then get the frames, if they
     * have sample(const tim::sampling::frames &). */
    void enable_backtrace(bool is_on = true)
    {
        if (std::exchange(has_backtrace, is_on) != is_on) {
            timemory_sampler_destroy(handle);
            create();
        }
    }
    bool backtrace_enabled() const
    {
        return has_backtrace;
    }

    /* Copies. An entry that does not exist reads as zero. */
    bundle_type get(size_t index) const
    {
        entry copy(label);
        copy.read(handle, index);
        return std::move(static_cast<bundle_type &>(copy));
    }
    /* Valid until the next call; null before the first sample. */
    bundle_type *get_last()
    {
        return last.read(handle, TIMEMORY_LATEST_SAMPLE) ? &last : nullptr;
    }
    auto get_data() const
    {
        return detail::fetched(N ? N : size(), [this](size_t index) { return get(index); });
    }
    /* get_last() of each sampler that has a sample, the newest sampler first. */
    static auto get_latest_samples()
    {
        size_t count = 0;
        for (sampler *one = shared().first; one; one = one->next)
            count += one->size() > 0;
        return detail::fetched(count, [](size_t index) -> bundle_type * {
            for (sampler *one = shared().first; one; one = one->next)
                if (one->size() > 0 && index-- == 0)
                    return one->get_last();
            return nullptr;
        });
    }
    size_t size() const
    {
        return counts().entries;
    }
    uint64_t count() const
    {
        return counts().samples;
    }
    uint64_t dropped() const
    {
        return counts().dropped;
    }
    /* For the C interface. */
    timemory_sampler *c_sampler() const
    {
        return handle;
    }

    /* Arms the samplers that exist, and those made later. No signals: SIGALRM. */
    static void configure(signal_set signals = {})
    {
        shared().is_configured = true;
        shared().signals = signals.bits;
        for (sampler *one = shared().first; one; one = one->next)
            one->arm_as_configured();
    }
    /* No signals: all. */
    static void ignore(signal_set signals = {})
    {
        shared().signals &= ~signals.bits;
        shared().is_configured &= signals.bits && shared().signals;
        for (sampler *one = shared().first; one; one = one->next)
            timemory_sampler_ignore(one->handle, signals.bits);
    }
    static void set_delay(double seconds)
    {
        shared().delay = seconds;
    }
    /* The period, despite 3.3's name. */
    static void set_frequency(double seconds)
    {
        shared().period = seconds;
    }
    static void set_rate(double per_second)
    {
        shared().period = 1 / per_second;
    }
    static double get_delay()
    {
        return shared().delay;
    }
    static double get_frequency()
    {
        return shared().period;
    }
    static double get_rate()
    {
        return 1 / shared().period;
    }

    static int wait(int pid)
    {
        return timemory_sampler_wait(pid, nullptr, nullptr, nullptr);
    }
    /* `goes_on` is called with the pid, and must not throw. */
    template <class Callback> static int wait(int pid, Callback goes_on)
    {
        auto call = [](int child, void *data) noexcept -> bool {
            return (*static_cast<Callback *>(data))(child);
        };
        return timemory_sampler_wait(pid, call, &goes_on, nullptr);
    }
    static void pause()
    {
        timemory_sampler_pause();
    }

private:
    struct common {
        sampler *first = nullptr;
        double delay = 0.001;
        double period = 1;
        uint64_t signals = 0;
        bool is_configured = false;
    };
    static common &shared()
    {
        static common only;
        return only;
    }

    void create()
    {
        std::string names;
        for (timemory_instance *one = nullptr; (one = timemory_bundle_next(last.c_bundle(), one));)
            names.append(one->component->name).append(" ");
        std::string tag = detail::tag_name<typename entry::tag>();
        timemory_sampler_options options{};
        options.size = sizeof options;
        options.label = label.c_str();
        options.components = names.c_str();
        options.tag = tag.c_str();
        options.capacity = N;
        options.flags = has_backtrace ? TIMEMORY_SAMPLER_BACKTRACE : 0;
        handle = trait::is_available<typename entry::tag>::value ? timemory_sampler_create(&options)
                                                                 : nullptr;
        arm_as_configured();
    }
    timemory_sampler_timer timer_for(uint64_t signals) const
    {
        return { sizeof(timemory_sampler_timer), signals, bad_signals, shared().delay,
                 shared().period };
    }
    void arm_as_configured()
    {
        uint64_t all = shared().signals;
        timemory_sampler_timer timer =
            timer_for(all && good_signals ? all & good_signals : all | good_signals);
        if (shared().is_configured && (timer.signals || !all))
            timemory_sampler_arm(handle, &timer);
    }
    timemory_sampler_counts counts() const
    {
        timemory_sampler_counts known = { sizeof known, 0, 0, 0 };
        timemory_sampler_count(handle, &known);
        return known;
    }

    std::string label;
    entry last;
    uint64_t good_signals;
    uint64_t bad_signals;
    bool has_backtrace = false;
    timemory_sampler *handle = nullptr;
    sampler *next = nullptr;
};
}
}

#endif
