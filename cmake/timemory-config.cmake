# find_package(timemory [COMPONENTS ...])
#
# Defines the timemory:: targets. COMPONENTS are merged into one more target, which is called
# `timemory` or ${timemory_FIND_COMPONENTS_INTERFACE}.

cmake_policy(VERSION 3.15)
include(CMakeFindDependencyMacro)
if(CMAKE_C_COMPILER_LOADED OR CMAKE_CXX_COMPILER_LOADED)
    find_dependency(Threads)
elseif(NOT TARGET Threads::Threads)
    # FindThreads refuses a project that has only Fortran.
    add_library(Threads::Threads INTERFACE IMPORTED)
    set_property(TARGET Threads::Threads PROPERTY INTERFACE_LINK_LIBRARIES pthread)
endif()
include(${CMAKE_CURRENT_LIST_DIR}/timemory-targets.cmake)

# Projects written for timemory 3.3 name these whether or not it was built with them.
set(_timemory_features
    allinea-map analysis-tools arch caliper compile-options cpu-roofline craypat cuda cudart cupti
    default-visibility dmp extensions extern gotcha gperftools gpu-roofline hidden-visibility hip
    libunwind likwid lto mpi nccl no-mpi-init nvml ompt papi perfetto plotting roofline
    roofline-options statistics tau threading upcxx vector vtune xml)
foreach(_name IN LISTS _timemory_features)
    if(NOT TARGET timemory::timemory-${_name})
        add_library(timemory::timemory-${_name} INTERFACE IMPORTED)
    endif()
endforeach()

function(_timemory_merge_components interface)
    set(kind shared)
    if(NOT shared IN_LIST ARGN AND (static IN_LIST ARGN OR NOT TARGET timemory::timemory-cxx-shared))
        set(kind static)
    endif()
    # There is no header-only mode, so the library or a stand-in is always part of it.
    set(libraries "")
    if(NOT TARGET timemory::timemory-cxx-${kind})
        set(libraries timemory::timemory-headers)
    elseif(NOT stubs IN_LIST ARGN AND NOT jump IN_LIST ARGN)
        set(libraries timemory::timemory-cxx-${kind})
    endif()
    foreach(name IN LISTS ARGN)
        set(timemory_${name}_FOUND TRUE PARENT_SCOPE)
        if(TARGET timemory::timemory-${name}-${kind})
            list(INSERT libraries 0 timemory::timemory-${name}-${kind})
        elseif(TARGET timemory::timemory-${name})
            list(INSERT libraries 0 timemory::timemory-${name})
        elseif(NOT name MATCHES "^(shared|static)$" OR NOT TARGET timemory::timemory-cxx-${name})
            set(timemory_${name}_FOUND FALSE PARENT_SCOPE)
            if(timemory_FIND_REQUIRED_${name})
                set(timemory_FOUND FALSE PARENT_SCOPE)
                set(reason "timemory has no component '${name}'")
                if(name STREQUAL "fortran")
                    string(APPEND reason ": it was built without a compiler such as gfortran")
                endif()
                set(timemory_NOT_FOUND_MESSAGE "${reason}" PARENT_SCOPE)
            endif()
        endif()
    endforeach()
    if(NOT TARGET ${interface})
        add_library(${interface} INTERFACE IMPORTED)
    endif()
    set_property(TARGET ${interface} APPEND PROPERTY INTERFACE_LINK_LIBRARIES ${libraries})
    set(timemory_LIBRARIES ${interface} PARENT_SCOPE)
endfunction()

if(timemory_FIND_COMPONENTS_INTERFACE)
    _timemory_merge_components(${timemory_FIND_COMPONENTS_INTERFACE} ${timemory_FIND_COMPONENTS})
else()
    _timemory_merge_components(timemory ${timemory_FIND_COMPONENTS})
endif()
get_target_property(timemory_INCLUDE_DIRS timemory::timemory-headers INTERFACE_INCLUDE_DIRECTORIES)
