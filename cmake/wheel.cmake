# What differs in a wheel. It holds no links: each would become a copy of its target.

# These keep two names. Programs need libtimemory.so.3.3, and libtimemory.so has to be a real
# library for LD_PRELOAD and dlopen. If a process loads both, the second forwards to the first.
foreach(library cxx-shared stubs-shared jump-shared)
    set_property(TARGET timemory-${library} PROPERTY VERSION)
endforeach()
# Two copies of a tool would each count. Their need for libtimemory.so.3.3 still fixes the release.
foreach(library c-shared fortran-shared compiler-instrument mallocp-library mpip-library
        ncclp-library ompt-library)
    if(TARGET timemory-${library})
        set_property(TARGET timemory-${library} PROPERTY VERSION)
        set_property(TARGET timemory-${library} PROPERTY SOVERSION)
    endif()
endforeach()

# timem links libc alone, so it can lie anywhere.
foreach(name timem timem-mpi)
    if(TIM_BUILD_TIMEM)
        install(PROGRAMS $<TARGET_FILE:timem> DESTINATION ${SKBUILD_SCRIPTS_DIR} RENAME ${name})
    endif()
endforeach()
foreach(name timemory timemory-avail timemory-ert timemory-nvml timemory-roofline timemory-run)
    install(PROGRAMS $<TARGET_FILE:tim-launcher> DESTINATION ${SKBUILD_SCRIPTS_DIR} RENAME ${name})
endforeach()
