if(NOT TIM_BUILD_KOKKOS_TOOLS)
    return()
endif()

foreach(tool kp_timemory kp_timemory_filter)
    add_library(${tool} MODULE defaults.c)
    target_link_libraries(${tool} PRIVATE timemory-cxx-shared)
    set_target_properties(${tool} PROPERTIES PREFIX "" INSTALL_RPATH $ORIGIN/../..
        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/timemory/kokkos-tools)
    install(TARGETS ${tool} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/timemory/kokkos-tools
        ${timemory_if_built})
endforeach()
target_compile_definitions(kp_timemory_filter PRIVATE FILTERS)
