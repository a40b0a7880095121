if(NOT TIM_BUILD_OMPT_LIBRARY)
    return()
endif()

timemory_add_tool_library(ompt gomp.c location.c teams.c tool.c ../common/callee.c)
target_link_options(timemory-ompt-library PRIVATE LINKER:-z,nodelete)

if(TIM_USE_OMPT)
    target_sources(timemory-ompt-library PRIVATE ompt.c)
    target_compile_definitions(timemory-ompt-library PRIVATE TIM_OMPT_HEADER="${TIMEMORY_OMPT_HEADER}")
else()
    target_sources(timemory-ompt-library PRIVATE no_ompt.c)
endif()

# Only the headers: libdw is loaded for the first parallel region.
if(TIM_USE_LIBDW)
    target_include_directories(timemory-ompt-library SYSTEM PRIVATE ${TIMEMORY_LIBDW_INCLUDE_DIR})
endif()
