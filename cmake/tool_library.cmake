# Adds and installs libtimemory-<tool>.so, as 3.3's target timemory-<tool>-library.
function(timemory_add_tool_library tool)
    set(target timemory-${tool}-library)
    add_library(${target} SHARED ${ARGN})
    add_library(timemory::${target} ALIAS ${target})
    target_link_libraries(${target} PUBLIC timemory-cxx-shared PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
    set_target_properties(${target} PROPERTIES OUTPUT_NAME timemory-${tool}
        C_VISIBILITY_PRESET hidden VERSION ${PROJECT_VERSION} SOVERSION 3.3 INSTALL_RPATH $ORIGIN)
    install(TARGETS ${target} EXPORT timemory-targets ${timemory_if_built})
endfunction()
