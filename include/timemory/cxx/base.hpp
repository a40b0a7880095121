/* What a program's own components derive from. */
#ifndef TIMEMORY_CXX_BASE_HPP
#define TIMEMORY_CXX_BASE_HPP

#include "timemory/cxx/numbers.hpp"
#include "timemory/cxx/traits.hpp"
#include "timemory/cxx/units.hpp"

namespace tim
{
namespace detail
{
TIMEMORY_DEFINE_QUERY(std::string, name_of_value, join("_", T::label(), i), T::label_array()[i])
TIMEMORY_DEFINE_QUERY(std::string, unit_of_value, T::get_display_unit(), T::display_unit_array()[i])
TIMEMORY_DEFINE_QUERY(double, size_of_unit, double(T::get_unit()), double(T::unit_array()[i]))
}

namespace component
{
/* T hides the functions that it wants otherwise, and adds the operations that it needs. */
template <class T, class Value = int64_t> struct base : concepts::component {
    using this_type = T;
    using base_type = base;
    using value_type = Value;
    using accum_type = std::conditional_t<std::is_void<Value>::value, detail::no_value, Value>;

    static std::string label()
    {
        return detail::unqualified_name<T>();
    }
    static std::string description()
    {
        return T::label();
    }
    static int64_t unit()
    {
        return 1;
    }
    static std::string display_unit()
    {
        return "";
    }

    static std::string get_label()
    {
        return T::label();
    }
    static std::string get_description()
    {
        return T::description();
    }
    /* With the unit settings applied. */
    static int64_t get_unit()
    {
        return shown_unit().size;
    }
    static std::string get_display_unit()
    {
        return shown_unit().name;
    }

    const accum_type &load() const
    {
        return accum;
    }
    const accum_type &get_value() const
    {
        return value;
    }
    const accum_type &get_accum() const
    {
        return accum;
    }
    int64_t get_laps() const
    {
        return laps;
    }
    bool get_is_running() const
    {
        return is_running;
    }
    void set_started()
    {
        is_running = true;
    }
    void set_stopped()
    {
        is_running = false;
    }
    void reset()
    {
        value = accum = accum_type{};
        laps = 0;
    }

    template <class Char>
    friend std::basic_ostream<Char> &operator<<(std::basic_ostream<Char> &out, const base &self)
    {
        accum_type total = self.accum;
        detail::each_number(total, [&](unsigned i, auto number) {
            detail::rank<1> best;
            std::string unit = detail::unit_of_value<T>(best, i);
            out << (i ? ", " : "") << static_cast<double>(number) / detail::size_of_unit<T>(best, i)
                << ' ' << unit << (unit.empty() ? "" : " ")
                << (std::is_arithmetic<Value>::value ? T::label()
                                                     : detail::name_of_value<T>(best, i));
        });
        return std::is_void<Value>::value ? out << T::label() : out;
    }

    accum_type value{};
    accum_type accum{};
    int64_t laps = 0;
    bool is_running = false;

private:
    static detail::named_unit shown_unit()
    {
        if (trait::uses_timing_units<T>::value)
            return detail::timing_unit();
        if (trait::uses_memory_units<T>::value)
            return detail::memory_unit();
        return { T::display_unit(), static_cast<int64_t>(T::unit()) };
    }
};
}
}

#endif
