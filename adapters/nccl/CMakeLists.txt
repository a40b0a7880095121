if(NOT TIM_BUILD_NCCLP_LIBRARY)
    return()
endif()

timemory_add_tool_library(ncclp bytes.c calls.c tool.c ../common/callee.c ../common/permits.c)
target_link_options(timemory-ncclp-library PRIVATE LINKER:-z,nodelete)
