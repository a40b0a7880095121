/* The typed wrappers of tim::component::gotcha. */
#ifndef TIMEMORY_CXX_GOTCHA_CALL_HPP
#define TIMEMORY_CXX_GOTCHA_CALL_HPP

#include "timemory/cxx/bundle_kinds.hpp"
#include "timemory/gotcha.h"

namespace tim
{
namespace component
{
/* An audit function may take this before its other parameters. */
struct gotcha_data {
    std::string wrap_id; /* the symbol */
    std::string tool_id; /* the label */
};

/* While one exists, its thread's calls are not wrapped. */
struct gotcha_suppression {
    gotcha_suppression()
    {
        timemory_gotcha_suppress(true);
    }
    ~gotcha_suppression()
    {
        timemory_gotcha_suppress(false);
    }
    gotcha_suppression(const gotcha_suppression &) = delete;
    gotcha_suppression &operator=(const gotcha_suppression &) = delete;
};
}

namespace detail
{
/* Work that is no part of the wrapped call, which must not notice it. */
template <class Work> void unseen(Work work)
{
    component::gotcha_suppression suppressed;
    int saved_errno = errno;
    contained(work);
    errno = saved_errno;
}

struct intercepted : timemory_gotcha_call {
    explicit intercepted(timemory_gotcha_slot *slot) : wanted(timemory_gotcha_enter(this, slot))
    {
    }
    ~intercepted()
    {
        timemory_gotcha_leave(this);
    }
    intercepted(const intercepted &) = delete;
    intercepted &operator=(const intercepted &) = delete;

    bool wanted;
};

/* The strings are made only for a member that takes them. */
struct audit_member {
    template <class T, class... Values,
              only_if<can_call<call::audit, T, const component::gotcha_data, Values...>::value> = 0>
    void operator()(T &member, const timemory_gotcha_call &call, Values &...values) const
    {
        const component::gotcha_data names{ call.symbol, call.label };
        member.audit(names, values...);
    }
    template <
        class T, class... Values,
        only_if<!can_call<call::audit, T, const component::gotcha_data, Values...>::value> = 0>
    void operator()(T &member, const timemory_gotcha_call &, Values &...values) const
    {
        try_call(call::audit{}, member, values...);
    }
};

/* A call's bundle, which an exception from the function stops too. */
template <class Bundle> class audited
{
public:
    template <class... Values>
    explicit audited(timemory_gotcha_call &entered, Values &...values) : call(entered)
    {
        unseen([&] {
            bundle = new (bytes) Bundle(call.label, quirk::explicit_start{});
            bundle->construct(values...).start();
            show(members{}, TIMEMORY_AUDIT_INCOMING, audit::incoming{}, values...);
        });
    }
    template <class... Values> void finish(Values &...values)
    {
        if (bundle)
            unseen([&] { show(members{}, TIMEMORY_AUDIT_OUTGOING, audit::outgoing{}, values...); });
    }
    ~audited()
    {
        if (bundle)
            unseen([&] { bundle->~Bundle(); });
    }
    audited(const audited &) = delete;
    audited &operator=(const audited &) = delete;

private:
    using members = typename flatten<0, type_list<>, Bundle>::members;

    template <class... Members, class Direction, class... Values>
    void show(type_list<Members...>, int number, Direction direction, Values &...values)
    {
        timemory_bundle *handle = bundle->c_bundle();
        auto list = to_arguments(number, call.symbol, call.label, values...);
        with_typed_call<audit_member, typename Members::type...>(
            handle,
            [&](const timemory_argument *, size_t) {
                timemory_bundle_apply(handle, TIMEMORY_AUDIT, list.data(), list.size());
            },
            call, direction, values...);
    }

    timemory_gotcha_call &call;
    Bundle *bundle = nullptr;
    alignas(Bundle) unsigned char bytes[sizeof(Bundle)];
};

/* The library has an inlined path for wall_clock alone, and keeps such a bundle itself. */
struct librarys_bundle {
};
template <> class audited<librarys_bundle>
{
public:
    template <class... Values> explicit audited(timemory_gotcha_call &call, Values &...)
    {
        timemory_gotcha_audit(&call, TIMEMORY_AUDIT_INCOMING, nullptr, 0);
    }
    template <class... Values> void finish(Values &...)
    {
    }
};

template <class Result, class... Arguments> struct signature {
    using pointer = Result (*)(Arguments...);

    template <class Bundle, timemory_gotcha_slot *(*Slot)()>
    static Result wrap(Arguments... arguments)
    {
        intercepted call(Slot());
        auto original = [&]() -> Result {
            return reinterpret_cast<pointer>(call.original)(std::forward<Arguments>(arguments)...);
        };
        if (!call.wanted)
            return original();
        audited<Bundle> measured(call, static_cast<const Arguments &>(arguments)...);
        return finish(measured, original, static_cast<Result (*)()>(nullptr));
    }

    template <class Replacement, timemory_gotcha_slot *(*Slot)()>
    static Result replace(Arguments... arguments)
    {
        intercepted call(Slot());
        if (call.wanted)
            return static_cast<Result>(Replacement()(std::forward<Arguments>(arguments)...));
        return reinterpret_cast<pointer>(call.original)(std::forward<Arguments>(arguments)...);
    }

private:
    template <class Measured, class Original, class Value>
    static Value finish(Measured &measured, Original &original, Value (*)())
    {
        Value result = original();
        measured.finish(static_cast<const Value &>(result));
        return result;
    }
    template <class Measured, class Original, class Value>
    static Value &&finish(Measured &measured, Original &original, Value && (*) ())
    {
        Value &&result = original();
        measured.finish(static_cast<const Value &>(result));
        return std::move(result);
    }
    template <class Measured, class Original>
    static void finish(Measured &measured, Original &original, void (*)())
    {
        original();
        measured.finish();
    }
};

/* A member function takes its object first. A variadic function has no signature here. */
template <class Result, class... Arguments>
signature<Result, Arguments...> signature_of(Result (*)(Arguments...));
template <class Result, class Class, class... Arguments>
signature<Result, Class *, Arguments...> signature_of(Result (Class::*)(Arguments...));
template <class Result, class Class, class... Arguments>
signature<Result, const Class *, Arguments...> signature_of(Result (Class::*)(Arguments...) const);

template <class Pointer> const void *code_of(Pointer function)
{
    const void *address;
    std::memcpy(&address, &function, sizeof address);
    return address;
}
}
}

#endif
