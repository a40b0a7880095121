/* What a bundle's template arguments amount to. */
#ifndef TIMEMORY_CXX_MEMBERS_HPP
#define TIMEMORY_CXX_MEMBERS_HPP

#include "timemory/cxx/registration.hpp"

namespace tim
{
namespace detail
{
template <class Tag, class... Listed> class bundle;
template <unsigned Bits, class Tag, class... Listed> class preset_bundle;

template <class T, bool Optional> struct member {
    using type = T;
    static constexpr bool optional = Optional;
};

/* A pointer makes a member optional, lists and bundles give theirs, and quirks give bits. */
template <unsigned Bits, class Found, class... Rest> struct flatten {
    using members = Found;
    static constexpr unsigned bits = Bits;
};

template <unsigned Bits, class Found, class Next, bool Optional, class Rest, class = void>
struct take;

template <unsigned Bits, class Found, class Next, class... Rest>
struct flatten<Bits, Found, Next, Rest...> : take<Bits, Found, Next, false, type_list<Rest...>> {
};

template <class T> struct parts_of {
};
template <class... Listed> struct parts_of<type_list<Listed...>> {
    using type = type_list<Listed...>;
};
template <class Tag, class... Listed>
struct parts_of<bundle<Tag, Listed...>> : parts_of<type_list<Listed...>> {
};
template <unsigned Bits, class Tag, class... Listed>
struct parts_of<preset_bundle<Bits, Tag, Listed...>> : parts_of<type_list<Listed...>> {
};

template <unsigned Bits, class Found, class Parts, bool Optional, class... Rest> struct splice;
template <unsigned Bits, class Found, class... Parts, bool Optional, class... Rest>
struct splice<Bits, Found, type_list<Parts...>, Optional, Rest...>
    : flatten<Bits, Found, std::conditional_t<Optional, Parts *, Parts>..., Rest...> {
};

template <unsigned Bits, class Found, class Next, bool Optional, class... Rest>
struct take<Bits, Found, Next, Optional, type_list<Rest...>,
            decltype(void(typename parts_of<Next>::type()))>
    : splice<Bits, Found, typename parts_of<Next>::type, Optional, Rest...> {
};

template <unsigned Bits, class Found, class Next, bool Optional, class... Rest>
struct take<Bits, Found, Next, Optional, type_list<Rest...>,
            std::enable_if_t<std::is_pointer<Next>::value>>
    : take<Bits, Found, std::remove_pointer_t<Next>, true, type_list<Rest...>> {
};

template <unsigned Bits, class Found, class Next, bool Optional, class... Rest>
struct take<Bits, Found, Next, Optional, type_list<Rest...>,
            std::enable_if_t<std::is_convertible<Next *, option *>::value>>
    : flatten<Bits | Next::bits, Found, Rest...> {
};

template <unsigned Bits, class... Found, class Next, bool Optional, class... Rest>
struct take<Bits, type_list<Found...>, Next, Optional, type_list<Rest...>,
            std::enable_if_t<is_component<Next>::value>>
    : flatten<
          Bits,
          std::conditional_t<any_bits({ std::is_same<typename Found::type, Next>::value... }) != 0,
                             type_list<Found...>, type_list<Found..., member<Next, Optional>>>,
          Rest...> {
};

template <class... Members> constexpr bool has_optional(type_list<Members...>)
{
    return any_bits({ Members::optional... });
}

template <class T, bool Optional, class... Members> constexpr bool has_member(type_list<Members...>)
{
    return any_bits({ std::is_same<Members, member<T, Optional>>::value... });
}

/* The library's types for one list of members, one for each combination of options. */
class bundle_types
{
public:
    template <class... Members>
    bundle_types(std::string tag_text, type_list<Members...>)
        : names(join(" ", "", (Members::optional ? "" : name_of<typename Members::type>())...)),
          tag(std::move(tag_text))
    {
        /* So that the optional ones can be selected by name. */
        TIMEMORY_FOR_PACK(name_of<typename Members::type>());
        for (unsigned bits = 0; bits <= library_options; bits++)
            types[bits] = { sizeof *types, names.c_str(), tag.c_str(), bits, nullptr };
    }
    timemory_bundle_type *with(unsigned bits)
    {
        return &types[bits & library_options];
    }

private:
    timemory_bundle_type types[library_options + 1];
    std::string names;
    std::string tag;
};

/* The C++ objects that get<T>() has handed out. They stay where they are when their bundle moves.
 */
class kept_objects
{
public:
    explicit kept_objects(timemory_bundle *owner) : home(owner)
    {
    }
    kept_objects(const kept_objects &) = delete;
    kept_objects &operator=(const kept_objects &) = delete;
    ~kept_objects()
    {
        while (first)
            delete std::exchange(first, first->next);
    }

    template <class T, class... Arguments> T *get(Arguments... arguments)
    {
        const char *key = signature_with<T>();
        entry *found = first;
        while (found && found->key != key)
            found = found->next;
        if (!found) {
            found = new holder<T>(arguments...);
            found->key = key;
            found->next = std::exchange(first, found);
        }
        return &static_cast<holder<T> *>(found)->object;
    }

    timemory_bundle *home;
    std::string label;

private:
    struct entry {
        virtual ~entry() = default;
        const char *key = nullptr;
        entry *next = nullptr;
    };
    template <class T> struct holder : entry {
        template <class... Arguments> explicit holder(Arguments... arguments) : object(arguments...)
        {
        }
        T object;
    };

    entry *first = nullptr;
};
}
}

#endif
