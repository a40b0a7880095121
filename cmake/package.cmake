# `cpack` makes one Debian package of all that `cmake --install` delivers.

# CPACK_PRE_BUILD_SCRIPTS came with CMake 3.19.
if(SKBUILD OR NOT timemory_is_top_level OR CMAKE_VERSION VERSION_LESS 3.19)
    return()
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${PROJECT_SOURCE_DIR}/packaging/debian/arrange.cmake)
set(CPACK_LIBRARY_ARCHITECTURE ${CMAKE_LIBRARY_ARCHITECTURE})
set(CPACK_PACKAGE_CONTACT "The timemory contributors <nobody@example.org>" CACHE STRING
    "The Debian package's maintainer, as Name <address>")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "call-tree profiles of time and memory")
set(CPACK_PACKAGE_DESCRIPTION [[
timemory measures marked regions, functions and library calls in C, C++,
Fortran and Python programs, across threads, processes and MPI ranks.

This package has the libraries, their headers and the commands.]])
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "google-perftools, libpapi-dev, likwid, python3-matplotlib, python3-pandas")
# CPack's source archives take every stray file of a checkout. `git archive` makes ours.
set(CPACK_SOURCE_OUTPUT_CONFIG_FILE ${PROJECT_BINARY_DIR}/generated/unused-source-package.cmake)
include(CPack)
