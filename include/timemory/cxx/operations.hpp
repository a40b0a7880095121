/* Carries a bundle's operation, with its C++ arguments, to the members that can take them. */
#ifndef TIMEMORY_CXX_OPERATIONS_HPP
#define TIMEMORY_CXX_OPERATIONS_HPP

#include "timemory/cxx/data_tracker.hpp"

namespace tim
{
namespace detail
{
/* Calls visit(instance, hooks<T>()) if T is derived from component::base and is in the bundle. */
template <class T, class Visit, only_if<is_own<T>::value> = 0>
void if_own(timemory_bundle *bundle, Visit visit)
{
    if (timemory_instance *self = timemory_bundle_member(bundle, name_of<T>()))
        visit(self, hooks<T>());
}

template <class T, class Visit, only_if<!is_own<T>::value> = 0>
void if_own(timemory_bundle *, Visit)
{
}

template <class T> void refresh(timemory_bundle *bundle)
{
    if_own<T>(bundle, [](timemory_instance *self, auto own) { own.refresh(self); });
}

/* Has the member's next hook call this function, or with null the plain method again. */
template <class T, class Function> void leave_call(timemory_bundle *bundle, Function *function)
{
    if_own<T>(bundle, [&](timemory_instance *self, auto own) {
        own.slot_of(self).closure = function;
        own.slot_of(self).typed_call = nullptr;
        if (function)
            own.slot_of(self).typed_call = [](auto &object, void *closure) {
                return (*static_cast<Function *>(closure))(object);
            };
    });
}

template <class Call, class... Components, class Run, class... Arguments>
void with_typed_call(timemory_bundle *bundle, Run run, Arguments &...arguments)
{
    auto typed = [&](auto &object) {
        /* A member starts and stops even if it has no use for the arguments. */
        bool always =
            std::is_same<Call, call::start>::value || std::is_same<Call, call::stop>::value;
        return try_call(Call{}, object, arguments...) || (always && try_call(Call{}, object));
    };
    auto list = to_arguments(arguments...);
    if (sizeof...(Arguments) > 0)
        TIMEMORY_FOR_PACK(leave_call<Components>(bundle, &typed));
    run(list.data(), list.size());
    if (sizeof...(Arguments) > 0)
        TIMEMORY_FOR_PACK(leave_call<Components, decltype(typed)>(bundle, nullptr));
    static_cast<void>(bundle), static_cast<void>(typed);
}

/* The library's trackers cannot call a C++ function, so store(f, number) is worked out here. */
template <
    class Combine, class Number,
    only_if<std::is_arithmetic<Number>::value && can_call<Combine, Number, Number>::value> = 0>
void combine_into_trackers(timemory_bundle *bundle, const char *only, int operation, rank<1>,
                           Combine &combine, Number &number)
{
    if (operation != TIMEMORY_STORE && operation != TIMEMORY_MARK_END)
        return;
    timemory_instance *chosen = only ? timemory_bundle_member(bundle, only) : nullptr;
    if (!only)
        each_tracker_for<std::remove_cv_t<Number>>(bundle, [&](timemory_instance *tracker) {
            track(tracker, operation, combine, number);
        });
    else if (chosen && chosen->component->flags & TIMEMORY_TRACKS_DATA)
        track(chosen, operation, combine, number);
}

template <class... Arguments>
void combine_into_trackers(timemory_bundle *, const char *, int, rank<0>, Arguments &...)
{
}

template <class Call, class... Members, class... Arguments>
void operate(timemory_bundle *bundle, int operation, type_list<Members...>, rank<0>,
             Arguments &...arguments)
{
    with_typed_call<Call, typename Members::type...>(
        bundle,
        [&](const timemory_argument *list, size_t count) {
            timemory_bundle_apply(bundle, operation, list, count);
        },
        arguments...);
    combine_into_trackers(bundle, nullptr, operation, rank<1>{}, arguments...);
}

template <class Call, class Members, class... Chosen, class... Arguments>
void operate(timemory_bundle *bundle, int operation, Members, rank<1>,
             mpl::piecewise_select<Chosen...>, Arguments &...arguments)
{
    with_typed_call<Call, Chosen...>(
        bundle,
        [&](const timemory_argument *list, size_t count) {
            for (const char *name : { name_of<Chosen>()... }) {
                timemory_instance_apply(timemory_bundle_member(bundle, name), operation, list,
                                        count);
                combine_into_trackers(bundle, name, operation, rank<1>{}, arguments...);
            }
        },
        arguments...);
}
}
}

#endif
