# Finds HIP's headers. Its library is the one that the program has loaded.
timemory_find_header(USE_HIP HIP hip/hip_runtime_api.h
    HINTS ENV ROCM_PATH ENV HIP_PATH PATHS /opt/rocm PATH_SUFFIXES include)
timemory_check_headers(USE_HIP TIMEMORY_HIP_INCLUDE_DIR
    SOURCES adapters/hip/event.c adapters/hip/memory.c src/ert/gpu/hip.c
    FLAGS -D__HIP_PLATFORM_AMD__ [[-DKERNELS_FILE=""]] [[-DLIBRARY_FOLDER=""]])
