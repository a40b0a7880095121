cmake_minimum_required(VERSION 3.15)

file(STRINGS include/timemory/version.h version_line REGEX "TIMEMORY_VERSION_STRING")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_line}")
project(timemory VERSION ${version} LANGUAGES C ASM
        DESCRIPTION "Call-tree profiles of time and memory, cheap enough to leave on")

option(TIMEMORY_BUILD_FORTRAN "Build libftimemory, if there is a Fortran compiler" ON)
option(TIMEMORY_BUILD_EXAMPLES "Build the programs in examples/" OFF)
option(TIMEMORY_BUILD_TESTING "Build the unit tests, which need cmocka" OFF)
option(TIMEMORY_BUILD_BENCHMARKS "Build the programs in bench/" OFF)
option(TIMEMORY_BUILD_DEVELOPER "Treat warnings as errors" OFF)
set(TIMEMORY_SANITIZER "" CACHE STRING "What to pass to -fsanitize=, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES
   AND CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Debug, Release or RelWithDebInfo" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/compiler.cmake)
include(cmake/fortran.cmake)

add_subdirectory(src)
add_subdirectory(bindings)
add_subdirectory(adapters/compiler)
add_subdirectory(adapters/functions)
add_subdirectory(adapters/mallocp)
include(cmake/install.cmake)

if(TIMEMORY_BUILD_EXAMPLES)
    add_subdirectory(examples)
endif()
if(TIMEMORY_BUILD_BENCHMARKS)
    add_subdirectory(bench)
endif()
if(TIMEMORY_BUILD_TESTING)
    enable_testing()
    add_subdirectory(tests)
endif()
