#include "api/kokkos_regions.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include <timemory/bundle.h>
#include <timemory/gotcha.h>

#include "base/log.h"
#include "os/compiler.h"

struct open_region {
    struct timemory_bundle bundle;
    enum tim_kokkos_kind kind;
    uint64_t id;
};

struct thread_state {
    struct open_region *open;
    size_t count, capacity;
    size_t unrecorded; /* begun without memory, and so were all within them */
    char *text;
    size_t text_capacity;
};

struct section {
    char *label;
    uint32_t next_free;
    uint32_t runs; /* on how many threads */
    bool exists;
};

static struct timemory_bundle_type type =
    TIMEMORY_BUNDLE_TYPE_WITH("user_kokkosp_bundle", "project::kokkosp", 0);
static pthread_key_t key;
static bool has_key;

static pthread_mutex_t sections_lock = PTHREAD_MUTEX_INITIALIZER;
static struct section *sections; /* by id */
static size_t section_capacity;
static uint32_t last_section, first_free_section;

/* realloc, or with size 0 free, unseen by TIMEMORY_MALLOC. */
static void *resize(void *block, size_t size)
{
    int saved_errno = errno;
    timemory_gotcha_suppress(true);
    if (size)
        block = realloc(block, size);
    else
        free(block);
    timemory_gotcha_suppress(false);
    errno = saved_errno;
    return size ? block : NULL;
}

/* Returns the array with room for `needed` items, or NULL, leaving it as it was. */
static void *with_room(void *items, size_t *capacity, size_t needed, size_t item_size)
{
    if (needed <= *capacity)
        return items;
    items = resize(items, 2 * needed * item_size);
    if (items)
        *capacity = 2 * needed;
    return items;
}

static void end_regions_of(struct thread_state *state)
{
    while (state->count)
        timemory_bundle_end(&state->open[--state->count].bundle);
}

static void end_thread(void *argument)
{
    struct thread_state *state = argument;
    end_regions_of(state);
    resize(state->open, 0);
    resize(state->text, 0);
    resize(state, 0);
}

static void lock_sections(void)
{
    pthread_mutex_lock(&sections_lock);
}

static void unlock_sections(void)
{
    pthread_mutex_unlock(&sections_lock);
}

static void set_up(void)
{
    has_key = pthread_key_create(&key, end_thread) == 0;
    pthread_atfork(lock_sections, unlock_sections, unlock_sections);
}

static struct thread_state *own_state(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, set_up);
    struct thread_state *state = has_key ? pthread_getspecific(key) : NULL;
    if (state || !has_key || !(state = resize(NULL, sizeof *state)))
        return state;
    *state = (struct thread_state){ 0 };
    return pthread_setspecific(key, state) == 0 ? state : resize(state, 0);
}

const char *tim_kokkos_join(const char *const *parts)
{
    struct thread_state *state = own_state();
    size_t used = 0;
    for (; state && *parts; parts++) {
        size_t length = strlen(*parts);
        char *text = with_room(state->text, &state->text_capacity, used + length + 1, 1);
        if (!text)
            return NULL;
        state->text = text;
        memcpy(text + used, *parts, length + 1);
        used += length;
    }
    return state ? state->text : NULL;
}

void tim_kokkos_begin(enum tim_kokkos_kind kind, uint64_t id, const char *label)
{
    struct thread_state *state = own_state();
    if (!state)
        return;
    struct open_region *open = state->unrecorded ? NULL
                                                 : with_room(state->open, &state->capacity,
                                                             state->count + 1, sizeof *open);
    if (!open) {
        state->unrecorded++;
        return;
    }
    state->open = open;
    open += state->count++;
    *open = (struct open_region){ .kind = kind, .id = id };
    if (label)
        timemory_bundle_begin(&open->bundle, &type, label);
}

static struct open_region *find(const struct thread_state *state, enum tim_kokkos_kind kind,
                                uint64_t id)
{
    for (size_t i = state ? state->count : 0; i-- > 0;)
        if (state->open[i].kind == kind && state->open[i].id == id)
            return &state->open[i];
    return NULL;
}

static void end_one(struct thread_state *state, struct open_region *open)
{
    timemory_bundle_end(&open->bundle);
    memmove(open, open + 1, (size_t) (state->open + --state->count - open) * sizeof *open);
}

bool tim_kokkos_end(enum tim_kokkos_kind kind, uint64_t id)
{
    struct thread_state *state = own_state();
    if (state && state->unrecorded) {
        state->unrecorded--;
        return true;
    }
    struct open_region *open = find(state, kind, id);
    if (!open)
        return false;
    /* Kokkos reports no end of a kernel or copy that throws. */
    for (struct open_region *inner = state->open + state->count - 1;
         kind == TIM_KOKKOS_REGION && inner > open; inner--)
        if (inner->kind != TIM_KOKKOS_SECTION)
            end_one(state, inner);
    end_one(state, open);
    return true;
}

void tim_kokkos_end_all(void)
{
    struct thread_state *state = own_state();
    if (state)
        end_regions_of(state);
}

static uint32_t take_section_id(void)
{
    uint32_t id = first_free_section;
    if (id) {
        first_free_section = sections[id].next_free;
        return id;
    }
    struct section *grown =
        with_room(sections, &section_capacity, (size_t) last_section + 2, sizeof *sections);
    if (!grown)
        return 0;
    sections = grown;
    return ++last_section;
}

uint32_t tim_kokkos_section_create(const char *label)
{
    char *copy = label ? resize(NULL, strlen(label) + 1) : NULL;
    if (copy)
        memcpy(copy, label, strlen(label) + 1);
    lock_sections();
    uint32_t id = take_section_id();
    if (id)
        sections[id] = (struct section){ .label = copy, .exists = true };
    else
        resize(copy, 0);
    unlock_sections();
    return id;
}

/* Under the lock. */
static struct section *section_of(uint32_t id)
{
    return id && id <= last_section && sections[id].exists ? &sections[id] : NULL;
}

void tim_kokkos_section_start(uint32_t id)
{
    if (find(own_state(), TIM_KOKKOS_SECTION, id))
        return;
    lock_sections();
    struct section *section = section_of(id);
    const char *label = NULL;
    if (section && section->label) {
        label = tim_kokkos_join((const char *[]){ section->label, NULL });
        section->runs += label != NULL;
    }
    unlock_sections();
    if (label)
        tim_kokkos_begin(TIM_KOKKOS_SECTION, id, label);
}

void tim_kokkos_section_stop(uint32_t id)
{
    bool ended =
        find(own_state(), TIM_KOKKOS_SECTION, id) && tim_kokkos_end(TIM_KOKKOS_SECTION, id);
    lock_sections();
    struct section *section = section_of(id);
    bool runs_elsewhere = section && section->runs && !ended;
    if (section && section->runs && ended)
        section->runs--;
    unlock_sections();
    if (runs_elsewhere)
        tim_warn("a Kokkos section goes on until the thread that started it stops it, or ends");
}

void tim_kokkos_section_destroy(uint32_t id)
{
    tim_kokkos_section_stop(id);
    lock_sections();
    struct section *section = section_of(id);
    if (section) {
        resize(section->label, 0);
        /* While another thread has the id open, it must not come to mean something else. */
        bool is_reusable = !section->runs;
        *section = (struct section){ .next_free = first_free_section };
        first_free_section = is_reusable ? id : first_free_section;
    }
    unlock_sections();
}
