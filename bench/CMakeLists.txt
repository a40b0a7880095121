# Peers are timed in the same run where they are installed; CMAKE_PREFIX_PATH says where to look.
foreach(name regions paths startup)
    add_executable(bench-${name} ${name}.c)
    target_link_libraries(bench-${name} PRIVATE timemory::timemory Threads::Threads)
endforeach()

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
