/* XML config files, through libxml2, which is loaded when the first one is read. */
#include "build_options.h"
#include "settings/config_reader.h"

#if TIM_USE_XML

#include "settings/libxml.h"

static bool is_element(const xmlNode *node, const char *name)
{
    return node->type == XML_ELEMENT_NODE &&
           tim_word_equals(tim_word_of((const char *) node->name), tim_word_of(name));
}

static const xmlNode *find(const xmlNode *node, const char *name)
{
    while (node && !is_element(node, name))
        node = node->next;
    return node;
}

static const xmlNode *child(const xmlNode *parent, const char *name)
{
    return parent ? find(parent->children, name) : NULL;
}

static bool is_text(const xmlNode *node)
{
    return node->type == XML_TEXT_NODE || node->type == XML_CDATA_SECTION_NODE;
}

/* NULL if the element is absent or holds others. */
static const char *text_of(struct tim_arena *texts, const xmlNode *element)
{
    if (!element)
        return NULL;
    size_t size = 1;
    for (const xmlNode *node = element->children; node; node = node->next) {
        if (node->type == XML_ELEMENT_NODE)
            return NULL;
        size += is_text(node) ? strlen((const char *) node->content) : 0;
    }
    char *text = tim_arena_allocate(texts, size);
    char *end = text;
    for (const xmlNode *node = element->children; text && node; node = node->next)
        if (is_text(node))
            end = stpcpy(end, (const char *) node->content);
    return text;
}

static void read_entry(struct tim_config_reader *reader, const xmlNode *entry, bool is_metadata)
{
    if (is_element(entry, "command_line") || is_element(entry, "environment") ||
        is_element(entry, "cereal_class_version"))
        return;
    struct tim_arena texts = { 0 };
    const char *name = (const char *) entry->name;
    const xmlNode *value = child(entry, "value");
    const char *text = value || !entry->properties ? text_of(&texts, value ? value : entry) : NULL;
    if (!text)
        tim_config_error(reader, "<%.80s> needs a <value> that holds text", name);
    else if (is_metadata)
        tim_config_replay(reader, name, text, text_of(&texts, child(entry, "initial")));
    else
        tim_config_assign(reader, tim_word_of(name), text);
    tim_arena_free(&texts);
}

static void read_settings(struct tim_config_reader *reader, const struct tim_libxml *libxml,
                          const xmlDoc *document)
{
    /* timemory 3.3 writes a <cereal> around it all. */
    const xmlNode *outer = find(document->children, "cereal");
    const xmlNode *timemory = find(outer ? outer->children : document->children, "timemory");
    const xmlNode *own = child(timemory, "settings");
    const xmlNode *settings = own ? own : child(child(timemory, "metadata"), "settings");
    if (!settings) {
        tim_config_error(reader, "it has no <settings> in <timemory> or in its <metadata>");
        return;
    }
    for (const xmlNode *entry = settings->children; entry; entry = entry->next) {
        if (entry->type == XML_ELEMENT_NODE) {
            reader->line = (int) libxml->xmlGetLineNo(entry);
            read_entry(reader, entry, !own);
        }
    }
}

void tim_config_read_xml(struct tim_config_reader *reader, const char *contents)
{
    if (strstr(contents, "<!DOCTYPE")) {
        tim_config_error(reader, "a config file may have no DOCTYPE, since that can load others");
        return;
    }
    struct tim_libxml libxml;
    const char *problem = tim_libxml_load(&libxml);
    if (problem) {
        tim_config_error(reader, "reading it needs the package libxml2: %s", problem);
        return;
    }
    struct tim_xml_error error;
    xmlDoc *document = tim_libxml_parse(&libxml, contents, 0, &error);
    if (document) {
        read_settings(reader, &libxml, document);
        libxml.xmlFreeDoc(document);
    } else {
        reader->line = error.line;
        tim_config_error(reader, "%s; the file is not XML, and is ignored", error.cause);
    }
}

#else

void tim_config_read_xml(struct tim_config_reader *reader, const char *contents)
{
    (void) contents;
    tim_config_error(reader, "cannot read XML: " TIM_USE_XML_REASON);
}

#endif
