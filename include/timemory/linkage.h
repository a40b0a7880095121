/* How the other headers declare things. Nothing here is for programs to use. */
#ifndef TIMEMORY_LINKAGE_H
#define TIMEMORY_LINKAGE_H

#if defined(DISABLE_TIMEMORY) && !defined(TIMEMORY_DISABLED)
#define TIMEMORY_DISABLED
#endif

#ifdef __cplusplus
#define TIMEMORY_BEGIN_DECLARATIONS extern "C" {
#define TIMEMORY_END_DECLARATIONS }
#else
#define TIMEMORY_BEGIN_DECLARATIONS
#define TIMEMORY_END_DECLARATIONS
#endif

#ifdef __GNUC__
#define TIMEMORY_VISIBLE __attribute__((visibility("default")))
#define TIMEMORY_INLINE static __inline__ __attribute__((always_inline, no_instrument_function))
#define TIMEMORY_MAYBE_UNUSED __attribute__((unused))
#else
#define TIMEMORY_VISIBLE
#define TIMEMORY_INLINE static __inline
#define TIMEMORY_MAYBE_UNUSED
#endif

/* Calls go through the GOT directly, which saves a jump on every marker. */
#ifdef __has_attribute
#if __has_attribute(noplt)
#define TIMEMORY_EXPORT TIMEMORY_VISIBLE __attribute__((noplt))
#endif
#endif
#ifndef TIMEMORY_EXPORT
#define TIMEMORY_EXPORT TIMEMORY_VISIBLE
#endif

/* Declares a function, along with what is left of it under TIMEMORY_DISABLED. */
#ifndef TIMEMORY_FUNCTION
#if !defined(TIMEMORY_DISABLED)
#define TIMEMORY_FUNCTION(result, name, parameters, ...) TIMEMORY_EXPORT result name parameters;
#elif defined(__GNUC__)
#define TIMEMORY_FUNCTION(result, name, parameters, ...)                                    \
    _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wunused-parameter\"") \
        TIMEMORY_INLINE result name parameters                                              \
    {                                                                                       \
        __VA_ARGS__;                                                                        \
    }                                                                                       \
    _Pragma("GCC diagnostic pop")
#else
#define TIMEMORY_FUNCTION(result, name, parameters, ...) \
    TIMEMORY_INLINE result name parameters               \
    {                                                    \
        __VA_ARGS__;                                     \
    }
#endif
#endif

/* Reads a word that another thread may write. */
#ifdef __GNUC__
#define TIMEMORY_PEEK(type, word) __atomic_load_n(&(word), __ATOMIC_RELAXED)
#else
#define TIMEMORY_PEEK(type, word) (*(const volatile type *) &(word))
#endif

#define TIMEMORY_JOIN_NOW(first, second) first##second
#define TIMEMORY_JOIN_NAMES(first, second) TIMEMORY_JOIN_NOW(first, second)

#endif
