/* libtimemory-mpip: 3.3's way of measuring MPI calls in a part of a program. It suits every MPI. */
#include "../tool_library.h"

SWITCH_LIBRARY(mpip, "MPIP")
