/* What Windows has no reading or no mechanism for. */
#include "os/child.h"
#include "os/demangle.h"
#include "os/dying.h"
#include "os/fork.h"
#include "os/system.h"
#include "os/tool.h"

#include "os/compiler.h"

const char *tim_windows_lacks_component(const char *name)
{
    static const char *const lacking[] = {
        "file_io",
        "malloc_gotcha",
        "memory_allocations",
        "num_io_in",
        "num_io_out",
        "num_major_page_faults",
        "num_minor_page_faults",
        "ompt_handle",
        "priority_context_switch",
        "sampled_cpu",
        "sampled_wall",
        "virtual_memory",
        "voluntary_context_switch",
    };

    for (size_t i = 0; i < TIM_COUNT_OF(lacking); i++)
        if (strcmp(name, lacking[i]) == 0)
            return TIM_ONLY_ON_LINUX;
    return NULL;
}

int tim_child_run(char *const *arguments, char *const *environment, int seconds, char *last_line,
                  size_t size)
{
    (void) arguments, (void) environment, (void) seconds;
    snprintf(last_line, size, TIM_ONLY_ON_LINUX);
    return 1;
}

char *tim_demangle(const char *symbol)
{
    (void) symbol;
    return NULL;
}

void *tim_tool_open(const char *file)
{
    (void) file;
    return NULL;
}

/* No fatal signal is reported. */

bool tim_is_dying(void)
{
    return false;
}

void tim_dying_stand_aside(void)
{
}

/* No process is a copy of another. */

uint32_t tim_fork_epoch(void)
{
    return 1;
}

bool tim_fork_memory_is_borrowed(void)
{
    return false;
}

uint32_t *tim_fork_wiped_word(void)
{
    static _Alignas(TIM_CACHE_LINE) uint32_t line[TIM_CACHE_LINE / sizeof(uint32_t)];

    return line;
}
