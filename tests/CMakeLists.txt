# Unit tests: each tests/<folder>/test_<name>.c is a cmocka program over the internal functions.
# The end-to-end tests are run by pytest; see conftest.py.
find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND)
    pkg_check_modules(cmocka IMPORTED_TARGET cmocka)
endif()
timemory_require(BUILD_TESTING cmocka_FOUND)
if(NOT TIM_BUILD_TESTING)
    return()
endif()

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
file(GLOB unit_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_*.c)
foreach(source IN LISTS unit_sources)
    string(REGEX REPLACE "^(.*)/test_(.*)\\.c$" "\\1-\\2" name ${source})
    add_executable(test-${name} ${source})
    target_include_directories(test-${name} PRIVATE .)
    target_link_libraries(test-${name} PRIVATE tim-tools PkgConfig::cmocka m)
    add_test(NAME ${name} COMMAND test-${name})
    set_tests_properties(${name} PROPERTIES TIMEOUT 120)
endforeach()

add_subdirectory(gpu/stand_ins)
add_subdirectory(fuzz)
