/* One wrapper serves every function in every language, since all their arguments are integers or
 * pointers. Bindings reach MPI by way of one another, and differently in each MPI. So only a
 * thread's outermost call is a region, and the first C function of that name within it gives the
 * bytes. */
#include <errno.h>
#include <stdlib.h>
#include <strings.h>

#include <timemory/bundle.h>

#include "../common/basics.h"
#include "../common/permits.h"
#include "bytes.h"

#define LOAD(variable) __atomic_load_n(&(variable), __ATOMIC_RELAXED)
#define STORE(variable, value) __atomic_store_n(&(variable), value, __ATOMIC_RELAXED)
#define PREFIX_LENGTH (sizeof "MPI_" - 1)

/* The longest is Fortran's mpi_rget_accumulate. */
#define PARAMETERS                                                                             \
    uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d, uintptr_t e, uintptr_t f, uintptr_t g, \
        uintptr_t h, uintptr_t i, uintptr_t j, uintptr_t k, uintptr_t l, uintptr_t m, uintptr_t n
#define ARGUMENTS a, b, c, d, e, f, g, h, i, j, k, l, m, n
#define ALL_OF(x)                                                                            \
    (x)[0], (x)[1], (x)[2], (x)[3], (x)[4], (x)[5], (x)[6], (x)[7], (x)[8], (x)[9], (x)[10], \
        (x)[11], (x)[12], (x)[13]

typedef uintptr_t any_function(PARAMETERS);

enum binding {
    OF_C = 1,
    OF_PROFILING,
    OF_FORTRAN,
    BINDINGS
};

static const struct tim_mpi_function functions[] = {
#define CALL(function, ...) { .name = "MPI_" #function, .rule = __VA_ARGS__ },
#include "functions.def"
#undef CALL
};

#define FUNCTION_COUNT TIM_COUNT_OF(functions)

struct call {
    const struct tim_mpi_function *function;
    struct timemory_bundle bundle;
    bool awaits_bytes;
};

static struct timemory_bundle_type type = TIMEMORY_BUNDLE_TYPE("user_mpip_bundle");
static bool is_on, is_paused, has_finalized, counts_bytes;
static bool is_left_out[FUNCTION_COUNT];
/* A jump may have left the outermost call, so its frame is only compared, and what an inner call
 * needs of it is not on the stack. */
static __thread uintptr_t outermost_frame;
static __thread struct call fortran_call;

static int compare_names(const void *name, const void *function)
{
    return strcasecmp(name, ((const struct tim_mpi_function *) function)->name);
}

/* The function's number times BINDINGS, plus its binding; 0 if the symbol is none of ours. */
static uintptr_t identify(const char *symbol)
{
    static const char *const endings[] = { "_f08ts_", "_f08_", "_cptr_", "__", "_" };

    bool is_profiling = strncmp(symbol, "PMPI_", PREFIX_LENGTH + 1) == 0;
    symbol += is_profiling;
    char name[48];
    size_t length = strncasecmp(symbol, "mpi_", PREFIX_LENGTH) == 0 ? strlen(symbol) : 0;
    if (length < PREFIX_LENGTH + 3 || length >= sizeof name)
        return 0;
    memcpy(name, symbol, length + 1);
    for (size_t i = 0; *symbol == 'm' && i < TIM_COUNT_OF(endings) && name[length - 1]; i++) {
        size_t ending = strlen(endings[i]);
        if (strcmp(name + length - ending, endings[i]) == 0)
            memset(name + length - ending, 0, ending);
    }
    const struct tim_mpi_function *found =
        bsearch(name, functions, FUNCTION_COUNT, sizeof *functions, compare_names);
    if (!found || (*symbol == 'm' && name[length - 1]))
        return 0;
    bool is_c = strcmp(symbol, found->name) == 0;
    if (is_profiling && (!is_c || found->rule < BLOCK))
        return 0;
    return (uintptr_t) (found - functions) * BINDINGS + (is_profiling ? OF_PROFILING
                                                         : is_c       ? OF_C
                                                                      : OF_FORTRAN);
}

static bool matches(const char *symbol)
{
    return identify(symbol) != 0;
}

static uintptr_t wrap(PARAMETERS);

static struct timemory_wrapper wrapper = { .matches = matches, .function = (void (*)(void)) wrap };

static bool wants(const struct tim_mpi_function *function)
{
    return LOAD(is_on) && !LOAD(is_paused) && !LOAD(has_finalized) &&
           !LOAD(is_left_out[function - functions]);
}

static void end_call(struct call **call)
{
    timemory_bundle_end(&(*call)->bundle);
    (*call)->awaits_bytes = false;
    outermost_frame = 0;
}

/* The region ends before the bytes are charged, so that both get the same path. */
static uintptr_t call_for_bytes(struct call *call, any_function *original, uintptr_t *arguments)
{
    const struct tim_mpi_function *function = call->function;
    MPI_Status status;
    call->awaits_bytes = false;
    uintptr_t given_status = arguments[function->status];
    if (function->status && given_status == (uintptr_t) MPI_STATUS_IGNORE)
        arguments[function->status] = (uintptr_t) &status;
    uintptr_t result = original(ALL_OF(arguments));
    timemory_bundle_end(&call->bundle);
    int saved_errno = errno;
    if ((int) result == MPI_SUCCESS)
        tim_bytes_charge(function, arguments);
    arguments[function->status] = given_status;
    errno = saved_errno;
    return result;
}

static void control(int level)
{
    if (level == 2)
        tim_recorder()->save_profile();
    else if (level == 0 || level == 1)
        STORE(is_paused, level == 0);
}

/* The stack has to be read beyond the arguments of most functions. */
__attribute__((no_sanitize("address"))) static uintptr_t wrap(PARAMETERS)
{
    struct timemory_wrapped wrapped = tim_recorder()->take_call(&wrapper);
    any_function *original = (any_function *) wrapped.original;
    uintptr_t identity = (uintptr_t) LOAD(*wrapped.note);
    if (!identity)
        STORE(*wrapped.note, (void *) (identity = identify(wrapped.symbol)));
    const struct tim_mpi_function *function = &functions[identity / BINDINGS];
    enum binding binding = identity % BINDINGS;
    uintptr_t arguments[] = { ARGUMENTS };

    /* One that lies deeper in the stack was left by a jump. */
    uintptr_t frame = (uintptr_t) __builtin_frame_address(0);
    if (outermost_frame > frame)
        return binding != OF_FORTRAN && fortran_call.function == function &&
                       fortran_call.awaits_bytes
                   ? call_for_bytes(&fortran_call, original, arguments)
                   : original(ARGUMENTS);
    if (binding == OF_PROFILING || wrapped.is_suppressed)
        return original(ARGUMENTS);

    struct call c_call;
    __attribute__((cleanup(end_call))) struct call *call =
        binding == OF_FORTRAN ? &fortran_call : &c_call;
    fortran_call.awaits_bytes = false;
    *call = (struct call){ .function = function };
    outermost_frame = frame;
    if (function->rule == CONTROLS) {
        control(binding == OF_C ? (int) a : *(const MPI_Fint *) a);
    } else if (wants(function)) {
        call->awaits_bytes = function->rule >= BLOCK && LOAD(counts_bytes);
        timemory_bundle_begin(&call->bundle, &type, function->name);
    }
    if (function->rule == FINALIZES)
        STORE(has_finalized, true);
    return binding == OF_C && call->awaits_bytes ? call_for_bytes(call, original, arguments)
                                                 : original(ARGUMENTS);
}

static bool is_permitted(const char *name)
{
    return tim_is_permitted(name, "MPIP_PERMIT_LIST", "MPIP_REJECT_LIST");
}

void tim_calls_follow_settings(void)
{
    static bool is_wrapped;

    bool wanted = tim_is_on("MPIP");
    for (size_t i = 0; wanted && i < FUNCTION_COUNT; i++)
        STORE(is_left_out[i], !is_permitted(functions[i].name));
    STORE(counts_bytes, tim_is_on("MPIP_COMM_DATA"));
    STORE(is_on, wanted);
    if (wanted && !__atomic_exchange_n(&is_wrapped, true, __ATOMIC_ACQ_REL)) {
        tim_recorder()->add_default_members("user_mpip_bundle", "wall_clock");
        tim_recorder()->wrap(&wrapper);
    }
}

static struct timemory_bundle init;
static bool is_in_init;

/* The wrappers come only afterwards, so nothing inside it is seen. */
void tim_calls_begin_init(const char *name)
{
    if (is_in_init || !tim_is_on("MPIP") || !is_permitted(name))
        return;
    is_in_init = true;
    tim_recorder()->add_default_members("user_mpip_bundle", "wall_clock");
    timemory_bundle_begin(&init, &type, name);
}

void tim_calls_end_init(void)
{
    timemory_bundle_end(&init);
}
