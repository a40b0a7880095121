/* Tags: types that name a project or a group of components, so that it can be switched off at run
 * time or compiled out. tim::project::mesh is the tag "project::mesh" of <timemory/tag.h>. */
#ifndef TIMEMORY_API_HPP
#define TIMEMORY_API_HPP

#if __cplusplus < 201402L
#error "timemory's C++ headers need C++14"
#endif

#include <type_traits>

#ifndef TIMEMORY_DEFAULT_API
#define TIMEMORY_DEFAULT_API ::tim::project::timemory
#endif
#ifndef TIMEMORY_API
#define TIMEMORY_API TIMEMORY_DEFAULT_API
#endif
#ifndef TIMEMORY_DEFAULT_AVAILABLE
#define TIMEMORY_DEFAULT_AVAILABLE true_type
#endif
#ifndef TIMEMORY_DEFAULT_ENABLED
#define TIMEMORY_DEFAULT_ENABLED true
#endif
#ifndef TIMEMORY_DEFAULT_STATISTICS_TYPE
#define TIMEMORY_DEFAULT_STATISTICS_TYPE false_type
#endif

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types */
#define TIMEMORY_DECLARE_NS_API(family, name) namespace tim { namespace family { struct name; } }
#define TIMEMORY_DEFINE_NS_API(family, name) \
    namespace tim { namespace family { struct name : ::tim::concepts::api {}; } }
#define TIMEMORY_DECLARE_API(name) TIMEMORY_DECLARE_NS_API(api, name)
#define TIMEMORY_DEFINE_API(name) TIMEMORY_DEFINE_NS_API(api, name)
/* At global scope: TIMEMORY_DEFINE_CONCRETE_TRAIT(is_available, project::mesh, false_type) */
#define TIMEMORY_DEFINE_CONCRETE_TRAIT(name, type, value) \
    namespace tim { namespace trait { template <> struct name<type> : value {}; } }
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

namespace tim
{
using std::false_type;
using std::true_type;

template <class... Types> struct type_list {
};

namespace concepts
{
struct api {
};
struct component {
};
}

namespace detail
{
/* std::is_base_of would refuse a tag that is only declared. */
template <class T> using is_component = std::is_convertible<T *, const concepts::component *>;
}

namespace trait
{
/* Specialize it as false_type to compile a component, or all bundles of a tag, out. */
template <class T>
struct is_available
    : std::conditional_t<detail::is_component<T>::value, TIMEMORY_DEFAULT_AVAILABLE, true_type> {
};
}

namespace concepts
{
template <class T> struct is_runtime_configurable : trait::is_available<T> {
};
}
}

TIMEMORY_DEFINE_NS_API(project, timemory)
TIMEMORY_DEFINE_NS_API(project, python)
TIMEMORY_DEFINE_NS_API(project, kokkosp)
TIMEMORY_DEFINE_NS_API(project, none)

TIMEMORY_DEFINE_NS_API(category, debugger)
TIMEMORY_DEFINE_NS_API(category, decorator)
TIMEMORY_DEFINE_NS_API(category, external)
TIMEMORY_DEFINE_NS_API(category, io)
TIMEMORY_DEFINE_NS_API(category, logger)
TIMEMORY_DEFINE_NS_API(category, hardware_counter)
TIMEMORY_DEFINE_NS_API(category, memory)
TIMEMORY_DEFINE_NS_API(category, resource_usage)
TIMEMORY_DEFINE_NS_API(category, timing)
TIMEMORY_DEFINE_NS_API(category, visualization)

TIMEMORY_DEFINE_NS_API(tpls, allinea)
TIMEMORY_DEFINE_NS_API(tpls, caliper)
TIMEMORY_DEFINE_NS_API(tpls, craypat)
TIMEMORY_DEFINE_NS_API(tpls, gotcha)
TIMEMORY_DEFINE_NS_API(tpls, gperftools)
TIMEMORY_DEFINE_NS_API(tpls, intel)
TIMEMORY_DEFINE_NS_API(tpls, likwid)
TIMEMORY_DEFINE_NS_API(tpls, nvidia)
TIMEMORY_DEFINE_NS_API(tpls, openmp)
TIMEMORY_DEFINE_NS_API(tpls, papi)
TIMEMORY_DEFINE_NS_API(tpls, rocm)
TIMEMORY_DEFINE_NS_API(tpls, tau)

TIMEMORY_DEFINE_NS_API(device, cpu)
TIMEMORY_DEFINE_NS_API(device, gpu)

TIMEMORY_DEFINE_NS_API(os, agnostic)
TIMEMORY_DEFINE_NS_API(os, supports_unix)
TIMEMORY_DEFINE_NS_API(os, supports_linux)
TIMEMORY_DEFINE_NS_API(os, supports_darwin)
TIMEMORY_DEFINE_NS_API(os, supports_windows)

#endif
