#include "report/formats/markup.h"

#include <ctype.h>
#include <strings.h>

#include "report/plain_text.h"

/* An underscore inside a word, as in wall_clock, starts no emphasis. */
static bool is_inside_word(const char *at, const char *start)
{
    return at > start && isalnum((unsigned char) at[-1]) && isalnum((unsigned char) at[1]);
}

/* GitHub would make links of www.a.org and of http://a.org. */
static bool is_plain_here(const char *at, const char *start)
{
    return *at == '_'   ? is_inside_word(at, start)
           : *at == ':' ? at[1] != '/'
                        : *at == '.' && (at - start < 3 || strncasecmp(at - 3, "www", 3) != 0);
}

void tim_emit_markdown(struct tim_emitter *out, const char *text)
{
    for (const char *at = text; *at; at++) {
        size_t plain = strcspn(at, "\\`*_[]<>|&~#$:.@");
        tim_emit_plain(out, at, plain);
        if (!*(at += plain))
            break;
        if (*at == '<' || *at == '>') {
            tim_emit_text(out, *at == '<' ? "&lt;" : "&gt;");
            continue;
        }
        /* No escape keeps f@a.c from becoming a mail address, or @name a mention. */
        if (*at == '@') {
            tim_emit_text(out, "@<!---->");
            continue;
        }
        tim_emit_bytes(out, "\\", !is_plain_here(at, text));
        tim_emit_char(out, *at);
    }
}
