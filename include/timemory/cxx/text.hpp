/* Streams the parts of a label together, without the compile time of <sstream>. */
#ifndef TIMEMORY_CXX_TEXT_HPP
#define TIMEMORY_CXX_TEXT_HPP

#include <cstdio>
#include <iosfwd>

#include "timemory/cxx/meta.hpp"

namespace tim
{
namespace detail
{
/* What the C library's locale has in place of the decimal point. */
inline std::string decimal_point()
{
    char half[16];
    int length = std::snprintf(half, sizeof half, "%.1f", 0.5);
    return std::string(half + 1, half + length - 1);
}

inline std::string replaced(std::string text, const std::string &from, const std::string &to)
{
    size_t at = text.find(from);
    return at == std::string::npos ? text : text.replace(at, from.size(), to);
}

inline std::string real_text(double number, int digits)
{
    char text[48];
    std::snprintf(text, sizeof text, "%.*g", digits, number);
    return replaced(text, decimal_point(), ".");
}

inline void append(std::string &text, const char *part, rank<2>)
{
    text += part ? part : "(null)";
}

template <class T, only_if<std::is_same<T, std::string>::value || std::is_same<T, char>::value> = 0>
void append(std::string &text, const T &part, rank<2>)
{
    text += part;
}

template <class T, only_if<std::is_integral<T>::value && (sizeof(T) > 1)> = 0>
void append(std::string &text, T part, rank<1>)
{
    text += std::to_string(part);
}

template <class T, only_if<std::is_floating_point<T>::value || std::is_same<T, bool>::value> = 0>
void append(std::string &text, T part, rank<1>)
{
    text += real_text(static_cast<double>(part), 6);
}

/* Any other type needs <ostream>, which whoever defines its operator<< has included. */
template <class T, class Char = char> void append(std::string &text, const T &part, rank<0>)
{
    struct buffer : std::basic_streambuf<Char> {
        std::string *target = nullptr;
        int overflow(int letter) override
        {
            *target += static_cast<char>(letter);
            return 0;
        }
    } into;
    into.target = &text;
    std::basic_ostream<Char> stream(&into);
    stream << part;
}

template <class... Parts> std::string join(const char *separator, const Parts &...parts)
{
    std::string text;
    const char *before = "";
    TIMEMORY_FOR_PACK(text += std::exchange(before, separator), append(text, parts, rank<2>{}));
    return text;
}
}
}

#define TIMEMORY_JOIN(separator, ...) \
    ::tim::detail::join(::tim::detail::join("", separator).c_str(), __VA_ARGS__)

#endif
