#include "settings/paths.h"

#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/md5.h"
#include "base/runner.h"
#include "os/clock.h"
#include "os/compiler.h"
#include "os/file.h"
#include "os/system.h"
#include "settings/launch.h"
#include "settings/settings.h"
#include "settings/variables.h"

/* Leaves room for the rest of a file name within NAME_MAX. */
#define LONGEST_PIECE 200

struct path {
    char *text; /* PATH_MAX bytes */
    size_t length;
    bool too_long;
};

static char last_of(const struct path *path)
{
    return path->length > 0 ? path->text[path->length - 1] : '\0';
}

/* As in 3.3, a run of one of "-_/" becomes a single character. */
static void add_char(struct path *path, char byte)
{
    if (byte == last_of(path) && strchr("-_/", byte))
        return;
    if (path->length < PATH_MAX - 1)
        path->text[path->length++] = byte;
    else
        path->too_long = true;
}

static void add_text(struct path *path, const char *text)
{
    while (*text)
        add_char(path, *text++);
}

static int finish(struct path *path)
{
    path->text[path->length] = '\0';
    return path->too_long ? -ENAMETOOLONG : 0;
}

/* What a placeholder stands for: `first`, if any, and the `rest`, joined by underscores. */
struct words {
    struct tim_word first;
    const char *const *rest; /* ended by NULL; may be NULL */
};

/* Calls `use` on each part of the joined text. */
static void join(struct words words, void (*use)(void *, const char *, size_t), void *context)
{
    bool started = words.first.text != NULL;
    if (started)
        use(context, words.first.text, (size_t) words.first.length);
    for (; words.rest && *words.rest; words.rest++, started = true) {
        if (started)
            use(context, "_", 1);
        use(context, *words.rest, strlen(*words.rest));
    }
}

struct piece {
    char text[LONGEST_PIECE + 2]; /* one byte more than is used shows whether a cut splits UTF-8 */
    size_t length;
};

static void extend_piece(void *context, const char *bytes, size_t size)
{
    struct piece *piece = context;
    for (size_t i = 0; i < size && piece->length <= LONGEST_PIECE; i++) {
        char byte = bytes[i];
        if (piece->length == 0 && (byte == '.' || TIM_IS_PATH_SEPARATOR(byte)))
            continue;
        bool unsafe = !TIM_SUITS_FILE_NAME(byte) || (unsigned char) byte < ' ' || byte == '\x7f';
        piece->text[piece->length++] = unsafe ? '_' : byte;
    }
}

/* Text that the user did not write as a path. It never holds a slash or starts with a dot. */
static struct piece piece_of(struct words words)
{
    struct piece piece = { .length = 0 };
    join(words, extend_piece, &piece);
    if (piece.length > LONGEST_PIECE) {
        do
            piece.length--;
        while (piece.length > LONGEST_PIECE - 3 && (piece.text[piece.length] & 0xc0) == 0x80);
        piece.text[piece.length] = '\0';
    }
    return piece;
}

static void add_piece(struct path *path, struct words words)
{
    struct piece piece = piece_of(words);
    /* Were nothing put there, "%args%/x" would start at the root and ".%args%." would go up. */
    bool holds_a_place =
        !last_of(path) || last_of(path) == '.' || TIM_IS_PATH_SEPARATOR(last_of(path));
    add_text(path, piece.length == 0 && holds_a_place ? "_" : piece.text);
}

static void extend_hash(void *context, const char *bytes, size_t size)
{
    tim_md5_add(context, bytes, size);
}

static void add_hash(struct path *path, struct words words)
{
    struct tim_md5 md5;
    char digits[TIM_MD5_TEXT_SIZE];
    tim_md5_start(&md5);
    join(words, extend_hash, &md5);
    tim_md5_finish(&md5, digits);
    add_text(path, digits);
}

static void add_number(struct path *path, const char *variable, int otherwise)
{
    const char *text = variable ? tim_variable(variable) : NULL;
    char digits[16];
    snprintf(digits, sizeof digits, "%d", otherwise);
    add_piece(path, (struct words){ .first = tim_word_of(text && *text ? text : digits) });
}

static void drop_suffix(struct tim_word *word, const char *suffix)
{
    int start = word->length - (int) strlen(suffix);
    if (start > 0 && strncmp(word->text + start, suffix, strlen(suffix)) == 0)
        word->length = start;
}

static struct tim_word program_name(const char *command)
{
    struct tim_word name = tim_word_of(tim_path_leaf(command));
    drop_suffix(&name, ".py");
    drop_suffix(&name, ".exe");
    return name;
}

/* Steps over `word` if the text starts with it. */
static bool take(const char **text, const char *word)
{
    size_t length = strlen(word);
    bool found = strncmp(*text, word, length) == 0;
    *text += found ? length : 0;
    return found;
}

static bool expand_command(struct path *path, const char **pattern)
{
    const char *const *arguments = tim_launch_arguments();
    const char *command = arguments[0] ? *arguments++ : program_invocation_name;
    command = command ? command : "";
    const struct words everything = { program_name(command), arguments };
    const struct {
        const char *name;
        struct words words;
    } placeholders[] = {
        { "%tag", { .first = everything.first } },
        { "%arg0", { .first = tim_word_of(command) } },
        { "%argv", { .first = tim_word_of(command) } },
        { "%args", { .rest = arguments } },
        { "%argt", everything },
    };

    for (size_t i = 0; i < TIM_COUNT_OF(placeholders); i++) {
        const char *after = *pattern;
        if (!take(&after, placeholders[i].name))
            continue;
        if (take(&after, "%"))
            add_piece(path, placeholders[i].words);
        else if (take(&after, "_hash%"))
            add_hash(path, placeholders[i].words);
        else
            return false;
        *pattern = after;
        return true;
    }
    if (!take(pattern, "%m"))
        return false;
    add_hash(path, everything);
    return true;
}

static void expand(struct path *path, const char *pattern)
{
    while (*pattern) {
        if (take(&pattern, "%pid%") || take(&pattern, "%p"))
            add_number(path, NULL, (int) getpid());
        else if (take(&pattern, "%rank%") || take(&pattern, "%r"))
            add_number(path, "SLURM_PROCID", TIM_MAX(tim_launch_rank(), 0));
        else if (take(&pattern, "%size%") || take(&pattern, "%s"))
            add_number(path, NULL, tim_launch_size());
        else if (take(&pattern, "%job%") || take(&pattern, "%j"))
            add_number(path, "SLURM_JOB_ID", 0);
        else if (*pattern != '%' || !expand_command(path, &pattern))
            add_char(path, *pattern++);
    }
}

int tim_expand_path(char text[PATH_MAX], const char *pattern)
{
    struct path path = { .text = text };
    expand(&path, pattern);
    return finish(&path);
}

static void add_default_folder(struct path *path)
{
    const char *command = tim_launch_arguments()[0];
    struct piece name = piece_of((struct words){ .first = program_name(command ? command : "") });
    add_text(path, "timemory-");
    for (const char *at = name.text; *at; at++)
        add_char(path, *at == '_' ? '-' : *at);
    add_text(path, "-output");
}

int tim_output_folder(char folder[PATH_MAX])
{
    struct path path = { .text = folder };
    const char *pattern = tim_setting_text(TIM_SETTING_OUTPUT_PATH);
    /* That one is filled in already, and may well lie under a folder named "a--b" or "%p". */
    if (tim_runner_uses_folder(pattern))
        path.length = (size_t) (stpcpy(folder, pattern) - folder);
    else if (*pattern)
        expand(&path, pattern);
    else
        add_default_folder(&path);
    if (path.length > 1 && TIM_IS_PATH_SEPARATOR(last_of(&path)))
        path.length--;
    return finish(&path);
}

static void add_launch_time(struct path *path)
{
    int saved_errno = errno;
    struct tm local;
    tim_clock_local(tim_launch_time(), &local);
    char text[2 * NAME_MAX];
    /* libc has the C locale built in: asking for it allocates nothing and cannot fail. */
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t) 0);
    size_t length =
        strftime_l(text, sizeof text, tim_setting_text(TIM_SETTING_TIME_FORMAT), &local, plain);
    freelocale(plain);
    text[length] = '\0';
    add_text(path, text);
    add_char(path, '/');
    errno = saved_errno;
}

int tim_expand_prefix(char prefix[PATH_MAX], const char *pattern, bool with_launch_time)
{
    /* The folder's slash stands in front for a while, so that one after it is dropped. */
    struct path path = { .text = prefix };
    add_char(&path, '/');
    if (with_launch_time)
        add_launch_time(&path);
    expand(&path, pattern);
    char last = tim_lower(last_of(&path));
    if ((last >= 'a' && last <= 'z') || (last >= '0' && last <= '9'))
        add_char(&path, '-');
    memmove(prefix, prefix + 1, --path.length);
    return finish(&path);
}

int tim_output_prefix(char prefix[PATH_MAX])
{
    return tim_expand_prefix(prefix, tim_setting_text(TIM_SETTING_OUTPUT_PREFIX),
                             tim_setting_flag(TIM_SETTING_TIME_OUTPUT));
}
