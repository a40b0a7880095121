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
    install(TARGETS ${target} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
endfunction()
