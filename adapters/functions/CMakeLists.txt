if(NOT TIM_USE_LIBELF)
    return()
endif()

set(targets timemory-functions)
if(TIM_BUILD_DYNINST_TOOLS)
    add_library(timemory-entry-points MODULE entry_points.c)
    target_link_libraries(timemory-entry-points PRIVATE timemory-cxx-shared ${CMAKE_DL_LIBS})
    list(APPEND targets timemory-entry-points)
endif()

add_library(timemory-functions MODULE collections.c demangle.c file.c functions.c hazards.c
    hook_sites.c list.c object.c orders.c pads.c patch.c selection.c sources.c symbols.c text.c unwind.c)
target_include_directories(timemory-functions SYSTEM PRIVATE ${TIMEMORY_LIBELF_INCLUDE_DIR})
target_link_libraries(timemory-functions PRIVATE
    ${TIMEMORY_LIBELF_LIBRARY} timemory-cxx-shared Threads::Threads ${CMAKE_DL_LIBS})
# now: patches are removed in signal handlers, where lazy binding is not safe.
target_link_options(timemory-functions PRIVATE LINKER:-z,now,--exclude-libs,ALL)
set_target_properties(${targets} PROPERTIES
    C_VISIBILITY_PRESET hidden INSTALL_RPATH $ORIGIN)
install(TARGETS ${targets} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR} ${timemory_if_built})

set(CMAKE_REQUIRED_LIBRARIES -l:libsupc++.a)
check_function_exists(__cxa_demangle TIMEMORY_HAVE_DEMANGLER)
if(TIMEMORY_HAVE_DEMANGLER)
    target_compile_definitions(timemory-functions PRIVATE TIM_HAVE_DEMANGLER)
    target_link_libraries(timemory-functions PRIVATE -l:libsupc++.a)
endif()

# Only the header: libdw is loaded when source files are asked for.
if(TIM_USE_LIBDW)
    target_include_directories(timemory-functions SYSTEM PRIVATE ${TIMEMORY_LIBDW_INCLUDE_DIR})
endif()

if(TIM_USE_DYNINST)
    target_sources(timemory-functions PRIVATE
        decode.c hook_search.c move.c proof.c shape.c survey.c survey_data.c)
    target_include_directories(timemory-functions SYSTEM PRIVATE ${TIMEMORY_ZYDIS_INCLUDE_DIR})
    target_link_libraries(timemory-functions PRIVATE ${TIMEMORY_ZYDIS_LIBRARY})
else()
    target_sources(timemory-functions PRIVATE no_decoder.c)
endif()
