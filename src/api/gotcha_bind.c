/* Choosing a slot's symbol and label, and hooking it. */
#include "api/gotcha.h"

#include <dlfcn.h>
#include <limits.h>

#include "api/core.h"
#include "base/log.h"
#include "base/spelling.h"
#include "intercept/stub.h"
#include "os/demangle.h"
#include "os/lock.h"
#include "os/objects.h"

#define ALWAYS_SUPPRESSING "malloc calloc free"
/* A tool needs these for itself, or they do not come back. */
#define NEVER_WRAPPED                                                                       \
    "MPI_Initialized MPI_Comm_rank MPI_Comm_size MPI_Pcontrol MPI_T_init_thread MPI_Abort " \
    "MPI_Comm_split MPI_Comm_split_type"

static bool is_listed(const char *list, struct tim_word symbol)
{
    for (struct tim_word word; tim_word_next(&list, &word);)
        if (word.length == symbol.length && !memcmp(word.text, symbol.text, (size_t) word.length))
            return true;
    return false;
}

/* Also in any of Fortran's spellings. */
static bool is_never_wrapped(struct tim_word symbol)
{
    while (symbol.length > 0 && symbol.text[symbol.length - 1] == '_')
        symbol.length--;
    const char *list = NEVER_WRAPPED;
    for (struct tim_word word; tim_word_next(&list, &word);)
        if (tim_word_equals(word, symbol))
            return true;
    return false;
}

static bool is_allowed(const struct tim_gotcha_slot *slot, struct tim_word symbol)
{
    const struct tim_gotcha *set = slot->set;
    if ((!slot->replaces && is_never_wrapped(symbol)) ||
        (set->options.reject && is_listed(set->options.reject(set->shown), symbol)))
        return false;
    const char *permitted = set->options.permit ? set->options.permit(set->shown) : NULL;
    struct tim_word any;
    return is_listed(permitted, symbol) || !tim_word_next(&permitted, &any);
}

/* One copy of each text, so that a binding that is tried again and again costs nothing more. */
static const char *keep(struct tim_word text)
{
    static struct tim_labels kept;

    tim_lock();
    const struct tim_label *label = tim_labels_add(&kept, text.text, (size_t) text.length);
    tim_unlock();
    return label ? label->text : NULL;
}

static const char *first_allowed(const struct tim_gotcha_slot *slot, const char *candidates)
{
    for (struct tim_word word; tim_word_next(&candidates, &word);) {
        const char *symbol = is_allowed(slot, word) ? keep(word) : NULL;
        const char *hazard = symbol ? tim_hook_hazard(symbol) : NULL;
        if (hazard)
            tim_warn("cannot intercept %.200s: %s", symbol, hazard);
        else if (symbol)
            return symbol;
    }
    return NULL;
}

/* `spelt` is as in the source. Where several functions share the address, or it is that of an
 * indirect function's choice, the symbol found there may be another's. */
static const char *symbol_at(const void *address, const char *spelt)
{
    const struct tim_stub_cell *intercepted = tim_stub_cell(address);
    if (intercepted)
        return TIM_ACQUIRE(intercepted->link)->symbol;
    const char *colon = strrchr(spelt, ':');
    const char *name = colon ? colon + 1 : spelt;
    Dl_info found;
    if (!dladdr(address, &found) || found.dli_saddr != address || !found.dli_sname ||
        strncmp(found.dli_sname, "_Z", 2) != 0)
        return name;
    size_t length = strcspn(name, "< ");
    bool is_same = strstr(spelt, "operator") || strchr(spelt, '<') ||
                   memmem(found.dli_sname, strlen(found.dli_sname), name, length);
    return is_same ? found.dli_sname : name;
}

/* A plug-in's own libraries may be out of everybody else's sight. */
static void *definition_of(const char *symbol, const void *wrapper)
{
    void *definition = dlsym(RTLD_DEFAULT, symbol);
    Dl_info home;
    void *plugin = !definition && dladdr(wrapper, &home)
                       ? dlopen(home.dli_fname, RTLD_LAZY | RTLD_NOLOAD)
                       : NULL;
    if (plugin) {
        definition = dlsym(plugin, symbol);
        dlclose(plugin);
    }
    if (!definition)
        dlerror(); /* the failure is not the program's */
    return definition;
}

static const char *label_of(const char *symbol, const char *tool)
{
    char *readable = tim_demangle(symbol);
    const char *name = readable ? readable : symbol;
    tool = tool ? tool : "";
    size_t size = strlen(tool) + strlen(name) + 2;
    char *label = tim_allocate_forever(size);
    if (label)
        snprintf(label, size, "%s%s%s", tool, tool[0] ? "/" : "", name);
    free(readable);
    return label;
}

/* The caller holds tim_lock. */
static void fill(struct tim_gotcha_slot *slot, struct tim_hook hook, const char *label,
                 void *definition)
{
    static uint32_t bindings;

    slot->hook = hook;
    slot->label = label;
    slot->definition = definition;
    slot->number = ++bindings;
    slot->suppresses =
        !slot->replaces &&
        (is_listed(ALWAYS_SUPPRESSING, tim_word_of(hook.symbol)) ||
         tim_labels_find(&slot->set->suppressions, hook.symbol, strlen(hook.symbol)));
    if (tim_hooks_add(&slot->hook))
        TIM_PUBLISH(slot->state, TIMEMORY_GOTCHA_FILLED | tim_gotcha_first_ready(slot));
}

static void bind_afresh(struct tim_gotcha_slot *slot, const struct timemory_gotcha_binding *how)
{
    const struct timemory_gotcha *options = &slot->set->options;
    void (*wrapper)(void) = how->wrapper ? how->wrapper : slot->shown->wrapper;
    const char *candidates = how->symbols ? how->symbols : slot->shown->symbol;
    if (!wrapper || !candidates) {
        tim_warn("cannot bind a slot that has no %s", wrapper ? "symbol" : "wrapper");
        return;
    }
    const char *symbol =
        first_allowed(slot, how->address ? symbol_at(how->address, candidates) : candidates);
    if (!symbol)
        return;
    void *definition = definition_of(symbol, (void *) wrapper);
    if (!definition && !options->quiet)
        tim_warn("no library that is loaded exports %.200s; it is intercepted if a later one does",
                 symbol);
    tim_objects_pin((void *) wrapper);
    const char *label = label_of(symbol, how->tool && how->tool[0] ? how->tool : options->tool);
    int64_t priority = how->priority ? how->priority : options->priority;
    struct tim_hook hook = {
        .symbol = symbol,
        .kind = TIM_HOOK_TYPED,
        .priority = (int) TIM_MIN(TIM_MAX(priority, TIM_PRIORITY_REGION + 1), INT_MAX),
        .function = wrapper,
    };
    tim_lock();
    if (label && !slot->state)
        fill(slot, hook, label, definition);
    bool is_filled = slot->state;
    tim_unlock();
    if (!is_filled)
        tim_warn("out of memory; %.200s is not intercepted", symbol);
    else if (!tim_gotcha_is_initializing(slot->set))
        tim_hooks_apply();
}

bool tim_api_gotcha_bind(struct timemory_gotcha_slot *shown,
                         const struct timemory_gotcha_binding *how)
{
    static const struct timemory_gotcha_binding plain = { .size = sizeof plain };

    how = how ? how : &plain;
    struct tim_gotcha_slot *slot = tim_gotcha_slot_of(shown);
    if (!slot || !tim_gotcha_understands(how, sizeof *how, "struct timemory_gotcha_binding"))
        return false;
    if (!TIM_ACQUIRE(slot->state) && !tim_gotcha_is_retired(slot->set)) {
        struct tim_own_calls calls = tim_own_calls_begin();
        bind_afresh(slot, how);
        tim_own_calls_end(calls);
    }
    tim_lock();
    bool is_filled = slot->state;
    if (is_filled && !slot->set->is_disabled)
        TIM_PUBLISH(slot->state, slot->state | TIMEMORY_GOTCHA_ACTIVE);
    tim_unlock();
    return is_filled;
}

void tim_api_gotcha_add_suppression(struct timemory_gotcha *shown, const char *symbol)
{
    struct tim_gotcha *set = tim_gotcha_of(shown);
    tim_lock();
    if (set && symbol)
        tim_labels_add(&set->suppressions, symbol, strlen(symbol));
    tim_unlock();
}
