# Libraries that are built once for each ABI of MPI: openmpi, mpich, or site for any other.
#
# They take only mpi.h from an MPI and do not link it. MPIs that share an ABI differ in their
# libraries' names, so each symbol has to come from the one that the program has loaded.

set(mpi_probe ${PROJECT_BINARY_DIR}/generated/mpi_probe.c)
file(WRITE ${mpi_probe} "#include <mpi.h>
#if MPI_VERSION < 3
#error MPI 3 is needed
#elif defined(OPEN_MPI) && !defined(MPI_ABI_VERSION)
timemory_abi_openmpi
#elif defined(MPICH_NUMVERSION) && !defined(MPI_ABI_VERSION)
timemory_abi_mpich
#else
timemory_abi_site
#endif
")

set(timemory_mpi_abis "")
foreach(compiler IN LISTS TIMEMORY_MPI_COMPILERS)
    if(NOT TIM_USE_MPI)
        break()
    endif()
    # Wrappers have no common option that prints their flags, but all can preprocess.
    execute_process(COMMAND ${compiler} -E ${mpi_probe}
        RESULT_VARIABLE status OUTPUT_VARIABLE text ERROR_QUIET)
    if(NOT status EQUAL 0 OR NOT text MATCHES "timemory_abi_([a-z]+)")
        message(STATUS "No MPI adapter from ${compiler}: it does not compile against an MPI 3")
        continue()
    endif()
    set(abi ${CMAKE_MATCH_1})
    if(NOT abi IN_LIST timemory_mpi_abis AND text MATCHES "\"([^\"\n]*)/mpi\\.h\"")
        list(APPEND timemory_mpi_abis ${abi})
        set(timemory_mpi_include_${abi} ${CMAKE_MATCH_1})
        message(STATUS "MPI adapter for the ${abi} ABI: ${CMAKE_MATCH_1}/mpi.h")
    endif()
endforeach()
timemory_require(USE_MPI timemory_mpi_abis)

# Adds and installs lib<name>-<abi>.so for each of timemory_mpi_abis, from the sources that follow.
function(timemory_add_mpi_library name)
    foreach(abi IN LISTS timemory_mpi_abis)
        add_library(${name}-${abi} MODULE ${ARGN})
        target_include_directories(${name}-${abi} SYSTEM PRIVATE ${timemory_mpi_include_${abi}})
        target_link_libraries(${name}-${abi} PRIVATE timemory-cxx-shared Threads::Threads)
        # An error handler of C++ may throw through the wrapper.
        target_compile_options(${name}-${abi} PRIVATE -fexceptions)
        set_target_properties(${name}-${abi} PROPERTIES
            C_VISIBILITY_PRESET hidden INSTALL_RPATH $ORIGIN)
        install(TARGETS ${name}-${abi} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR} ${timemory_if_built})
    endforeach()
endfunction()
