/* The exported c_timemory_ functions. This file is also all of libctimemory, so it calls only what
 * libtimemory exports. */
#include <timemory/library.h>

#include "variadic.h"

void c_timemory_init(int argc, char **argv, timemory_settings settings)
{
    cxx_timemory_init(argc, argv, settings);
}

void c_timemory_finalize(void)
{
    timemory_finalize_library();
}

int c_timemory_enabled(void)
{
    return cxx_timemory_enabled();
}

void *c_timemory_create_auto_timer(const char *name)
{
    return cxx_timemory_create_auto_timer(name);
}

void c_timemory_delete_auto_timer(void *handle)
{
    cxx_timemory_delete_auto_timer(handle);
}

void *c_timemory_create_auto_tuple(const char *name, ...)
{
    int numbers[TIM_MOST_ENUMERATORS];
    va_list arguments;
    va_start(arguments, name);
    int count = tim_read_enumerators(arguments, numbers, TIM_MOST_ENUMERATORS);
    va_end(arguments);
    return cxx_timemory_create_auto_tuple(name, count, numbers);
}

void c_timemory_delete_auto_tuple(void *handle)
{
    cxx_timemory_delete_auto_tuple(handle);
}

const char *c_timemory_blank_label(const char *text)
{
    return cxx_timemory_label(0, 0, NULL, NULL, text);
}

const char *c_timemory_basic_label(const char *function, const char *text)
{
    return cxx_timemory_label(1, 0, function, NULL, text);
}

const char *c_timemory_label(const char *function, const char *file, int line, const char *text)
{
    return cxx_timemory_label(2, line, function, file, text);
}
