# Manual pages and the shells' completions, made by running each command with --help.

if(SKBUILD)
    return()
endif()
find_program(TIMEMORY_AWK NAMES awk mawk gawk)
if(CMAKE_CROSSCOMPILING OR TIM_USE_SANITIZER OR TIM_USE_COVERAGE OR NOT TIMEMORY_AWK)
    message(STATUS "No manual pages or completions: they need awk, and an ordinary build for this machine")
    return()
endif()

set(commands "")
foreach(target timemory-command timem)
    if(TARGET ${target})
        list(APPEND commands ${target})
    endif()
endforeach()
if(NOT commands)
    return()
endif()
if(TARGET tim-launcher)
    get_directory_property(python_targets DIRECTORY bindings/python BUILDSYSTEM_TARGETS)
    file(GLOB_RECURSE python_files bindings/python/timemory/*.py)
    list(APPEND commands ${python_targets} ${python_files})
endif()

set(manuals ${PROJECT_BINARY_DIR}/manuals)
file(GLOB generator CONFIGURE_DEPENDS packaging/manuals/* docs/reference-components.md)
add_custom_command(OUTPUT ${manuals}/done
    COMMAND ${CMAKE_COMMAND} -E env AWK=${TIMEMORY_AWK} /bin/sh ${PROJECT_SOURCE_DIR}/packaging/manuals/generate.sh
        ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${manuals} ${PROJECT_VERSION}
    DEPENDS ${commands} ${generator} COMMENT "Generating manual pages and completions" VERBATIM)
add_custom_target(timemory-manuals ALL DEPENDS ${manuals}/done)

install(DIRECTORY ${manuals}/man1 DESTINATION ${CMAKE_INSTALL_MANDIR} OPTIONAL)
install(DIRECTORY ${manuals}/bash/ DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions OPTIONAL)
install(DIRECTORY ${manuals}/zsh/ DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions OPTIONAL)
install(DIRECTORY ${manuals}/fish/ DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d OPTIONAL)
