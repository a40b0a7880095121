/* The template tools that the other headers share. */
#ifndef TIMEMORY_CXX_META_HPP
#define TIMEMORY_CXX_META_HPP

#include <cstdint>
#include <initializer_list>
#include <string>
#include <utility>

#include "timemory/api.hpp"

/* Evaluates an expression for each element of its pack, in order. */
#define TIMEMORY_FOR_PACK(...) \
    static_cast<void>(std::initializer_list<int>{ 0, (static_cast<void>(__VA_ARGS__), 0)... })

/* Defines a function object that can be called just when the expression, in `self` and
 * `arguments`, is valid. */
#define TIMEMORY_DEFINE_CALL(name, ...)                                                  \
    struct name {                                                                        \
        template <class T, class... Arguments>                                           \
        auto operator()(T &self, Arguments &...arguments) const -> decltype(__VA_ARGS__) \
        {                                                                                \
            return __VA_ARGS__;                                                          \
        }                                                                                \
    }

/* `name`<T>(rank<1>{}, ...) is the expression where T supports it, and otherwise the fallback. */
#define TIMEMORY_DEFINE_QUERY(result, name, fallback, ...)                                       \
    template <class T> auto name(rank<1>, unsigned i = 0)->decltype(void(__VA_ARGS__), result()) \
    {                                                                                            \
        return static_cast<void>(i), __VA_ARGS__;                                                \
    }                                                                                            \
    template <class T> result name(rank<0>, unsigned i = 0)                                      \
    {                                                                                            \
        return static_cast<void>(i), fallback;                                                   \
    }

namespace tim
{
namespace detail
{
template <bool Value> using flag = std::integral_constant<bool, Value>;
template <bool Condition> using only_if = std::enable_if_t<Condition, int>;

/* Among overloads, the highest rank that is valid wins. */
template <int N> struct rank : rank<N - 1> {
};
template <> struct rank<0> {
};

constexpr unsigned any_bits(std::initializer_list<unsigned> all)
{
    unsigned bits = 0;
    for (unsigned one : all)
        bits |= one;
    return bits;
}

template <class Function, class... Arguments>
auto test_call(rank<1>)
    -> decltype(void(std::declval<Function &>()(std::declval<Arguments &>()...)), true_type{});
template <class...> false_type test_call(rank<0>);
template <class Function, class... Arguments>
using can_call = decltype(test_call<Function, Arguments...>(rank<1>{}));

/* Calls it if it takes these arguments, and says whether it did. */
template <class Function, class... Arguments, only_if<can_call<Function, Arguments...>::value> = 0>
bool try_call(Function function, Arguments &...arguments)
{
    static_cast<void>(function(arguments...));
    return true;
}

template <class Function, class... Arguments, only_if<!can_call<Function, Arguments...>::value> = 0>
bool try_call(Function, Arguments &...)
{
    return false;
}

/* Letters, digits and '_', with one '_' for each run of anything else. */
inline std::string plain_name(const std::string &text)
{
    std::string name;
    for (char letter : text) {
        char lower = static_cast<char>(letter | ' ');
        if ((lower >= 'a' && lower <= 'z') || (letter >= '0' && letter <= '9') || letter == '_')
            name += letter;
        else if (!name.empty() && name.back() != '_')
            name += '_';
    }
    return name;
}

inline uintptr_t hash_of(const std::string &text)
{
    uintptr_t hash = 0;
    for (char letter : text)
        hash = hash * 131 + static_cast<unsigned char>(letter);
    return hash;
}

/* Unlike typeid, this needs neither RTTI nor a complete type. */
template <class T> const char *signature_with()
{
    return __PRETTY_FUNCTION__;
}

template <class T> std::string type_name()
{
    std::string text = signature_with<T>();
    size_t start = text.find("T = ") + 4;
    return text.substr(start, text.size() - 1 - start);
}

template <class T> std::string unqualified_name()
{
    std::string name = type_name<T>();
    size_t colon = name.rfind(':', name.find('<'));
    return plain_name(colon == std::string::npos ? name : name.substr(colon + 1));
}

template <class Tag> std::string tag_name()
{
    std::string name = type_name<Tag>();
    return name.compare(0, 5, "tim::") == 0 && name.find('<') == std::string::npos
               ? name.substr(5)
               : plain_name(name);
}
}
}

#endif
