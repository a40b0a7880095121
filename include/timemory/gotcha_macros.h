/* The macros of <timemory/gotcha.h>. All but the last of the public ones go at file scope. */
#ifndef TIMEMORY_GOTCHA_H
#error "include <timemory/gotcha.h>"
#endif

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of a definition */

/* TIMEMORY_GOTCHA_WRAP(set, double, pow, (double x, double y), (x, y)); */
#define TIMEMORY_GOTCHA_WRAP(set, result, function, parameters, arguments)                     \
    TIMEMORY_GOTCHA_DEFINE(                                                                    \
        set, result, function, parameters, 0, timemory_slot_##set##_##function,                \
        timemory_wrapper_##set##_##function, #function,                                        \
        if (timemory_wanted) TIMEMORY_GOTCHA_SHOW(TIMEMORY_AUDIT_INCOMING, arguments);         \
        result timemory_result = ((result(*) parameters) timemory_call.original) arguments;    \
        if (timemory_wanted) TIMEMORY_GOTCHA_SHOW(TIMEMORY_AUDIT_OUTGOING, (timemory_result)); \
        return timemory_result)

#define TIMEMORY_GOTCHA_WRAP_VOID(set, function, parameters, arguments)                          \
    TIMEMORY_GOTCHA_DEFINE(set, void, function, parameters, 0, timemory_slot_##set##_##function, \
                           timemory_wrapper_##set##_##function, #function,                       \
                           if (timemory_wanted)                                                  \
                               TIMEMORY_GOTCHA_SHOW(TIMEMORY_AUDIT_INCOMING, arguments);         \
                           ((void(*) parameters) timemory_call.original) arguments;              \
                           if (timemory_wanted) TIMEMORY_GOTCHA_SHOW(TIMEMORY_AUDIT_OUTGOING, ()))

/* Where `replacement` calls the function, it reaches the original. */
#define TIMEMORY_GOTCHA_REPLACE(set, result, function, parameters, arguments, replacement)         \
    TIMEMORY_GOTCHA_DEFINE(set, result, function, parameters, 1, timemory_slot_##set##_##function, \
                           timemory_wrapper_##set##_##function, #function,                         \
                           return (timemory_wanted                                                 \
                                       ? replacement                                               \
                                       : (result(*) parameters) timemory_call.original) arguments)

#define TIMEMORY_GOTCHA_REPLACE_VOID(set, function, parameters, arguments, replacement) \
    TIMEMORY_GOTCHA_DEFINE(                                                             \
        set, void, function, parameters, 1, timemory_slot_##set##_##function,           \
        timemory_wrapper_##set##_##function, #function,                                 \
        (timemory_wanted ? replacement : (void(*) parameters) timemory_call.original) arguments)

/* The address of the slot that one of those has made. */
#define TIMEMORY_GOTCHA_SLOT(set, function) (&timemory_slot_##set##_##function)

/* The calling thread's calls are not wrapped until the end of the enclosing block. */
#define TIMEMORY_GOTCHA_SUPPRESS()                                                       \
    __attribute__((cleanup(timemory_gotcha_end_block), unused)) int TIMEMORY_JOIN_NAMES( \
        timemory_suppressed_, __LINE__) = (timemory_gotcha_suppress(true), 0)

/* Nothing below is for programs to use. */

TIMEMORY_INLINE void timemory_gotcha_end_block(const int *unused)
{
    (void) unused;
    timemory_gotcha_suppress(false);
}

#ifdef TIMEMORY_DISABLED
#define TIMEMORY_GOTCHA_AT_LOAD unused
#else
#define TIMEMORY_GOTCHA_AT_LOAD constructor(102)
#endif

/* Declaring the function again lets the compiler refuse a signature that is not its own. */
#define TIMEMORY_GOTCHA_DEFINE(set, result, function, parameters, replaces, slot, wrapper, symbol, \
                               ...)                                                                \
    static result wrapper parameters;                                                              \
    static struct timemory_gotcha_slot slot = {                                                    \
        sizeof slot, &set, symbol, (void (*)(void)) wrapper, replaces, NULL                        \
    };                                                                                             \
    __attribute__((no_instrument_function)) static result wrapper parameters                       \
    {                                                                                              \
        __attribute__((cleanup(timemory_gotcha_leave))) struct timemory_gotcha_call timemory_call; \
        bool timemory_wanted = timemory_gotcha_enter(&timemory_call, &slot);                       \
        __VA_ARGS__;                                                                               \
    }                                                                                              \
    __attribute__((TIMEMORY_GOTCHA_AT_LOAD, no_instrument_function)) static void slot##_declare(   \
        void)                                                                                      \
    {                                                                                              \
        timemory_gotcha_declare(&slot);                                                            \
    }                                                                                              \
    extern result(function) parameters

#define TIMEMORY_GOTCHA_SHOW(direction, values)                                      \
    do {                                                                             \
        struct timemory_argument timemory_values[] = {                               \
            TIMEMORY_GOTCHA_VALUES values timemory_integer(0)                        \
        };                                                                           \
        timemory_gotcha_audit(&timemory_call, direction, timemory_values,            \
                              sizeof timemory_values / sizeof *timemory_values - 1); \
    } while (0)

/* clang-format off */
#define TIMEMORY_GOTCHA_VALUES(...) \
    TIMEMORY_GOTCHA_24(TIMEMORY_GOTCHA_IF_ANY, __VA_ARGS__,,,,,,,,,,,,,,,,,,,,,,,,)
#define TIMEMORY_GOTCHA_24(F, a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s,t,u,v,w,x, ...) \
    F(a) F(b) F(c) F(d) F(e) F(f) F(g) F(h) F(i) F(j) F(k) F(l) \
    F(m) F(n) F(o) F(p) F(q) F(r) F(s) F(t) F(u) F(v) F(w) F(x)

/* The probe meets its parentheses only if the name is empty. */
#define TIMEMORY_GOTCHA_IF_ANY(name) \
    TIMEMORY_GOTCHA_SECOND(TIMEMORY_GOTCHA_PROBE name (), TIMEMORY_GOTCHA_VALUE, ~)(name)
#define TIMEMORY_GOTCHA_PROBE() ~, TIMEMORY_GOTCHA_NO_VALUE
#define TIMEMORY_GOTCHA_SECOND(...) TIMEMORY_GOTCHA_SECOND_NOW(__VA_ARGS__)
#define TIMEMORY_GOTCHA_SECOND_NOW(first, second, ...) second
#define TIMEMORY_GOTCHA_NO_VALUE(name)

/* Every branch is compiled whatever the type, so each sees the value only if it is chosen. */
#define TIMEMORY_GOTCHA_AS(type, make, name) type: make(_Generic(name, type: name, default: 0))
#define TIMEMORY_GOTCHA_VALUE(name) __extension__ _Generic(name,                           \
    TIMEMORY_GOTCHA_AS(bool, timemory_unsigned, name),                                     \
    TIMEMORY_GOTCHA_AS(char, timemory_integer, name),                                      \
    TIMEMORY_GOTCHA_AS(signed char, timemory_integer, name),                               \
    TIMEMORY_GOTCHA_AS(short, timemory_integer, name),                                     \
    TIMEMORY_GOTCHA_AS(int, timemory_integer, name),                                       \
    TIMEMORY_GOTCHA_AS(long, timemory_integer, name),                                      \
    TIMEMORY_GOTCHA_AS(long long, timemory_integer, name),                                 \
    TIMEMORY_GOTCHA_AS(unsigned char, timemory_unsigned, name),                            \
    TIMEMORY_GOTCHA_AS(unsigned short, timemory_unsigned, name),                           \
    TIMEMORY_GOTCHA_AS(unsigned, timemory_unsigned, name),                                 \
    TIMEMORY_GOTCHA_AS(unsigned long, timemory_unsigned, name),                            \
    TIMEMORY_GOTCHA_AS(unsigned long long, timemory_unsigned, name),                       \
    TIMEMORY_GOTCHA_AS(float, timemory_real, name),                                        \
    TIMEMORY_GOTCHA_AS(double, timemory_real, name),                                       \
    TIMEMORY_GOTCHA_AS(long double, timemory_gotcha_long_real, name),                      \
    default: timemory_gotcha_other((const void *) &name,                                   \
        __builtin_classify_type(name) == __builtin_classify_type((void *) 0))),
/* clang-format on */
/* NOLINTEND(bugprone-macro-parentheses) */

TIMEMORY_INLINE struct timemory_argument timemory_gotcha_long_real(long double value)
{
    return timemory_real((double) value);
}

/* A pointer is shown as it is, and anything else by its address. */
TIMEMORY_INLINE struct timemory_argument timemory_gotcha_other(const void *object, bool is_pointer)
{
    struct timemory_argument shown = timemory_pointer(object);
    if (is_pointer)
        __builtin_memcpy(&shown.as.pointer, object, sizeof shown.as.pointer);
    return shown;
}
