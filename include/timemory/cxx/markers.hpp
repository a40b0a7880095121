/* Macros that measure from where they stand to the end of the block. Each takes a bundle type and
 * the parts of a label: "text" if BLANK, "function/text" if BASIC, or "function@file:line/text". */
#ifndef TIMEMORY_CXX_MARKERS_HPP
#define TIMEMORY_CXX_MARKERS_HPP

#include "timemory/cxx/bundle_kinds.hpp"

namespace tim
{
namespace detail
{
template <class T> using if_c_string = only_if<std::is_convertible<const T &, const char *>::value>;

struct blank_site {
    template <class Use, class Text, if_c_string<Text> = 0>
    void with_label(Use use, const Text &text) const
    {
        use(text);
    }
    template <class Use, class... Parts> void with_label(Use use, const Parts &...parts) const
    {
        use(join("", parts...).c_str());
    }
};

/* Static. It keeps its first label, and uses that for as long as the text is the same. */
struct named_site {
    struct label {
        std::string text;
        std::string whole;
    };

    template <class Use, class Text, if_c_string<Text> = 0>
    void with_label(Use use, const Text &part)
    {
        const char *text = part;
        const label *known = __atomic_load_n(&first, __ATOMIC_ACQUIRE);
        if (known && text && std::strcmp(text, known->text.c_str()) == 0)
            use(known->whole.c_str());
        else
            use(make(join("", text)).c_str());
    }
    template <class Use, class... Parts> void with_label(Use use, const Parts &...parts)
    {
        use(make(join("", parts...)).c_str());
    }

    std::string make(const std::string &text)
    {
        const char *slash = file ? std::strrchr(file, '/') : nullptr;
        std::string whole =
            file ? join("", function, '@', slash ? slash + 1 : file, ':', line) : function;
        if (!text.empty())
            whole += '/' + text;
        const label *none = nullptr;
        if (!__atomic_load_n(&first, __ATOMIC_RELAXED)) {
            const label *made = new label{ text, whole };
            if (!__atomic_compare_exchange_n(&first, &none, made, false, __ATOMIC_RELEASE,
                                             __ATOMIC_RELAXED))
                delete made;
        }
        return whole;
    }

    const char *function;
    const char *file; /* null for a basic label */
    int line;
    const label *first;
};

template <class Bundle> using scoped = typename Bundle::auto_type;
template <class Bundle, class... Parts> bool mention(const Parts &...)
{
    return true;
}
}
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `type` is a type */
#ifdef TIMEMORY_DISABLED
/* Checked by the compiler, but not evaluated. */
#define TIMEMORY_CONDITIONAL_BLANK_MARKER(condition, type, ...) \
    static_cast<void>(false && ::tim::detail::mention<type>(condition, __VA_ARGS__))
#define TIMEMORY_MARKER_IN(file, number, condition, type, ...) \
    TIMEMORY_CONDITIONAL_BLANK_MARKER(condition, type, __VA_ARGS__)
#else
#define TIMEMORY_CONDITIONAL_BLANK_MARKER(condition, type, ...)                             \
    ::tim::detail::scoped<type> TIMEMORY_JOIN_NAMES(timemory_marker_, __COUNTER__)(         \
        ::tim::detail::marker{ static_cast<bool>(condition) }, ::tim::detail::blank_site{}, \
        __VA_ARGS__)
#define TIMEMORY_MARKER_IN(file, number, condition, type, ...)                 \
    static ::tim::detail::named_site TIMEMORY_JOIN_NAMES(                      \
        timemory_site_, number){ __func__, file, __LINE__, nullptr };          \
    ::tim::detail::scoped<type> TIMEMORY_JOIN_NAMES(timemory_marker_, number)( \
        ::tim::detail::marker{ static_cast<bool>(condition) },                 \
        TIMEMORY_JOIN_NAMES(timemory_site_, number), __VA_ARGS__)
#endif

#define TIMEMORY_CONDITIONAL_BASIC_MARKER(condition, type, ...) \
    TIMEMORY_MARKER_IN(nullptr, __COUNTER__, condition, type, __VA_ARGS__)
#define TIMEMORY_CONDITIONAL_MARKER(condition, type, ...) \
    TIMEMORY_MARKER_IN(__FILE__, __COUNTER__, condition, type, __VA_ARGS__)

#define TIMEMORY_BLANK_MARKER(type, ...) TIMEMORY_CONDITIONAL_BLANK_MARKER(true, type, __VA_ARGS__)
#define TIMEMORY_BASIC_MARKER(type, ...) TIMEMORY_CONDITIONAL_BASIC_MARKER(true, type, __VA_ARGS__)
#define TIMEMORY_MARKER(type, ...) TIMEMORY_CONDITIONAL_MARKER(true, type, __VA_ARGS__)
/* NOLINTEND(bugprone-macro-parentheses) */

#define TIMEMORY_BLANK_AUTO_TIMER(...) TIMEMORY_BLANK_MARKER(::tim::auto_timer, __VA_ARGS__)
#define TIMEMORY_BASIC_AUTO_TIMER(...) TIMEMORY_BASIC_MARKER(::tim::auto_timer, __VA_ARGS__)
#define TIMEMORY_AUTO_TIMER(...) TIMEMORY_MARKER(::tim::auto_timer, __VA_ARGS__)

#endif
