if(NOT TIM_USE_CUDA)
    return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.c)
set(headers ${TIMEMORY_CUDA_INCLUDE_DIR})
if(TIM_NVTX_MARKER)
    list(APPEND headers ${TIMEMORY_NVTX_INCLUDE_DIR})
else()
    list(FILTER sources EXCLUDE REGEX nvtx_marker)
endif()
set(cupti_sources "")
if(TIM_USE_CUPTI)
    file(GLOB cupti_sources CONFIGURE_DEPENDS cupti/*.c)
    list(APPEND headers ${TIMEMORY_CUPTI_INCLUDE_DIR})
endif()
if(TIM_CUPTI_COUNTERS)
    file(GLOB counter_sources CONFIGURE_DEPENDS cupti/counters/*.c)
    list(APPEND cupti_sources ${counter_sources}
        ../counters/event_list.c ../counters/roofline_mode.c)
    list(APPEND headers ${TIMEMORY_CUPTI_FROM_C_DIR})
endif()
timemory_add_adapter(cuda ${sources} ${cupti_sources}
    ../common/device_memory.c ../common/event_pool.c ../common/event_queue.c ../common/events.c
    ../common/labels.c ../common/range.c ../common/switch.c ../common/tool.c)
target_include_directories(timemory-cuda-adapter SYSTEM PRIVATE ${headers})

# A program's own CUPTI is taken first, then one on the search path, then the toolkit's.
set(cupti_files libcupti.so.13 libcupti.so.12 ${TIMEMORY_CUDA_ROOT}/lib64/libcupti.so
    ${TIMEMORY_CUDA_ROOT}/extras/CUPTI/lib64/libcupti.so ${TIMEMORY_CUDA_ROOT}/lib/libcupti.so.13)
list(JOIN cupti_files : cupti_files)
target_compile_definitions(timemory-cuda-adapter PRIVATE TIM_CUPTI_FILES="${cupti_files}")
