/* For what follows tim_tool_open, which opens nothing here. */
#ifndef TIM_OS_WINDOWS_DLFCN_H
#define TIM_OS_WINDOWS_DLFCN_H

#include "os/system.h"

#define dlsym(library, name) NULL
#define dlerror() TIM_ONLY_ON_LINUX

#endif
