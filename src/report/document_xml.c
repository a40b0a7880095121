#include "build_options.h"
#include "report/document.h"

#if TIM_USE_XML

#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "settings/libxml.h"

static struct tim_libxml libxml;
static locale_t plain_locale;

static int depth_of(const char *at)
{
    int depth = 0, deepest = 0;
    for (; (at = strpbrk(at, "<>")); at++) {
        depth += *at == '>' ? -(at[-1] == '/') : at[1] == '/' ? -1 : at[1] != '?' && at[1] != '!';
        deepest = TIM_MAX(deepest, depth);
    }
    return deepest;
}

static bool parse(struct tim_document *document, char *text, int deepest, char *problem)
{
    if (strstr(text, "<!DOCTYPE"))
        return tim_document_refuse(problem, "not a timemory profile: it has a DOCTYPE");
    if (depth_of(text) > deepest)
        return tim_document_refuse(problem, "it nests more than %d deep", deepest);
    const char *failure = tim_libxml_load(&libxml);
    if (failure)
        return tim_document_refuse(problem, "reading it needs the package libxml2: %s", failure);
    plain_locale = plain_locale ? plain_locale : newlocale(LC_ALL_MASK, "C", (locale_t) 0);
    struct tim_xml_error error;
    xmlDoc *parsed = tim_libxml_parse(&libxml, text, XML_PARSE_HUGE | XML_PARSE_NOBLANKS, &error);
    if (!parsed)
        return tim_document_refuse(problem, "the XML is truncated or damaged at line %d: %.100s",
                                   error.line, error.cause);
    document->parsed = parsed;
    document->root = parsed;
    const void *outer = tim_document_member(document, parsed, "cereal");
    document->root = outer ? outer : parsed;
    return true;
}

static void free_parsed(void *parsed)
{
    libxml.xmlFreeDoc(parsed);
}

/* A document starts like a node. */
static const void *next(struct tim_cursor *cursor)
{
    const xmlNode *node = cursor->place ? ((const xmlNode *) cursor->place)->next
                                        : ((const xmlNode *) cursor->parent)->children;
    while (node && node->type != XML_ELEMENT_NODE)
        node = node->next;
    cursor->place = (uintptr_t) node;
    cursor->key = node ? (const char *) node->name : NULL;
    return node;
}

static const char *text_of(const void *node)
{
    const xmlNode *child = ((const xmlNode *) node)->children;
    return !child                                           ? ""
           : child->next || child->type == XML_ELEMENT_NODE ? NULL
                                                            : (const char *) child->content;
}

static double number_of(const void *node)
{
    const char *text = text_of(node);
    char *end;
    if (!text || strcmp(text, "true") == 0 || strcmp(text, "false") == 0)
        return text ? *text == 't' : NAN;
    double number = strtod_l(text, &end, plain_locale);
    return end > text && !end[strspn(end, " \t\r\n")] && isfinite(number) ? number : NAN;
}

const struct tim_syntax tim_xml_syntax = { parse, free_parsed, next, text_of, number_of };

#else

const struct tim_syntax tim_xml_syntax = { 0 };

#endif
