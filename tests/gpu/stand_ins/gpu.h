/* A simulated GPU, as the other stand-ins see it. libcuda.so.1 exports all of this.
 *
 * Its clock is virtual, so times are exact. Work finishes as late as CUDA allows: when the host
 * waits for it, or when SIM_QUEUE_LENGTH items are waiting. Device memory is host memory, and the
 * effects of work on it are immediate. What CUDA's documentation forbids aborts the process.
 *
 * A kernel with "spin" in its name takes as many nanoseconds as its first argument, a uint64_t.
 * Others take SIM_KERNEL_NS unless a sim_kernel matches. Copies and memsets take 1 ns for 10 bytes.
 *
 *     SIM_GPU_DEVICES  how many there are; 2 by default, and with 0 cuInit fails
 *     SIM_GPU_CALLS    a file that gets the name of each call, except the runtime's to the driver
 */
#ifndef SIM_GPU_H
#define SIM_GPU_H

#include <stdbool.h>
#include <stdint.h>

#include <cuda.h>
#include <cupti_callbacks.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    SIM_MOST_DEVICES = 8,
    SIM_QUEUE_LENGTH = 1024,
    SIM_KERNEL_NS = 1000
};

/* Polling an event does not see the end of so long a kernel. */
#define SIM_ENDLESS_NS UINT64_C(1000000000000000)

struct CUctx_st {
    uint32_t id; /* a primary context keeps its address over a reset, but not this */
    CUdevice device;
    bool is_alive;
    unsigned retains;
    CUstream legacy;
};

struct CUstream_st {
    uint32_t id;
    CUcontext context;
    uint32_t context_id;
    bool is_destroyed;
    bool is_blocking;
    uint64_t busy_until;
    CUgraph capture;
    CUstream next;
};

struct CUfunc_st {
    const char *name; /* mangled */
};

enum sim_kind {
    SIM_KERNEL,
    SIM_COPY,
    SIM_MEMSET
};

struct sim_work {
    enum sim_kind kind;
    uint64_t ns;

    const char *name; /* of a kernel; it lasts */
    unsigned grid[3], block[3], shared_bytes;
    void **arguments;  /* only for a sim_kernel */
    uint64_t notes[8]; /* a sim_kernel's, for observers */

    void *to;
    const void *from;
    uint64_t bytes;
    int value;
    bool is_from_device, is_to_device;

    /* Filled in when it is queued, which for a graph's work is at each launch. */
    uint32_t correlation;
    CUcontext context;
    uint32_t context_id, stream_id;
    CUdevice device;
    uint32_t graph_id, graph_node; /* both from 1; 0 outside a graph */
    uint64_t start, end;

    struct sim_work *next;
};

struct sim_call {
    CUpti_CallbackDomain domain;
    CUpti_CallbackId id;
    const char *name;
    const void *parameters; /* CUPTI's structure for this function */
    const char *kernel;     /* that it launches, or NULL */
    uint32_t correlation;   /* shared by a call of the runtime and its calls of the driver */
    CUcontext context;      /* may be NULL */
    bool has_returned;
    int result;
    uint64_t note; /* an observer's, from entry to return */
};

/* Each may be NULL. */
struct sim_observer {
    /* On the calling thread, with no lock held. */
    void (*call)(struct sim_call *call); /* at entry and at return */
    void (*context_created)(CUcontext context);
    void (*context_ending)(CUcontext context); /* its work has finished */
    /* Under the simulator's lock: take note, and do not call the code under test. */
    void (*queued)(const struct sim_work *work);
    void (*finished)(const struct sim_work *work);

    struct sim_observer *next;
};

/* What kernels do whose names contain `name`. It sets `ns`, at the launch or the capture. */
struct sim_kernel {
    const char *name;
    void (*run)(struct sim_work *work);
    struct sim_kernel *next;
};

/* Both are for good. */
void sim_observe(struct sim_observer *observer);
void sim_add_kernel(struct sim_kernel *kernel);

/* In a file kernels_*.c. */
#define SIM_KERNEL_NAMED(text, function)                                         \
    __attribute__((constructor)) static void add_##function(void)                \
    {                                                                            \
        static struct sim_kernel kernel = { .name = (text), .run = (function) }; \
        sim_add_kernel(&kernel);                                                 \
    }

/* As if from the call in progress on this thread. `work` is copied. */
CUresult sim_submit(CUstream stream, const struct sim_work *work);
/* Lets all devices finish, without a call that observers or the log would see. */
void sim_finish(void);
/* Unseen in the same way. */
void sim_reset_device(CUdevice device);
void sim_destroy_context(CUcontext context);
/* From now on recording and querying give this, as after a kernel has crashed. */
void sim_fail_events(CUresult error);
/* The device time up to which the host has waited, in nanoseconds. */
uint64_t sim_now(void);
/* CUDA_SUCCESS between cuInit and the exit handler that it registers, and not in a forked child. */
CUresult sim_state(void);
CUcontext sim_current_context(void); /* may be NULL */
bool sim_is_device_memory(const void *address);
/* Adds a line to SIM_GPU_CALLS. */
void sim_log(const char *name);
__attribute__((noreturn, format(printf, 1, 2))) void sim_forbid(const char *format, ...);

#ifdef __cplusplus
}
#endif

#endif
