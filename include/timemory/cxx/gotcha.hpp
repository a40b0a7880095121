/* A set of wrapped or replaced functions, as a component. See <timemory/gotcha.h>. */
#ifndef TIMEMORY_CXX_GOTCHA_HPP
#define TIMEMORY_CXX_GOTCHA_HPP

#include "timemory/cxx/gotcha_call.hpp"

/* <mutex>, <functional>, <set> and <vector> would each take much of our compile time. */
#if defined(__GLIBCXX__) && __has_include(<bits/std_mutex.h>)
#include <bits/std_mutex.h>
#else
#include <mutex>
#endif

namespace tim
{
namespace detail
{
/* One symbol, or any range of them. */
struct symbols {
    symbols() = default;
    symbols(const char *one) : text(one ? one : "")
    {
    }
    symbols(const std::string &one) : text(one) /* NOLINT(modernize-pass-by-value) */
    {
    }
    symbols(std::initializer_list<std::string> all)
    {
        add(all);
    }
    template <class Range, class = decltype(std::string(*std::declval<const Range &>().begin()))>
    symbols(const Range &all)
    {
        add(all);
    }

    std::string text;

private:
    template <class Range> void add(const Range &all)
    {
        for (const auto &one : all)
            text.append(std::string(one)).append(" ");
    }
};

/* Assigned like a std::function that takes nothing. */
template <class Result> class callback
{
public:
    callback() = default;
    callback(const callback &) = delete;
    callback &operator=(const callback &) = delete;

    template <class Function> callback &operator=(Function function)
    {
        delete std::exchange(current, new holder<Function>(std::move(function)));
        return *this;
    }
    callback &operator=(std::nullptr_t)
    {
        delete std::exchange(current, nullptr);
        return *this;
    }
    explicit operator bool() const
    {
        return current != nullptr;
    }
    Result operator()() const
    {
        return current ? current->run() : Result();
    }

private:
    struct any {
        virtual ~any() = default;
        virtual Result run() = 0;
    };
    template <class Function> struct holder : any {
        explicit holder(Function given) : function(std::move(given))
        {
        }
        Result run() override
        {
            return static_cast<Result>(function());
        }
        Function function;
    };

    any *current = nullptr;
};

/* What a set has whatever its type. Never destroyed: calls come until the process ends. */
struct gotcha_state {
    timemory_gotcha set{};
    callback<void> initializer;
    callback<symbols> permitted;
    callback<symbols> rejected;
    std::string tag;
    std::mutex mutex;
    bool is_configured = false;

    void initialize()
    {
        if (!std::exchange(is_configured, true))
            report_failure(contained([this] { initializer(); }));
    }
    /* The library is done with one list before it asks this thread for another. */
    static const char *ask(const callback<symbols> &list)
    {
        static thread_local std::string answer;
        if (!list)
            return nullptr;
        answer.clear();
        report_failure(contained([&] { answer = list().text; }));
        return answer.c_str();
    }
    /* "gotcha", "gotcha_2" and so on, since each set is a component of its own. */
    static std::string free_label()
    {
        static unsigned sets;
        for (;;) {
            unsigned number = __atomic_add_fetch(&sets, 1, __ATOMIC_RELAXED);
            std::string label = number == 1 ? "gotcha" : join("_", "gotcha", number);
            if (!timemory_component_find(label.c_str()))
                return label;
        }
    }

private:
    static void report_failure(bool succeeded)
    {
        if (!succeeded)
            std::fputs("timemory: a gotcha's initializer or list threw an exception\n", stderr);
    }
};

template <class Bundle> struct is_empty_bundle : std::is_same<Bundle, std::tuple<>> {
};
template <> struct is_empty_bundle<type_list<>> : true_type {
};
template <class Tag> struct is_empty_bundle<bundle<Tag>> : true_type {
};

/* What a wrapper keeps for each call. */
template <class Bundle> struct call_bundle {
    using type = std::conditional_t<is_empty_bundle<Bundle>::value, bundle<TIMEMORY_API>, Bundle>;
    using tag = TIMEMORY_API;
    static constexpr bool is_clock = false;
};
template <class Tag> struct call_bundle<bundle<Tag, component::wall_clock>> {
    using type = librarys_bundle;
    using tag = Tag;
    static constexpr bool is_clock = true;
};
template <class Tag>
struct call_bundle<preset_bundle<starts_itself | is_scoped, Tag, component::wall_clock>>
    : call_bundle<bundle<Tag, component::wall_clock>> {
};
}

namespace component
{
/* With members in `Bundle` it wraps, and `Diff` only tells sets apart. Without any, the operator()
 * of a new `Diff` replaces the function. */
template <size_t N, class Bundle, class Diff = void>
struct gotcha : base<gotcha<N, Bundle, Diff>, void> {
    static std::string label()
    {
        static const auto *own = new std::string(detail::gotcha_state::free_label());
        return *own;
    }
    static std::string description()
    {
        return "Intercepts a set of functions while it runs";
    }

    template <size_t I, class Result, class... Arguments>
    static bool construct(const detail::symbols &candidates, int priority = 0,
                          const std::string &tool = "")
    {
        return bind<I>(detail::signature<Result, Arguments...>{}, candidates.text.c_str(), nullptr,
                       priority, tool.c_str());
    }
    template <size_t I, class Result, class... Arguments>
    static bool configure(const detail::symbols &candidates, int priority = 0,
                          const std::string &tool = "")
    {
        return construct<I, Result, Arguments...>(candidates, priority, tool);
    }
    template <size_t I, class Result, class... Arguments>
    static bool gotcha_factory(const detail::symbols &candidates, const std::string &tool = "",
                               int priority = 0)
    {
        return construct<I, Result, Arguments...>(candidates, priority, tool);
    }
    template <size_t I, class Result, class... Arguments> struct instrument {
        static bool generate(const detail::symbols &candidates, const std::string &tool = "",
                             int priority = 0)
        {
            return construct<I, Result, Arguments...>(candidates, priority, tool);
        }
    };
    /* For the macros. */
    template <size_t I, class Signature>
    static bool bind(Signature, const char *candidates, const void *address = nullptr,
                     int priority = 0, const char *tool = nullptr)
    {
        timemory_gotcha_binding how{
            sizeof how, candidates, tool, priority, wrapper<I, Signature>(replaces{}), address
        };
        return timemory_gotcha_bind(slot<I>(), &how);
    }
    /* Returns whether the slot is filled. */
    template <size_t I> static bool revert()
    {
        timemory_gotcha_revert(slot<I>());
        return timemory_gotcha_state(slot<I>()) & TIMEMORY_GOTCHA_FILLED;
    }

    static detail::callback<void> &get_initializer()
    {
        return state().initializer;
    }
    static detail::callback<detail::symbols> &get_permit_list()
    {
        return state().permitted;
    }
    static detail::callback<detail::symbols> &get_reject_list()
    {
        return state().rejected;
    }
    static bool &get_default_ready()
    {
        return state().set.default_ready;
    }
    static bool &is_configured()
    {
        return state().is_configured;
    }
    /* The program's to use; nothing here takes it. */
    static std::mutex &get_mutex()
    {
        return state().mutex;
    }
    static void add_global_suppression(const std::string &symbol)
    {
        timemory_gotcha_add_suppression(&state().set, symbol.c_str());
    }

    /* Whether each slot is filled, and whether it is ready. */
    static std::array<std::pair<bool, bool>, N> get_ready()
    {
        std::array<std::pair<bool, bool>, N> all;
        for (size_t i = 0; i < N; i++) {
            unsigned bits = timemory_gotcha_state(&state().slots[i]);
            all[i] = { bits & TIMEMORY_GOTCHA_FILLED, bits & TIMEMORY_GOTCHA_READY };
        }
        return all;
    }
    static std::array<std::pair<bool, bool>, N> set_ready(bool ready)
    {
        timemory_gotcha_set_ready(&state().set, nullptr, ready);
        return get_ready();
    }
    static std::array<std::pair<bool, bool>, N> set_ready(const std::array<bool, N> &ready)
    {
        for (size_t i = 0; i < N; i++)
            timemory_gotcha_set_ready(&state().set, &state().slots[i], ready[i]);
        return get_ready();
    }
    /* How many slots are ready, filled, active, finalized, and suppressible but not suppressed. */
    static std::array<size_t, 5> get_info()
    {
        std::array<size_t, 5> counts{};
        for (timemory_gotcha_slot &one : state().slots)
            for (unsigned bits = timemory_gotcha_state(&one), i = 0; i < counts.size(); i++)
                counts[i] += bits >> i & 1;
        return counts;
    }

    static void configure()
    {
        timemory_gotcha_configure(&state().set);
    }
    static void enable()
    {
        configure();
    }
    static void disable()
    {
        timemory_gotcha_disable(&state().set);
    }
    static void global_finalize()
    {
        disable();
    }
    static void thread_init()
    {
    }

    void start()
    {
        timemory_gotcha_start(&state().set);
    }
    void stop()
    {
        timemory_gotcha_stop(&state().set);
    }

private:
    using per_call = detail::call_bundle<Bundle>;
    using replaces =
        detail::flag<detail::is_empty_bundle<Bundle>::value && !std::is_void<Diff>::value>;

    struct own_state : detail::gotcha_state {
        own_state()
        {
            using tag_type = typename per_call::tag;
            bool measures = per_call::is_clock && trait::is_available<tag_type>::value;
            tag = detail::tag_name<tag_type>();
            set.size = sizeof set;
            set.components = measures ? detail::name_of<wall_clock>() : "";
            set.tag = tag.c_str();
            set.initializer = [](timemory_gotcha *) { state().initialize(); };
            set.permit = [](timemory_gotcha *) { return ask(state().permitted); };
            set.reject = [](timemory_gotcha *) { return ask(state().rejected); };
            for (timemory_gotcha_slot &one : slots)
                one = { sizeof one, &set, nullptr, nullptr, replaces::value, nullptr };
        }
        std::array<timemory_gotcha_slot, N> slots;
    };
    /* In the object's own data, by whose address the library keeps that loaded. */
    static own_state &state()
    {
        alignas(own_state) static unsigned char bytes[sizeof(own_state)];
        static auto *only = new (bytes) own_state;
        return *only;
    }
    template <size_t I> static timemory_gotcha_slot *slot()
    {
        static_assert(I < N, "the set has no such slot");
        return &state().slots[I];
    }

    using any_function = void (*)();
    template <size_t I, class Signature> static any_function wrapper(true_type /* replaces */)
    {
        typename Signature::pointer typed = &Signature::template replace<Diff, slot<I>>;
        return reinterpret_cast<any_function>(typed);
    }
    template <size_t I, class Signature> static any_function wrapper(false_type)
    {
        typename Signature::pointer typed =
            &Signature::template wrap<typename per_call::type, slot<I>>;
        return reinterpret_cast<any_function>(typed);
    }
};
}
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names */
/* These bind slot I to a function that is declared and not overloaded. */
#define TIMEMORY_C_GOTCHA(set, I, function) \
    set::template bind<I>(decltype(::tim::detail::signature_of(&function)){}, #function)

/* The library finds the mangled name from the address. */
#define TIMEMORY_CXX_GOTCHA(set, I, function)                                            \
    set::template bind<I>(decltype(::tim::detail::signature_of(&function)){}, #function, \
                          ::tim::detail::code_of(&function))
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
