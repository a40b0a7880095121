cmake_minimum_required(VERSION 3.15)
project(fetching C)

include(FetchContent)
FetchContent_Declare(timemory GIT_REPOSITORY ${URL} GIT_TAG ${TAG})
FetchContent_MakeAvailable(timemory)

add_executable(shared ../consumer.c)
target_link_libraries(shared PRIVATE timemory::timemory)
add_executable(static ../consumer.c)
target_link_libraries(static PRIVATE timemory::timemory-cxx-static)
