if(NOT TIMEMORY_CUDA_INCLUDE_DIR)
    message(STATUS "No CUDA toolkit, so no components for NVIDIA's GPUs; see CUDACXX")
    return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.c)
set(headers ${TIMEMORY_CUDA_INCLUDE_DIR})
if(TIMEMORY_CUPTI_INCLUDE_DIR)
    file(GLOB cupti_sources CONFIGURE_DEPENDS cupti/*.c)
    list(APPEND headers ${TIMEMORY_CUPTI_INCLUDE_DIR})
endif()
timemory_add_adapter(cuda ${sources} ${cupti_sources}
    ../common/labels.c ../common/range.c ../common/switch.c ../common/tool.c)
target_include_directories(timemory-cuda-adapter SYSTEM PRIVATE ${headers})
