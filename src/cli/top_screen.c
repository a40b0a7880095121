/* The live view. ncurses is loaded on demand: linking it would slow the start of `timem` and `run`,
 * and make the whole command need it. */
#include "cli/top.h"

#include "base/log.h"
#include "build_options.h"

#if !TIM_USE_NCURSES

bool tim_top_show(struct tim_top_job *job)
{
    (void) job;
    tim_inform("there is no live view, since " TIM_USE_NCURSES_REASON ". Here is a snapshot");
    return false;
}

#else

#define NCURSES_NOMACROS
#include <curses.h>
#include <dlfcn.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "os/clock.h"

#define TEXT_OF(number) #number
#define LIBRARY_OF(version) "libncursesw.so." TEXT_OF(version)
#define LIBRARY LIBRARY_OF(NCURSES_VERSION_MAJOR)
#define CONTROL(letter) ((letter) &0x1f)
#define ESCAPE 0x1b
#define ESCAPE_DELAY_MS 100

/* clang-format off */
#define FUNCTIONS(X) \
    X(newterm) X(endwin) X(cbreak) X(noecho) X(keypad) X(curs_set) X(set_escdelay) X(tigetstr) \
    X(has_colors) X(start_color) X(use_default_colors) X(init_pair) X(getmaxx) X(getmaxy) \
    X(wtimeout) X(wgetch) X(werase) X(wmove) X(wattrset) X(waddnstr) X(wrefresh) X(clearok) \
    X(resizeterm)
/* clang-format on */

static struct {
#define DECLARE(name) __typeof__(name) *(name);
    FUNCTIONS(DECLARE)
#undef DECLARE
    WINDOW **whole;
} curses;

/* The page writes a piece of text into `buffer`, which goes to the window when the style changes.
 */
struct screen {
    struct tim_top_page page; /* first */
    WINDOW *window;
    struct winsize size;
    attr_t attributes[TIM_TOP_STYLES];
    int line;
    struct tim_emitter emitter;
    char buffer[4 * TIM_EMIT_ROOM];
};

static bool load_curses(void)
{
    void *library = dlopen(LIBRARY, RTLD_NOW);
    bool loaded = library && (curses.whole = dlsym(library, "stdscr"));
#define LOAD(name) loaded = loaded && (*(void **) &curses.name = dlsym(library, #name));
    FUNCTIONS(LOAD)
#undef LOAD
    return loaded;
}

static void drain(struct screen *screen)
{
    int length = (int) (screen->emitter.at - screen->buffer);
    if (length > 0 && screen->line < screen->page.height)
        curses.waddnstr(screen->window, screen->buffer, length);
    screen->emitter = (struct tim_emitter){ .at = screen->buffer,
                                            .end = screen->buffer + sizeof screen->buffer,
                                            .buffer = screen->buffer,
                                            .fd = -1 };
}

static void restyle(struct tim_top_page *page, enum tim_top_style style)
{
    struct screen *screen = (struct screen *) page;
    drain(screen);
    curses.wattrset(screen->window, (int) screen->attributes[style]);
}

static void end_line(struct tim_top_page *page)
{
    struct screen *screen = (struct screen *) page;
    drain(screen);
    curses.wmove(screen->window, ++screen->line, 0);
}

static void choose_attributes(attr_t attributes[TIM_TOP_STYLES])
{
    static const short colors[TIM_TOP_STYLES] = { [TIM_TOP_FOCUSED_TITLES] = COLOR_CYAN,
                                                  [TIM_TOP_GOOD] = COLOR_GREEN,
                                                  [TIM_TOP_BAD] = COLOR_RED,
                                                  [TIM_TOP_BAR] = COLOR_CYAN };
    attributes[TIM_TOP_STRONG] = attributes[TIM_TOP_BAD] = A_BOLD;
    attributes[TIM_TOP_FAINT] = A_DIM;
    attributes[TIM_TOP_TITLES] = A_UNDERLINE;
    attributes[TIM_TOP_FOCUSED_TITLES] = A_REVERSE;
    const char *no_color = getenv("NO_COLOR");
    if ((no_color && *no_color) || !curses.has_colors() || curses.start_color() == ERR ||
        curses.use_default_colors() == ERR)
        return;
    for (int style = 1; style < TIM_TOP_STYLES; style++)
        if (colors[style] && curses.init_pair((short) style, colors[style], -1) != ERR)
            attributes[style] |= NCURSES_BITS(style, 0) & A_COLOR;
}

static bool start(struct screen *screen)
{
    if (!load_curses()) {
        tim_inform("the live view needs " LIBRARY ", from the package libncursesw6 (or "
                   "ncurses-libs). Here is a snapshot");
        return false;
    }
    /* This sets the locale, which ncurses reads as it starts. */
    tim_terminal_open(&screen->page.terminal, &screen->emitter, 0);
    bool is_known = curses.newterm(NULL, stdout, stdin) != NULL;
    if (!is_known || !curses.tigetstr("cup")) {
        if (is_known)
            curses.endwin();
        const char *name = getenv("TERM");
        tim_inform("cannot draw on a terminal of type '%s'. Here is a snapshot", name ? name : "");
        return false;
    }
    screen->window = *curses.whole;
    curses.cbreak();
    curses.noecho();
    curses.keypad(screen->window, TRUE);
    curses.set_escdelay(ESCAPE_DELAY_MS);
    curses.curs_set(0);
    choose_attributes(screen->attributes);
    return true;
}

/* ncurses misses a change of size that comes while it handles the one before. */
static void follow_size(struct screen *screen)
{
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || !size.ws_row || !size.ws_col)
        return;
    if (size.ws_row != screen->size.ws_row || size.ws_col != screen->size.ws_col) {
        curses.resizeterm(size.ws_row, size.ws_col);
        curses.clearok(screen->window, TRUE);
    }
    screen->size = size;
}

static void draw(struct screen *screen, const struct tim_top_job *job)
{
    follow_size(screen);
    screen->page.terminal.width = curses.getmaxx(screen->window);
    screen->page.height = TIM_MAX(curses.getmaxy(screen->window), 1);
    screen->line = 0;
    curses.werase(screen->window);
    tim_top_draw(&screen->page, job);
    curses.wrefresh(screen->window);
}

/* Returns whether to go on. */
static bool obey(struct screen *screen, struct tim_top_job *job, int key)
{
    struct tim_top_page *page = &screen->page;
    struct tim_top_pane *pane = page->scrolls_threads ? &page->threads : &page->regions;
    switch (key) {
    case 'q':
    case 'Q':
    case ESCAPE:
        return false;
    case 's':
        tim_top_sort(job, (job->order + 1) % TIM_TOP_ORDERS);
        page->regions.first = 0;
        break;
    case '\t':
        page->scrolls_threads = !page->scrolls_threads;
        break;
    case KEY_DOWN:
    case 'j':
        pane->first++;
        break;
    case KEY_UP:
    case 'k':
        pane->first--;
        break;
    case KEY_NPAGE:
    case ' ':
        pane->first += pane->height;
        break;
    case KEY_PPAGE:
        pane->first -= pane->height;
        break;
    case KEY_HOME:
    case 'g':
        pane->first = 0;
        break;
    case KEY_END:
    case 'G':
        pane->first = pane->count;
        break;
    case CONTROL('l'):
        curses.clearok(screen->window, TRUE);
        break;
    default:
        break;
    }
    return true;
}

/* With SIGHUP ignored, reading would otherwise fail at once for ever. */
static bool has_hung_up(void)
{
    return poll(&(struct pollfd){ .fd = STDIN_FILENO }, 1, 0) > 0;
}

bool tim_top_show(struct tim_top_job *job)
{
    static struct screen screen = { .page = { .restyle = restyle, .end_line = end_line } };

    screen.emitter.at = screen.buffer;
    if (!start(&screen))
        return false;
    for (int key = ERR; obey(&screen, job, key) && !has_hung_up();) {
        if (tim_clock_ns(CLOCK_MONOTONIC) >= job->last_look_ns + job->interval_ns)
            tim_top_look(job);
        draw(&screen, job);
        int64_t left_ns = job->last_look_ns + job->interval_ns - tim_clock_ns(CLOCK_MONOTONIC);
        curses.wtimeout(screen.window, (int) (TIM_MAX(left_ns, 0) / 1000000 + 1));
        key = curses.wgetch(screen.window);
    }
    curses.endwin();
    return true;
}

#endif
