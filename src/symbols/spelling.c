#include "symbols/spelling.h"

#include <stdio.h>
#include <stdlib.h>

#include "os/demangle.h"
#include "profile/addresses.h"

#define FORTRAN_MODULE_MARK "_MOD_"

static bool is_word(const char *text, size_t length, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strlen(words[i]) == length && memcmp(words[i], text, length) == 0)
            return true;
    return false;
}

/* Other suffixes stay: main._omp_fn.0 is a parallel region, and main.run a function in Go. */
static size_t stem_length(const char *symbol)
{
    static const char *const pieces[] = { "cold", "part",       "isra",   "constprop",  "lto_priv",
                                          "llvm", "localalias", "__uniq", "specialized" };
    size_t length = strcspn(symbol, "@");
    for (size_t at = 1; at < length; at++)
        if (symbol[at] == '.' &&
            is_word(symbol + at + 1, strcspn(symbol + at + 1, ".@"), pieces, TIM_COUNT_OF(pieces)))
            return at;
    return length;
}

/* gfortran's __solver_MOD_step is solver::step. NULL for any other symbol. */
static char *demangle_fortran(const char *symbol)
{
    const char *mark = strncmp(symbol, "__", 2) ? NULL : strstr(symbol + 2, FORTRAN_MODULE_MARK);
    char *name;
    return mark && asprintf(&name, "%.*s::%s", (int) (mark - symbol - 2), symbol + 2,
                            mark + strlen(FORTRAN_MODULE_MARK)) >= 0
               ? name
               : NULL;
}

const struct tim_label *tim_symbol_label(struct tim_profile *profile, const char *symbol)
{
    char *stem = strndup(symbol, stem_length(symbol));
    if (!stem)
        return NULL;
    char *demangled = tim_demangle(stem);
    demangled = demangled ? demangled : demangle_fortran(stem);
    const struct tim_label *label = tim_profile_label(profile, demangled ? demangled : stem);
    free(demangled);
    free(stem);
    return label;
}

bool tim_symbol_is_continuation(const char *symbol)
{
    return strstr(symbol, ".part.") != NULL;
}

bool tim_name_starts_up(const char *name)
{
    static const char *const names[] = { "libc_start_main",
                                         "libc_start_main_impl",
                                         "libc_start_call_main",
                                         "libc_start_main_stage2",
                                         "start_thread",
                                         "thread_start",
                                         "start",
                                         "clone",
                                         "clone3",
                                         "GI___clone",
                                         "GI___clone3" };
    name += strspn(name, "_");
    return is_word(name, strlen(name), names, TIM_COUNT_OF(names));
}
