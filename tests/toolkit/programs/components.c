/* Users' components of every shape. Most measure `level`, so that their numbers are exact. */
#include <errno.h>
#include <pthread.h>
#include <sys/wait.h>

#include "scenario.h"
#include "threading.h"

#define ADD(...)                                                    \
    CHECK(timemory_component_register(&(struct timemory_component){ \
              .size = sizeof(struct timemory_component), __VA_ARGS__ }) > 0)
#define VALUES(...)                                           \
    .values = (const struct timemory_value[]){ __VA_ARGS__ }, \
    .value_count =                                            \
        sizeof((struct timemory_value[]){ __VA_ARGS__ }) / sizeof(struct timemory_value)
#define ON(operation) .operations[TIMEMORY_##operation]

static _Thread_local int64_t level;
static _Thread_local int reads;
static int read_error;

static int read_level(int64_t *readings)
{
    readings[0] = level;
    readings[1] = (int64_t) (0 - (uint64_t) level);
    readings[2] = 10 * (int64_t) ++reads;
    return read_error;
}

static void lap_of(const char *label, int64_t amount)
{
    timemory_push_region(label);
    level = (int64_t) ((uint64_t) level + (uint64_t) amount);
    timemory_pop_region(label);
}

static void nested(void)
{
    timemory_push_region("outer");
    level += 1000;
    lap_of("inner", 1000);
    lap_of("inner", 2000);
    timemory_pop_region("outer");
}

static void in_child(void *(*body)(void *) )
{
    fflush(stdout);
    if (is_forked_child()) {
        body(NULL);
        exit(0);
    }
}

static void *lap_of_7(void *unused)
{
    lap_of("lap", 7);
    return unused;
}

static void *lap_of_1(void *unused)
{
    lap_of("lap", 1);
    return unused;
}

static void *nothing(void *unused)
{
    return unused;
}

static void record_half(struct timemory_instance *self)
{
    self->result->real = (double) level / 2;
}

static void say(struct timemory_instance *self)
{
    printf("%s%c ", self->component->name, self->running && !self->value->integer++ ? '+' : '-');
}

static void shapes(void)
{
    ADD(.name = "whole", .read = read_level);
    ADD(.name = "real", VALUES({ .type = TIMEMORY_TYPE_REAL }), ON(RECORD) = record_half);
    ADD(.name = "array", .read = read_level,
        VALUES({ .name = "time", .quantity = TIMEMORY_QUANTITY_TIME },
               { .name = "memory", .quantity = TIMEMORY_QUANTITY_MEMORY },
               { .name = "down", .reading = 1 },
               { .name = "at_stop", .rule = TIMEMORY_RULE_AT_STOP },
               { .name = "ratio", .rule = TIMEMORY_RULE_RATIO, .per_reading = 2 }));
    ADD(.name = "marker", ON(START) = say, ON(STOP) = say);
    timemory_push_components("whole,real,array,marker");
    nested();
}

static void huge(void)
{
    ADD(.name = "huge", .read = read_level, VALUES({ .type = TIMEMORY_TYPE_UNSIGNED }));
    timemory_push_components("huge");
    lap_of("lap", INT64_MIN);
    lap_of("lap", 5);
}

static void merges(void)
{
    ADD(.name = "sum", .read = read_level);
    ADD(.name = "max", .read = read_level, VALUES({ .merge = TIMEMORY_MERGE_MAX }));
    ADD(.name = "min", .read = read_level, VALUES({ .merge = TIMEMORY_MERGE_MIN }));
    ADD(.name = "mean", .read = read_level, VALUES({ .merge = TIMEMORY_MERGE_MEAN }));
    lap_of("lap", 2);
    lap_of("lap", 4);
    on_another_thread(lap_of_7, NULL);
    in_child(lap_of_1);
    nested();
}

static void shared_reading(void)
{
    ADD(.name = "few", .read = read_level);
    ADD(.name = "more", .read = read_level, VALUES({ .reading = 1 }));
    timemory_push_components("few,more");
    lap_of("lap", 3);
    CHECK(reads == 2);
}

static struct timemory_bundle bundle_of(const char *components, uint64_t options)
{
    struct timemory_bundle_type type = TIMEMORY_BUNDLE_TYPE_WITH(components, NULL, options);
    struct timemory_bundle bundle;
    timemory_bundle_init(&bundle, &type, "bundle");
    return bundle;
}

static void priorities(void)
{
    ADD(.name = "a", ON(START) = say, ON(STOP) = say);
    ADD(.name = "b", ON(START) = say, ON(STOP) = say);
    ADD(.name = "late", ON(START) = say, ON(STOP) = say, .start_priority = 1, .stop_priority = -1);
    ADD(.name = "early", ON(START) = say, ON(STOP) = say, .start_priority = -1);
    struct timemory_bundle bundle = bundle_of("late,b,a,early", 0);
    timemory_bundle_start(&bundle);
    timemory_bundle_end(&bundle);
}

#define SAYS(operation)                                                                   \
    static void says_##operation(struct timemory_instance *self)                          \
    {                                                                                     \
        printf(#operation "(%s) ", self->argument_count ? self->arguments->as.text : ""); \
        self->value->integer = TIMEMORY_##operation;                                      \
    }
#define OPERATIONS(X) \
    X(CONSTRUCT)      \
    X(GET)            \
    X(AUDIT) X(START) X(STOP) X(STORE) X(RECORD) X(SAMPLE) X(MEASURE) X(MARK_BEGIN) X(MARK_END)
OPERATIONS(SAYS)
#define HOOKED(operation) ON(operation) = says_##operation,

static void hooked_operations(void)
{
    ADD(OPERATIONS(HOOKED).name = "hooked", VALUES({ 0 }));
    struct timemory_bundle bundle = bundle_of("hooked,wall_clock", 0);
    struct timemory_instance *hooked = timemory_bundle_member(&bundle, "hooked");
    struct timemory_argument text = timemory_text("x");
    for (int operation = -1; operation <= TIMEMORY_OPERATION_END; operation++) {
        timemory_bundle_apply(&bundle, operation, &text, 1);
        if (operation == TIMEMORY_STOP || operation == TIMEMORY_SAMPLE ||
            operation == TIMEMORY_MEASURE)
            CHECK(hooked->total->integer == operation);
    }
    timemory_bundle_destroy(&bundle);
}

static void default_operations(void)
{
    ADD(.name = "latest", .read = read_level);
    ADD(.name = "size", .read = read_level, VALUES({ .quantity = TIMEMORY_QUANTITY_MEMORY }));
    ADD(.name = "least", .read = read_level, VALUES({ .merge = TIMEMORY_MERGE_MIN }));
    struct timemory_bundle bundle =
        bundle_of("latest,size,least,peak_rss,wall_clock,cpu_util", TIMEMORY_LIGHTWEIGHT);
    const int64_t samples[] = { 3000000, 1000000, 2000000 };
    for (size_t i = 0; i < 3; i++) {
        level = samples[i];
        timemory_bundle_apply(&bundle, TIMEMORY_SAMPLE, NULL, 0);
    }
    CHECK(timemory_bundle_get(&bundle, "latest", 0) == 2e6);
    CHECK(timemory_bundle_get(&bundle, "size", 0) == 3);
    CHECK(timemory_bundle_get(&bundle, "least", 0) == 1e6);
    CHECK(timemory_bundle_get(&bundle, "peak_rss", 0) > 0);
    timemory_bundle_apply(&bundle, TIMEMORY_MEASURE, NULL, 0);
    CHECK(timemory_bundle_get(&bundle, "size", 0) == 2);
    timemory_bundle_apply(&bundle, TIMEMORY_RECORD, NULL, 0);
    CHECK(timemory_bundle_member(&bundle, "size")->result->integer == level);
    CHECK(timemory_bundle_member(&bundle, "wall_clock")->result->integer > 0);
    const int lacking[] = { TIMEMORY_AUDIT,    TIMEMORY_STORE,     TIMEMORY_MARK_BEGIN,
                            TIMEMORY_MARK_END, TIMEMORY_CONSTRUCT, TIMEMORY_STOP };
    struct timemory_argument one = timemory_integer(1);
    for (size_t i = 0; i < sizeof lacking / sizeof *lacking; i++)
        timemory_bundle_apply(&bundle, lacking[i], &one, 1);
    CHECK(timemory_bundle_get(&bundle, "size", 0) == 2);
    timemory_bundle_destroy(&bundle);
}

#define LIFE(event)                                               \
    static void event(const struct timemory_component *component) \
    {                                                             \
        CHECK(component->data == &read_error);                    \
        printf(#event " ");                                       \
        laps("dropped", 1);                                       \
        errno = EPERM;                                            \
    }
LIFE(global_init)
LIFE(thread_init)
LIFE(thread_finalize)
LIFE(global_finalize)
#define WITH_LIFE                                                        \
    .read = read_level, .data = &read_error, .global_init = global_init, \
    .thread_init = thread_init, .thread_finalize = thread_finalize,      \
    .global_finalize = global_finalize

static void life(void)
{
    ADD(.name = "lively", WITH_LIFE);
    ADD(.name = "unused", WITH_LIFE);
    errno = 0;
    laps("lap", 2);
    CHECK(errno == 0);
    printf("\nthread: ");
    on_another_thread(lap_of_1, NULL);
    printf("\nchild: ");
    in_child(lap_of_1);
    printf("\nidle child: ");
    in_child(nothing);
    printf("\nend: ");
    timemory_finalize_library();
    laps("late", 1);
}

static int initializations;

static void initialize_slowly(const struct timemory_component *component)
{
    (void) component;
    nap_ms(20);
    initializations++;
}

static int read_initializations(int64_t *readings)
{
    *readings = initializations;
    return 0;
}

static void racing_first_use(void)
{
    ADD(.name = "slow", .read = read_initializations, VALUES({ .rule = TIMEMORY_RULE_AT_START }),
        .global_init = initialize_slowly);
    pthread_t threads[4];
    for (size_t i = 0; i < 4; i++)
        CHECK(pthread_create(&threads[i], NULL, lap_of_1, NULL) == 0);
    for (size_t i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
}

static int instances;

static void create(struct timemory_instance *self)
{
    CHECK(!*(void **) self->state);
    instances++;
    errno = EPERM;
}

static void destroy(struct timemory_instance *self)
{
    memset(self->state, 0xff, sizeof(void *));
    instances--;
}

static void assemble(struct timemory_instance *self)
{
    struct timemory_instance *source = timemory_instance_sibling(self, "whole");
    CHECK(!source || !source->running);
    *(struct timemory_instance **) self->state = source;
}

static void derive(struct timemory_instance *self)
{
    const struct timemory_instance *source = *(struct timemory_instance **) self->state;
    self->value->integer = source ? 2 * source->value->integer : -1;
}

static void derived(void)
{
    ADD(.name = "twice", VALUES({ 0 }), .state_size = sizeof(void *), .create = create,
        .destroy = destroy, .assemble = assemble, .derive = derive);
    ADD(.name = "whole", .read = read_level);
    timemory_push_components("twice,whole");
    errno = 0;
    nested();
    CHECK(errno == 0);
    timemory_push_components("twice");
    lap_of("alone", 1);
    CHECK(instances == 0);
}

static void add_rows(struct timemory_instance *self)
{
    self->value->integer = 10000;
    struct timemory_instance *row = timemory_instance_secondary(self, "kernel");
    if (!row)
        return;
    row->value->integer = 5;
    timemory_instance_secondary(self, "kernel")->value->integer += 2;
    timemory_instance_secondary(row, "part")->value->integer = 3;
    for (int i = 0; i < 3000; i++) {
        char name[16];
        snprintf(name, sizeof name, "peer%d", i);
        timemory_instance_secondary(self, name)->value->integer = 1;
    }
}

static void add_no_row(struct timemory_instance *self)
{
    CHECK(!timemory_instance_secondary(self, "endless"));
}

static void secondary(void)
{
    ADD(.name = "rows", VALUES({ 0 }), ON(STOP) = add_rows, .create = add_no_row,
        .destroy = add_no_row);
    timemory_push_components("rows,wall_clock");
    laps("lap", 2);
}

static void *nested_on_thread(void *unused)
{
    nested();
    return unused;
}

static void flagged(void)
{
    ADD(.name = "flagged", .read = read_level, VALUES({ .name = "a" }, { .name = "b" }),
        .flags = (uint32_t) strtoul(scenario_arguments[0], NULL, 0));
    nested();
    on_another_thread(nested_on_thread, NULL);
}

static void divide(struct timemory_instance *self)
{
    self->value->real = 1 / (double) level;
    self->error = level < 0 ? -EIO : 0;
}

static const char *no_device(void)
{
    return "no device";
}

static void failing(void)
{
    ADD(.name = "whole", .read = read_level);
    ADD(.name = "sharing", .read = read_level);
    ADD(.name = "inverse", VALUES({ .type = TIMEMORY_TYPE_REAL }), ON(STOP) = divide);
    ADD(.name = "missing", .read = read_level, .unavailable = no_device);
    timemory_push_components("whole,sharing,inverse,missing,wall_clock");
    lap_of("lap", 0);
    lap_of("lap", -1);
    read_error = -ENODEV;
    timemory_push_region("lap");
    read_error = 0;
    level = 4;
    timemory_pop_region("lap");
}

static void push_inside(struct timemory_instance *self)
{
    timemory_push_region(self->label);
    timemory_track_integer("dropped", 1);
}

static void pop_inside(struct timemory_instance *self)
{
    timemory_pop_region(self->label);
    timemory_end_record(timemory_get_begin_record("dropped"));
}

static void markers_in_hooks(void)
{
    ADD(.name = "meddler", ON(START) = push_inside, ON(STOP) = pop_inside);
    timemory_push_components("meddler,wall_clock");
    nested();
    laps("after", 1);
}

static void exit_inside(struct timemory_instance *self)
{
    if (strcmp(self->label, "last") == 0)
        exit(7);
}

static void exit_in_hook(void)
{
    struct timemory_component quitter = { .size = sizeof quitter, .name = "quitter" };
    quitter.operations[strcmp(scenario_arguments[0], "start") ? TIMEMORY_STOP : TIMEMORY_START] =
        exit_inside;
    CHECK(timemory_component_register(&quitter) > 0);
    timemory_push_components("quitter,wall_clock");
    timemory_push_region("outer");
    laps("first", 1);
    laps("last", 1);
}

static pid_t forked = -1;

static void fork_at_lap_50(struct timemory_instance *self)
{
    static int calls;

    self->value->integer = 1;
    if (++calls == 50)
        CHECK((forked = fork()) >= 0);
}

static void fork_in_hook(void)
{
    struct timemory_component forker = { .size = sizeof forker, .name = "forker", VALUES({ 0 }) };
    forker.operations[strcmp(scenario_arguments[0], "start") ? TIMEMORY_STOP : TIMEMORY_START] =
        fork_at_lap_50;
    CHECK(timemory_component_register(&forker) > 0);
    timemory_push_components("forker,wall_clock");
    laps("lap", 60);
    int status = 0;
    CHECK(forked == 0 || (waitpid(forked, &status, 0) == forked && status == 0));
}

static void sampled_while_running(void)
{
    ADD(.name = "gauge", .read = read_level, VALUES({ .quantity = TIMEMORY_QUANTITY_MEMORY }));
    static struct timemory_bundle_type type =
        TIMEMORY_BUNDLE_TYPE_WITH("wall_clock, gauge", NULL, TIMEMORY_LIGHTWEIGHT);
    struct timemory_bundle bundle;
    timemory_bundle_init(&bundle, &type, "sampled");
    int64_t laps_ns = 0;
    for (int round = 1; round <= 2; round++) {
        timemory_bundle_start(&bundle);
        level = 1000 * round;
        timemory_bundle_apply(&bundle, TIMEMORY_SAMPLE, NULL, 0);
        timemory_bundle_stop(&bundle);
        laps_ns += timemory_bundle_member(&bundle, "wall_clock")->value->integer;
    }
    CHECK(timemory_bundle_member(&bundle, "wall_clock")->total->integer == laps_ns);
    CHECK(timemory_bundle_member(&bundle, "gauge")->total->integer == 2000);
    timemory_bundle_destroy(&bundle);
}

static void odd_text(void)
{
    const char *text = scenario_arguments[0];
    ADD(.name = "odd", .label = text, .description = text, .tags = text, .enumerator_name = text,
        .read = read_level, VALUES({ .name = text, .unit = text }, { .name = "b" }));
    timemory_push_components("odd");
    lap_of("lap", 1);
}

static void registered_late(void)
{
    timemory_init_library(0, NULL);
    ADD(.name = "whole", .read = read_level);
    lap_of("lap", 1);
}

SCENARIO_MAIN(SCENARIO(shapes), SCENARIO(huge), SCENARIO(merges), SCENARIO(shared_reading),
              SCENARIO(priorities), SCENARIO(hooked_operations), SCENARIO(default_operations),
              SCENARIO(life), SCENARIO(racing_first_use), SCENARIO(derived), SCENARIO(secondary),
              SCENARIO(flagged), SCENARIO(failing), SCENARIO(markers_in_hooks),
              SCENARIO(exit_in_hook), SCENARIO(fork_in_hook), SCENARIO(sampled_while_running),
              SCENARIO(odd_text), SCENARIO(registered_late))
