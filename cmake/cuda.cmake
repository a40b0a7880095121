# Finds the CUDA toolkit. Only its headers are needed: its libraries are loaded when a program
# asks for a GPU component, so the result also runs on machines without them.
if(NOT CUDACXX)
    set(CUDACXX $ENV{CUDACXX})
endif()
get_filename_component(compiler_folder "${CUDACXX}" DIRECTORY)
find_program(TIMEMORY_NVCC nvcc
    HINTS ${compiler_folder} ${CUDAToolkit_ROOT} ENV CUDA_HOME ENV CUDA_PATH
    PATHS /usr/local/cuda PATH_SUFFIXES bin)
get_filename_component(TIMEMORY_CUDA_ROOT "${TIMEMORY_NVCC}/../.." ABSOLUTE)
set(roots ${TIMEMORY_CUDA_ROOT} ${TIMEMORY_CUDA_ROOT}/extras/CUPTI)
find_path(TIMEMORY_CUDA_INCLUDE_DIR cuda.h HINTS ${roots} PATH_SUFFIXES include)
find_path(TIMEMORY_CUPTI_INCLUDE_DIR cupti.h HINTS ${roots} PATH_SUFFIXES include)

timemory_check_headers(TIMEMORY_CUDA_INCLUDE_DIR SOURCES adapters/cuda/context.c adapters/cuda/event.c)
if(TIMEMORY_CUDA_INCLUDE_DIR)
    file(GLOB users_of_cupti ${PROJECT_SOURCE_DIR}/adapters/cuda/cupti/*.c)
    timemory_check_headers(TIMEMORY_CUPTI_INCLUDE_DIR SOURCES ${users_of_cupti}
        FLAGS -isystem ${TIMEMORY_CUDA_INCLUDE_DIR} [[-DTIM_CUPTI_FILES=""]])
endif()

# cupti_profiler_host.h is C, except that it includes <string> without using it.
set(TIMEMORY_CUPTI_FROM_C_DIR ${PROJECT_BINARY_DIR}/generated/cupti-from-c)
file(GENERATE OUTPUT ${TIMEMORY_CUPTI_FROM_C_DIR}/string CONTENT "")
