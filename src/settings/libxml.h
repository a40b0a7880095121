/* libxml2, loaded on demand. Only for a build that has its headers. */
#ifndef TIM_SETTINGS_LIBXML_H
#define TIM_SETTINGS_LIBXML_H

#include <libxml/parser.h>

#include "os/objects.h"

/* clang-format off */
#define TIM_LIBXML_FUNCTIONS(X) \
    X(xmlInitParser) \
    X(xmlNewParserCtxt) \
    X(xmlFreeParserCtxt) \
    X(xmlCtxtReadMemory) \
    X(xmlCtxtGetLastError) \
    X(xmlFreeDoc) \
    X(xmlGetLineNo)
/* clang-format on */

struct tim_libxml {
    TIM_LIBXML_FUNCTIONS(TIM_FUNCTION_POINTER)
};

/* Returns NULL, or why it cannot. */
const char *tim_libxml_load(struct tim_libxml *libxml);

struct tim_xml_error {
    int line;
    char cause[200];
};

/* UTF-8 without a DOCTYPE, which the caller must refuse. Options would not do: the host may have
 * told its libxml2 to load and expand entities. The encoding is fixed so that no other can hide
 * that word. NULL with `error` set. */
xmlDoc *tim_libxml_parse(const struct tim_libxml *libxml, const char *text, int options,
                         struct tim_xml_error *error);

#endif
