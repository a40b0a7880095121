# libtimemory is mapped into every process of a job, so it is kept small. For src/CMakeLists.txt.

# See report/exchange.h.
if(TARGET timemory-cxx-shared)
    set(objects ${PROJECT_BINARY_DIR}/generated/objects-$<CONFIG>.txt)
    set(script ${CMAKE_CURRENT_LIST_DIR}/fingerprint.cmake)
    file(GENERATE OUTPUT ${objects} CONTENT $<TARGET_OBJECTS:tim-common>)
    add_custom_command(OUTPUT fingerprint.c DEPENDS ${script} tim-common $<TARGET_OBJECTS:tim-common>
        COMMAND ${CMAKE_COMMAND} -DOBJECTS=${objects} -DOUTPUT=fingerprint.c -P ${script} VERBATIM)
    add_library(timemory-exchange MODULE report/exchange/module.c fingerprint.c $<TARGET_OBJECTS:tim-common>)
    target_link_libraries(timemory-exchange PRIVATE tim-internal)
    target_link_options(timemory-exchange PRIVATE LINKER:-z,now,-z,nodelete,--gc-sections)
    install(TARGETS timemory-exchange LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR} ${timemory_if_built})
    target_sources(timemory-cxx-shared PRIVATE report/exchange/loader.c fingerprint.c)
    target_include_directories(timemory-cxx-shared PRIVATE .)
    add_dependencies(timemory-cxx-shared timemory-exchange)
endif()

if(NOT CMAKE_BUILD_TYPE STREQUAL Release OR TIM_BUILD_EXTRA_OPTIMIZATIONS)
    return()
endif()

# What runs for each call, in a few nanoseconds.
set(hot "api/(hot.*|gotcha_call)" "instrument/compiled" "record/(lap|meter)"
    "intercept/(call|heap_hooks|heap_table|open_calls|typed_calls)")
# What runs for each row or sample, or for a region off the inlined path.
set(warm "api/(bundle|markers|toolkit)" "base/(emit|json|label|map|number)" "intercept/io"
    "profile/(merge_laps|merge_rows|scan)"
    "record/(charge|frames|node|region|trace)" "report/(measurement_json|text_table)"
    "sample/(frame_rules|unwind)")
list(JOIN hot | hot)
list(JOIN warm | warm)
foreach(source IN LISTS os_sources base_sources settings_sources profile_sources components_sources
        report_sources record_sources intercept_sources sample_sources instrument_sources api_sources)
    if(source MATCHES "/src/(${warm})\\.c$")
        set_property(SOURCE ${source} APPEND PROPERTY COMPILE_OPTIONS -fno-inline-functions)
    elseif(NOT source MATCHES "/src/(${hot})\\.c$")
        # Not -Oz: GCC then loads constants with a push and a pop that its unwind tables omit, and a
        # program that takes a backtrace in a signal handler crashes between the two.
        set_property(SOURCE ${source} APPEND PROPERTY COMPILE_OPTIONS -Os)
    endif()
endforeach()

# GCC's own options for both kinds. They are in a file because clang-tidy would refuse them.
if(CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    foreach(objects tim-common tim-recorder)
        target_compile_options(${objects} PRIVATE -specs=${CMAKE_CURRENT_LIST_DIR}/size.specs)
    endforeach()
endif()
