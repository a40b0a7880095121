# Compiles the kernels of `timemory ert` for each vendor whose tools are found. Only the devices'
# code is made, which the command embeds: nothing of a vendor's is linked.
set(ert_gpu ${PROJECT_SOURCE_DIR}/src/ert/gpu)
set(probe ${PROJECT_BINARY_DIR}/generated/empty.cu)
file(WRITE ${probe} "")
target_sources(tim-tools PRIVATE ${ert_gpu}/gpu.c ${ert_gpu}/cuda.c ${ert_gpu}/hip.c)

# The rest is the compiler's command.
function(timemory_embed_kernels vendor dialect headers)
    set(image ${PROJECT_BINARY_DIR}/generated/ert_kernels.${vendor})
    add_custom_command(OUTPUT ${image} COMMAND ${ARGN} ${ert_gpu}/kernels.cu -o ${image}
        DEPENDS ${ert_gpu}/kernels.cu ${ert_gpu}/launch.h ${ert_gpu}/dialect_${dialect}.h VERBATIM)
    set_property(SOURCE ${ert_gpu}/${vendor}.c APPEND PROPERTY OBJECT_DEPENDS ${image})
    set_property(SOURCE ${ert_gpu}/${vendor}.c APPEND PROPERTY
        COMPILE_DEFINITIONS KERNELS_FILE="${image}")
    target_include_directories(tim-tools SYSTEM PRIVATE ${headers})
endfunction()

# Makes them the vendor's default if the command works, since a broken toolkit must not fail the build.
function(timemory_try_architectures vendor architectures)
    execute_process(COMMAND ${ARGN} ${probe} -o ${probe}.out
        RESULT_VARIABLE failed OUTPUT_QUIET ERROR_VARIABLE errors)
    if(failed)
        string(REGEX MATCH "[^\n]*" first "${errors}")
        message(STATUS "${ARGV2} does not work: ${first}")
    else()
        set(TIMEMORY_${vendor}_ARCHITECTURES "${architectures}" CACHE STRING
            "${tim_${vendor}_ARCHITECTURES_MEANING}" FORCE)
        set(TIMEMORY_${vendor}_ARCHITECTURES "${architectures}" PARENT_SCOPE)
    endif()
endfunction()

# nvcc refuses a host compiler that is newer than itself, unless it is told not to.
function(timemory_nvcc_command result architectures)
    list(GET architectures 0 oldest)
    string(REPLACE ";" ",sm_" codes "${architectures}")
    set(${result} ${TIMEMORY_NVCC} -allow-unsupported-compiler -Wno-deprecated-gpu-targets -fatbin
        -arch=compute_${oldest} -code=compute_${oldest},sm_${codes} PARENT_SCOPE)
endfunction()

# The first of each generation, whose code runs on all of it. Half precision needs at least 60.
if(TIM_ERT_CUDA AND TIMEMORY_NVCC AND NOT TIMEMORY_CUDA_ARCHITECTURES)
    execute_process(COMMAND ${TIMEMORY_NVCC} --list-gpu-code OUTPUT_VARIABLE listed ERROR_QUIET)
    string(REGEX MATCHALL "sm_([6-9]0|75|[1-9][0-9]0)\n" listed "${listed}\n")
    string(REGEX MATCHALL "[0-9]+" listed "${listed}")
    if(listed)
        timemory_nvcc_command(command "${listed}")
        timemory_try_architectures(CUDA "${listed}" ${command})
    endif()
endif()
timemory_require(ERT_CUDA TIMEMORY_NVCC TIMEMORY_CUDA_ARCHITECTURES)
if(TIM_ERT_CUDA)
    timemory_nvcc_command(command "${TIMEMORY_CUDA_ARCHITECTURES}")
    timemory_embed_kernels(cuda nvidia ${TIMEMORY_CUDA_INCLUDE_DIR} ${command})
endif()

if(TIM_ERT_HIP)
    find_program(TIMEMORY_HIP_CLANG NAMES amdclang clang NAMES_PER_DIR
        HINTS ${TIMEMORY_HIP_INCLUDE_DIR}/../llvm/bin ${TIMEMORY_HIP_INCLUDE_DIR}/../bin)
endif()
set(hip_command ${TIMEMORY_HIP_CLANG} -x hip --cuda-device-only -nogpuinc -nogpulib -O2)
# AMD has no portable code, and each compiler knows other devices.
if(TIM_ERT_HIP AND TIMEMORY_HIP_CLANG AND NOT TIMEMORY_HIP_ARCHITECTURES)
    execute_process(COMMAND ${TIMEMORY_HIP_CLANG} --target=amdgcn-amd-amdhsa -nogpulib
        --print-supported-cpus OUTPUT_VARIABLE listed ERROR_VARIABLE listed)
    string(REGEX MATCHALL "gfx(908|90a|942|950|1030|1100|1101|1200|1201)\n" listed "${listed}")
    string(REGEX MATCHALL "gfx[0-9a-f]+" listed "${listed}")
    list(TRANSFORM listed PREPEND --offload-arch= OUTPUT_VARIABLE targets)
    timemory_try_architectures(HIP "${listed}" ${hip_command} ${targets})
endif()
timemory_require(ERT_HIP TIMEMORY_HIP_CLANG TIMEMORY_HIP_ARCHITECTURES)
if(TIM_ERT_HIP)
    list(TRANSFORM TIMEMORY_HIP_ARCHITECTURES PREPEND --offload-arch= OUTPUT_VARIABLE targets)
    timemory_embed_kernels(hip amd ${TIMEMORY_HIP_INCLUDE_DIR} ${hip_command} ${targets})
    set_property(SOURCE ${ert_gpu}/hip.c APPEND PROPERTY COMPILE_DEFINITIONS
        __HIP_PLATFORM_AMD__ LIBRARY_FOLDER="${TIMEMORY_HIP_INCLUDE_DIR}/../lib")
endif()
