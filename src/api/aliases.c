/* 3.3 exports these with a trailing underscore too, and declares them nowhere. They keep C's
 * conventions: terminated strings, and numbers by value. This file is also part of the stubs, so it
 * calls only what libtimemory exports. */
#include <timemory/library.h>

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of a definition */
#define ALIAS(result, name, parameters, arguments)        \
    TIMEMORY_EXPORT result timemory_##name##_ parameters; \
    result timemory_##name##_ parameters                  \
    {                                                     \
        return timemory_##name arguments;                 \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

ALIAS(void, init_library, (int argc, char **argv), (argc, argv))
ALIAS(void, finalize_library, (void), ())
ALIAS(void, set_default, (const char *components), (components))
ALIAS(void, push_components, (const char *components), (components))
ALIAS(void, pop_components, (void), ())
ALIAS(void, push_region, (const char *name), (name))
ALIAS(void, pop_region, (const char *name), (name))
ALIAS(void, begin_record, (const char *name, uint64_t *id), (name, id))
ALIAS(void, begin_record_types, (const char *name, uint64_t *id, const char *components),
      (name, id, components))
ALIAS(uint64_t, get_begin_record, (const char *name), (name))
ALIAS(uint64_t, get_begin_record_types, (const char *name, const char *components),
      (name, components))
ALIAS(void, end_record, (uint64_t id), (id))
ALIAS(void, create_record, (const char *name, uint64_t *id, int count, int *components),
      (name, id, count, components))
ALIAS(void, delete_record, (uint64_t id), (id))
