# The whole build for Windows: the core, as a DLL and as a static library. See docs/windows.md.
if(NOT MINGW OR NOT CMAKE_SIZEOF_VOID_P EQUAL 8)
    message(FATAL_ERROR "For Windows, timemory needs MinGW-w64 for x86-64")
endif()
include(${CMAKE_CURRENT_LIST_DIR}/registry.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/revision.cmake)
set(src ${PROJECT_SOURCE_DIR}/src)

foreach(name IN LISTS timemory_options)
    if(tim_${name}_KIND MATCHES "SYSTEM|PART|DERIVED|^OFF$"
       AND NOT name MATCHES "^(USE_PERFETTO|BUILD_(DEVELOPER|EXTRA_OPTIMIZATIONS|PORTABLE)|REQUIRE_PACKAGES)$")
        timemory_leave_out(${name} "with Windows as its target")
    endif()
endforeach()

# A folder's windows/ stands in for its files that are left out here.
set(sources ${src}/os/calendar.c ${src}/os/own_calls.c ${src}/os/portable.c)
foreach(folder base settings profile components record report api
        os/windows base/windows components/windows api/windows)
    file(GLOB found CONFIGURE_DEPENDS ${src}/${folder}/*.c)
    list(APPEND sources ${found})
endforeach()
foreach(linux_only
        "api/(attach|compiled|gotcha_.*|kokkos.*|mpi|sampler.*|signals|snapshot|unstable)"
        "base/(attachment|module)"
        "components/proc_file"
        "profile/addresses_store"
        "record/address")
    list(FILTER sources EXCLUDE REGEX "/src/${linux_only}\\.c$")
endforeach()

timemory_generate_registry(components.def timemory_component ${sources})
timemory_generate_registry(plain_components.def tim_plain_component ${sources})
timemory_generate_registry(sources.def tim_source ${sources})

add_library(tim-core OBJECT ${sources})
target_include_directories(tim-core PRIVATE
    ${src} ${src}/os/windows/posix ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/generated)
target_compile_definitions(tim-core PRIVATE _WIN32_WINNT=0x0A00)
target_compile_options(tim-core PRIVATE -fno-math-errno "SHELL:-include os/windows/libc.h")

# The DLL exports what libtimemory.so does, less the hooks for Kokkos and for Linux's loader.
file(STRINGS ${src}/api/exports.map names REGEX "^ +(c_|cxx_)?timemory_")
string(REGEX MATCHALL "[a-z_0-9]+" names "${names}")
list(TRANSFORM names APPEND " DATA" REGEX "^timemory_(create_function|delete_function|paused)$")
list(JOIN names "\n" names)
set(exports ${PROJECT_BINARY_DIR}/generated/exports.def)
file(GENERATE OUTPUT ${exports} CONTENT "EXPORTS\n${names}\n")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${src}/api/exports.map)

add_library(timemory INTERFACE)
set(timemory_libraries timemory)
foreach(kind static shared)
    string(TOUPPER ${kind} type)
    if(TIM_BUILD_${type}_LIBS)
        set(library timemory-cxx-${kind})
        add_library(${library} ${type} $<TARGET_OBJECTS:tim-core>)
        set_target_properties(${library} PROPERTIES OUTPUT_NAME timemory)
        target_link_libraries(${library} PRIVATE synchronization)
        target_include_directories(${library} INTERFACE
            $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
        set_property(TARGET timemory PROPERTY INTERFACE_LINK_LIBRARIES ${library})
        list(APPEND timemory_libraries ${library})
    endif()
endforeach()
if(TIM_BUILD_SHARED_LIBS)
    target_sources(timemory-cxx-shared PRIVATE ${exports})
    target_link_options(timemory-cxx-shared PRIVATE -static-libgcc)
endif()

foreach(library IN LISTS timemory_libraries)
    add_library(timemory::${library} ALIAS ${library})
endforeach()
install(TARGETS ${timemory_libraries} EXPORT timemory-config ${timemory_if_built})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})
if(TIM_INSTALL_CONFIG)
    install(EXPORT timemory-config NAMESPACE timemory:: DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/timemory)
endif()
if(TIM_INSTALL_HEADERS)
    install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/timemory TYPE INCLUDE)
endif()
