# Everything installed is relative to the prefix, which can be moved afterwards.
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_DATADIR}/cmake/timemory)

install(DIRECTORY include/timemory DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS ${timemory_libraries} EXPORT timemory-targets)
install(TARGETS timemory-command)
if(SKBUILD)
    include(cmake/wheel.cmake)
else()
    install(TARGETS timem)
    foreach(link timem-mpi timemory-avail timemory-ert timemory-nvml timemory-roofline timemory-run)
        install(FILES $<TARGET_FILE_DIR:timem>/${link} TYPE BIN)
    endforeach()
endif()
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})

install(EXPORT timemory-targets NAMESPACE timemory:: DESTINATION ${package_folder})
write_basic_package_version_file(timemory-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/timemory-config.cmake ${PROJECT_BINARY_DIR}/timemory-config-version.cmake
    DESTINATION ${package_folder})

file(RELATIVE_PATH libdir_to_includedir
    ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/timemory.pc.in timemory.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/timemory.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
