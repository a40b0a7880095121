/* The functions through which the library runs an object derived from component::base. */
#ifndef TIMEMORY_CXX_HOOKS_HPP
#define TIMEMORY_CXX_HOOKS_HPP

#include <cerrno>
#include <new>

#include "timemory/cxx/base.hpp"
#include "timemory/cxx/options.hpp"

namespace tim
{
namespace sampling
{
/* What a sampler with backtraces passes to sample(). */
using frames = std::array<const void *, 4>;
}

namespace detail
{
namespace call
{
#define TIMEMORY_DEFINE_METHOD_CALL(name) TIMEMORY_DEFINE_CALL(name, self.name(arguments...))
TIMEMORY_DEFINE_METHOD_CALL(start);
TIMEMORY_DEFINE_METHOD_CALL(stop);
TIMEMORY_DEFINE_METHOD_CALL(store);
TIMEMORY_DEFINE_METHOD_CALL(audit);
TIMEMORY_DEFINE_METHOD_CALL(mark_begin);
TIMEMORY_DEFINE_METHOD_CALL(mark_end);
TIMEMORY_DEFINE_METHOD_CALL(sample);
TIMEMORY_DEFINE_METHOD_CALL(measure);
TIMEMORY_DEFINE_METHOD_CALL(set_prefix);
TIMEMORY_DEFINE_METHOD_CALL(set_scope);
#undef TIMEMORY_DEFINE_METHOD_CALL
TIMEMORY_DEFINE_CALL(construct, self = T(arguments...));
}

/* An exception must not unwind through the library. Says whether there was none. */
template <class Work> bool contained(Work work) noexcept
{
#ifdef __cpp_exceptions
    try {
        work();
    } catch (...) {
        return false;
    }
#else
    work();
#endif
    return true;
}

/* An instance's `state`. */
template <class T> struct slot {
    alignas(T) unsigned char bytes[sizeof(T)];
    T *object; /* null if its constructor threw */
    /* C++ arguments cannot go through the library, so a bundle leaves the whole call here. It says
     * whether the object took them. */
    bool (*typed_call)(T &, void *);
    void *closure;
};

template <class T> struct hooks {
    using numbers = typename T::accum_type;
    /* Through this, T's own members cannot hide the base's. */
    using common = component::base<typename T::this_type, typename T::value_type>;

    static slot<T> &slot_of(timemory_instance *self)
    {
        return *static_cast<slot<T> *>(self->state);
    }

    static void create(timemory_instance *self) noexcept
    {
        contained([&] { slot_of(self).object = new (slot_of(self).bytes) T(); });
    }
    static void destroy(timemory_instance *self) noexcept
    {
        run(self, [](T &object) { object.~T(); });
    }

    /* The library's totals are the truth: it resets and combines them. */
    static void refresh(timemory_instance *self)
    {
        if (common *object = slot_of(self).object) {
            object->accum = read_numbers<numbers>(self->total);
            object->laps = static_cast<int64_t>(self->laps);
            object->is_running = self->running;
        }
    }

    static void start(timemory_instance *self) noexcept
    {
        refresh(self);
        run(self, [&](common &object) {
            object.value = numbers{};
            if (is_extreme())
                object.accum = numbers{};
        });
        tell_place(self);
        operate<call::start>(self);
    }

    static void tell_place(timemory_instance *self) noexcept
    {
        run(self, [&](T &object) {
            scope::config where(self->scope & TIMEMORY_SCOPE_FLAT,
                                self->scope & TIMEMORY_SCOPE_TIMELINE);
            try_call(call::set_prefix{}, object, self->label);
            try_call(call::set_scope{}, object, where);
        });
    }

    static void stop(timemory_instance *self) noexcept
    {
        operate<call::stop>(self);
        run(self, [&](T &object) {
            write_numbers(lap_of(object, self->total), self->value);
            add_secondary_rows(object, self, rank<1>{});
        });
    }

    /* For a lap that the library has worked out from record(). */
    static void tell_lap(timemory_instance *self) noexcept
    {
        run(self, [&](T &object) {
            static_cast<common &>(object).value = read_numbers<numbers>(self->value);
            add_secondary_rows(object, self, rank<1>{});
        });
    }

    template <class Call> static void operate(timemory_instance *self) noexcept
    {
        run(self, [&](T &object) { invoke<Call>(object, self); });
    }

    /* The library makes `value` the total, which must survive a call that is not for T. */
    template <class Call> static void take_reading(timemory_instance *self) noexcept
    {
        write_numbers(read_numbers<numbers>(self->total), self->value);
        run(self, [&](T &object) {
            if (invoke<Call>(object, self))
                write_numbers(static_cast<common &>(object).value, self->value);
        });
    }

    template <class Own = T>
    static auto recorder(rank<1>)
        -> decltype(void(numbers(std::declval<Own &>().record())), timemory_hook())
    {
        return [](timemory_instance *self) noexcept {
            run(self, [&](Own &object) { write_numbers(numbers(object.record()), self->result); });
        };
    }
    static timemory_hook recorder(rank<0>)
    {
        return nullptr;
    }

private:
    template <class Call> static bool invoke(T &object, timemory_instance *self)
    {
        const slot<T> &state = slot_of(self);
        return state.typed_call ? state.typed_call(object, state.closure)
                                : offer_frames(Call{}, object, self) || try_call(Call{}, object);
    }
    static bool offer_frames(call::sample, T &object, const timemory_instance *self)
    {
        sampling::frames frames;
        if (self->argument_count != frames.size())
            return false;
        for (size_t i = 0; i < frames.size(); i++) {
            if (self->arguments[i].type != TIMEMORY_TYPE_POINTER)
                return false;
            frames[i] = self->arguments[i].as.pointer;
        }
        return try_call(call::sample{}, object, frames);
    }
    template <class Call> static bool offer_frames(Call, T &, const timemory_instance *)
    {
        return false;
    }

    template <class Work> static void run(timemory_instance *self, Work work) noexcept
    {
        T *object = slot_of(self).object;
        if (!object || !contained([&] { work(*object); }))
            self->error = -ECANCELED;
    }

    /* A lap is what it added to `accum`; `value` may well hold an absolute reading by now. */
    static numbers lap_of(T &object, const timemory_number *before)
    {
        numbers lap = static_cast<common &>(object).accum;
        bool changed = false;
        each_number(lap, [&](unsigned i, auto &number) {
            auto earlier = from_number<std::decay_t<decltype(number)>>(before[i]);
            if (!is_extreme())
                number -= earlier;
            changed |= number != 0;
        });
        return changed || !shows_value(object, rank<1>{}) ? lap
                                                          : static_cast<common &>(object).value;
    }
    /* No difference of extremes gives a lap, so each of these starts from zero. */
    static constexpr bool is_extreme()
    {
        return trait::merge_rule<T>::value == TIMEMORY_MERGE_MAX ||
               trait::merge_rule<T>::value == TIMEMORY_MERGE_MIN;
    }

    /* Some components never use `accum`, and their get() returns `value`. */
    template <class Own>
    static auto shows_value(Own &object, rank<1>) -> decltype(bool(object.get() != object.get()))
    {
        numbers &value = static_cast<common &>(object).value;
        const std::decay_t<decltype(object.get())> with = object.get(); /* NOLINT(performance-*) */
        numbers kept = std::exchange(value, numbers{});
        bool differs = with != object.get();
        value = kept;
        return differs;
    }
    static bool shows_value(T &, rank<0>)
    {
        return false;
    }

    template <class Own>
    static auto add_secondary_rows(Own &object, timemory_instance *self, rank<1>)
        -> decltype(void(object.get_secondary()))
    {
        for (const auto &entry : object.get_secondary()) {
            timemory_instance *row =
                timemory_instance_secondary(self, join("", entry.first).c_str());
            numbers amount = entry.second;
            if (row)
                each_number(amount, [&](unsigned i, auto number) {
                    row->value[i] =
                        to_number(number + from_number<decltype(number)>(row->value[i]));
                });
        }
    }
    static void add_secondary_rows(T &, timemory_instance *, rank<0>)
    {
    }
};
}
}

#endif
