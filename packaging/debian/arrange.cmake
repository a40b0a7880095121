# CPack runs this on the staged files, to meet Debian's policy where other systems differ.

cmake_policy(VERSION 3.19)
set(here ${CMAKE_CURRENT_LIST_DIR})
set(usr ${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX})
set(doc ${usr}/share/doc/timemory)

function(run)
    execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

file(RENAME ${doc}/LICENSE ${doc}/copyright)
string(TIMESTAMP date "%a, %d %b %Y %H:%M:%S +0000" UTC)
file(WRITE ${doc}/changelog "timemory (${CPACK_PACKAGE_VERSION}) unstable; urgency=medium\n\n"
    "  * Built with CPack.\n\n -- ${CPACK_PACKAGE_CONTACT}  ${date}\n")
file(GLOB pages ${usr}/share/man/man1/*.1)
run(gzip -9n ${doc}/changelog ${pages})
run(install -D ${here}/lintian-overrides ${usr}/share/lintian/overrides/timemory -m 644)

if(EXISTS ${usr}/share/zsh/site-functions)
    file(RENAME ${usr}/share/zsh/site-functions ${usr}/share/zsh/vendor-completions)
endif()

# Debian's Python looks in dist-packages. The commands, and virtual environments under
# `timemory run --python`, follow the link.
file(GLOB packages ${usr}/lib/python3.*/site-packages/timemory)
foreach(package IN LISTS packages)
    file(COPY ${package} DESTINATION ${usr}/lib/python3/dist-packages)
    file(REMOVE_RECURSE ${package})
    file(CREATE_LINK ../../python3/dist-packages/timemory ${package} SYMBOLIC)
endforeach()
run(chmod -R go=u-w ${usr})

# CPack's own list of shared libraries warns about every adapter.
set(control ${CPACK_TOPLEVEL_DIRECTORY}/control-files)
file(GLOB_RECURSE libraries ${usr}/lib/lib*.so.3.3)
list(TRANSFORM libraries REPLACE ".*/(.*)\\.so\\.(.*)" "\\1 \\2 timemory (>= ${CPACK_PACKAGE_VERSION})\n")
list(REMOVE_DUPLICATES libraries)
file(WRITE ${control}/shlibs ${libraries})
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${control}/shlibs
    ${here}/postinst ${here}/postrm ${here}/prerm ${here}/triggers)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

# dpkg-shlibdeps sees neither packed relocations nor what is loaded on demand. A feature that was
# built names its library, and dpkg knows which package has that on this release.
file(GLOB_RECURSE binaries ${usr}/lib/libtimemory*.so.3.3)
file(GLOB command ${usr}/bin/timemory)
execute_process(COMMAND grep -ahoE [[GLIBC_ABI_DT_RELR|lib(dw|jansson|ncursesw|stdc\+\+|xml2|z)\.so\.[0-9]+]]
    ${binaries} ${command} INPUT_FILE /dev/null OUTPUT_VARIABLE named)
if(named MATCHES GLIBC_ABI_DT_RELR)
    set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= 2.36)")
endif()
string(REGEX MATCHALL "lib[^\n]+" names "${named}")
list(TRANSFORM names PREPEND */lib/${CPACK_LIBRARY_ARCHITECTURE}/)
execute_process(COMMAND dpkg-query --search ${names} OUTPUT_VARIABLE owners ERROR_QUIET)
string(REGEX MATCHALL "[^\n]+" recommended "${owners}")
list(TRANSFORM recommended REPLACE ":.*" "")
if(packages)
    list(APPEND recommended python3)
endif()
list(REMOVE_DUPLICATES recommended)
list(SORT recommended)
list(JOIN recommended ", " CPACK_DEBIAN_PACKAGE_RECOMMENDS)
