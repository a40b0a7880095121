#include "common/binding.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

static const char bound[] = "";

/* Under RTLD_NOLOAD, glibc searches as usual, and has no error for a file that it could load. */
static void *open_any(const struct tim_binding *binding, int mode, bool *exists)
{
    for (const char *at = binding->files; *at; at += strspn(at, ":")) {
        char file[PATH_MAX];
        int length = (int) strcspn(at, ":");
        snprintf(file, sizeof file, "%.*s", length, at);
        at += length;
        void *library = length ? dlopen(file, mode | RTLD_LAZY | RTLD_NODELETE) : NULL;
        if (library)
            return library;
        if (exists && length && !dlerror())
            *exists = true;
    }
    return NULL;
}

/* Threads that race here find the same pointers, and no lock is held around the loader's. */
static const char *search(const struct tim_binding *binding)
{
    char *reason;
    void *library = RTLD_DEFAULT;
    if (!dlsym(library, binding->symbols->name) &&
        !(library = open_any(binding, RTLD_NOLOAD, NULL)) &&
        (binding->only_if_loaded || !(library = open_any(binding, 0, NULL))))
        return asprintf(&reason, "%s is not %s; %s", binding->system,
                        binding->only_if_loaded ? "in the program" : "found", binding->remedy) < 0
                   ? binding->remedy
                   : reason;
    for (const struct tim_symbol *symbol = binding->symbols; symbol->name; symbol++) {
        void *function = dlsym(library, symbol->name);
        if (!function && !symbol->is_optional)
            return asprintf(&reason, "this %s has no %s", binding->system, symbol->name) < 0
                       ? binding->remedy
                       : reason;
        /* Only the first writes, since it may be calling through the pointer by now. */
        void **place = symbol->pointer, *kept = __atomic_load_n(place, __ATOMIC_ACQUIRE);
        if (function && !kept)
            __atomic_compare_exchange_n(place, &kept, function, false, __ATOMIC_ACQ_REL,
                                        __ATOMIC_ACQUIRE);
    }
    return bound;
}

const char *tim_bind(struct tim_binding *binding)
{
    const char *verdict = __atomic_load_n(&binding->verdict, __ATOMIC_ACQUIRE);
    if (!verdict) {
        verdict = search(binding);
        dlerror(); /* or the program would find ours */
        __atomic_store_n(&binding->verdict, verdict, __ATOMIC_RELEASE);
    }
    return verdict == bound ? NULL : verdict;
}

const char *tim_look_for(struct tim_binding *binding)
{
    bool exists = false;
    bool is_loaded =
        dlsym(RTLD_DEFAULT, binding->symbols->name) || open_any(binding, RTLD_NOLOAD, &exists);
    dlerror();
    return exists && !is_loaded && !binding->only_if_loaded ? NULL : tim_bind(binding);
}
