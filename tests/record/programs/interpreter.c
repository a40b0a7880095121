/* Makes the calls that a script lists, on the threads that it names; record/script.py writes one.
 *
 * A line is a call and its arguments, separated by tabs. A line "@N" gives the lines after it to
 * thread N, once all earlier lines are done; after "&N" they run beside those of the block before.
 * Thread 0 is the main thread. Queries print their answer. */
#include <inttypes.h>
#include <pthread.h>
#include <sys/mman.h>

#include "scenario.h"

#define MOST_LINES 100000
#define MOST_FIELDS 4
#define MOST_THREADS 16
#define MOST_LABELS 256
#define SLOTS 16384

struct line {
    const char *fields[MOST_FIELDS];
    struct timemory_site *site;
    struct timemory_bundle_type *type;
};

struct block {
    int thread;
    size_t waits_for; /* how many blocks must be done first */
    const struct line *begin, *end;
};

static struct line lines[MOST_LINES];
static struct block blocks[MOST_LINES];
static size_t block_count;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t progress = PTHREAD_COND_INITIALIZER;
static size_t blocks_done;

/* What a call returned, for the line that ends it. */
static struct {
    uint64_t id;
    void *handle;
    struct timemory_site *token;
    struct timemory_bundle bundle;
    struct timemory_context context;
} slots[SLOTS];

static __thread char *buffer_end;
static __thread unsigned copies;

/* Every text is passed in one reused buffer, at each alignment in turn, with the remains of earlier
 * texts around it and an unreadable page just behind. */
static const char *reused(const char *text)
{
    size_t size = strlen(text) + 1;
    return memcpy(buffer_end - size - copies++ % 37, text, size);
}

static void map_buffer(void)
{
    size_t page = (size_t) sysconf(_SC_PAGESIZE);
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(pages != MAP_FAILED && mprotect(pages + page, page, PROT_NONE) == 0);
    buffer_end = pages + page;
}

static int number(const char *text)
{
    return (int) strtol(text, NULL, 10);
}

static void call(const struct line *line)
{
    const char *const *field = line->fields;
#define ON(name) else if (strcmp(field[0], name) == 0)
#define WITH_TEXT(name) ON(#name) timemory_##name(reused(field[1]));
#define WITHOUT_ARGUMENTS(name) ON(#name) timemory_##name();
#define SLOT slots[number(field[1]) % SLOTS]
    /* clang-format off */
    if (line->site) SLOT.token = timemory_site_begin_unless_paused(line->site);
    ON("bundle_begin") timemory_bundle_begin(&SLOT.bundle, line->type, reused(field[2]));
    ON("bundle_member") timemory_bundle_member(&SLOT.bundle, "wall_clock");
    ON("bundle_end") timemory_bundle_end(&SLOT.bundle);
    ON("context_capture") timemory_context_capture(&SLOT.context);
    ON("context_enter") timemory_context_enter(&SLOT.context);
    WITHOUT_ARGUMENTS(context_leave)
    WITH_TEXT(results_clear)
    ON("site_end") TIMEMORY_REGION_END(SLOT.token);
    WITH_TEXT(push_region)
    WITH_TEXT(pop_region)
    WITH_TEXT(push_trace)
    WITH_TEXT(pop_trace)
    WITH_TEXT(reset_throttle)
    WITH_TEXT(set_default)
    WITH_TEXT(add_components)
    WITH_TEXT(remove_components)
    WITH_TEXT(push_components)
    WITHOUT_ARGUMENTS(pop_components)
    WITHOUT_ARGUMENTS(pause)
    WITHOUT_ARGUMENTS(resume)
    WITHOUT_ARGUMENTS(finalize_library)
    WITHOUT_ARGUMENTS(trace_finalize)
    ON("begin_record") SLOT.id = timemory_get_begin_record(reused(field[2]));
    ON("begin_record_types") timemory_begin_record_types(reused(field[2]), &SLOT.id, field[3]);
    ON("end_record") timemory_end_record(SLOT.id);
    ON("marker") SLOT.handle = TIMEMORY_BLANK_MARKER(reused(field[2]), number(field[3]));
    ON("free_marker") FREE_TIMEMORY_MARKER(SLOT.handle);
    ON("add_hash_id") timemory_add_hash_id(strtoull(field[1], NULL, 10), reused(field[2]));
    ON("push_trace_hash") timemory_push_trace_hash(strtoull(field[1], NULL, 10));
    ON("pop_trace_hash") timemory_pop_trace_hash(strtoull(field[1], NULL, 10));
    ON("named_init_library") timemory_named_init_library((char *) reused(field[1]));
    ON("trace_init") timemory_trace_init(reused(field[1]), number(field[2]), field[3]);
    ON("trace_set_env") timemory_trace_set_env(field[1], field[2]);
    ON("set") timemory_set_environ(field[1], field[2], 1, 1);
    ON("set_quietly") timemory_set_environ(field[1], field[2], 1, 0);
    ON("set_if_unset") timemory_set_environ(field[1], field[2], 0, 1);
    ON("is_throttled") printf("%d\n", timemory_is_throttled(reused(field[1])));
    ON("library_is_initialized") printf("%d\n", timemory_library_is_initialized());
    ON("trace_is_initialized") printf("%d\n", timemory_trace_is_initialized());
    ON("enabled") printf("%d\n", c_timemory_enabled());
    ON("print_id") printf("%" PRIu64 "\n", SLOT.id);
    ON("nap") nap_ms(number(field[1]));
    ON("_exit") _exit(fflush(stdout));
    else CHECK(!"a known call");
    /* clang-format on */
}

static void *run_thread(void *thread)
{
    map_buffer();
    for (const struct block *block = blocks; block < blocks + block_count; block++) {
        if (block->thread != (intptr_t) thread)
            continue;
        pthread_mutex_lock(&mutex);
        while (blocks_done < block->waits_for)
            pthread_cond_wait(&progress, &mutex);
        pthread_mutex_unlock(&mutex);

        for (const struct line *line = block->begin; line < block->end; line++)
            call(line);

        pthread_mutex_lock(&mutex);
        blocks_done++;
        pthread_cond_broadcast(&progress);
        pthread_mutex_unlock(&mutex);
    }
    return NULL;
}

/* One site for each label, which all threads share as they would a macro's. */
static struct timemory_site *site_for(const char *label)
{
    static struct timemory_site sites[MOST_LABELS];

    struct timemory_site *site = sites;
    while (site->label && strcmp(site->label, label) != 0)
        CHECK(++site < sites + MOST_LABELS);
    site->label = label;
    return site;
}

static struct timemory_bundle_type *type_for(const char *components)
{
    static struct timemory_bundle_type types[MOST_LABELS];

    struct timemory_bundle_type *type = types;
    while (type->components && strcmp(type->components, components) != 0)
        CHECK(++type < types + MOST_LABELS);
    *type = (struct timemory_bundle_type) TIMEMORY_BUNDLE_TYPE(components);
    return type;
}

/* Returns the number of threads. */
static int parse(char *text)
{
    int threads = 1;
    struct line *line = lines;
    for (char *row; (row = strsep(&text, "\n")) && row[0];) {
        CHECK(line < lines + MOST_LINES && block_count < MOST_LINES);
        if (row[0] == '@' || row[0] == '&') {
            int thread = number(row + 1);
            size_t waits_for = row[0] == '@' ? block_count : blocks[block_count - 1].waits_for;
            blocks[block_count++] = (struct block){ thread, waits_for, line, line };
            threads = thread < threads ? threads : thread + 1;
            continue;
        }
        for (int i = 0; i < MOST_FIELDS; i++)
            line->fields[i] = row ? strsep(&row, "\t") : "";
        if (strcmp(line->fields[0], "site_begin") == 0)
            line->site = site_for(line->fields[2]);
        if (strcmp(line->fields[0], "bundle_begin") == 0)
            line->type = type_for(line->fields[3]);
        blocks[block_count - 1].end = ++line;
    }
    return threads;
}

int main(void)
{
    static char *text;
    size_t size = 0;
    CHECK(getdelim(&text, &size, '\0', stdin) > 0);
    int count = parse(text);
    CHECK(count <= MOST_THREADS);
    for (int i = 0; i < SLOTS; i++)
        slots[i].id = UINT64_MAX;

    pthread_t threads[MOST_THREADS];
    for (intptr_t i = 1; i < count; i++)
        CHECK(pthread_create(&threads[i], NULL, run_thread, (void *) i) == 0);
    run_thread(0);
    for (int i = 1; i < count; i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
    return 0;
}
