/* The names of the bundles. */
#ifndef TIMEMORY_CXX_BUNDLE_KINDS_HPP
#define TIMEMORY_CXX_BUNDLE_KINDS_HPP

#include "timemory/cxx/builtins.hpp"
#include "timemory/cxx/bundle.hpp"

namespace tim
{
namespace detail
{
/* For the marker macros, whose labels are put together only if they are needed. */
struct marker {
    bool wanted;
};

/* A bundle that has some options by its kind. */
template <unsigned Bits, class Tag, class... Listed>
class preset_bundle : public bundle<Tag, Listed...>
{
    using plain = bundle<Tag, Listed...>;

public:
    preset_bundle() : preset_bundle("")
    {
    }
    explicit preset_bundle(const char *label, scope::config options = {}, bool reports = false)
        : plain(unopened{})
    {
        this->open(*this, label, Bits | options.bits | (reports ? quirk::exit_report::bits : 0));
    }
    explicit preset_bundle(const std::string &label, scope::config options = {},
                           bool reports = false)
        : preset_bundle(label.c_str(), options, reports)
    {
    }
    preset_bundle(plain other) : plain(std::move(other))
    {
    }

    template <class Site, class... Parts>
    preset_bundle(marker use, Site &&site, const Parts &...parts) : plain(unopened{})
    {
        if (use.wanted && is_collecting<Tag>())
            site.with_label([&](const char *label) { this->open_now(*this, label, Bits); },
                            parts...);
    }

    static initializer<preset_bundle> &get_initializer()
    {
        return initializer<preset_bundle>::instance();
    }
};
}

/* A pointer, as in component_bundle<Tag, wall_clock, cpu_clock *>, makes a member optional. */
template <class Tag, class... Members> using component_bundle = detail::bundle<Tag, Members...>;
template <class... Members> using component_tuple = detail::bundle<TIMEMORY_API, Members...>;
template <class... Members> using component_list = detail::bundle<TIMEMORY_API, Members *...>;

template <class Tag, class... Members>
using auto_bundle =
    detail::preset_bundle<detail::starts_itself | detail::is_scoped, Tag, Members...>;
template <class... Members> using auto_tuple = auto_bundle<TIMEMORY_API, Members...>;
template <class... Members> using auto_list = auto_bundle<TIMEMORY_API, Members *...>;
using auto_timer = auto_tuple<component::wall_clock, component::cpu_clock, component::cpu_util,
                              component::peak_rss, component::user_global_bundle>;

template <class... Members>
using lightweight_tuple = detail::preset_bundle<TIMEMORY_LIGHTWEIGHT, TIMEMORY_API, Members...>;

/* Selects optional members by enumerators or names. */
template <class Bundle> void initialize(Bundle &bundle, const detail::selection &chosen)
{
    bundle.initialize(chosen);
}
template <class Bundle> void initialize(Bundle &bundle, int count, const int *enumerators)
{
    bundle.initialize(detail::selection(count, enumerators));
}
}

#endif
