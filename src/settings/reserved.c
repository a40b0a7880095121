#include "settings/reserved.h"

const char tim_unsupported_names[] = "UPCXX_INIT UPCXX_FINALIZE";

const char tim_ignored_names[] =
    "MAX_THREAD_BOOKMARKS ENABLE_PTHREAD_GOTCHA_WRAPPER PERFETTO_SHMEM_SIZE_HINT_KB "
    "JUMP_LIBRARY MPI_LIBRARY NCCL_LIBRARY";
