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
    *error = (struct tim_xml_error){ 0, "out of memory" };
    libxml->xmlInitParser();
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
