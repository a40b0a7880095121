if(NOT TIM_USE_VTUNE)
    return()
endif()

timemory_add_adapter(itt vtune.c
    ../common/labels.c ../common/range.c ../common/switch.c ../common/tool.c)
target_include_directories(timemory-itt-adapter SYSTEM PRIVATE ${TIMEMORY_ITT_INCLUDE_DIR})
target_link_libraries(timemory-itt-adapter PRIVATE ${TIMEMORY_ITT_LIBRARY} ${CMAKE_DL_LIBS})
