if(NOT TIM_USE_NVTX)
    return()
endif()

timemory_add_adapter(nvtx environment.c injection.c label.c nested.c overlapping.c)
target_include_directories(timemory-nvtx-adapter SYSTEM PRIVATE ${TIMEMORY_NVTX_INCLUDE_DIR})
