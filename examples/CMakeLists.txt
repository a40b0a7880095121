# Built with timemory itself under -DTIMEMORY_BUILD_EXAMPLES=ON, or alone against an installed one:
#     cmake -S examples -B build/examples -DCMAKE_PREFIX_PATH=<prefix>
cmake_minimum_required(VERSION 3.15)
project(timemory-examples LANGUAGES C)

if(NOT TARGET timemory::timemory)
    find_package(timemory REQUIRED)
endif()
find_package(Threads REQUIRED)

add_executable(heat heat.c)
target_link_libraries(heat PRIVATE timemory::timemory Threads::Threads m)

# Its kernels come near the roofs only with this machine's widest instructions.
add_executable(roofline roofline.c)
target_link_libraries(roofline PRIVATE timemory::timemory Threads::Threads)
include(CheckCCompilerFlag)
set(flags O3 ffp-contract=fast)
if(NOT TIM_BUILD_PORTABLE)
    list(APPEND flags march=native mprefer-vector-width=512)
endif()
foreach(flag IN LISTS flags)
    string(MAKE_C_IDENTIFIER TIMEMORY_HAS_${flag} has_flag)
    check_c_compiler_flag(-${flag} ${has_flag})
    if(${has_flag})
        target_compile_options(roofline PRIVATE -${flag})
    endif()
endforeach()

add_library(disk_used MODULE disk_used.c)
target_link_libraries(disk_used PRIVATE timemory::timemory)
set_target_properties(disk_used PROPERTIES PREFIX "")

include(CheckLanguage)
check_language(CXX)
if(CMAKE_CXX_COMPILER)
    enable_language(CXX)
    add_executable(sorting sorting.cpp)
    target_compile_features(sorting PRIVATE cxx_std_14)
    target_link_libraries(sorting PRIVATE timemory::timemory)
endif()

if(TARGET timemory::timemory-fortran-shared)
    check_language(Fortran)
    if(CMAKE_Fortran_COMPILER)
        enable_language(Fortran)
        add_executable(poisson poisson.f90)
        target_link_libraries(poisson PRIVATE timemory::timemory-fortran-shared)
    endif()
endif()

# timemory's own build sets this if it has an nvcc that works. The file says how to build it by hand.
set(has_nvcc "${TIM_ERT_CUDA}")
if(TIM_USE_SANITIZER)
    set(has_nvcc FALSE)
endif()
if(has_nvcc)
    find_library(TIMEMORY_CUDART NAMES cudart libcudart.so.13 libcudart.so.12
        HINTS ${TIMEMORY_CUDA_ROOT} PATH_SUFFIXES lib64 lib)
endif()
if(has_nvcc AND TIMEMORY_CUDART)
    get_filename_component(cuda_libraries ${TIMEMORY_CUDART} DIRECTORY)
    set(streams ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/streams)
    add_custom_command(OUTPUT ${streams}
        COMMAND ${TIMEMORY_NVCC} -allow-unsupported-compiler -cudart none
            -I${timemory_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR}/streams.cu -o ${streams}
            -L$<TARGET_FILE_DIR:timemory-cxx-shared> -ltimemory
            -L${cuda_libraries} -Xlinker ${TIMEMORY_CUDART}
            -Xlinker -rpath=$<TARGET_FILE_DIR:timemory-cxx-shared>:${cuda_libraries}
        DEPENDS streams.cu timemory-cxx-shared VERBATIM)
    add_custom_target(streams-example ALL DEPENDS ${streams})
endif()
