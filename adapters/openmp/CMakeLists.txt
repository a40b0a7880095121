timemory_add_tool_library(ompt gomp.c location.c teams.c tool.c ../common/callee.c)
target_link_options(timemory-ompt-library PRIVATE LINKER:-z,nodelete)

# It lies among Clang's own headers, which must stay out of another compiler's search path.
file(GLOB clang_folders /usr/lib/llvm-*/lib/clang/*/include /usr/lib*/clang/*/include)
find_file(TIMEMORY_OMPT_HEADER omp-tools.h PATHS ${CMAKE_C_IMPLICIT_INCLUDE_DIRECTORIES} ${clang_folders})
if(TIMEMORY_OMPT_HEADER)
    target_sources(timemory-ompt-library PRIVATE ompt.c)
    target_compile_definitions(timemory-ompt-library PRIVATE TIM_OMPT_HEADER="${TIMEMORY_OMPT_HEADER}")
else()
    message(STATUS "Only GCC's OpenMP can be measured; the others need omp-tools.h (package libomp-dev)")
    target_sources(timemory-ompt-library PRIVATE no_ompt.c)
endif()

# Only the headers: libdw is loaded for the first parallel region.
if(TIMEMORY_LIBDW_INCLUDE_DIR)
    target_include_directories(timemory-ompt-library SYSTEM PRIVATE ${TIMEMORY_LIBDW_INCLUDE_DIR})
    target_compile_definitions(timemory-ompt-library PRIVATE TIM_HAVE_LIBDW)
endif()
