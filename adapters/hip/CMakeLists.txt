if(NOT TIM_USE_HIP)
    return()
endif()

timemory_add_adapter(hip event.c memory.c ../common/device_memory.c
    ../common/event_pool.c ../common/event_queue.c ../common/events.c)
target_include_directories(timemory-hip-adapter SYSTEM PRIVATE ${TIMEMORY_HIP_INCLUDE_DIR})
target_compile_definitions(timemory-hip-adapter PRIVATE __HIP_PLATFORM_AMD__)
