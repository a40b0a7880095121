include(${CMAKE_CURRENT_LIST_DIR}/registry.cmake)

# Adds and installs libtimemory-<name>.so, with each `const struct timemory_adapted` that the
# sources define. It links no other system, so that it always loads and can say what is missing.
function(timemory_add_adapter name)
    set(target timemory-${name}-adapter)
    set(sources "")
    foreach(source IN LISTS ARGN)
        get_filename_component(source ${source} ABSOLUTE)
        list(APPEND sources ${source})
    endforeach()
    timemory_generate_registry(${name}/adapted.def timemory_adapted ${sources})
    add_library(${target} MODULE ${sources} ${PROJECT_SOURCE_DIR}/adapters/common/adapter.c
        ${PROJECT_SOURCE_DIR}/adapters/common/binding.c)
    target_include_directories(${target} PRIVATE
        ${PROJECT_SOURCE_DIR}/adapters ${PROJECT_BINARY_DIR}/generated/${name})
    target_link_libraries(${target} PRIVATE timemory-cxx-shared Threads::Threads ${CMAKE_DL_LIBS})
    target_link_options(${target} PRIVATE LINKER:-z,now,-z,nodelete,--exclude-libs,ALL)
    set_target_properties(${target} PROPERTIES OUTPUT_NAME timemory-${name}
        C_VISIBILITY_PRESET hidden INSTALL_RPATH $ORIGIN)
    install(TARGETS ${target} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR} ${timemory_if_built})
endfunction()

# Leaves the option out if the headers in `folder`, a variable, are too old or too odd for the
# SOURCES. A developer's build fails instead, or a mistake of ours would go unnoticed.
function(timemory_check_headers option folder)
    cmake_parse_arguments(PARSE_ARGV 2 the "" "" "SOURCES;FLAGS")
    if(NOT TIM_${option} OR TIM_BUILD_DEVELOPER OR "${${folder}}" STREQUAL "${${folder}_SUITS}")
        return()
    endif()
    separate_arguments(flags UNIX_COMMAND "${CMAKE_C_COMPILER_ARG1} ${CMAKE_C_FLAGS}")
    execute_process(COMMAND ${CMAKE_C_COMPILER} ${flags} -std=gnu11 -D_GNU_SOURCE -fsyntax-only
            -Werror=implicit-function-declaration -Iinclude -Iadapters -Isrc
            -isystem ${${folder}} ${the_FLAGS} ${the_SOURCES}
        WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} RESULT_VARIABLE failed ERROR_VARIABLE errors)
    if(failed)
        string(REGEX MATCH "error[^\n]*" first "${errors}")
        message(STATUS "The headers in ${${folder}} do not suit: ${first}")
        timemory_leave_out(${option} "without ${tim_${option}_FROM}")
    else()
        set(${folder}_SUITS ${${folder}} CACHE INTERNAL "")
    endif()
endfunction()
