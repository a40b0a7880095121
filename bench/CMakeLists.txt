# Peers are timed in the same run where they are installed; CMAKE_PREFIX_PATH says where to look.
foreach(name regions components paths startup trace)
    add_executable(bench-${name} ${name}.c)
    target_link_libraries(bench-${name} PRIVATE timemory::timemory Threads::Threads)
endforeach()
add_dependencies(bench-paths timemory-command)
target_compile_definitions(bench-paths PRIVATE COMMAND="$<TARGET_FILE:timemory-command>")
target_sources(bench-regions PRIVATE rounds.c)
target_sources(bench-trace PRIVATE rounds.c)

add_library(bench-wrapped-library SHARED wrapped_library.c)
if(CMAKE_C_COMPILER_ID MATCHES Clang)
    target_compile_options(bench-wrapped-library PRIVATE -fsemantic-interposition)
endif()
add_executable(bench-wrapped wrapped.c rounds.c)
target_link_libraries(bench-wrapped PRIVATE bench-wrapped-library timemory::timemory Threads::Threads)
add_executable(bench-heap heap.c rounds.c)
target_link_libraries(bench-heap PRIVATE timemory::timemory Threads::Threads)

add_executable(bench-gotcha gotcha.c rounds.c)
target_compile_options(bench-gotcha PRIVATE -fno-builtin-abs)
target_link_libraries(bench-gotcha PRIVATE timemory::timemory Threads::Threads)

include(CheckLanguage)
check_language(CXX)
if(CMAKE_CXX_COMPILER)
    enable_language(CXX)
    add_executable(bench-markers markers.cpp rounds.c)
    target_compile_features(bench-markers PRIVATE cxx_std_14)
    target_link_libraries(bench-markers PRIVATE timemory::timemory Threads::Threads)
endif()

if(TIM_BUILD_FORTRAN)
    target_sources(bench-regions PRIVATE regions.f90)
    target_compile_definitions(bench-regions PRIVATE WITH_FORTRAN)
    target_link_libraries(bench-regions PRIVATE timemory::timemory-fortran-shared)
    set_target_properties(bench-regions PROPERTIES LINKER_LANGUAGE C)
endif()

function(compare_with peer header library)
    find_path(${peer}_INCLUDE_DIR ${header})
    find_library(${peer}_LIBRARY ${library})
    if(${peer}_INCLUDE_DIR AND ${peer}_LIBRARY)
        target_compile_definitions(bench-regions PRIVATE WITH_${peer})
        target_include_directories(bench-regions SYSTEM PRIVATE ${${peer}_INCLUDE_DIR})
        target_link_libraries(bench-regions PRIVATE ${${peer}_LIBRARY})
    endif()
endfunction()

compare_with(GPTL gptl.h gptl)
compare_with(CALIPER caliper/cali.h caliper)

add_executable(bench-io io.c rounds.c)
target_link_libraries(bench-io PRIVATE timemory::timemory Threads::Threads)

add_executable(bench-counters counters.c)
add_dependencies(bench-counters timemory-counters-adapter)
target_link_libraries(bench-counters PRIVATE timemory::timemory ${CMAKE_DL_LIBS})

add_executable(bench-timem timem.c)
add_dependencies(bench-timem timem timemory-command)
target_compile_definitions(bench-timem PRIVATE
    TIMEM_PATH="$<TARGET_FILE:timem>" COMMAND_PATH="$<TARGET_FILE:timemory-command>")

add_executable(bench-sampling sampling.c)
add_dependencies(bench-sampling timemory-command)
find_library(GPERFTOOLS_LIBRARY NAMES profiler libprofiler.so.0)
find_program(PERF_PROGRAM perf)
target_compile_definitions(bench-sampling PRIVATE COMMAND="$<TARGET_FILE:timemory-command>"
    $<$<BOOL:${GPERFTOOLS_LIBRARY}>:GPERFTOOLS="${GPERFTOOLS_LIBRARY}">
    $<$<BOOL:${PERF_PROGRAM}>:PERF="${PERF_PROGRAM}">)

if(TARGET timemory-functions AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    foreach(name work work-hooks work-pads)
        add_executable(bench-functions-${name} functions_work.c)
    endforeach()
    target_compile_options(bench-functions-work-hooks PRIVATE -finstrument-functions)
    target_compile_options(bench-functions-work-pads PRIVATE -fpatchable-function-entry=5)
    add_executable(bench-functions functions.c)
    add_dependencies(bench-functions timemory-command timemory-functions)
    find_program(UFTRACE_PROGRAM uftrace)
    target_compile_definitions(bench-functions PRIVATE COMMAND="$<TARGET_FILE:timemory-command>"
        WORK="$<TARGET_FILE:bench-functions-work>"
        WORK_HOOKS="$<TARGET_FILE:bench-functions-work-hooks>"
        WORK_PADS="$<TARGET_FILE:bench-functions-work-pads>"
        $<$<BOOL:${UFTRACE_PROGRAM}>:UFTRACE="${UFTRACE_PROGRAM}">)
    add_dependencies(bench-functions
        bench-functions-work bench-functions-work-hooks bench-functions-work-pads)
endif()

add_executable(bench-ranks ranks.c)
target_link_libraries(bench-ranks PRIVATE tim-tools timemory::timemory)
add_dependencies(bench-ranks timemory-command)
target_compile_definitions(bench-ranks PRIVATE COMMAND="$<TARGET_FILE:timemory-command>")

if(TARGET timemory-nvtx-adapter)
    add_executable(bench-nvtx nvtx.c)
    add_dependencies(bench-nvtx timemory-nvtx-adapter)
    target_include_directories(bench-nvtx SYSTEM PRIVATE ${TIMEMORY_NVTX_INCLUDE_DIR})
    target_link_libraries(bench-nvtx PRIVATE timemory::timemory ${CMAKE_DL_LIBS})
endif()
