set(shared event_list.c perf_names.c perf_open.c perf_sysfs.c)
set(in_adapter holders.c perf_event.c perf_plan.c perf_thread.c)
set(in_commands command_count.c command_list.c postfix.c ../common/binding.c)
if(TIM_USE_PAPI)
    include_directories(SYSTEM ${TIMEMORY_PAPI_INCLUDE_DIR})
    list(APPEND shared papi_library.c)
    list(APPEND in_adapter
        papi_components.c papi_descriptors.c papi_laps.c papi_plan.c papi_thread.c roofline.c
        roofline_mode.c)
    list(APPEND in_commands command_papi.c)
    # The last resort, for a PAPI that is not on the loader's path.
    set_property(SOURCE papi_library.c APPEND PROPERTY COMPILE_DEFINITIONS
        TIM_PAPI_FILE=":${TIMEMORY_PAPI_INCLUDE_DIR}/../lib/libpapi.so")
else()
    list(APPEND in_commands command_no_papi.c)
endif()
if(TIM_BUILD_SHARED_LIBS)
    timemory_add_adapter(counters ${shared} ${in_adapter})
endif()

# timem may load nothing of ours, so the commands have their own copy of the names.
add_library(tim-counting STATIC EXCLUDE_FROM_ALL ${shared} ${in_commands})
target_include_directories(tim-counting PUBLIC ..)
target_link_libraries(tim-counting PRIVATE timemory-headers Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(tim-counting PROPERTIES
    ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} C_VISIBILITY_PRESET hidden)
