/* NCCL's calls as regions. It implements some by way of others, so only a thread's outermost
 * counts. */
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>

#include <timemory/bundle.h>
#include <timemory/gotcha.h>

#include "../common/basics.h"
#include "../common/callee.h"
#include "../common/permits.h"
#include "bytes.h"

#define LOAD(variable) __atomic_load_n(&(variable), __ATOMIC_RELAXED)
#define STORE(variable, value) __atomic_store_n(&(variable), value, __ATOMIC_RELAXED)
#define NCCL_SUCCESS 0
#define NCCL_IN_PROGRESS 7 /* accepted by a communicator that does not block */

/* The longest is ncclReduce. */
#define PARAMETERS                                                                             \
    uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d, uintptr_t e, uintptr_t f, uintptr_t g, \
        uintptr_t h
#define ARGUMENTS a, b, c, d, e, f, g, h

/* In the order of strcmp. */
static const struct tim_nccl_function functions[] = {
    { .name = "ncclAllGather", .count = 2 },
    { .name = "ncclAllReduce", .count = 2 },
    { .name = "ncclAlltoAll", .count = 2, .comm = 4 },
    { .name = "ncclBcast", .count = 1 },
    { .name = "ncclBroadcast", .count = 2 },
    { .name = "ncclCommAbort" },
    { .name = "ncclCommCount" },
    { .name = "ncclCommCuDevice" },
    { .name = "ncclCommDestroy" },
    { .name = "ncclCommFinalize" },
    { .name = "ncclCommInitAll" },
    { .name = "ncclCommInitRank" },
    { .name = "ncclCommInitRankConfig" },
    { .name = "ncclCommInitRankScalable" },
    { .name = "ncclCommShrink" },
    { .name = "ncclCommSplit" },
    { .name = "ncclCommUserRank" },
    { .name = "ncclGather", .count = 2 },
    { .name = "ncclGroupEnd" },
    { .name = "ncclGroupStart" },
    { .name = "ncclRecv", .count = 1, .comm = 4, .side = "src" },
    { .name = "ncclReduce", .count = 2 },
    { .name = "ncclReduceScatter", .count = 2, .comm = 5 },
    { .name = "ncclScatter", .count = 2 },
    { .name = "ncclSend", .count = 1, .comm = 4, .side = "dst" },
};

#define FUNCTION_COUNT TIM_COUNT_OF(functions)

struct unique_id {
    char bytes[128];
};

static struct timemory_bundle_type type = TIMEMORY_BUNDLE_TYPE("user_ncclp_bundle");
static bool is_wanted[FUNCTION_COUNT], counts_bytes;
static long most_peers;
static __thread unsigned depth;

static int compare_names(const void *name, const void *function)
{
    return strcmp(name, ((const struct tim_nccl_function *) function)->name);
}

static const struct tim_nccl_function *find(const char *symbol)
{
    return bsearch(symbol, functions, FUNCTION_COUNT, sizeof *functions, compare_names);
}

/* Each is paired with `depth--`. NULL if the call is not to be measured. */
static const struct tim_nccl_function *enter(const struct timemory_wrapped *wrapped)
{
    const struct tim_nccl_function *function = find(wrapped->symbol);
    return depth++ == 0 && !wrapped->is_suppressed && LOAD(is_wanted[function - functions])
               ? function
               : NULL;
}

/* This has to come before the call: after it, a communicator that does not block may refuse all
 * questions for a while. Returns 0 if there is no answer. */
static int count_ranks(const struct timemory_wrapped *wrapped, uintptr_t comm)
{
    int saved_errno = errno, ranks = 0;
    timemory_gotcha_suppress(true);
    int (*count)(uintptr_t, int *) = LOAD(*wrapped->note);
    if (!count) {
        void *library = tim_library_called(wrapped, "ncclCommCount");
        STORE(*wrapped->note, count = library ? dlsym(library, "ncclCommCount") : NULL);
        dlerror();
    }
    bool is_known = count && comm && count(comm, &ranks) == NCCL_SUCCESS;
    timemory_gotcha_suppress(false);
    errno = saved_errno;
    return is_known ? ranks : 0;
}

static bool takes_id(const char *symbol)
{
    return strcmp(symbol, "ncclCommInitRank") == 0 || strcmp(symbol, "ncclCommInitRankConfig") == 0;
}

static bool takes_integers(const char *symbol)
{
    return *symbol == 'n' && find(symbol) && !takes_id(symbol);
}

static int wrap(PARAMETERS);
static int wrap_with_id(void *comm, int ranks, struct unique_id id, int rank, void *config);

static struct timemory_wrapper wrapper = { .matches = takes_integers,
                                           .function = (void (*)(void)) wrap };
static struct timemory_wrapper wrapper_with_id = { .matches = takes_id,
                                                   .function = (void (*)(void)) wrap_with_id };

/* The stack has to be read beyond the arguments of most functions. The region ends before the bytes
 * are charged, so that both get the same path. */
__attribute__((no_sanitize("address"))) static int wrap(PARAMETERS)
{
    struct timemory_wrapped wrapped = tim_recorder()->take_call(&wrapper);
    const struct tim_nccl_function *function = enter(&wrapped);
    const uintptr_t arguments[] = { ARGUMENTS };
    bool has_bytes = function && function->count && LOAD(counts_bytes);
    int ranks = has_bytes && function->comm ? count_ranks(&wrapped, arguments[function->comm]) : 0;
    struct timemory_bundle bundle = { 0 };
    if (function)
        timemory_bundle_begin(&bundle, &type, function->name);
    int result = ((__typeof__(wrap) *) wrapped.original)(ARGUMENTS);
    timemory_bundle_end(&bundle);
    if (has_bytes && (result == NCCL_SUCCESS || result == NCCL_IN_PROGRESS))
        tim_nccl_charge(function, arguments, ranks, LOAD(most_peers));
    depth--;
    return result;
}

static int wrap_with_id(void *comm, int ranks, struct unique_id id, int rank, void *config)
{
    struct timemory_wrapped wrapped = tim_recorder()->take_call(&wrapper_with_id);
    const struct tim_nccl_function *function = enter(&wrapped);
    struct timemory_bundle bundle = { 0 };
    if (function)
        timemory_bundle_begin(&bundle, &type, function->name);
    int result = ((__typeof__(wrap_with_id) *) wrapped.original)(comm, ranks, id, rank, config);
    timemory_bundle_end(&bundle);
    depth--;
    return result;
}

/* For libtimemory; no promise is made. */
TIMEMORY_EXPORT void timemory_ncclp_follow_settings(void);
void timemory_ncclp_follow_settings(void)
{
    static bool is_wrapped;

    bool is_on = tim_recorder() && tim_is_on("NCCLP");
    STORE(counts_bytes, tim_is_on("NCCLP_COMM_DATA"));
    STORE(most_peers, strtol(timemory_setting_get("RANK_DETAIL"), NULL, 10));
    for (size_t i = 0; i < FUNCTION_COUNT; i++)
        STORE(is_wanted[i], is_on && tim_is_permitted(functions[i].name, "NCCLP_PERMIT_LIST",
                                                      "NCCLP_REJECT_LIST"));
    if (is_on && !__atomic_exchange_n(&is_wrapped, true, __ATOMIC_ACQ_REL)) {
        tim_recorder()->add_default_members("user_ncclp_bundle", "wall_clock");
        if (tim_recorder()->wrap(&wrapper))
            tim_recorder()->wrap(&wrapper_with_id);
    }
}
