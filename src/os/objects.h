/* The executable and the shared libraries that are loaded. These enter the dynamic loader. */
#ifndef TIM_OS_OBJECTS_H
#define TIM_OS_OBJECTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef _WIN32
/* A section that holds the address. Its name has 8 characters at most. */
#define TIM_NOTE_POINTING_TO(name, symbol) \
    static const void *const note __attribute__((used, section(name))) = &(symbol)
#else
/* At file scope: an ELF note that holds the distance to a hidden symbol. */
#define TIM_NOTE_POINTING_TO(name, symbol)                \
    __asm__(".pushsection .note." name ", \"a\", %note\n" \
            ".balign 4\n"                                 \
            ".long 2f - 1f, 4, 1\n"                       \
            "1: .asciz \"" name "\"\n"                    \
            "2: .balign 4\n"                              \
            ".long " #symbol " - .\n"                     \
            ".popsection")
#endif

/* What such a note points to, in the earliest loaded object that has one; else NULL. */
const void *tim_objects_first_note(const char *name);

/* False in a statically linked program. */
bool tim_objects_are_dynamic(void);

struct tim_address_range {
    uintptr_t start;
    size_t size;
};

/* From libc's first segment to the end of its last. */
struct tim_address_range tim_objects_libc_range(void);

/* Loads a library for good. Returns NULL, or why it cannot. A set-uid program loads none. */
const char *tim_objects_load(const char *path);

/* Loads a library for good, and fills an array of pointers with the functions of these names.
 * Returns NULL, or why it cannot. */
const char *tim_objects_bind(const char *library, const char *const *names, size_t count,
                             void *functions);

/* For a struct of a library's functions, and the list of their names. */
/* NOLINTNEXTLINE(bugprone-macro-parentheses): a declaration */
#define TIM_FUNCTION_POINTER(name) __typeof__(name) *name;
#define TIM_FUNCTION_NAME(name) #name,

/* Whether the executable has its own definition of a symbol that libraries use. */
bool tim_objects_executable_defines(const char *symbol);

/* The loaded segment that holds this address. Returns its size, or 0 if there is none. */
size_t tim_objects_segment(const void *address, uintptr_t *start);

/* Keeps the object that holds this address loaded, whatever the program closes. */
void tim_objects_pin(const void *address);

#endif
