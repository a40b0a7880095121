if(NOT TIM_BUILD_COMPILER_INSTRUMENTATION)
    return()
endif()

add_library(timemory-compiler-instrument SHARED hooks.c)
add_library(timemory::timemory-compiler-instrument ALIAS timemory-compiler-instrument)
target_link_libraries(timemory-compiler-instrument PUBLIC timemory-cxx-shared)
# The hooks must end in jumps, in every kind of build.
target_compile_options(timemory-compiler-instrument
    PRIVATE -O2 -fno-sanitize=all INTERFACE $<$<COMPILE_LANGUAGE:C,CXX,Fortran>:-finstrument-functions>)
target_link_options(timemory-compiler-instrument PRIVATE LINKER:-z,nodelete,-Bsymbolic-functions)
set_target_properties(timemory-compiler-instrument PROPERTIES
    C_VISIBILITY_PRESET hidden VERSION ${PROJECT_VERSION} SOVERSION 3.3 INSTALL_RPATH $ORIGIN)
install(TARGETS timemory-compiler-instrument EXPORT timemory-targets ${timemory_if_built})
