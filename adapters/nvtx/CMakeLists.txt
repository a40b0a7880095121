find_path(TIMEMORY_NVTX_INCLUDE_DIR nvtx3/nvToolsExt.h HINTS ${TIMEMORY_CUDA_INCLUDE_DIR})
if(NOT TIMEMORY_NVTX_INCLUDE_DIR)
    message(STATUS "No NVTX headers, so no 'timemory run --nvtx'; see TIMEMORY_NVTX_INCLUDE_DIR")
    return()
endif()

timemory_add_adapter(nvtx environment.c injection.c label.c nested.c overlapping.c)
target_include_directories(timemory-nvtx-adapter SYSTEM PRIVATE ${TIMEMORY_NVTX_INCLUDE_DIR})
