/* Between C++ values and the numbers and arguments of the C interface. */
#ifndef TIMEMORY_CXX_NUMBERS_HPP
#define TIMEMORY_CXX_NUMBERS_HPP

#include <array>
#include <vector>

#include "timemory/bundle.h"
#include "timemory/cxx/meta.hpp"

/* What cudaStream_t and hipStream_t point to. */
struct CUstream_st;
struct ihipStream_t;

namespace tim
{
namespace detail
{
struct no_value {
};

template <class T> constexpr uint32_t number_type()
{
    return std::is_floating_point<T>::value ? TIMEMORY_TYPE_REAL
           : std::is_unsigned<T>::value     ? TIMEMORY_TYPE_UNSIGNED
                                            : TIMEMORY_TYPE_INTEGER;
}

template <class T> T from_number(timemory_number number)
{
    return std::is_floating_point<T>::value ? static_cast<T>(number.real)
                                            : static_cast<T>(number.integer);
}

template <class T> timemory_number to_number(T value)
{
    timemory_number number{};
    if (std::is_floating_point<T>::value)
        number.real = static_cast<double>(value);
    else
        number.integer = static_cast<int64_t>(value);
    return number;
}

/* Calls visit(index, number) for each number in a value. */
template <class Visit> void each_number(no_value &, Visit)
{
}

template <class T, class Visit> void each_number(T &value, Visit visit)
{
    static_assert(std::is_arithmetic<T>::value,
                  "a component's value is void, a number, or a std::pair or std::array of numbers");
    visit(0U, value);
}

template <class First, class Second, class Visit>
void each_number(std::pair<First, Second> &value, Visit visit)
{
    visit(0U, value.first);
    visit(1U, value.second);
}

template <class T, size_t N, class Visit> void each_number(std::array<T, N> &value, Visit visit)
{
    static_assert(N <= TIMEMORY_MAX_VALUES, "a component has at most 64 values");
    for (unsigned i = 0; i < N; i++)
        visit(i, value[i]);
}

template <class T, class Visit> void each_number(std::vector<T> &value, Visit visit)
{
    for (unsigned i = 0; i < value.size(); i++)
        visit(i, value[i]);
}

/* For a component whose settings choose its values. */
template <class Value> void make_room(Value &, size_t)
{
}
template <class T> void make_room(std::vector<T> &value, size_t count)
{
    value.resize(count);
}

template <class Value> void write_numbers(Value value, timemory_number *numbers)
{
    each_number(value, [&](unsigned i, auto number) { numbers[i] = to_number(number); });
}

template <class Value> Value read_numbers(const timemory_number *numbers)
{
    Value value{};
    each_number(value, [&](unsigned i, auto &number) {
        number = from_number<std::decay_t<decltype(number)>>(numbers[i]);
    });
    return value;
}

template <class T, only_if<std::is_arithmetic<T>::value> = 0>
timemory_argument to_argument(T number, rank<2>)
{
    return std::is_floating_point<T>::value ? timemory_real(static_cast<double>(number))
           : std::is_unsigned<T>::value     ? timemory_unsigned(static_cast<uint64_t>(number))
                                            : timemory_integer(static_cast<int64_t>(number));
}

inline timemory_argument to_argument(timemory_merge rule, rank<2>)
{
    return timemory_integer(rule);
}
inline timemory_argument to_argument(std::nullptr_t, rank<2>)
{
    return timemory_pointer(nullptr);
}
template <class T,
          only_if<std::is_same<T, CUstream_st>::value || std::is_same<T, ihipStream_t>::value> = 0>
timemory_argument to_argument(T *stream, rank<2>)
{
    return timemory_stream(stream);
}
inline timemory_argument to_argument(const char *text, rank<2>)
{
    return timemory_text(text);
}

template <class T, only_if<std::is_same<T, std::string>::value> = 0>
timemory_argument to_argument(const T &text, rank<2>)
{
    return timemory_text(text.c_str());
}

template <class T, only_if<std::is_convertible<T *, const void *>::value> = 0>
timemory_argument to_argument(T *pointer, rank<1>)
{
    return timemory_pointer(pointer);
}

/* An object is passed by its address, and a function as a null pointer. */
template <class T> timemory_argument to_argument(const T &object, rank<0>)
{
    const void *address = &reinterpret_cast<const char &>(object);
    return timemory_pointer(std::is_function<std::remove_pointer_t<T>>::value ? nullptr : address);
}

template <class... Arguments>
std::array<timemory_argument, sizeof...(Arguments)> to_arguments(const Arguments &...arguments)
{
    return { { to_argument(arguments, rank<2>{})... } };
}
}
}

#endif
