#ifndef TIM_REPORT_EXCHANGE_BUILD_H
#define TIM_REPORT_EXCHANGE_BUILD_H

#include <timemory/version.h>

#include "revision.h"

#define TIM_EXCHANGE_BUILD TIMEMORY_VERSION_STRING " " TIM_GIT_REVISION

#endif
