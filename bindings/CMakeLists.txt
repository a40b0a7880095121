# A stand-in has libtimemory's file name and soname, so it lives in a folder of its own. A link
# beside the real library gives it a name for -l.
function(timemory_add_stand_in name exports)
    set(folder timemory/${name})
    set(build_libdir ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
    file(MAKE_DIRECTORY ${build_libdir})
    foreach(kind IN LISTS timemory_kinds)
        string(TOUPPER ${kind} type)
        set(target timemory-${name}-${kind})
        add_library(${target} ${type} ${ARGN})
        add_library(timemory::${target} ALIAS ${target})
        target_link_libraries(${target} PUBLIC timemory-headers)
        set_target_properties(${target} PROPERTIES OUTPUT_NAME timemory
            LIBRARY_OUTPUT_DIRECTORY ${build_libdir}/${folder}
            ARCHIVE_OUTPUT_DIRECTORY ${build_libdir}/${folder})
        install(TARGETS ${target} EXPORT timemory-targets
            DESTINATION ${CMAKE_INSTALL_LIBDIR}/${folder} ${timemory_if_built})

        set(suffix ${CMAKE_${type}_LIBRARY_SUFFIX})
        set(link ${build_libdir}/libtimemory-${name}${suffix})
        if(SKBUILD) # a wheel holds no links, but the linker takes a script
            file(WRITE ${link} "INPUT(${folder}/libtimemory${suffix})\n")
        else()
            file(CREATE_LINK ${folder}/libtimemory${suffix} ${link} SYMBOLIC)
        endif()
        install(FILES ${link} DESTINATION ${CMAKE_INSTALL_LIBDIR})
    endforeach()
    if(TIM_BUILD_SHARED_LIBS)
        set_target_properties(timemory-${name}-shared PROPERTIES
            VERSION ${PROJECT_VERSION} SOVERSION 3.3 LINK_DEPENDS ${exports})
        target_link_options(timemory-${name}-shared PRIVATE LINKER:--version-script=${exports},-z,now)
    endif()
endfunction()

set(api ${PROJECT_SOURCE_DIR}/src/api)
timemory_add_stand_in(stubs ${api}/exports.map stubs/stubs.c ${api}/aliases.c)
timemory_add_stand_in(jump ${CMAKE_CURRENT_SOURCE_DIR}/jump/exports.map jump/jump.c)
foreach(kind IN LISTS timemory_kinds)
    target_link_libraries(timemory-jump-${kind} PRIVATE ${CMAKE_DL_LIBS})
endforeach()

# A .mod file suits only the compiler that wrote it, so the source is installed in any case.
set(fortran_folder ${CMAKE_INSTALL_INCLUDEDIR}/timemory/fortran)
if(TIM_INSTALL_HEADERS)
    install(FILES fortran/timemory.f90 DESTINATION ${fortran_folder})
endif()
if(TIM_BUILD_FORTRAN)
    set(modules ${PROJECT_BINARY_DIR}/modules)
    add_library(tim-fortran OBJECT fortran/timemory.f90)
    set_target_properties(tim-fortran PROPERTIES Fortran_MODULE_DIRECTORY ${modules})
    if(CMAKE_Fortran_COMPILER_ID STREQUAL GNU)
        target_compile_options(tim-fortran PRIVATE -std=f2008 -fno-plt -fno-semantic-interposition)
    endif()
    foreach(kind IN LISTS timemory_kinds)
        string(TOUPPER ${kind} type)
        set(target timemory-fortran-${kind})
        add_library(${target} ${type} $<TARGET_OBJECTS:tim-fortran>)
        add_library(timemory::${target} ALIAS ${target})
        # Ninja learns who provides a module only from the targets that are linked.
        target_link_libraries(${target} PUBLIC timemory-cxx-${kind} $<BUILD_INTERFACE:tim-fortran>)
        target_include_directories(${target} INTERFACE
            $<BUILD_INTERFACE:${modules}> $<INSTALL_INTERFACE:${fortran_folder}>)
        set_target_properties(${target} PROPERTIES OUTPUT_NAME ftimemory)
        install(TARGETS ${target} EXPORT timemory-targets ${timemory_if_built})
    endforeach()
    if(TIM_BUILD_SHARED_LIBS)
        set_target_properties(timemory-fortran-shared PROPERTIES
            VERSION ${PROJECT_VERSION} SOVERSION 3.3 INSTALL_RPATH $ORIGIN)
    endif()
    if(TIM_INSTALL_HEADERS)
        install(FILES ${modules}/timemory.mod DESTINATION ${fortran_folder} ${timemory_if_built})
    endif()
endif()
