/* Switching a tag, a component or everything at run time. */
#ifndef TIMEMORY_CXX_SWITCHES_HPP
#define TIMEMORY_CXX_SWITCHES_HPP

#include "timemory/cxx/registration.hpp"
#include "timemory/tag.h"

namespace tim
{
namespace detail
{
template <class Tag> const int *switch_of()
{
    static const int *const word = timemory_tag_switch(tag_name<Tag>().c_str());
    return word;
}

template <class Tag> bool is_collecting()
{
#ifdef TIMEMORY_DISABLED
    return false;
#else
    return trait::is_available<Tag>::value && timemory_switch_is_on(switch_of<Tag>()) &&
           !TIMEMORY_PEEK(int, timemory_paused);
#endif
}

template <class Tag, bool = is_component<Tag>::value> struct run_time_switch {
    static bool get()
    {
        return trait::is_available<Tag>::value && timemory_switch_is_on(switch_of<Tag>());
    }
    static void set(bool on)
    {
        timemory_tag_set_enabled(tag_name<Tag>().c_str(), on);
    }
};

template <class T> struct run_time_switch<T, true> {
    static bool get()
    {
        return *name_of<T>() && setting<bool>(key().c_str());
    }
    static void set(bool on)
    {
        if (*name_of<T>())
            setting<bool>(key().c_str()) = on;
    }

private:
    static std::string key()
    {
        return plain_name(T::label()) + "_enabled";
    }
};

template <> struct run_time_switch<void, false> {
    static bool get()
    {
        return settings::enabled();
    }
    static void set(bool on)
    {
        settings::enabled() = on;
    }
};
}

namespace trait
{
template <class T = void> struct runtime_enabled : detail::run_time_switch<T> {
};
}
}

#endif
