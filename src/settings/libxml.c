#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "build_options.h"

#if TIM_USE_XML

#include "settings/libxml.h"

#define LIBRARY (LIBXML_VERSION < 21400 ? "libxml2.so.2" : "libxml2.so.16")
#define OPTIONS                                                                         \
    (XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING | XML_PARSE_IGNORE_ENC | \
     XML_PARSE_BIG_LINES)

const char *tim_libxml_load(struct tim_libxml *libxml)
{
    static const char *const names[] = { TIM_LIBXML_FUNCTIONS(TIM_FUNCTION_NAME) };

    return tim_objects_bind(LIBRARY, names, sizeof names / sizeof *names, libxml);
}

xmlDoc *tim_libxml_parse(const struct tim_libxml *libxml, const char *text, int options,
                         struct tim_xml_error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    *error = (struct tim_xml_error){ 0, "out of memory" };
    /* libxml2 2.9 does not order its first call before those of other threads. */
    pthread_once(&once, libxml->xmlInitParser);
    libxml->xmlInitParser(); /* the host may have called xmlCleanupParser since */
    xmlParserCtxt *parser = libxml->xmlNewParserCtxt();
    if (!parser)
        return NULL;
    xmlDoc *document = libxml->xmlCtxtReadMemory(parser, text, (int) strlen(text), NULL, "UTF-8",
                                                 OPTIONS | options);
    const xmlError *last = libxml->xmlCtxtGetLastError(parser);
    const char *cause = last && last->message ? last->message : "Document is empty";
    error->line = last ? last->line : 0;
    snprintf(error->cause, sizeof error->cause, "%.*s", (int) strcspn(cause, "\n"), cause);
    libxml->xmlFreeParserCtxt(parser);
    return document;
}

#endif
