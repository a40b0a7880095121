/* A libtimemory in which every call is empty. The headers say what is left of each function when
 * timemory is compiled out, and here those remains become the definitions. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of a definition */
#define TIMEMORY_FUNCTION(result, name, parameters, ...) \
    TIMEMORY_EXPORT result name parameters;              \
    result name parameters                               \
    {                                                    \
        __VA_ARGS__;                                     \
    }
/* NOLINTEND(bugprone-macro-parentheses) */
#include <timemory/timemory.h>
#include <timemory/unstable.h>

#undef TIMEMORY_INLINE
#define TIMEMORY_INLINE
#include <timemory/disabled.h>

/* What has no such remains. */
timemory_create_func_t timemory_create_function;
timemory_delete_func_t timemory_delete_function;
int timemory_paused = 1;

struct timemory_site *timemory_site_begin(struct timemory_site *site)
{
    return NULL;
}

void timemory_site_end(struct timemory_site *site)
{
}

TIMEMORY_FUNCTION(void, timemory_copy_hash_ids, (void), return )

/* The entry points of a tool library, which no header declares. */
#define TOOL(tool, suffix)                                                             \
    TIMEMORY_FUNCTION(uint64_t, timemory_start_##tool##suffix, (void), return 0)       \
    TIMEMORY_FUNCTION(uint64_t, timemory_stop_##tool##suffix, (uint64_t id), return 0) \
    TIMEMORY_FUNCTION(void, timemory_register_##tool##suffix, (void), return )         \
    TIMEMORY_FUNCTION(void, timemory_deregister_##tool##suffix, (void), return )       \
    TIMEMORY_FUNCTION(void, timemory_##tool##_library_ctor##suffix, (void), return )

TOOL(mallocp, )
TOOL(mallocp, _)
TOOL(mpip, )
TOOL(mpip, _)
TOOL(ncclp, )
TOOL(ncclp, _)
TOOL(ompt, )
TOOL(ompt, _)
