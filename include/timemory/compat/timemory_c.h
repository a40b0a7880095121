/* Another name for <timemory/timemory.h>. */
#include "timemory/timemory.h"
