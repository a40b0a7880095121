/* TIMEMORY_IO: each call of an I/O function is a lap of file_io, below rows for the function and
 * the file. The functions can be variadic or cancelled, so the hooks stand around the call. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/syscall.h>

#include "base/log.h"
#include "base/spelling.h"
#include "intercept/call.h"
#include "intercept/io_files.h"
#include "os/objects.h"
#include "record/charge.h"
#include "record/recorder.h"
#include "record/source.h"
#include "record/ticks.h"
#include "settings/settings.h"

/* A call's cost, for the estimate of our overhead; see bench/io.c. */
#define REGIONS_PER_CALL 4

extern const struct timemory_component tim_component_file_io;

/* How a call names its file. */
enum handle {
    HANDLE_NONE,
    HANDLE_DESCRIPTOR,
    HANDLE_STREAM,
    /* Old libraries use the function's name for others, and a lazy call shows whose it is only
     * when it has been made. */
    HANDLE_MAYBE_STREAM,
    HANDLE_STDIN,
    HANDLE_STDOUT,
    HANDLE_FOLDER,   /* a DIR */
    HANDLE_RANGE,    /* of descriptors, up to the other argument */
    HANDLE_ONWARDS,  /* all descriptors from this one */
    HANDLE_STANDARD, /* descriptors 0 to 2 */
};

/* What the other argument is. */
enum effect {
    EFFECT_NONE,
    EFFECT_COPY,        /* the descriptor that is written */
    EFFECT_OPEN,        /* a path; the result is a descriptor, and the handle is a folder's */
    EFFECT_OPEN_STREAM, /* a path; the result is a stream */
};

enum amount {
    AMOUNT_NONE,
    AMOUNT_LONG,      /* the result, unless it is negative */
    AMOUNT_INT,       /* the same, but the register's upper half means nothing */
    AMOUNT_ITEMS,     /* the result times an argument */
    AMOUNT_CHARACTER, /* one, unless the result is EOF */
    AMOUNT_RETURNED,  /* the length of the result, unless it is NULL */
    AMOUNT_TEXT,      /* the length of an argument, unless the result is EOF */
    AMOUNT_LINE,      /* one more than that */
    AMOUNT_ADVANCE,   /* how far the stream's position moves */
};

struct function {
    bool is_counted;
    uint8_t handle, handle_at;
    uint8_t effect, other_at;
    uint8_t amount, amount_at;
    bool closes;
};

/* What a call keeps from its start to its end. */
enum word {
    WORD_START,
    WORD_FILE,   /* a label */
    WORD_FIRST,  /* its descriptor, or the first of a range; the folder of a path */
    WORD_OTHER,  /* the other argument, or the last of a range */
    WORD_AMOUNT, /* an argument, or a stream's position */
    WORD_STREAM,
    WORD_COUNTED,
};

#define DESCRIPTOR(at) .handle = HANDLE_DESCRIPTOR, .handle_at = (at)
#define STREAM(at) .handle = HANDLE_STREAM, .handle_at = (at)
#define STREAM_IF_LIBC(at) .handle = HANDLE_MAYBE_STREAM, .handle_at = (at), .other_at = (at)
#define STANDARD_INPUT .handle = HANDLE_STDIN
#define STANDARD_OUTPUT .handle = HANDLE_STDOUT
#define COPIES(from, to) DESCRIPTOR(from), .effect = EFFECT_COPY, .other_at = (to)
#define OPENS(path) .effect = EFFECT_OPEN, .other_at = (path)
#define OPENS_AT(folder, path) DESCRIPTOR(folder), OPENS(path)
#define OPENS_STREAM(path) .effect = EFFECT_OPEN_STREAM, .other_at = (path)
#define REOPENS_STREAM(at, path) CLOSES_STREAM(at), OPENS_STREAM(path)
#define CLOSES(at) DESCRIPTOR(at), .closes = true
#define CLOSES_STREAM(at) STREAM(at), .closes = true
#define CLOSES_FOLDER(at) .handle = HANDLE_FOLDER, .handle_at = (at), .closes = true
#define CLOSES_FROM(at) .handle = HANDLE_ONWARDS, .handle_at = (at), .closes = true
#define CLOSES_RANGE(first, last) \
    .handle = HANDLE_RANGE, .handle_at = (first), .other_at = (last), .closes = true
#define CLOSES_STANDARD .handle = HANDLE_STANDARD, .closes = true

#define NO_BYTES .amount = AMOUNT_NONE
#define LONG_RESULT .amount = AMOUNT_LONG
#define INT_RESULT .amount = AMOUNT_INT
#define TEXT_RESULT .amount = AMOUNT_RETURNED
#define CHARACTER .amount = AMOUNT_CHARACTER
#define ADVANCE .amount = AMOUNT_ADVANCE
#define ITEMS_OF(size) .amount = AMOUNT_ITEMS, .amount_at = (size)
#define TEXT_IN(at) .amount = AMOUNT_TEXT, .amount_at = (at)
#define LINE_IN(at) .amount = AMOUNT_LINE, .amount_at = (at)

static const struct function functions[] = {
#define COUNTED(symbol, row, ...) { .is_counted = true, __VA_ARGS__ },
#define CLOSER(symbol, ...) { __VA_ARGS__ },
#include "intercept/io_functions.def"
#undef COUNTED
#undef CLOSER
};

/* Each function's symbol and row. A table of whole hooks would add 9 KB to the library's file. */
static const char names[] =
#define COUNTED(symbol, row, ...) #symbol "\0" #row "\0"
#define CLOSER(symbol, ...) #symbol "\0\0"
#include "intercept/io_functions.def"
    ;

static struct io_hook {
    struct tim_hook hook;
    struct function function;
    const char *row;
    struct tim_label *row_label;
} hooks[TIM_COUNT_OF(functions)];

static struct tim_charger charger = { .component = &tim_component_file_io };
static bool is_on;
static struct tim_address_range libc;
static uint64_t ticks_per_call; /* about what we add to one */

static struct io_hook *hook_of(const struct tim_call *call)
{
    return (struct io_hook *) call->link->hook;
}

static bool opens(const struct function *function)
{
    return function->effect == EFFECT_OPEN || function->effect == EFFECT_OPEN_STREAM;
}

static FILE *stream_of(const struct function *function, const uintptr_t *arguments)
{
    return function->handle == HANDLE_STREAM   ? (FILE *) arguments[function->handle_at]
           : function->handle == HANDLE_STDIN  ? stdin
           : function->handle == HANDLE_STDOUT ? stdout
                                               : NULL;
}

static int descriptor_of(const struct function *function, uintptr_t handle, FILE *stream)
{
    switch (function->handle) {
    case HANDLE_NONE:
        return AT_FDCWD;
    case HANDLE_STREAM:
    case HANDLE_STDIN:
    case HANDLE_STDOUT:
        return stream ? fileno_unlocked(stream) : -1;
    case HANDLE_FOLDER:
        return handle ? dirfd((DIR *) handle) : -1;
    case HANDLE_ONWARDS:
        return TIM_MAX((int) handle, 0);
    case HANDLE_STANDARD:
        return 0;
    default:
        return (int) handle;
    }
}

/* Before the call, since another thread can get the number as soon as it is free. And after it,
 * since another may have written to the descriptor that dup2 was about to replace. */
static void forget_closed(const struct function *function, const struct tim_call *call)
{
    unsigned first = (unsigned) call->words[WORD_FIRST];
    tim_io_forget(first, function->handle == HANDLE_RANGE      ? (unsigned) call->words[WORD_OTHER]
                         : function->handle == HANDLE_ONWARDS  ? UINT_MAX
                         : function->handle == HANDLE_STANDARD ? 2
                                                               : first);
}

/* Negative if it is not known. Asking a stream without a descriptor could run the host's code, and
 * another thread may keep the lock for as long as it waits for input. */
static int64_t position_of(FILE *stream)
{
    if (!stream || fileno_unlocked(stream) < 0 || ftrylockfile(stream) != 0)
        return -1;
    int64_t position = ftello(stream);
    funlockfile(stream);
    return position;
}

static struct tim_label *stream_label(FILE *stream, uint64_t now)
{
    static struct tim_label *all_streams, *in_memory;

    if (!stream)
        return tim_io_fixed_label(&all_streams, "(all streams)");
    int fd = fileno_unlocked(stream);
    return fd < 0 ? tim_io_fixed_label(&in_memory, "(memory stream)")
                  : tim_io_descriptor_label(fd, now);
}

static struct tim_label *file_used(const struct function *function, const struct tim_call *call,
                                   uint64_t now)
{
    int fd = (int) call->words[WORD_FIRST];
    if (fd < 0 && function->handle != HANDLE_DESCRIPTOR)
        return stream_label((FILE *) call->words[WORD_STREAM], now);
    struct tim_label *file = tim_io_descriptor_label(fd, now);
    if (function->effect != EFFECT_COPY)
        return file;
    return tim_io_copy_label(file, tim_io_descriptor_label((int) call->words[WORD_OTHER], now));
}

static bool before(struct tim_thread *self, struct tim_call *call, const uintptr_t *arguments)
{
    (void) self;
    const struct function *function = &hook_of(call)->function;
    bool counted = function->is_counted && TIM_LOAD(is_on) && !TIM_LOAD(tim_paused);
    if (!counted && !function->closes)
        return false;
    FILE *stream = stream_of(function, arguments);
    uint64_t *words = call->words;
    words[WORD_COUNTED] = counted;
    words[WORD_STREAM] = (uintptr_t) stream;
    words[WORD_FIRST] = (uint64_t) descriptor_of(function, arguments[function->handle_at], stream);
    words[WORD_OTHER] = arguments[function->other_at];
    words[WORD_AMOUNT] = function->amount == AMOUNT_ADVANCE ? (uint64_t) position_of(stream)
                                                            : arguments[function->amount_at];
    /* freopen without a path keeps its file. */
    bool has_file = counted && function->handle != HANDLE_MAYBE_STREAM &&
                    (!opens(function) || (function->closes && !words[WORD_OTHER]));
    words[WORD_FILE] = has_file ? (uintptr_t) file_used(function, call, tim_ticks()) : 0;
    if (function->closes)
        forget_closed(function, call);
    words[WORD_START] = tim_ticks();
    return true;
}

static struct tim_label *file_opened(const struct function *function, const struct tim_call *call,
                                     const uintptr_t *result, uint64_t now)
{
    static struct tim_label *unknown;

    const char *path = (const char *) call->words[WORD_OTHER];
    bool is_stream = function->effect == EFFECT_OPEN_STREAM;
    int folder = is_stream ? AT_FDCWD : (int) call->words[WORD_FIRST];
    if (result && (is_stream ? *result != 0 : (int) *result >= 0)) {
        int fd = is_stream ? fileno_unlocked((FILE *) *result) : (int) *result;
        return tim_io_opened_label(fd, folder == AT_FDCWD ? path : NULL, now);
    }
    /* With these errors nobody has read the path yet, so it may not be readable. */
    if (!result || !path || errno == EFAULT || errno == EINVAL || errno == ENOMEM)
        return tim_io_fixed_label(&unknown, "(unknown)");
    return tim_io_missed_label(folder, path);
}

static int64_t bytes_of(const struct function *function, const struct tim_call *call,
                        uintptr_t result)
{
    uint64_t kept = call->words[WORD_AMOUNT];
    switch (function->amount) {
    case AMOUNT_LONG:
        return (int64_t) result;
    case AMOUNT_INT:
        return (int) result;
    case AMOUNT_ITEMS:
        return (int64_t) (result * kept);
    case AMOUNT_CHARACTER:
        return (int) result != EOF;
    case AMOUNT_RETURNED:
        return result ? (int64_t) strlen((const char *) result) : 0;
    case AMOUNT_TEXT:
    case AMOUNT_LINE:
        return (int) result == EOF
                   ? 0
                   : (int64_t) strlen((const char *) kept) + (function->amount == AMOUNT_LINE);
    case AMOUNT_ADVANCE:
        return (int64_t) kept < 0 ? 0
                                  : position_of((FILE *) call->words[WORD_STREAM]) - (int64_t) kept;
    default:
        return 0;
    }
}

/* Without a result the call may have ended long ago, so it gets no time. */
static void after(struct tim_thread *self, struct tim_call *call, const uintptr_t *result)
{
    uint64_t now = result ? call->ended_at : tim_ticks();
    struct io_hook *hook = hook_of(call);
    const struct function *function = &hook->function;
    if (function->closes)
        forget_closed(function, call);
    if (!call->words[WORD_COUNTED])
        return;
    struct tim_label *file = (struct tim_label *) call->words[WORD_FILE];
    if (!file && opens(function))
        file = file_opened(function, call, result, now);
    if (function->handle == HANDLE_MAYBE_STREAM) {
        if ((uintptr_t) tim_link_original(call->link) - libc.start >= libc.size)
            return;
        file = result ? stream_label((FILE *) call->words[WORD_OTHER], now) : NULL;
    }
    struct tim_label *path[] = { tim_io_fixed_label(&hook->row_label, hook->row), file };
    int64_t bytes = result ? bytes_of(function, call, *result) : 0;
    uint64_t ticks = result ? tim_ticks_between(call->words[WORD_START], now) : 0;
    TIM_QUIET_FLOATS;
    union timemory_number lap[] = { { TIM_MAX(bytes, 0) },
                                    { (int64_t) ((double) ticks * tim_ticks_rate(now) + 0.5) } };
    struct tim_node *row = path[0] ? tim_charge_row(self, &charger, path, file ? 2 : 1) : NULL;
    if (!row)
        return;
    tim_charge_lap(self, row, lap);
    self->tree->slow_ticks +=
        opens(function) ? tim_ticks_between(now, tim_ticks()) : ticks_per_call;
}

/* Only watches, since no wrapper can stand around some system calls. */
static bool watch_system_call(const uintptr_t *arguments, const void *caller)
{
    (void) caller;
    unsigned first = (unsigned) arguments[1], second = (unsigned) arguments[2];
    switch ((int) arguments[0]) {
    case SYS_close:
        tim_io_forget(first, first);
        break;
#ifdef SYS_close_range
    case SYS_close_range:
        tim_io_forget(first, second);
        break;
#endif
#ifdef SYS_dup2
    case SYS_dup2:
#endif
    case SYS_dup3:
        tim_io_forget(second, second);
        break;
    default:
        break;
    }
    return false;
}

static const struct tim_hook system_call_hook = { .symbol = "syscall",
                                                  .kind = TIM_HOOK_SOMETIMES,
                                                  .priority = TIM_PRIORITY_COUNTING,
                                                  .wants = watch_system_call };

static void add_hooks(void)
{
    libc = tim_objects_libc_range();
    TIM_QUIET_FLOATS;
    ticks_per_call = (uint64_t) (REGIONS_PER_CALL * tim_ticks_per_region());
    bool added = tim_io_files_prepare() && tim_hooks_add(&system_call_hook);
    const char *next = names;
    for (size_t i = 0; added && i < TIM_COUNT_OF(functions); i++) {
        hooks[i].hook = (struct tim_hook){ .symbol = tim_text_take(&next),
                                           .kind = TIM_HOOK_AROUND,
                                           .priority = TIM_PRIORITY_COUNTING,
                                           .before = before,
                                           .after = after };
        hooks[i].row = tim_text_take(&next);
        hooks[i].function = functions[i];
        added = tim_hooks_add(&hooks[i].hook);
    }
    if (added)
        tim_hooks_apply();
    else
        tim_warn("out of memory; TIMEMORY_IO misses calls");
}

static void follow_settings(void)
{
    static bool has_hooks;

    bool wanted = tim_setting_flag(TIM_SETTING_IO);
    TIM_STORE(is_on, wanted);
    if (wanted && !TIM_EXCHANGE(has_hooks, true))
        add_hooks();
}

const struct tim_source tim_source_io = { .variable = "TIMEMORY_IO",
                                          .follow_settings = follow_settings };
