include(${PROJECT_SOURCE_DIR}/cmake/registry.cmake)
include(${PROJECT_SOURCE_DIR}/cmake/revision.cmake)
set(CMAKE_C_VISIBILITY_PRESET hidden)

foreach(folder os base settings profile components record intercept sample instrument report api cli)
    file(GLOB ${folder}_sources CONFIGURE_DEPENDS ${folder}/*.c)
endforeach()
file(GLOB format_sources CONFIGURE_DEPENDS report/formats/*.c report/roofline/*.c)

timemory_generate_registry(components.def timemory_component ${components_sources})
timemory_generate_registry(plain_components.def tim_plain_component ${components_sources})
timemory_generate_registry(sources.def tim_source ${intercept_sources} ${sample_sources} ${instrument_sources}
    ${api_sources})
timemory_generate_registry(formats.def tim_format ${format_sources})
timemory_generate_registry(subcommands.def tim_subcommand ${cli_sources})

add_library(timemory-headers INTERFACE)
target_include_directories(timemory-headers INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
add_library(timemory::timemory-headers ALIAS timemory-headers)
set(timemory_libraries timemory-headers)
set(timemory_libraries ${timemory_libraries} PARENT_SCOPE)
if(TIM_SKIP_BUILD)
    return()
endif()

add_library(tim-internal INTERFACE)
target_include_directories(tim-internal INTERFACE .)
target_compile_options(tim-internal INTERFACE -fno-math-errno -ffunction-sections -fdata-sections)
target_link_libraries(tim-internal INTERFACE timemory-headers Threads::Threads ${CMAKE_DL_LIBS})

# The other file would be empty, and so make the linker drop the marks of CET and BTI.
set(processor x86_64)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
    set(processor aarch64)
endif()

# Compiled once, for the libraries, the command and the unit tests.
add_library(tim-common OBJECT ${os_sources} ${base_sources} ${settings_sources} ${profile_sources}
    ${components_sources} ${report_sources})
add_library(tim-recorder OBJECT ${record_sources} ${intercept_sources} ${sample_sources} ${instrument_sources}
    ${api_sources} intercept/${processor}/entries.S)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    set_property(SOURCE intercept/call.c APPEND PROPERTY COMPILE_OPTIONS -mno-avx)
endif()
foreach(target tim-common tim-recorder)
    target_link_libraries(${target} PRIVATE tim-internal)
    target_compile_options(${target} PRIVATE ${timemory_processor_flags})
endforeach()
if(TIM_USE_JANSSON)
    target_include_directories(tim-common SYSTEM PRIVATE ${TIMEMORY_JANSSON_INCLUDE_DIR})
endif()
if(TIM_USE_XML)
    target_include_directories(tim-common SYSTEM PRIVATE ${TIMEMORY_LIBXML2_INCLUDE_DIR})
endif()

# All that runs outside the measured process too. As an archive, it adds only what is used.
add_library(tim-tools STATIC EXCLUDE_FROM_ALL $<TARGET_OBJECTS:tim-common> ${format_sources})
target_link_libraries(tim-tools PUBLIC tim-internal tim-counting)
# The assembler embeds the files of the HTML report, joined by kind.
set(page_macros "")
foreach(kind html css js)
    file(GLOB page_files CONFIGURE_DEPENDS report/formats/page/*.${kind})
    set_property(SOURCE report/formats/html_assets.c APPEND PROPERTY OBJECT_DEPENDS ${page_files})
    string(APPEND page_macros "\n#define TIM_INCBIN_${kind}")
    foreach(file IN LISTS page_files)
        string(APPEND page_macros [[ ".incbin \"]] "${file}" [[\"\n"]])
    endforeach()
endforeach()
file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/generated/page_files.h CONTENT "${page_macros}\n")
if(TIM_USE_ZLIB)
    target_include_directories(tim-tools SYSTEM PRIVATE ${TIMEMORY_ZLIB_INCLUDE_DIR})
endif()
if(TIM_USE_LIBDW)
    file(GLOB symbols_sources CONFIGURE_DEPENDS symbols/*.c)
    target_include_directories(tim-tools SYSTEM PRIVATE ${TIMEMORY_LIBDW_INCLUDE_DIR})
else()
    set(symbols_sources symbols/symbols.c)
endif()
target_sources(tim-tools PRIVATE ${symbols_sources})
file(GLOB ert_sources CONFIGURE_DEPENDS ert/*.c)
target_sources(tim-tools PRIVATE ${ert_sources})
# A debug build has to measure the same machine.
set_property(SOURCE ${ert_sources} APPEND PROPERTY COMPILE_OPTIONS -O2 -fno-fast-math -falign-loops=64)
if(TIMEMORY_SANITIZER MATCHES fuzzer) # Clang would take minutes over the unrolled kernels
    set_property(SOURCE ${ert_sources} APPEND PROPERTY COMPILE_OPTIONS -fno-sanitize=all)
endif()
include(${PROJECT_SOURCE_DIR}/cmake/ert_gpu.cmake)
set_target_properties(tim-tools PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

foreach(kind IN LISTS timemory_kinds)
    string(TOUPPER ${kind} type)
    add_library(timemory-cxx-${kind} ${type})
    target_link_libraries(timemory-cxx-${kind}
        PUBLIC timemory-headers PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
    set_target_properties(timemory-cxx-${kind} PROPERTIES OUTPUT_NAME timemory)
    list(APPEND timemory_libraries timemory-cxx-${kind})
    foreach(part common recorder)
        if(TIM_BUILD_LTO AND kind STREQUAL "shared")
            # Compiled again, so that the archive holds code which any linker can take.
            foreach(property SOURCES COMPILE_OPTIONS)
                get_property(value TARGET tim-${part} PROPERTY ${property})
                set_property(TARGET timemory-cxx-shared APPEND PROPERTY ${property} ${value})
            endforeach()
            target_include_directories(timemory-cxx-shared PRIVATE $<TARGET_PROPERTY:tim-${part},INCLUDE_DIRECTORIES>)
            target_compile_options(timemory-cxx-shared PRIVATE $<TARGET_PROPERTY:tim-internal,INTERFACE_COMPILE_OPTIONS>)
            set_property(TARGET timemory-cxx-shared PROPERTY INTERPROCEDURAL_OPTIMIZATION TRUE)
            # GCC would follow a null link that a wrapper never gets.
            target_link_options(timemory-cxx-shared PRIVATE $<$<C_COMPILER_ID:GNU>:-Wno-stringop-overflow>)
        else()
            target_sources(timemory-cxx-${kind} PRIVATE $<TARGET_OBJECTS:tim-${part}>)
        endif()
    endforeach()
    if(TIM_BUILD_C)
        # Programs written for 3.3 link this for the c_timemory_ functions, which libtimemory has too.
        add_library(timemory-c-${kind} ${type} api/c_macros.c)
        target_link_libraries(timemory-c-${kind} PUBLIC timemory-cxx-${kind})
        set_target_properties(timemory-c-${kind} PROPERTIES OUTPUT_NAME ctimemory INSTALL_RPATH $ORIGIN)
        list(APPEND timemory_libraries timemory-c-${kind})
    endif()
endforeach()
if(TIM_BUILD_STATIC_LIBS)
    target_link_options(timemory-cxx-static INTERFACE ${timemory_runtime_flags})
endif()

set(exports ${CMAKE_CURRENT_SOURCE_DIR}/api/exports.map)
foreach(library IN LISTS timemory_libraries)
    if(library MATCHES -shared$)
        set_target_properties(${library} PROPERTIES
            VERSION ${PROJECT_VERSION} SOVERSION 3.3 LINK_DEPENDS ${exports})
    endif()
endforeach()
if(TIM_BUILD_SHARED_LIBS)
    # nodelete: threads and exit handlers still call in after a dlclose.
    # now: lazy binding would enter the dynamic loader from signal handlers and under our lock.
    target_link_options(timemory-cxx-shared PRIVATE
        LINKER:--version-script=${exports},-z,nodelete,-z,now,-Bsymbolic-functions,--gc-sections)
endif()
# Packed relocations save 35 KB, where the linker and libc know them.
set(CMAKE_REQUIRED_LINK_OPTIONS LINKER:-z,pack-relative-relocs,--fatal-warnings)
check_c_source_compiles("#include <stdlib.h>
    int main(void) { return sizeof(char[__GLIBC_PREREQ(2, 36) ? 1 : -1]); }" TIMEMORY_PACKS_RELOCATIONS)
unset(CMAKE_REQUIRED_LINK_OPTIONS)
if(TIMEMORY_PACKS_RELOCATIONS AND TIM_BUILD_SHARED_LIBS)
    target_link_options(timemory-cxx-shared PRIVATE LINKER:-z,pack-relative-relocs)
endif()

include(${PROJECT_SOURCE_DIR}/cmake/size.cmake)

list(GET timemory_kinds 0 kind)
add_library(timemory INTERFACE)
target_link_libraries(timemory INTERFACE timemory-cxx-${kind})
list(APPEND timemory_libraries timemory)
foreach(library IN LISTS timemory_libraries)
    if(NOT TARGET timemory::${library})
        add_library(timemory::${library} ALIAS ${library})
    endif()
endforeach()
set(timemory_libraries ${timemory_libraries} PARENT_SCOPE)

if(TIM_BUILD_TIMEM)
    # A program of its own, because loading the command's libraries would slow its start.
    file(GLOB timem_sources CONFIGURE_DEPENDS cli/time.c cli/time_*.c)
    add_executable(timem ${timem_sources}
        cli/options.c cli/output.c cli/processes.c cli/run_child.c cli/run_program.c)
    target_link_libraries(timem PRIVATE tim-tools)
    add_custom_command(TARGET timem POST_BUILD
        COMMAND ${CMAKE_COMMAND} -E create_symlink timem $<TARGET_FILE_DIR:timem>/timem-mpi)
endif()

# The 3.3 tools that are links to the command.
set(links "")
set(tools avail ert nvml roofline run)
foreach(option BUILD_AVAIL BUILD_ERT BUILD_TOOLS BUILD_TOOLS BUILD_DYNINST_TOOLS)
    list(POP_FRONT tools tool)
    if(TIM_${option})
        list(APPEND links timemory-${tool})
    endif()
endforeach()
set(timemory_command_links ${links} PARENT_SCOPE)
# Python reads profiles through the command.
if(NOT links AND NOT TIM_BUILD_PYTHON)
    return()
endif()

list(FILTER cli_sources EXCLUDE REGEX "/time_main\\.c$")
add_executable(timemory-command ${cli_sources})
# Plug-ins register with the shared library, so the command asks that one what there is.
target_link_libraries(timemory-command PRIVATE tim-tools timemory m)
foreach(system NCURSES NVML)
    if(TIM_USE_${system})
        target_include_directories(timemory-command SYSTEM PRIVATE ${TIMEMORY_${system}_INCLUDE_DIR})
    endif()
endforeach()
file(RELATIVE_PATH bindir_to_libdir ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(timemory-command PROPERTIES
    OUTPUT_NAME timemory INSTALL_RPATH $ORIGIN/${bindir_to_libdir})
foreach(link IN LISTS links)
    add_custom_command(TARGET timemory-command POST_BUILD
        COMMAND ${CMAKE_COMMAND} -E create_symlink timemory $<TARGET_FILE_DIR:timemory-command>/${link})
endforeach()
