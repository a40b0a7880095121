# Finds the CUDA toolkit. Only its headers are needed: its libraries are loaded when a program
# asks for a GPU component, so the result also runs on machines without them.
set(compiler "${CUDACXX}")
if(NOT compiler)
    set(compiler "$ENV{CUDACXX}")
endif()
set(compiler_folder "")
if(compiler AND TIM_USE_CUDA)
    get_filename_component(compiler "${compiler}" PROGRAM PROGRAM_ARGS arguments)
    get_filename_component(compiler_folder "${compiler}" DIRECTORY)
    if(NOT compiler)
        timemory_leave_out(USE_CUDA "with a CUDACXX that names no program")
    endif()
endif()
# What was found for another CUDACXX would otherwise stay.
if(DEFINED TIM_LAST_CUDACXX AND NOT TIM_LAST_CUDACXX STREQUAL "${CUDACXX}")
    foreach(name NVCC CUDA_INCLUDE_DIR CUPTI_INCLUDE_DIR NVTX_INCLUDE_DIR)
        unset(TIMEMORY_${name} CACHE)
    endforeach()
endif()
set(TIM_LAST_CUDACXX "${CUDACXX}" CACHE INTERNAL "")

find_program(TIMEMORY_NVCC nvcc
    HINTS ${compiler_folder} ${CUDAToolkit_ROOT} ENV CUDA_HOME ENV CUDA_PATH
    PATHS /usr/local/cuda PATH_SUFFIXES bin)
get_filename_component(TIMEMORY_CUDA_ROOT "${TIMEMORY_NVCC}/../.." ABSOLUTE)
set(roots ${TIMEMORY_CUDA_ROOT} ${TIMEMORY_CUDA_ROOT}/extras/CUPTI)

timemory_find_header(USE_CUDA CUDA cuda.h HINTS ${roots} PATH_SUFFIXES include)
timemory_check_headers(USE_CUDA TIMEMORY_CUDA_INCLUDE_DIR
    SOURCES adapters/cuda/context.c adapters/cuda/event.c)

timemory_find_header(USE_CUPTI CUPTI cupti.h HINTS ${roots} PATH_SUFFIXES include)
file(GLOB users_of_cupti ${PROJECT_SOURCE_DIR}/adapters/cuda/cupti/*.c)
timemory_check_headers(USE_CUPTI TIMEMORY_CUPTI_INCLUDE_DIR SOURCES ${users_of_cupti}
    FLAGS -isystem ${TIMEMORY_CUDA_INCLUDE_DIR} [[-DTIM_CUPTI_FILES=""]])
timemory_require_text(CUPTI_COUNTERS ${TIMEMORY_CUPTI_INCLUDE_DIR}/cupti_range_profiler.h cuptiRangeProfiler)

# cupti_profiler_host.h is C, except that it includes <string> without using it.
set(TIMEMORY_CUPTI_FROM_C_DIR ${PROJECT_BINARY_DIR}/generated/cupti-from-c)
file(GENERATE OUTPUT ${TIMEMORY_CUPTI_FROM_C_DIR}/string CONTENT "")
