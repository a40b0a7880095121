/* Functions that TIMEMORY_WRAP names. */
#include <string.h>

#include "base/arena.h"
#include "base/log.h"
#include "base/runner.h"
#include "intercept/hook.h"
#include "intercept/pattern.h"
#include "os/fork.h"
#include "os/lock.h"
#include "record/source.h"
#include "settings/settings.h"

#define MOST_PATTERNS 4096

struct pattern {
    const char *text;
    bool matched; /* by a function that this process imports or has looked up */
};

static TIM_ARRAY(struct pattern) patterns;
static struct tim_arena texts;
static bool cannot_intercept;

/* Most patterns differ from most symbols in their first letter. */
static bool matches(const char *pattern, const char *name)
{
    return (*pattern == *name || *pattern == '*' || *pattern == '?' || *pattern == '[') &&
           tim_pattern_matches(tim_word_of(pattern), name);
}

static bool declines(const char *symbol, bool aloud)
{
    const char *hazard = tim_hook_hazard(symbol);
    if (hazard && aloud)
        tim_warn("%s is not wrapped: %s", symbol, hazard);
    return hazard != NULL;
}

static bool is_wrapped(const char *symbol)
{
    char cxx_name[256];
    bool is_cxx = tim_pattern_cxx_name(symbol, cxx_name, sizeof cxx_name);
    bool is_wanted = false;
    bool is_worth_a_word =
        false; /* a bare * finds some in every process, whose stderr may be data */
    for (size_t i = 0; i < patterns.count; i++) {
        struct pattern *pattern = &patterns.items[i];
        if (matches(pattern->text, symbol) || (is_cxx && matches(pattern->text, cxx_name))) {
            if (!pattern->matched)
                tim_runner_note(TIM_NOTE_MATCHED, pattern->text);
            is_wanted = pattern->matched = true;
            is_worth_a_word |= strcmp(pattern->text, "*") != 0;
        }
    }
    return is_wanted && !declines(symbol, is_worth_a_word);
}

static bool add_pattern(struct tim_word word)
{
    for (size_t i = 0; i < patterns.count; i++)
        if (strncmp(patterns.items[i].text, word.text, (size_t) word.length) == 0 &&
            !patterns.items[i].text[word.length])
            return false;
    const char *text = tim_arena_copy(&texts, word.text, (size_t) word.length);
    if (!text || !TIM_ARRAY_RESERVE(patterns, patterns.count + 1))
        return false;
    /* Said at once, since the symbol may have another name: setjmp is a macro for _setjmp. */
    bool is_declined = !strpbrk(text, "*?[") && declines(text, true);
    patterns.items[patterns.count++] = (struct pattern){ text, is_declined };
    return true;
}

/* `timemory run` hears of them at once, since the process may never reach its end. */
static void note_unmatched(void)
{
    tim_lock();
    for (size_t i = 0; i < patterns.count; i++)
        if (!patterns.items[i].matched)
            tim_runner_note(TIM_NOTE_WRAPPING, patterns.items[i].text);
    tim_unlock();
}

static void follow_settings(void)
{
    static const struct tim_hook hook = { .matches = is_wrapped,
                                          .kind = TIM_HOOK_REGION,
                                          .priority = TIM_PRIORITY_REGION };
    const char *list = tim_setting_text(TIM_SETTING_WRAP);
    if (!list[0] || !tim_setting_flag(TIM_SETTING_ENABLED))
        return;
    bool has_new = false;
    tim_lock();
    for (struct tim_word word; tim_pattern_next(&list, &word);) {
        if (patterns.count == MOST_PATTERNS) {
            tim_warn("TIMEMORY_WRAP: names after the first %d are ignored", MOST_PATTERNS);
            break;
        }
        has_new |= add_pattern(word);
    }
    tim_unlock();
    if (has_new && tim_hooks_add(&hook))
        TIM_STORE(cannot_intercept, !tim_hooks_apply());
    if (has_new && !TIM_LOAD(cannot_intercept))
        note_unmatched();
}

/* Only now is it known that no library will bring the function. Under `timemory run` another
 * process may have had it, so the word is the command's, even if this process outlives it. */
static void report_unmatched(void)
{
    if (tim_runner_is_present() || tim_fork_is_child() || TIM_LOAD(cannot_intercept))
        return;
    tim_lock();
    for (size_t i = 0; i < patterns.count; i++)
        if (!patterns.items[i].matched)
            tim_warn("'%s' was not wrapped: no such function is called through the dynamic linker",
                     patterns.items[i].text);
    tim_unlock();
}

const struct tim_source tim_source_wrap = {
    .variable = "TIMEMORY_WRAP",
    .follow_settings = follow_settings,
    .finish = report_unmatched,
};
