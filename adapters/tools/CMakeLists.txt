foreach(tool mallocp mpip)
    timemory_add_tool_library(${tool} ${tool}.c)
endforeach()
