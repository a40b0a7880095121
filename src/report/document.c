#include "report/document.h"

#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "build_options.h"
#include "os/file.h"
#include "os/pages.h"

#define UTF8_MARK "\xef\xbb\xbf"

bool tim_document_refuse(char problem[TIM_PROBLEM_SIZE], const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(problem, TIM_PROBLEM_SIZE, format, arguments);
    va_end(arguments);
    return false;
}

static char *start_of(char *text)
{
    text += strncmp(text, UTF8_MARK, strlen(UTF8_MARK)) == 0 ? strlen(UTF8_MARK) : 0;
    return text + strspn(text, " \t\r\n");
}

static bool is_utf16(const char *text)
{
    return strncmp(text, "\xff\xfe", 2) == 0 || strncmp(text, "\xfe\xff", 2) == 0;
}

bool tim_document_is_at(const char *path)
{
    char text[256] = "";
    tim_file_read_text(path, text, sizeof text);
    char first = *start_of(text);
    return first == '{' || first == '<' || (*text && !first) || is_utf16(text);
}

static bool parse(struct tim_document *document, char *text, size_t size, int deepest,
                  char *problem)
{
    if (is_utf16(text))
        return tim_document_refuse(problem, "it is in UTF-16; save it as UTF-8");
    if (strlen(text) < size)
        return tim_document_refuse(problem, "the file is damaged: it has zero bytes");
    char *start = start_of(text);
    if (!*start)
        return tim_document_refuse(problem, "the file is empty");
    document->syntax = *start == '<' ? &tim_xml_syntax : &tim_json_syntax;
    if (*start == '<' && !TIM_USE_XML)
        return tim_document_refuse(problem, "cannot read XML: " TIM_USE_XML_REASON);
    if (*start != '<' && !TIM_USE_JANSSON)
        return tim_document_refuse(problem, "cannot read JSON: " TIM_USE_JANSSON_REASON);
    return document->syntax->parse(document, start, deepest, problem);
}

bool tim_document_open(struct tim_document *document, const char *path,
                       struct tim_document_limits limits, char problem[TIM_PROBLEM_SIZE])
{
    if (tim_file_describe(-1, path).is_folder)
        return tim_document_refuse(problem, "it is a folder; name the file");
    int fd = tim_file_open(path, O_RDONLY | O_NONBLOCK);
    int64_t size = fd < 0 ? fd : tim_file_size(fd);
    bool is_too_large = size > limits.megabytes * INT64_C(1000000);
    char *text = size >= 0 && !is_too_large ? tim_pages_allocate((size_t) size + 1) : NULL;
    ssize_t got = size < 0 ? size : text ? tim_file_read_at(fd, text, (size_t) size, 0) : -ENOMEM;
    if (fd >= 0)
        tim_file_close(fd);
    bool is_open =
        is_too_large
            ? tim_document_refuse(problem, "it is over the limit of %d MB", limits.megabytes)
        : got < 0 || !text ? tim_document_refuse(problem, "%s", tim_error_text((int) got))
                           : parse(document, text, (size_t) got, limits.deepest, problem);
    if (text)
        tim_pages_free(text, (size_t) size + 1);
    return is_open;
}

void tim_document_close(struct tim_document *document)
{
    document->syntax->free(document->parsed);
}

const void *tim_document_next(const struct tim_document *document, struct tim_cursor *cursor)
{
    const void *node;
    do
        node = cursor->parent ? document->syntax->next(cursor) : NULL;
    while (node && cursor->key && strcmp(cursor->key, "cereal_class_version") == 0);
    cursor->parent = node ? cursor->parent : NULL;
    return node;
}

const void *tim_document_member(const struct tim_document *document, const void *node,
                                const char *key)
{
    struct tim_cursor cursor = { .parent = node };
    while ((node = tim_document_next(document, &cursor)) && cursor.key &&
           strcmp(cursor.key, key) != 0)
        continue;
    return cursor.key ? node : NULL;
}

const char *tim_document_text(const struct tim_document *document, const void *node)
{
    return node ? document->syntax->text(node) : NULL;
}

double tim_document_number(const struct tim_document *document, const void *node)
{
    return node ? document->syntax->number(node) : NAN;
}
