/* Another name for <timemory/library.h>. */
#include "timemory/library.h"
