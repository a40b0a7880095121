/* tim::settings::precision() = 6; */
#ifndef TIMEMORY_CXX_SETTINGS_HPP
#define TIMEMORY_CXX_SETTINGS_HPP

#include <cstdlib>

#include "timemory/cxx/text.hpp"
#include "timemory/settings.h"

namespace tim
{
namespace detail
{
/* Stands for a setting: reading it asks the library, and assigning to it tells the library. */
template <class T> class setting
{
public:
    explicit setting(const char *key) : name(key)
    {
    }
    setting(const setting &) = default;

    setting &operator=(const T &value)
    {
        timemory_setting_set(name, format(value).c_str());
        return *this;
    }
    setting &operator=(const setting &other) /* NOLINT(bugprone-unhandled-self-assignment) */
    {
        return *this = other.get();
    }
    setting &operator+=(const T &more)
    {
        return *this = get() + more;
    }

    T get() const
    {
        T value{};
        parse(c_str(), value);
        return value;
    }
    operator T() const
    {
        return get();
    }
    const char *c_str() const
    {
        const char *text = timemory_setting_get(name);
        return text ? text : "";
    }
    bool empty() const
    {
        return !*c_str();
    }

    /* Numbers are compared after their conversion, which std::string's templates do not try. */
    template <class Other, class Own = T, only_if<std::is_class<Own>::value> = 0>
    bool operator==(const Other &other) const
    {
        return get() == T(other);
    }
    template <class Other, class Own = T, only_if<std::is_class<Own>::value> = 0>
    bool operator!=(const Other &other) const
    {
        return get() != T(other);
    }
    template <class Other, class Own = T, only_if<std::is_class<Own>::value> = 0>
    T operator+(const Other &right) const
    {
        return get() + right;
    }
    template <class Char>
    friend std::basic_ostream<Char> &operator<<(std::basic_ostream<Char> &out, const setting &self)
    {
        return out << self.get();
    }

private:
    static std::string format(bool value)
    {
        return value ? "true" : "false";
    }
    static std::string format(int64_t value)
    {
        return std::to_string(value);
    }
    static std::string format(double value)
    {
        return real_text(value, 15);
    }
    static std::string format(const std::string &value)
    {
        return value;
    }
    static void parse(const char *text, bool &value)
    {
        value = *text == 't';
    }
    static void parse(const char *text, int64_t &value)
    {
        value = std::strtoll(text, nullptr, 10);
    }
    static void parse(const char *text, std::string &value)
    {
        value = text;
    }
    static void parse(const char *text, double &value)
    {
        value = std::strtod(replaced(text, ".", decimal_point()).c_str(), nullptr);
    }

    const char *name;
};

inline std::string operator+(const std::string &left, const setting<std::string> &right)
{
    return left + right.get();
}
}

struct settings {
    static settings *instance()
    {
        static settings only;
        return &only;
    }

#define TIMEMORY_SETTING(type, name)         \
    static detail::setting<type> name()      \
    {                                        \
        return detail::setting<type>(#name); \
    }
#include "timemory/cxx/settings.def"
#undef TIMEMORY_SETTING
};
}

#endif
