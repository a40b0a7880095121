# A collector fills in private structures of ITT's static part, so that part has to be linked.
set(places ${TIMEMORY_ITT_ROOT} $ENV{VTUNE_PROFILER_DIR} /opt/intel/oneapi/vtune/latest)
find_path(TIMEMORY_ITT_INCLUDE_DIR ittnotify.h HINTS ${places} PATH_SUFFIXES include sdk/include)
find_library(TIMEMORY_ITT_LIBRARY libittnotify.a HINTS ${places} PATH_SUFFIXES lib64 lib sdk/lib64)
if(TIMEMORY_ITT_LIBRARY AND EXISTS ${TIMEMORY_ITT_INCLUDE_DIR}/ittnotify.h)
    file(STRINGS ${TIMEMORY_ITT_INCLUDE_DIR}/ittnotify.h is_recent REGEX __itt_get_collection_state)
endif()
if(NOT is_recent)
    message(STATUS "No recent libittnotify.a, so no vtune_* components; see TIMEMORY_ITT_ROOT")
    return()
endif()

timemory_add_adapter(itt vtune.c
    ../common/labels.c ../common/range.c ../common/switch.c ../common/tool.c)
target_include_directories(timemory-itt-adapter SYSTEM PRIVATE ${TIMEMORY_ITT_INCLUDE_DIR})
target_link_libraries(timemory-itt-adapter PRIVATE ${TIMEMORY_ITT_LIBRARY} ${CMAKE_DL_LIBS})
