/* The exported cxx_timemory_ functions. A handle is a record's id plus one. */
#include "api/core.h"

#include "base/number.h"
#include "os/file.h"
#include "os/pages.h"
#include "profile/format.h"

#define MOST_LABEL_PARTS 7

enum label_mode {
    LABEL_BLANK,
    LABEL_BASIC,
    LABEL_FULL,
};

void cxx_timemory_init(int argc, char **argv, timemory_settings settings)
{
    tim_core()->initialize(argc, argv, &settings);
}

int cxx_timemory_enabled(void)
{
    return tim_core()->is_enabled();
}

static void *handle_of(uint64_t id)
{
    return (void *) (uintptr_t) (id + 1);
}

static void *end_handle(void *handle)
{
    if (handle)
        tim_core()->end_record((uintptr_t) handle - 1, 0);
    return NULL;
}

void *cxx_timemory_create_auto_timer(const char *name)
{
    return handle_of(tim_core()->begin_record(name, NULL, TIM_RECORD_AUTO_TIMER));
}

void *cxx_timemory_delete_auto_timer(void *handle)
{
    return end_handle(handle);
}

void *cxx_timemory_create_auto_tuple(const char *name, int count, const int *components)
{
    struct tim_components chosen = { .numbers = components, .count = count };
    return components && count > 0 ? handle_of(tim_core()->begin_record(name, &chosen, 0)) : NULL;
}

void *cxx_timemory_delete_auto_tuple(void *handle)
{
    return end_handle(handle);
}

static const char *join(const char *const *parts, size_t count)
{
    size_t size = 1;
    for (size_t i = 0; i < count; i++)
        size += strlen(parts[i]);
    char small[256] = "";
    char *joined = size <= sizeof small ? small : tim_pages_allocate(size);
    if (!joined)
        return TIM_OVERFLOW_LABEL;
    char *end = joined;
    for (size_t i = 0; i < count; i++)
        end = stpcpy(end, parts[i]);
    const char *label = tim_core()->keep_label(joined);
    if (joined != small)
        tim_pages_free(joined, size);
    return label;
}

const char *cxx_timemory_label(int mode, int line, const char *function, const char *file,
                               const char *text)
{
    if (!tim_core()->is_enabled())
        return "";
    const char *parts[MOST_LABEL_PARTS];
    size_t count = 0;
    char number[TIM_NUMBER_SIZE + 1];
    if (mode != LABEL_BLANK)
        parts[count++] = function ? function : "";
    if (mode == LABEL_FULL) {
        *tim_format_signed(number, line) = '\0';
        parts[count++] = "/";
        parts[count++] = file ? tim_path_leaf(file) : "";
        parts[count++] = ":";
        parts[count++] = number;
    }
    if (text && text[0] && mode != LABEL_BLANK)
        parts[count++] = "/";
    parts[count++] = text ? text : "";
    return join(parts, count);
}
