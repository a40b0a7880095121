/* A libtimemory that passes its calls on to the library named in TIMEMORY_JUMP_LIBRARY, and does
 * nothing if there is none. */
#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>

#include <timemory/library.h>

enum {
#define FORWARD(name, parameters, arguments) INDEX_##name,
#include "forwarded.def"
#undef FORWARD
    FUNCTIONS
};

static const char *const names[FUNCTIONS] = {
#define FORWARD(name, parameters, arguments) "timemory_" #name,
#include "forwarded.def"
#undef FORWARD
};

static void *_Atomic targets[FUNCTIONS];
static atomic_bool loaded;

/* This library has the same file name as the real one, so a search can well find it. */
static bool is_our_own(const void *function)
{
    Dl_info theirs;
    Dl_info ours;
    return dladdr(function, &theirs) && dladdr(names, &ours) && theirs.dli_fbase == ours.dli_fbase;
}

/* Returns why nothing will be passed on, or NULL. */
static const char *find_targets(const char *path)
{
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return dlerror();
    const char *problem = "it has none of timemory's functions";
    for (int i = 0; i < FUNCTIONS; i++) {
        void *function = dlsym(library, names[i]);
        if (!function) {
            dlerror(); /* or the host would take the error for its own */
        } else if (is_our_own(function)) {
            return "that is the jump library itself";
        } else {
            targets[i] = function;
            problem = NULL;
        }
    }
    return problem;
}

/* Loading early keeps dlopen out of signal handlers. Other constructors may call in earlier still,
 * or from within dlopen. Waiting for another thread could deadlock on the loader's lock, so each
 * that comes does the work, with the same result. */
__attribute__((constructor(101))) static void load(void)
{
    static _Thread_local bool loading;

    if (loading || loaded)
        return;
    loading = true;
    int saved_errno = errno;
    const char *path = secure_getenv("TIMEMORY_JUMP_LIBRARY");
    bool chosen = path && *path;
    const char *problem = find_targets(chosen ? path : "libtimemory.so");
    if (!atomic_exchange(&loaded, true) && problem && chosen)
        fprintf(stderr, "timemory: TIMEMORY_JUMP_LIBRARY=%s: %s; nothing is measured\n", path,
                problem);
    errno = saved_errno;
}

static void *target(int index)
{
    if (!loaded)
        load();
    return targets[index];
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of a definition */
#define FORWARD(name, parameters, arguments)                                    \
    void timemory_##name parameters                                             \
    {                                                                           \
        void(*function) parameters = (void(*) parameters) target(INDEX_##name); \
        if (function)                                                           \
            function arguments;                                                 \
    }
/* NOLINTEND(bugprone-macro-parentheses) */
#include "forwarded.def"
