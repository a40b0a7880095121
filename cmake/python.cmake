# Lists the interpreters that suit in timemory_pythons, each as "program|version|headers|suffix".
set(timemory_pythons "")
if(NOT TIM_USE_PYTHON)
    return()
endif()

foreach(python IN LISTS TIMEMORY_PYTHON_EXECUTABLES)
    execute_process(COMMAND ${python} -c [[
import os, sys, sysconfig
assert sys.implementation.name == "cpython" and sys.version_info >= (3, 10)
assert os.path.exists(sysconfig.get_path("include") + "/Python.h")
version = sysconfig.get_python_version() + "t" * ("t" in sys.abiflags)
print(sys.executable, version, sysconfig.get_path("include"), sysconfig.get_config_var("EXT_SUFFIX"),
      sep="|", end="")]]
        RESULT_VARIABLE status OUTPUT_VARIABLE facts ERROR_QUIET)
    if(status EQUAL 0)
        list(APPEND timemory_pythons "${facts}")
    else()
        message(STATUS "No Python package for ${python}: it needs ${tim_USE_PYTHON_FROM}")
    endif()
endforeach()
timemory_require(USE_PYTHON timemory_pythons)
