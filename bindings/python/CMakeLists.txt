# The package is built for each interpreter into lib/python3.X/site-packages, as it is installed.

file(GLOB native_sources CONFIGURE_DEPENDS native/*.c)
file(GLOB_RECURSE package_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
    timemory/*.py timemory/*.pyi timemory/*.typed)

include(CheckIPOSupported)
check_ipo_supported(RESULT can_optimize_across_files LANGUAGES C)

function(timemory_write_locations output package bindir libdir includedir cmakedir)
    foreach(folder bindir libdir includedir cmakedir)
        file(RELATIVE_PATH ${folder} ${package} ${${folder}})
    endforeach()
    configure_file(locations.py.in ${output} @ONLY)
endfunction()

function(timemory_add_extension target include suffix built installed)
    add_library(${target} MODULE ${native_sources})
    target_include_directories(${target} SYSTEM PRIVATE ${include})
    target_link_libraries(${target} PRIVATE timemory-cxx-shared ${CMAKE_DL_LIBS})
    target_compile_options(${target} PRIVATE -fno-plt)
    # A profiler's event passes through four files, and this saves a fifth of its cost.
    set_property(TARGET ${target} PROPERTY INTERPROCEDURAL_OPTIMIZATION ${can_optimize_across_files})
    get_filename_component(package ${installed} ABSOLUTE BASE_DIR ${CMAKE_INSTALL_PREFIX})
    file(RELATIVE_PATH to_libdir ${package} ${CMAKE_INSTALL_FULL_LIBDIR})
    set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME _native SUFFIX ${suffix}
        C_VISIBILITY_PRESET hidden INSTALL_RPATH $ORIGIN/${to_libdir} LIBRARY_OUTPUT_DIRECTORY ${built})
    install(TARGETS ${target} LIBRARY DESTINATION ${installed} ${timemory_if_built})

    timemory_write_locations(${built}/_locations.py ${built} ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}
        ${CMAKE_LIBRARY_OUTPUT_DIRECTORY} ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR})
    timemory_write_locations(${target}/_locations.py ${package} ${CMAKE_INSTALL_FULL_BINDIR}
        ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR}
        ${CMAKE_INSTALL_FULL_DATADIR}/cmake/timemory)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${target}/_locations.py DESTINATION ${installed})
endfunction()

function(timemory_add_python_files site)
    foreach(file IN LISTS package_files)
        get_filename_component(folder ${site}/${file} DIRECTORY)
        file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
        file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${file} ${PROJECT_BINARY_DIR}/${site}/${file} SYMBOLIC)
        install(FILES ${file} DESTINATION ${folder})
    endforeach()
endfunction()

# What pip makes of [project.scripts].
function(timemory_add_python_commands python site)
    file(STRINGS ${PROJECT_SOURCE_DIR}/pyproject.toml scripts REGEX ":main\"$")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/pyproject.toml)
    foreach(script IN LISTS scripts)
        string(REGEX MATCH "^(.*) = \"(.*):main" script "${script}")
        set(name ${CMAKE_MATCH_1})
        set(module ${CMAKE_MATCH_2})
        set(to_site ../${site})
        configure_file(command.py.in ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${name} @ONLY)
        file(RELATIVE_PATH to_site ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_PREFIX}/${site})
        configure_file(command.py.in commands/${name} @ONLY)
        install(PROGRAMS ${CMAKE_CURRENT_BINARY_DIR}/commands/${name} TYPE BIN)
    endforeach()
endfunction()

function(timemory_add_python_package python version include suffix)
    set(site lib/python${version}/site-packages)
    set(built ${PROJECT_BINARY_DIR}/${site}/timemory)
    set(target timemory-python-${version})
    if(TARGET ${target})
        return()
    elseif(SKBUILD)
        # A wheel's prefix is the package's own folder, and pip adds the Python files.
        timemory_add_extension(${target} ${include} ${suffix} ${built} .)
    else()
        timemory_add_extension(${target} ${include} ${suffix} ${built} ${site}/timemory)
        timemory_add_python_files(${site})
    endif()

    # The first interpreter has the commands. Only a wheel installs the launcher.
    if(NOT TARGET tim-launcher)
        add_executable(tim-launcher launcher.c)
        target_compile_definitions(tim-launcher PRIVATE PYTHON_FOLDER="python${version}")
        set_target_properties(tim-launcher PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
        if(NOT SKBUILD)
            timemory_add_python_commands(${python} ${site})
        endif()
    endif()
endfunction()

foreach(facts IN LISTS timemory_pythons)
    string(REPLACE "|" ";" facts "${facts}")
    timemory_add_python_package(${facts})
endforeach()
