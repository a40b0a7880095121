/* Components chosen at run time, by name or by number. */
#ifndef TIMEMORY_CXX_SELECTION_HPP
#define TIMEMORY_CXX_SELECTION_HPP

#include <cstring>

#include "timemory/component.h"
#include "timemory/cxx/meta.hpp"

namespace tim
{
namespace detail
{
struct selection {
    selection(const char *list) : names(list ? list : "")
    {
    }
    selection(std::string list) : names(std::move(list))
    {
    }
    selection(std::initializer_list<int> numbers)
    {
        add_all(numbers);
    }
    selection(int count, const int *numbers)
    {
        for (int i = 0; numbers && i < count && numbers[i] != TIMEMORY_COMPONENTS_END; i++)
            add(numbers[i]);
    }
    /* Of enumerators or of names. */
    template <class Container, class = decltype(std::declval<const Container &>().begin())>
    selection(const Container &items)
    {
        add_all(items);
    }

    /* Calls visit(name, is_known) for each, with aliases resolved. */
    template <class Visit> void each(Visit visit) const
    {
        const char *separators = ",;: \t\"'";
        for (const char *at = names.c_str(); *(at += std::strspn(at, separators));) {
            std::string word(at, std::strcspn(at, separators));
            const timemory_component *found = timemory_component_find(word.c_str());
            visit(found ? found->name : word.c_str(), found != nullptr);
            at += word.size();
        }
    }

    std::string names;

private:
    template <class Container> void add_all(const Container &items)
    {
        for (const auto &item : items)
            add(item);
    }
    void add(const std::string &name)
    {
        names += name + ' ';
    }
    void add(int number)
    {
        if (number == TIMEMORY_USER_LIST_BUNDLE_idx || number == TIMEMORY_USER_TUPLE_BUNDLE_idx)
            number = TIMEMORY_USER_GLOBAL_BUNDLE_idx;
        const timemory_component *known = timemory_component_next(nullptr);
        while (known && known->enumerator != number)
            known = timemory_component_next(known);
        if (known)
            add(known->name);
    }
};
}

/* For tim::initialize and tim::configure, which also take the names themselves. */
inline detail::selection enumerate_components(detail::selection chosen)
{
    return chosen;
}
}

#endif
