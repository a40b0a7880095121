/* libtimemory-ncclp: 3.3's way of measuring NCCL calls in a part of a program. */
#include "../tool_library.h"

SWITCH_LIBRARY(ncclp, "NCCLP")
