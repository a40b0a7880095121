#ifndef TIM_FUNCTIONS_DEMANGLE_H
#define TIM_FUNCTIONS_DEMANGLE_H

/* To be freed. NULL if the symbol is not a C++ name. */
char *tim_demangle(const char *symbol);

#endif
