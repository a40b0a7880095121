add_library(timemory-mallocp-library SHARED mallocp.c)
add_library(timemory::timemory-mallocp-library ALIAS timemory-mallocp-library)
target_link_libraries(timemory-mallocp-library PUBLIC timemory-cxx-shared PRIVATE Threads::Threads)
set_target_properties(timemory-mallocp-library PROPERTIES OUTPUT_NAME timemory-mallocp
    C_VISIBILITY_PRESET hidden VERSION ${PROJECT_VERSION} SOVERSION 3.3 INSTALL_RPATH $ORIGIN)
install(TARGETS timemory-mallocp-library EXPORT timemory-targets)
