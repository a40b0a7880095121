cmake_minimum_required(VERSION 3.15)
set(LANGUAGE C CACHE STRING "The project's only language")
project(consumer ${LANGUAGE})

find_package(timemory 3.3 REQUIRED COMPONENTS ${WANTED})

set(source_C consumer.c)
set(source_CXX regions.cpp)
set(source_Fortran consumer.f90)
add_executable(consumer ../${source_${LANGUAGE}})
target_link_libraries(consumer PRIVATE ${TARGET})

# One configuration can try further targets, each with a program of its name.
foreach(name IN LISTS MORE)
    add_executable(${name} ../${source_${LANGUAGE}})
    target_link_libraries(${name} PRIVATE timemory::timemory-${name})
endforeach()

if(TOOLS)
    add_executable(instrumented ../instrumented.c)
    target_link_libraries(instrumented PRIVATE timemory::timemory-compiler-instrument)
    add_executable(mallocp ../mallocp.c)
    target_link_libraries(mallocp PRIVATE timemory::timemory-mallocp-library)
endif()
