# Everything installed is relative to the prefix, which can be moved afterwards.
include(CMakePackageConfigHelpers)
include(cmake/manuals.cmake)
include(cmake/package.cmake)

set(package_folder ${CMAKE_INSTALL_DATADIR}/cmake/timemory)

if(TIM_INSTALL_HEADERS)
    install(DIRECTORY include/timemory DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
endif()
install(TARGETS ${timemory_libraries} EXPORT timemory-targets ${timemory_if_built})
if(TARGET timemory-command)
    install(TARGETS timemory-command ${timemory_if_built})
endif()
if(SKBUILD)
    include(cmake/wheel.cmake)
else()
    foreach(link IN LISTS timemory_command_links)
        install(FILES $<TARGET_FILE_DIR:timemory-command>/${link} TYPE BIN ${timemory_if_built})
    endforeach()
    if(TIM_BUILD_TIMEM)
        install(TARGETS timem ${timemory_if_built})
        install(FILES $<TARGET_FILE_DIR:timem>/timem-mpi TYPE BIN ${timemory_if_built})
    endif()
endif()
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})

if(NOT TIM_INSTALL_CONFIG)
    return()
endif()
install(EXPORT timemory-targets NAMESPACE timemory:: DESTINATION ${package_folder})
write_basic_package_version_file(timemory-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/timemory-config.cmake ${PROJECT_BINARY_DIR}/timemory-config-version.cmake
    DESTINATION ${package_folder})

file(RELATIVE_PATH libdir_to_includedir
    ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/timemory.pc.in timemory.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/timemory.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
