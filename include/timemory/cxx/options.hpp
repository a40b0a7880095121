/* How a bundle behaves: 3.3's quirks and scopes. */
#ifndef TIMEMORY_CXX_OPTIONS_HPP
#define TIMEMORY_CXX_OPTIONS_HPP

#include "timemory/bundle.h"
#include "timemory/cxx/meta.hpp"

namespace tim
{
namespace detail
{
/* The low bits are the library's options. */
constexpr unsigned library_options = 2 * TIMEMORY_REPORT_AT_END - 1;
constexpr unsigned starts_itself = 1U << 16, waits_for_start = 1U << 17, is_scoped = 1U << 18,
                   skips_initializer = 1U << 19, stops_last = 1U << 20;

struct option {
};
template <unsigned Bits> struct options : option {
    static constexpr unsigned bits = Bits;
};
}

/* Among a bundle's members, or in a quirk::config passed after its label. */
namespace quirk
{
struct auto_start : detail::options<detail::starts_itself> {
};
struct explicit_start : detail::options<detail::waits_for_start> {
};
struct explicit_push : detail::options<TIMEMORY_EXPLICIT_PUSH> {
};
struct explicit_pop : detail::options<TIMEMORY_EXPLICIT_POP> {
};
struct exit_report : detail::options<TIMEMORY_REPORT_AT_END> {
};
struct no_init : detail::options<detail::skips_initializer> {
};
struct no_store : detail::options<TIMEMORY_LIGHTWEIGHT> {
};
struct tree_scope : detail::options<TIMEMORY_TREE_SCOPE> {
};
struct flat_scope : detail::options<TIMEMORY_FLAT_SCOPE> {
};
struct timeline_scope : detail::options<TIMEMORY_TIMELINE_SCOPE> {
};
struct stop_last_bundle : detail::options<detail::stops_last> {
};
/* A bundle that is destroyed always stops, and none skips a check. */
struct auto_stop : detail::options<0> {
};
struct explicit_stop : detail::options<0> {
};
struct unsafe : detail::options<0> {
};

template <class... Quirks> struct config : detail::options<detail::any_bits({ Quirks::bits... })> {
};
}

namespace scope
{
using tree = quirk::tree_scope;
using flat = quirk::flat_scope;
using timeline = quirk::timeline_scope;

/* Options as a value. The default leaves the scope to the settings. */
struct config {
    config() = default;
    template <unsigned Bits> constexpr config(detail::options<Bits>) : bits(Bits)
    {
    }
    constexpr explicit config(bool is_flat, bool is_timeline = false)
        : bits((is_flat ? flat::bits : 0) | (is_timeline ? timeline::bits : 0) |
               (is_flat || is_timeline ? 0 : tree::bits))
    {
    }
    bool is_flat() const
    {
        return bits & flat::bits;
    }
    bool is_timeline() const
    {
        return bits & timeline::bits;
    }

    unsigned bits = 0;
};

inline config get_default()
{
    return {};
}
}

namespace quirk
{
template <unsigned First, unsigned Second>
constexpr detail::options<First | Second> operator+(detail::options<First>, detail::options<Second>)
{
    return {};
}
}

namespace mpl
{
/* As an operation's first argument, limits it to these members. */
template <class... Components> struct piecewise_select {
};
}

/* For telling a component's audit functions apart. */
namespace audit
{
struct incoming {
};
struct outgoing {
};
}
}

#endif
