# The package is built for each interpreter into lib/python3.X/site-packages, as it is installed.
set(TIMEMORY_PYTHON_EXECUTABLES python3 CACHE STRING "The interpreters to build the package for")

file(GLOB native_sources CONFIGURE_DEPENDS native/*.c)
file(GLOB_RECURSE package_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
    timemory/*.py timemory/*.pyi timemory/*.typed)

function(timemory_add_python_package version include suffix)
    set(site lib/python${version}/site-packages)
    set(target timemory-python-${version})
    if(TARGET ${target})
        return()
    endif()
    add_library(${target} MODULE ${native_sources})
    target_include_directories(${target} SYSTEM PRIVATE ${include})
    target_link_libraries(${target} PRIVATE timemory-cxx-shared ${CMAKE_DL_LIBS})
    target_compile_options(${target} PRIVATE -fno-plt)
    file(RELATIVE_PATH to_libdir ${CMAKE_INSTALL_PREFIX}/${site}/timemory ${CMAKE_INSTALL_FULL_LIBDIR})
    set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME _native SUFFIX ${suffix}
        C_VISIBILITY_PRESET hidden INSTALL_RPATH $ORIGIN/${to_libdir}
        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${site}/timemory)
    install(TARGETS ${target} LIBRARY DESTINATION ${site}/timemory)
    foreach(file IN LISTS package_files)
        get_filename_component(folder ${site}/${file} DIRECTORY)
        file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
        file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${file} ${PROJECT_BINARY_DIR}/${site}/${file} SYMBOLIC)
        install(FILES ${file} DESTINATION ${folder})
    endforeach()
endfunction()

foreach(python IN LISTS TIMEMORY_PYTHON_EXECUTABLES)
    execute_process(COMMAND ${python} -c [[
import os, sys, sysconfig
assert sys.implementation.name == "cpython" and sys.version_info >= (3, 10)
assert os.path.exists(sysconfig.get_path("include") + "/Python.h")
print(sysconfig.get_python_version(), sysconfig.get_path("include"),
      sysconfig.get_config_var("EXT_SUFFIX"), sep=";", end="")]]
        RESULT_VARIABLE status OUTPUT_VARIABLE facts ERROR_QUIET)
    if(status EQUAL 0)
        timemory_add_python_package(${facts})
    else()
        message(STATUS "No Python package for ${python}: it needs CPython 3.10 or later (package python3-dev)")
    endif()
endforeach()
