/* A JSON or XML file of the cereal library, as one kind of tree. jansson or libxml2 is loaded when
 * a file needs it. Every function takes a NULL node, for one that is missing. */
#ifndef TIM_REPORT_DOCUMENT_H
#define TIM_REPORT_DOCUMENT_H

#include "os/compiler.h"

#define TIM_PROBLEM_SIZE 160

struct tim_document {
    const struct tim_syntax *syntax;
    void *parsed;
    const void *root;
};

struct tim_document_limits {
    int deepest; /* since readers recurse; a flat file needs 12, and a tree 2 more for each level */
    int megabytes; /* below 2,148; parsing takes about ten times as much memory */
};

/* Whether the file starts like one, or with much white space. */
bool tim_document_is_at(const char *path);
/* False with `problem` set, and nothing to close. */
bool tim_document_open(struct tim_document *document, const char *path,
                       struct tim_document_limits limits, char problem[TIM_PROBLEM_SIZE]);
void tim_document_close(struct tim_document *document);

/* To walk the items of a list or the members of an object, set `parent` and zero the rest. */
struct tim_cursor {
    const void *parent;
    const char *key; /* of the latest; NULL in a JSON list */
    uintptr_t place;
};

/* NULL after the last. Leaves out cereal's own version numbers. */
const void *tim_document_next(const struct tim_document *document, struct tim_cursor *cursor);
const void *tim_document_member(const struct tim_document *document, const void *node,
                                const char *key);
/* NULL unless it is a string. */
const char *tim_document_text(const struct tim_document *document, const void *node);
/* NAN unless it is a number; true and false are 1 and 0. */
double tim_document_number(const struct tim_document *document, const void *node);

/* What document_json.c and document_xml.c provide. */
struct tim_syntax {
    bool (*parse)(struct tim_document *document, char *text, int deepest, char *problem);
    void (*free)(void *parsed);
    const void *(*next)(struct tim_cursor *cursor);
    const char *(*text)(const void *node);
    double (*number)(const void *node);
};

extern const struct tim_syntax tim_json_syntax, tim_xml_syntax;

/* Returns false. */
bool tim_document_refuse(char problem[TIM_PROBLEM_SIZE], const char *format, ...) TIM_PRINTF(2);

#endif
