#include "report/formats/terminal.h"

#include <langinfo.h>
#include <locale.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <wchar.h>

#include "base/utf8.h"
#include "report/formats/markup.h"
#include "report/plain_text.h"

#define LEAST_WIDTH 40

static const struct tim_symbols utf8_symbols = { "├─", "└─", "│ ", "─", "…", "≥" };
static const struct tim_symbols ascii_symbols = { "|-", "`-", "| ", "-", "~", ">=" };

/* How one character, or one byte that is none, is shown. */
struct glyph {
    char text[12];
    int length;
    int width;
};

void tim_terminal_open(struct tim_terminal *terminal, struct tim_emitter *out, int width)
{
    /* Containers and batch jobs often have no locale, or name one that is not installed, while
     * their output is read as UTF-8. LC_ALL=C is how users ask for ASCII. */
    const char *locale = setlocale(LC_CTYPE, "");
    const char *forced = getenv("LC_ALL");
    if (!locale || (strcmp(locale, "C") == 0 && !(forced && *forced)))
        setlocale(LC_CTYPE, "C.UTF-8");
    bool utf8 = strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
    *terminal = (struct tim_terminal){ out, TIM_MAX(width, LEAST_WIDTH),
                                       .symbols = utf8 ? &utf8_symbols : &ascii_symbols };
}

/* wcwidth accepts these, but they break the line or reorder the figures that follow. */
static bool moves_text(uint32_t code)
{
    return code == 0x061c || code == 0x200e || code == 0x200f ||
           (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
}

/* Returns how many bytes it used. */
static size_t read_glyph(const struct tim_terminal *terminal, const char *text, size_t size,
                         struct glyph *glyph)
{
    uint32_t code;
    size_t length = tim_utf8_decode(text, size, &code);
    glyph->width = -1;
    if (length == 1 && code >= ' ' && code < 0x7f)
        glyph->width = 1;
    else if (length > 1 && terminal->symbols == &utf8_symbols && !moves_text(code))
        glyph->width = wcwidth((wchar_t) code);
    if (glyph->width >= 0) {
        memcpy(glyph->text, text, length);
        glyph->length = (int) length;
        return length;
    }

    size_t room = sizeof glyph->text;
    if (length > 1)
        glyph->length = snprintf(glyph->text, room, code > 0xffff ? "\\U%08x" : "\\u%04x", code);
    else if (*text == '\n' || *text == '\t')
        glyph->length = snprintf(glyph->text, room, "\\%c", *text == '\n' ? 'n' : 't');
    else
        glyph->length = snprintf(glyph->text, room, "\\x%02x", (unsigned char) *text);
    glyph->width = glyph->length;
    return TIM_MAX(length, 1);
}

static size_t printable_ascii(const char *text, size_t length)
{
    size_t count = 0;
    while (count < length && text[count] >= ' ' && text[count] < '\x7f')
        count++;
    return count;
}

int tim_terminal_measure(const struct tim_terminal *terminal, const char *text, size_t length)
{
    size_t width = printable_ascii(text, length);
    struct glyph glyph;
    for (size_t at = width; at < length; width += (size_t) glyph.width)
        at += read_glyph(terminal, text + at, length - at, &glyph);
    return (int) TIM_MIN(width, INT_MAX / 2);
}

int tim_terminal_write(const struct tim_terminal *terminal, const char *text, size_t length,
                       int room)
{
    if (room > 0 && length <= (size_t) room && printable_ascii(text, length) == length) {
        tim_emit_bytes(terminal->out, text, length);
        return (int) length;
    }
    int left = tim_terminal_measure(terminal, text, length);
    /* Labels tend to differ at their ends, so a third of the room goes to the end. */
    int head = left <= room ? room : room - 1 - room / 3;
    int written = 0;
    bool cut = false, skipped = false;
    struct glyph glyph;
    for (size_t at = 0; at < length && room > 0; left -= glyph.width) {
        at += read_glyph(terminal, text + at, length - at, &glyph);
        if (!cut && written + glyph.width > head) {
            tim_emit_text(terminal->out, terminal->symbols->cut);
            written++;
            cut = true;
        }
        /* An accent goes the way of its letter. */
        if (glyph.width > 0)
            skipped = cut && written + TIM_MAX(left, glyph.width) > room;
        if (!skipped) {
            tim_emit_bytes(terminal->out, glyph.text, (size_t) glyph.length);
            written += glyph.width;
        }
    }
    return written;
}

void tim_terminal_begin_style(const struct tim_terminal *terminal, enum tim_style style)
{
    static const char *const codes[] = { "",         "\033[1m",    "\033[2m",
                                         "\033[33m", "\033[1;31m", "\033[32m" };

    if (terminal->has_colour)
        tim_emit_text(terminal->out, codes[style]);
}

void tim_terminal_end_style(const struct tim_terminal *terminal, enum tim_style style)
{
    if (terminal->has_colour && style)
        tim_emit_text(terminal->out, "\033[0m");
}

void tim_terminal_escape(const struct tim_terminal *terminal, const char *text)
{
    if (terminal->markup == TIM_MARKDOWN)
        tim_emit_markdown(terminal->out, text);
    else
        tim_emit_xml_text(terminal->out, text, strlen(text));
}

/* A paragraph with a lead becomes an item of a list. */
static void write_marked_up(const struct tim_terminal *terminal, const char *lead, const char *text)
{
    bool is_html = terminal->markup == TIM_HTML;
    char name[32];
    snprintf(name, sizeof name, "%.*s", (int) strcspn(lead, " "), lead);
    tim_emit_text(terminal->out, is_html ? "<p>" : *lead ? "- " : "\n");
    if (*name && *name != '-') {
        tim_emit_text(terminal->out, is_html ? "<b>" : "**");
        tim_terminal_escape(terminal, name);
        tim_emit_text(terminal->out, is_html ? "</b> " : "** ");
    }
    tim_terminal_escape(terminal, text);
    tim_emit_text(terminal->out, is_html ? "</p>\n" : "\n");
}

void tim_terminal_title(const struct tim_terminal *terminal, const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    tim_emit_char(terminal->out, '\n');
    if (terminal->markup) {
        tim_emit_text(terminal->out, terminal->markup == TIM_HTML ? "<h2>" : "### ");
        tim_terminal_escape(terminal, text);
        tim_emit_text(terminal->out, terminal->markup == TIM_HTML ? "</h2>\n" : "\n\n");
        return;
    }
    tim_terminal_begin_style(terminal, TIM_STYLE_STRONG);
    tim_terminal_paragraph(terminal, "", "%s", text);
    tim_terminal_end_style(terminal, TIM_STYLE_STRONG);
}

void tim_terminal_paragraph(const struct tim_terminal *terminal, const char *lead,
                            const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    if (terminal->markup) {
        write_marked_up(terminal, lead, text);
        return;
    }
    enum tim_style style = *lead == '!' ? TIM_STYLE_BAD : *lead ? TIM_STYLE_FAINT : TIM_STYLE_NONE;
    tim_terminal_begin_style(terminal, style);
    int hang = tim_terminal_write(terminal, lead, strlen(lead), terminal->width);
    tim_terminal_end_style(terminal, style);
    int column = hang;
    for (const char *word = text; *word; word += strspn(word, " ")) {
        size_t length = strcspn(word, " ");
        if (word > text) {
            bool fits = column + tim_terminal_measure(terminal, word, length) < terminal->width;
            tim_emit_char(terminal->out, fits ? ' ' : '\n');
            tim_emit_repeat(terminal->out, ' ', fits ? 0 : (size_t) hang);
            column = fits ? column + 1 : hang;
        }
        column += tim_terminal_write(terminal, word, length, terminal->width - column);
        word += length;
    }
    tim_emit_char(terminal->out, '\n');
}
