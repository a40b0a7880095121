find_path(TIMEMORY_LIBELF_INCLUDE_DIR gelf.h)
find_library(TIMEMORY_LIBELF_LIBRARY elf)
if(NOT TIMEMORY_LIBELF_INCLUDE_DIR OR NOT TIMEMORY_LIBELF_LIBRARY)
    message(STATUS "timemory run --functions needs libelf (package libelf-dev)")
    return()
endif()

# Objects and their functions' names.
add_library(tim-function-symbols OBJECT demangle.c file.c object.c symbols.c unwind.c)
target_include_directories(tim-function-symbols SYSTEM PUBLIC ${TIMEMORY_LIBELF_INCLUDE_DIR})
target_link_libraries(tim-function-symbols PUBLIC timemory-headers ${TIMEMORY_LIBELF_LIBRARY})

include(CheckFunctionExists)
set(CMAKE_REQUIRED_LIBRARIES -l:libsupc++.a)
check_function_exists(__cxa_demangle TIMEMORY_HAVE_DEMANGLER)
if(TIMEMORY_HAVE_DEMANGLER)
    target_compile_definitions(tim-function-symbols PRIVATE TIM_HAVE_DEMANGLER)
    target_link_libraries(tim-function-symbols PUBLIC -l:libsupc++.a)
endif()

add_library(timemory-functions MODULE
    functions.c hazards.c list.c pads.c patch.c selection.c text.c)
target_link_libraries(timemory-functions PRIVATE
    tim-function-symbols timemory-cxx-shared Threads::Threads ${CMAKE_DL_LIBS})
# now: patches are removed in signal handlers, where lazy binding is not safe.
target_link_options(timemory-functions PRIVATE LINKER:-z,now,--exclude-libs,ALL)
set_target_properties(tim-function-symbols timemory-functions PROPERTIES
    C_VISIBILITY_PRESET hidden INSTALL_RPATH $ORIGIN)
install(TARGETS timemory-functions LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})

find_path(TIMEMORY_ZYDIS_INCLUDE_DIR Zydis/Zydis.h)
find_library(TIMEMORY_ZYDIS_LIBRARY Zydis)
if(TIMEMORY_ZYDIS_INCLUDE_DIR AND TIMEMORY_ZYDIS_LIBRARY)
    set(CMAKE_REQUIRED_LIBRARIES ${TIMEMORY_ZYDIS_LIBRARY})
    check_function_exists(ZydisDecoderDecodeFull TIMEMORY_HAVE_ZYDIS_4)
endif()
if(TIMEMORY_ZYDIS_LIBRARY AND TIMEMORY_HAVE_ZYDIS_4)
    target_sources(timemory-functions PRIVATE decode.c move.c proof.c survey.c survey_data.c)
    target_include_directories(timemory-functions SYSTEM PRIVATE ${TIMEMORY_ZYDIS_INCLUDE_DIR})
    target_link_libraries(timemory-functions PRIVATE ${TIMEMORY_ZYDIS_LIBRARY})
else()
    message(STATUS "Patching ordinary functions needs Zydis 4 (package libzydis-dev)")
    target_sources(timemory-functions PRIVATE no_decoder.c)
endif()
