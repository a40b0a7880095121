find_path(TIMEMORY_LIBELF_INCLUDE_DIR gelf.h)
find_library(TIMEMORY_LIBELF_LIBRARY elf)
if(NOT TIMEMORY_LIBELF_INCLUDE_DIR OR NOT TIMEMORY_LIBELF_LIBRARY)
    message(STATUS "timemory run --functions needs libelf (package libelf-dev)")
    return()
endif()

add_library(timemory-entry-points MODULE entry_points.c)
target_link_libraries(timemory-entry-points PRIVATE timemory-cxx-shared ${CMAKE_DL_LIBS})

add_library(timemory-functions MODULE collections.c demangle.c file.c functions.c hazards.c
    hook_sites.c list.c object.c orders.c pads.c patch.c selection.c sources.c symbols.c text.c unwind.c)
target_include_directories(timemory-functions SYSTEM PRIVATE ${TIMEMORY_LIBELF_INCLUDE_DIR})
target_link_libraries(timemory-functions PRIVATE
    ${TIMEMORY_LIBELF_LIBRARY} timemory-cxx-shared Threads::Threads ${CMAKE_DL_LIBS})
# now: patches are removed in signal handlers, where lazy binding is not safe.
target_link_options(timemory-functions PRIVATE LINKER:-z,now,--exclude-libs,ALL)
set_target_properties(timemory-functions timemory-entry-points PROPERTIES
    C_VISIBILITY_PRESET hidden INSTALL_RPATH $ORIGIN)
install(TARGETS timemory-functions timemory-entry-points LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})

include(CheckFunctionExists)
set(CMAKE_REQUIRED_LIBRARIES -l:libsupc++.a)
check_function_exists(__cxa_demangle TIMEMORY_HAVE_DEMANGLER)
if(TIMEMORY_HAVE_DEMANGLER)
    target_compile_definitions(timemory-functions PRIVATE TIM_HAVE_DEMANGLER)
    target_link_libraries(timemory-functions PRIVATE -l:libsupc++.a)
endif()

# Only the header: libdw is loaded when source files are asked for.
if(TIMEMORY_LIBDW_INCLUDE_DIR)
    target_include_directories(timemory-functions SYSTEM PRIVATE ${TIMEMORY_LIBDW_INCLUDE_DIR})
    target_compile_definitions(timemory-functions PRIVATE TIM_HAVE_LIBDW)
endif()

find_path(TIMEMORY_ZYDIS_INCLUDE_DIR Zydis/Zydis.h)
find_library(TIMEMORY_ZYDIS_LIBRARY Zydis)
if(TIMEMORY_ZYDIS_INCLUDE_DIR AND TIMEMORY_ZYDIS_LIBRARY)
    set(CMAKE_REQUIRED_LIBRARIES ${TIMEMORY_ZYDIS_LIBRARY})
    check_function_exists(ZydisDecoderDecodeFull TIMEMORY_HAVE_ZYDIS_4)
endif()
if(TIMEMORY_ZYDIS_LIBRARY AND TIMEMORY_HAVE_ZYDIS_4)
    target_sources(timemory-functions PRIVATE
        decode.c hook_search.c move.c proof.c shape.c survey.c survey_data.c)
    target_include_directories(timemory-functions SYSTEM PRIVATE ${TIMEMORY_ZYDIS_INCLUDE_DIR})
    target_link_libraries(timemory-functions PRIVATE ${TIMEMORY_ZYDIS_LIBRARY})
else()
    message(STATUS "Patching ordinary functions needs Zydis 4 (package libzydis-dev)")
    target_sources(timemory-functions PRIVATE no_decoder.c)
endif()
