# Each target is a libFuzzer program if TIMEMORY_SANITIZER has fuzzer-no-link, as under `make fuzz`.
# Otherwise it replays the files that it is given.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

function(timemory_add_fuzz_target name)
    cmake_parse_arguments(PARSE_ARGV 1 the "BINARY" "" "SOURCES;LIBRARIES")
    add_executable(fuzz-${name} ${name}.c ${the_SOURCES})
    target_link_libraries(fuzz-${name} PRIVATE ${the_LIBRARIES})
    if(NOT TIMEMORY_SANITIZER MATCHES fuzzer)
        target_sources(fuzz-${name} PRIVATE replay.c)
    else()
        target_compile_definitions(fuzz-${name} PRIVATE WITH_LIBFUZZER)
        target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
        if(the_BINARY)
            target_sources(fuzz-${name} PRIVATE mutate_fields.c)
        endif()
    endif()
    if(tim-tools IN_LIST the_LIBRARIES)
        target_sources(fuzz-${name} PRIVATE checked.c)
        foreach(function pages_allocate pages_free pages_resize pages_map_for_reading array_grow
                arena_allocate suggestion_offer warn)
            target_link_options(fuzz-${name} PRIVATE LINKER:--wrap=tim_${function})
        endforeach()
    endif()
endfunction()

timemory_add_fuzz_target(components LIBRARIES tim-tools)
timemory_add_fuzz_target(config LIBRARIES tim-tools)
timemory_add_fuzz_target(dynamic LIBRARIES tim-tools)
timemory_add_fuzz_target(unwind BINARY LIBRARIES tim-tools
    SOURCES ${PROJECT_SOURCE_DIR}/src/sample/unwind.c ${PROJECT_SOURCE_DIR}/src/sample/frame_rules.c)

find_library(TIMEMORY_JANSSON_LIBRARY jansson)
if(TARGET timemory-command AND TIMEMORY_JANSSON_LIBRARY)
    timemory_add_fuzz_target(profile BINARY
        SOURCES "$<FILTER:$<TARGET_OBJECTS:timemory-command>,EXCLUDE,/main\\.c>"
        LIBRARIES tim-tools timemory-cxx-shared m ${TIMEMORY_JANSSON_LIBRARY})
endif()
if(TARGET timemory-functions)
    get_target_property(libraries timemory-functions LINK_LIBRARIES)
    timemory_add_fuzz_target(functions BINARY
        SOURCES $<TARGET_OBJECTS:timemory-functions> LIBRARIES ${libraries})
    target_include_directories(fuzz-functions PRIVATE ${PROJECT_SOURCE_DIR}/adapters)
endif()
