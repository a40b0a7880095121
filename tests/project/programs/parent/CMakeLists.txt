# A project that has timemory's sources as a subproject, at SOURCES.
cmake_minimum_required(VERSION 3.15)
project(parent LANGUAGES C)

set(TIMEMORY_REQUIRE_PACKAGES ON)
set(TIMEMORY_BUILD_DEVELOPER ON)
set(TIMEMORY_BUILD_EXCLUDE_FROM_ALL ON)
add_subdirectory(${SOURCES} timemory)

add_library(own own.c)
target_compile_definitions(own PRIVATE IN_PARENT)
add_executable(marked marked.c)
target_link_libraries(marked PRIVATE timemory::timemory)
