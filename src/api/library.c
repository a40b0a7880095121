/* The exported timemory_ functions, other than those in hot_*.c. */
#include <errno.h>

#include "api/core.h"

#include "api/variadic.h"
#include <timemory/settings.h>

#define BY_NAME(names) (&(struct tim_components){ .list = (names) ? (names) : "" })
#define BY_NUMBER(array, length) (&(struct tim_components){ .numbers = (array), .count = (length) })

void timemory_init_library(int argc, char **argv)
{
    tim_core()->initialize(argc, argv, NULL);
}

void timemory_named_init_library(char *name)
{
    if (name)
        tim_core()->initialize(1, &name, NULL);
}

bool timemory_library_is_initialized(void)
{
    return tim_core()->is_initialized();
}

void timemory_finalize_library(void)
{
    tim_core()->finalize();
}

int timemory_write_report(const struct timemory_report_options *options)
{
    if (!options)
        return tim_core()->write_report(NULL);
    if (options->size < sizeof *options)
        return -EINVAL;
    for (size_t at = sizeof *options; at < options->size; at++)
        if (((const char *) options)[at])
            return -E2BIG; /* it asks for something that only a later release can do */
    return tim_core()->write_report(options->directory);
}

void timemory_pause(void)
{
    tim_core()->set_paused(true);
}

void timemory_resume(void)
{
    tim_core()->set_paused(false);
}

static bool set_variable(const char *name, const char *value, int overwrite)
{
    int saved_errno = errno;
    bool set = name && value && setenv(name, value, overwrite) == 0;
    errno = saved_errno;
    return set;
}

void timemory_set_environ(const char *name, const char *value, int overwrite, int reread)
{
    if (set_variable(name, value, overwrite) && reread > 0)
        tim_core()->reread_environment(false);
}

void timemory_set_default(const char *components)
{
    tim_core()->edit_stack(TIM_STACK_SET_DEFAULT, BY_NAME(components));
}

void timemory_add_components(const char *components)
{
    tim_core()->edit_stack(TIM_STACK_ADD, BY_NAME(components));
}

void timemory_remove_components(const char *components)
{
    tim_core()->edit_stack(TIM_STACK_REMOVE, BY_NAME(components));
}

void timemory_push_components(const char *components)
{
    tim_core()->edit_stack(TIM_STACK_PUSH, BY_NAME(components));
}

void timemory_push_components_enum(int count, ...)
{
    /* 3.3 documented the first argument as a count and read it as a component. A terminator among
     * the first `count` shows that the caller means the latter. */
    int numbers[1 + TIM_MOST_ENUMERATORS] = { count };
    int limit = count < TIMEMORY_COMPONENTS_END ? TIM_MAX(count, 0) : 0;
    va_list arguments;
    va_start(arguments, count);
    int read = tim_read_enumerators(arguments, numbers + 1, limit);
    va_end(arguments);
    tim_core()->edit_stack(TIM_STACK_PUSH, read < limit ? BY_NUMBER(numbers, read + 1)
                                                        : BY_NUMBER(numbers + 1, read));
}

void timemory_pop_components(void)
{
    tim_core()->edit_stack(TIM_STACK_POP, BY_NUMBER(NULL, 0));
}

uint64_t timemory_get_begin_record_types(const char *name, const char *components)
{
    return tim_core()->begin_record(name, BY_NAME(components), TIM_RECORD_HOOKED);
}

void timemory_begin_record_types(const char *name, uint64_t *id, const char *components)
{
    if (id)
        *id = tim_core()->begin_record(name, BY_NAME(components), TIM_RECORD_HOOKED);
}

static uint64_t begin_with_enumerators(const char *name, va_list arguments)
{
    int numbers[TIM_MOST_ENUMERATORS];
    int count = tim_read_enumerators(arguments, numbers, TIM_MOST_ENUMERATORS);
    return tim_core()->begin_record(name, BY_NUMBER(numbers, count), TIM_RECORD_HOOKED);
}

uint64_t timemory_get_begin_record_enum(const char *name, ...)
{
    va_list arguments;
    va_start(arguments, name);
    uint64_t id = begin_with_enumerators(name, arguments);
    va_end(arguments);
    return id;
}

void timemory_begin_record_enum(const char *name, uint64_t *id, ...)
{
    va_list arguments;
    va_start(arguments, id);
    if (id)
        *id = begin_with_enumerators(name, arguments);
    va_end(arguments);
}

uint64_t timemory_get_unique_id(void)
{
    return tim_core()->unique_id();
}

void timemory_create_record(const char *name, uint64_t *id, int count, int *components)
{
    if (id)
        *id = tim_core()->begin_record(name, BY_NUMBER(components, count),
                                       TIM_RECORD_HOOKED | TIM_RECORD_EVEN_PAUSED);
}

void timemory_delete_record(uint64_t id)
{
    tim_core()->end_record(id, TIM_RECORD_HOOKED);
}

void timemory_trace_init(const char *components, bool read_command_line, const char *command)
{
    tim_core()->initialize_traces(components, read_command_line, command);
}

void timemory_trace_finalize(void)
{
    if (tim_core()->traces_are_initialized())
        tim_core()->finalize();
}

bool timemory_trace_is_initialized(void)
{
    return tim_core()->traces_are_initialized();
}

void timemory_trace_set_env(const char *name, const char *value)
{
    if (set_variable(name, value, 0))
        tim_core()->reread_environment(true);
}

void timemory_trace_set_mpi(bool use, bool attached)
{
    (void) attached;
    if (use)
        timemory_setting_set("MPI_FINALIZE_COMM_KEYVAL", "on");
}

void timemory_push_trace(const char *name)
{
    tim_core()->push_trace(name);
}

void timemory_pop_trace(const char *name)
{
    tim_core()->pop_trace(name);
}

void timemory_add_hash_id(uint64_t id, const char *name)
{
    tim_core()->name_trace(id, name);
}

void timemory_add_hash_ids(uint64_t count, uint64_t *ids, const char **names)
{
    for (uint64_t i = 0; ids && names && i < count; i++)
        tim_core()->name_trace(ids[i], names[i]);
}

/* 3.3 exports this without declaring it. Our ids reach every thread without copying. */
TIMEMORY_EXPORT void timemory_copy_hash_ids(void);

void timemory_copy_hash_ids(void)
{
}

void timemory_push_trace_hash(uint64_t id)
{
    const char *name = tim_core()->trace_name(id);
    if (name)
        tim_core()->push_trace(name);
}

void timemory_pop_trace_hash(uint64_t id)
{
    const char *name = tim_core()->trace_name(id);
    if (name)
        tim_core()->pop_trace(name);
}

bool timemory_is_throttled(const char *name)
{
    return tim_core()->is_throttled(name);
}

void timemory_reset_throttle(const char *name)
{
    tim_core()->reset_throttle(name);
}
