#ifndef TIM_OS_DEMANGLE_H
#define TIM_OS_DEMANGLE_H

/* The readable form of a C++ symbol that starts with _Z, to be released with free(). NULL for any
 * other text, or on a machine without libstdc++. Enters the dynamic loader on first use. */
char *tim_demangle(const char *symbol);

#endif
