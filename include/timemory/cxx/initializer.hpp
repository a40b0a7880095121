/* The callback that selects members for each new bundle of one type. It is assigned like a
 * std::function, whose header alone would take much of the compile time that we allow ourselves. */
#ifndef TIMEMORY_CXX_INITIALIZER_HPP
#define TIMEMORY_CXX_INITIALIZER_HPP

#include "timemory/cxx/meta.hpp"

namespace tim
{
namespace detail
{
/* Not to be assigned while other threads make such bundles. */
template <class Bundle> class initializer
{
public:
    static initializer &instance()
    {
        static initializer only;
        return only;
    }
    static bool is_in_use()
    {
        return instance().current != nullptr;
    }
    static void run(Bundle &bundle)
    {
        instance()(bundle);
    }

    void operator()(Bundle &bundle) const
    {
        if (current)
            current->run(bundle);
    }
    template <class Function> initializer &operator=(Function function)
    {
        delete std::exchange(current, new holder<Function>(std::move(function)));
        return *this;
    }
    initializer &operator=(std::nullptr_t)
    {
        delete std::exchange(current, nullptr);
        return *this;
    }
    initializer(const initializer &) = delete;
    initializer &operator=(const initializer &) = delete;

private:
    constexpr initializer() = default;

    struct callback {
        virtual ~callback() = default;
        virtual void run(Bundle &bundle) = 0;
    };
    template <class Function> struct holder : callback {
        explicit holder(Function given) : function(std::move(given))
        {
        }
        void run(Bundle &bundle) override
        {
            function(bundle);
        }
        Function function;
    };

    callback *current = nullptr;
};
}
}

#endif
