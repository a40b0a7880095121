#include "report/restyle.h"

#include <errno.h>

#include "base/arena.h"
#include "base/number.h"
#include "report/plain_text.h"

#define DEEPEST_INDENT 100
#define NAME_SIZE 132
#define LENGTH_OF_CODE 4 /* in \u001b */

/* An object or a list that is open. */
struct level {
    bool is_list;
    uint32_t items;
    char member[NAME_SIZE]; /* the name of its latest */
};

struct styler {
    struct tim_emitter *out;
    bool is_xml;
    TIM_ARRAY(struct level) levels;
    TIM_ARRAY(char) token; /* the string or the number so far; for XML, without its escapes */
    bool has_token;
    bool is_in_string;
    int escaped; /* bytes that are still to come */
};

static void begin_line(struct styler *styler, size_t depth)
{
    tim_emit_char(styler->out, '\n');
    tim_emit_repeat(styler->out, ' ', 2 * TIM_MIN(depth, DEEPEST_INDENT));
}

static struct level *innermost(const struct styler *styler)
{
    return &styler->levels.items[styler->levels.count - 1];
}

static void write_tag(struct styler *styler, const char *opening, const char *closing)
{
    tim_emit_text(styler->out, opening);
    tim_emit_text(styler->out, styler->levels.count ? innermost(styler)->member : "cereal");
    tim_emit_text(styler->out, closing);
}

static void open_element(struct styler *styler, const char *closing)
{
    struct level *level = styler->levels.count ? innermost(styler) : NULL;
    if (level && level->is_list)
        *tim_format_unsigned(stpcpy(level->member, "value"), level->items++) = '\0';
    begin_line(styler, styler->levels.count);
    write_tag(styler, "<", closing);
}

/* Keys are ours, but for a component's name, which may start with a digit. */
static void take_key(struct styler *styler)
{
    char *name = innermost(styler)->member;
    size_t size = TIM_MIN(styler->token.count, NAME_SIZE - 2);
    if (!size || styler->token.items[0] < 'A')
        *name++ = '_';
    for (size_t i = 0; i < size; i++) {
        char byte = styler->token.items[i];
        bool is_valid = (byte >= '0' && byte <= '9') || ((byte | 32) >= 'a' && (byte | 32) <= 'z');
        *name++ = (char) (is_valid || byte == '-' ? byte : '_');
    }
    *name = '\0';
}

static void end_token(struct styler *styler)
{
    const char *text = styler->token.count ? styler->token.items : "";
    size_t size = styler->token.count;
    open_element(
        styler, size && (*text == ' ' || text[size - 1] == ' ') ? " xml:space=\"preserve\">" : ">");
    tim_emit_xml_text(styler->out, text, size);
    write_tag(styler, "</", ">");
}

static void write_xml(struct styler *styler, char mark)
{
    if (styler->has_token)
        (mark == ':' ? take_key : end_token)(styler);
    if (mark == '{' || mark == '[')
        open_element(styler, mark == '[' ? " size=\"dynamic\">" : ">");
}

static void write_json(struct styler *styler, char mark)
{
    bool opens = mark == '{' || mark == '[';
    if (styler->token.count)
        tim_emit_bytes(styler->out, styler->token.items, styler->token.count);
    if (mark == '}' || mark == ']')
        begin_line(styler, styler->levels.count - 1);
    tim_emit_char(styler->out, mark);
    if (opens || mark == ',')
        begin_line(styler, styler->levels.count + opens);
    tim_emit_bytes(styler->out, " ", mark == ':');
}

static bool take_mark(struct styler *styler, char mark)
{
    (styler->is_xml ? write_xml : write_json)(styler, mark);
    styler->has_token = false;
    styler->token.count = 0;
    if (mark == '{' || mark == '[') {
        struct level *level = TIM_ARRAY_APPEND(styler->levels);
        if (!level)
            return false;
        *level = (struct level){ .is_list = mark == '[' };
    } else if (mark == '}' || mark == ']') {
        styler->levels.count--;
        if (styler->is_xml) {
            begin_line(styler, styler->levels.count);
            write_tag(styler, "</", ">");
        }
    }
    return true;
}

static bool is_mark(char byte)
{
    return byte == ',' || byte == ':' || (byte | 32) == '{' || (byte | 32) == '}' || byte == '\n';
}

/* Our JSON has \u only for control characters, which XML cannot hold. */
static bool take_byte(struct styler *styler, char byte)
{
    bool is_syntax = true;
    char meant = byte;
    if (styler->escaped > 0) {
        is_syntax = styler->escaped-- > 1 || byte == 'u';
        meant = (char) (byte == '"' || byte == '\\' ? byte : '?');
        styler->escaped += byte == 'u' ? LENGTH_OF_CODE : 0;
    } else if (byte == '\\') {
        styler->escaped = 1;
    } else if (byte == '"') {
        styler->is_in_string = !styler->is_in_string;
    } else if (!styler->is_in_string && is_mark(byte)) {
        return byte == '\n' || take_mark(styler, byte);
    } else {
        is_syntax = false;
    }
    styler->has_token = true;
    if (is_syntax && styler->is_xml)
        return true;
    char *kept = TIM_ARRAY_APPEND(styler->token);
    if (kept)
        *kept = (char) (styler->is_xml ? meant : byte);
    return kept != NULL;
}

/* Takes at once the bytes that only make the token longer, if there is room. Returns how many. */
static size_t take_ordinary(struct styler *styler, const char *bytes, size_t size)
{
    size_t most = styler->escaped ? 0 : TIM_MIN(size, styler->token.bytes - styler->token.count);
    char *token = styler->token.items;
    size_t start = styler->token.count, count = 0;
    for (bool is_in_string = styler->is_in_string; count < most; count++) {
        char byte = bytes[count];
        if (byte == '"' || byte == '\\' || (!is_in_string && is_mark(byte)))
            break;
        token[start + count] = byte;
    }
    styler->token.count += count;
    styler->has_token |= count > 0;
    return count;
}

static int take(void *context, const char *bytes, size_t size)
{
    struct styler *styler = context;
    for (size_t i = 0; (i += take_ordinary(styler, bytes + i, size - i)) < size; i++)
        if (!take_byte(styler, bytes[i]))
            return -ENOMEM;
    return styler->out->error;
}

void tim_restyle(struct tim_emitter *out, enum tim_document_style style,
                 void (*write)(const void *context, struct tim_emitter *json), const void *context)
{
    if (style == TIM_AS_COMPACT_JSON) {
        write(context, out);
        return;
    }
    struct styler styler = { .out = out, .is_xml = style == TIM_AS_XML };
    struct tim_emitter json;
    if (styler.is_xml)
        tim_emit_text(out, "<?xml version=\"1.0\" encoding=\"utf-8\"?>");
    int result = tim_emit_to_filter(&json, take, &styler);
    if (result == 0) {
        write(context, &json);
        result = tim_emit_close(&json);
    }
    tim_emit_char(out, '\n');
    out->error = out->error ? out->error : result;
    TIM_ARRAY_FREE(styler.levels);
    TIM_ARRAY_FREE(styler.token);
}
