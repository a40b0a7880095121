// Every form of new and delete.
#include <new>

#include <sys/resource.h>

#include <timemory/timemory.hpp>

#include "heap_work.h"

static void forms()
{
#if defined(__cpp_aligned_new) && defined(__cpp_sized_deallocation)
    const std::align_val_t alignment{ 64 };
    IN_REGION("all") {
        operator delete(used(operator new(1)));
        operator delete (used(operator new(20)), size_t{ 20 });
        operator delete(used(operator new(300, std::nothrow)), std::nothrow);
        operator delete(used(operator new(4000, alignment)), alignment);
        operator delete(used(operator new(50000, alignment)), 50000, alignment);
        operator delete(used(operator new(600000, alignment, std::nothrow)), alignment,
                        std::nothrow);
        operator delete[](used(operator new[](6)));
        operator delete[](used(operator new[](50)), size_t{ 50 });
        operator delete[](used(operator new[](400, std::nothrow)), std::nothrow);
        operator delete[](used(operator new[](3000, alignment)), alignment);
        operator delete[](used(operator new[](20000, alignment)), 20000, alignment);
        operator delete[](used(operator new[](100000, alignment, std::nothrow)), alignment,
                          std::nothrow);
    }
#endif
}

static void throws()
{
    volatile size_t huge = size_t{ 1 } << 62;
    bool caught = false;
    try {
        used(operator new[](huge));
    } catch (const std::bad_alloc &) {
        caught = true;
    }
    CHECK(caught && !used(operator new(huge, std::nothrow)));
    IN_REGION("after") {
        churn(2, 10);
        operator delete(used(operator new(5)));
    }
}

static void *reserve;

static void give_up_reserve()
{
    free(reserve);
    churn(1, 9);
    std::set_new_handler(nullptr);
}

static void handler()
{
    const rlimit limit = { 1000 * MB, 1000 * MB };
    CHECK(setrlimit(RLIMIT_AS, &limit) == 0);
    IN_REGION("all") {
        reserve = used(malloc(600 * MB));
        std::set_new_handler(give_up_reserve);
        used(operator new[](500 * MB));
        CHECK(!std::get_new_handler());
    }
}

static void bundle()
{
    using namespace tim::component;
    tim::component_tuple<wall_clock, memory_allocations, malloc_gotcha> measured("bundle");
    measured.start();
    churn(3, 1000);
    measured.stop();
    churn(1, 5);
}

SCENARIO_MAIN(SCENARIO(forms), SCENARIO(throws), SCENARIO(handler), SCENARIO(bundle))
