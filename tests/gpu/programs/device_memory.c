/* The same allocations through the simulated CUDA, or with HIP through hip_allocators.c. */
#include <pthread.h>

#include "scenario.h"
#include "threading.h"

#ifdef HIP
#define __HIP_PLATFORM_AMD__ /* NOLINT(bugprone-reserved-identifier) */
#include <hip/hip_runtime_api.h>
#define GPU(name) hip##name
#else
#include <cuda_runtime_api.h>
#define GPU(name) cuda##name
#endif

#define MB ((size_t) 1000000)

static void *allocate(size_t size)
{
    void *block;
    CHECK(GPU(Malloc)(&block, size) == 0);
    return block;
}

static void steps(void)
{
    void *managed, *pooled, *none;
    timemory_push_region("setup");
    void *mesh = allocate(10 * MB);
    allocate(1 * MB);
    CHECK(GPU(Malloc)(&none, (size_t) 1 << 50) != 0);
    CHECK(GPU(Free)((char *) mesh + 1) != 0);
    CHECK(GPU(Free)(NULL) == 0);
    timemory_pop_region("setup");

    for (size_t i = 1; i <= 3; i++) {
        timemory_push_region("step");
        CHECK(GPU(MallocAsync)(&pooled, i * MB, NULL) == 0);
        CHECK(GPU(FreeAsync)(pooled, NULL) == 0);
        timemory_pop_region("step");
    }

    timemory_push_region("finish");
    CHECK(GPU(Free)(mesh) == 0);
    CHECK(GPU(MallocManaged)(&managed, 4 * MB, 1) == 0);
    CHECK(GPU(Free)(managed) == 0);
    timemory_pop_region("finish");

    if (fork() == 0)
        exit(0);
    CHECK(wait(NULL) > 0);
}

static void reset(void)
{
    timemory_push_region("before");
    allocate(8 * MB);
    timemory_pop_region("before");
    CHECK(GPU(DeviceReset)() == 0);
    timemory_pause();
    void *unmeasured = allocate(2 * MB);
    timemory_resume();
    timemory_push_region("after");
    allocate(1 * MB);
    CHECK(GPU(Free)(unmeasured) == 0);
    timemory_pop_region("after");
}

static void *churn(void *unused)
{
    for (int i = 0; i < 100; i++)
        CHECK(GPU(Free)(allocate(MB)) == 0);
    return unused;
}

static void threads(void)
{
    timemory_push_region("team");
    on_threads(4, churn);
    timemory_pop_region("team");
}

static void unmarked(void)
{
    allocate(3 * MB);
#ifdef HIP
    void *rows;
    size_t pitch;
    CHECK(hipMallocPitch(&rows, &pitch, 999, 2000) == 0 && pitch == 1000);
    CHECK(hipFree(rows) == 0);
#endif
    _exit(0);
}

SCENARIO_MAIN(SCENARIO(steps), SCENARIO(reset), SCENARIO(threads), SCENARIO(unmarked))
