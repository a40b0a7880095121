/* Prints the arguments of a bundle's operations: those of its start at once, and what is stored
 * when it stops, so that printing is not measured. */
#include <string.h>

#include "base/log.h"
#include "base/number.h"
#include "components/builtin.h"

#define LINE_SIZE 512
#define BUFFER_SIZE 4096

struct printer {
    size_t used;
    char lines[BUFFER_SIZE]; /* each terminated */
};

/* Returns the length, cutting what does not fit. */
static size_t join_arguments(const struct timemory_instance *self, char line[LINE_SIZE])
{
    size_t length = 0;
    for (size_t i = 0; i < self->argument_count; i++) {
        const struct timemory_argument *argument = &self->arguments[i];
        char number[TIM_NUMBER_SIZE + 1] = "";
        const char *text = number;
        if (argument->type == TIMEMORY_TYPE_TEXT)
            text = argument->as.text ? argument->as.text : "(null)";
        else if (argument->type == TIMEMORY_TYPE_REAL)
            *tim_format_real(number, argument->as.real) = '\0';
        else if (argument->type == TIMEMORY_TYPE_INTEGER)
            *tim_format_signed(number, argument->as.integer) = '\0';
        else
            *tim_format_unsigned(number, (uint64_t) argument->as.integer) = '\0';
        size_t part = strnlen(text, LINE_SIZE - 1 - length);
        memcpy(line + length, text, part);
        length += part;
    }
    line[length] = '\0';
    return length;
}

static void print(const struct timemory_instance *self, const char *line)
{
    tim_print_line("[%.400s]> %s", self->label, line);
}

static void flush(struct timemory_instance *self)
{
    struct printer *printer = self->state;
    for (size_t at = 0; at < printer->used; at += strlen(printer->lines + at) + 1)
        print(self, printer->lines + at);
    printer->used = 0;
}

static void start(struct timemory_instance *self)
{
    char line[LINE_SIZE];
    if (join_arguments(self, line) > 0)
        print(self, line);
}

static void store(struct timemory_instance *self)
{
    struct printer *printer = self->state;
    if (printer->used + LINE_SIZE > BUFFER_SIZE)
        flush(self);
    size_t length = join_arguments(self, printer->lines + printer->used);
    printer->used += length ? length + 1 : 0;
}

const struct timemory_component tim_component_printer = {
    TIM_BUILTIN(TIMEMORY_PRINTER_idx),
    .name = "printer",
    .description = "Prints the arguments of start and store on stderr",
    .flags = TIMEMORY_OFF_BY_DEFAULT,
    .operations = { [TIMEMORY_START] = start, [TIMEMORY_STOP] = flush, [TIMEMORY_STORE] = store },
    .state_size = sizeof(struct printer),
    .destroy = flush,
};
