#include <errno.h>
#include <signal.h>
#include <sys/time.h>

#include "hazards/programs/resident.h"
#include "threading.h"
#include "warm.h"

#define BOTH "wall_clock, trip_count"

static struct timemory_bundle_type wall = TIMEMORY_BUNDLE_TYPE("wall_clock");
static struct timemory_bundle_type both = TIMEMORY_BUNDLE_TYPE(BOTH);
static struct timemory_bundle_type light =
    TIMEMORY_BUNDLE_TYPE_WITH(BOTH, NULL, TIMEMORY_LIGHTWEIGHT);

static uint64_t laps_of(struct timemory_bundle *bundle, const char *name)
{
    const struct timemory_instance *member = timemory_bundle_member(bundle, name);
    CHECK(member);
    return member->laps;
}

static bool has_members(struct timemory_bundle *bundle, const char *expected)
{
    char names[256] = "";
    char *end = names;
    for (struct timemory_instance *member = NULL; (member = timemory_bundle_next(bundle, member));)
        end = stpcpy(stpcpy(end, end == names ? "" : " "), member->component->name);
    return strcmp(names, expected) == 0;
}

static void cycle(struct timemory_bundle *bundle, int times)
{
    for (int i = 0; i < times; i++) {
        timemory_bundle_start(bundle);
        timemory_bundle_stop(bundle);
    }
}

static void scoped(struct timemory_bundle_type *type, const char *label, long times)
{
    for (long i = 0; i < times; i++) {
        TIMEMORY_SCOPED_BUNDLE(bundle, type, label);
    }
}

/* Leaves a bundle running that the inlined path has begun. */
static void begin_inlined(struct timemory_bundle *bundle, struct timemory_bundle_type *type,
                          const char *label)
{
    scoped(type, label, WARM);
    timemory_bundle_begin(bundle, type, label);
}

static void explicit_and_reused(void)
{
    struct timemory_bundle bundle;
    char label[] = "first";
    timemory_bundle_init(&bundle, &both, label);
    label[0] = '?';
    for (int i = 0; i < 3; i++) {
        timemory_bundle_start(&bundle);
        timemory_bundle_start(&bundle);
        laps("inner", 1);
        timemory_bundle_stop(&bundle);
        timemory_bundle_stop(&bundle);
        CHECK(laps_of(&bundle, "wall_clock") == 1);
    }
    timemory_bundle_start(&bundle);
    timemory_bundle_relabel(&bundle, "second");
    timemory_bundle_stop(&bundle);
    timemory_bundle_start(&bundle);
    timemory_bundle_destroy(&bundle);
    laps("after", 1);
}

static void lightweight(void)
{
    struct timemory_bundle bundle;
    timemory_bundle_init(&bundle, &light, "light");
    timemory_bundle_start(&bundle);
    laps("beside", 1);
    timemory_bundle_stop(&bundle);
    cycle(&bundle, 2);
    CHECK(laps_of(&bundle, "wall_clock") == 3 &&
          timemory_bundle_get(&bundle, "trip_count", 0) == 3);

    timemory_bundle_push(&bundle);
    timemory_bundle_push(&bundle);
    cycle(&bundle, 4);
    laps("between", 1);
    timemory_bundle_start(&bundle);
    timemory_bundle_pop(&bundle);
    timemory_bundle_pop(&bundle);
    CHECK(laps_of(&bundle, "wall_clock") == 5);
    cycle(&bundle, 1);
    timemory_bundle_end(&bundle);
}

static void half_explicit(void)
{
    struct timemory_bundle_type pushed = TIMEMORY_BUNDLE_TYPE_WITH(BOTH, 0, TIMEMORY_EXPLICIT_PUSH);
    struct timemory_bundle_type popped = TIMEMORY_BUNDLE_TYPE_WITH(BOTH, 0, TIMEMORY_EXPLICIT_POP);
    struct timemory_bundle bundle;
    timemory_bundle_init(&bundle, &pushed, "pushed");
    cycle(&bundle, 2);
    timemory_bundle_push(&bundle);
    cycle(&bundle, 3);
    timemory_bundle_destroy(&bundle);

    timemory_bundle_init(&bundle, &popped, "popped");
    cycle(&bundle, 3);
    laps("inner", 1);
    timemory_bundle_pop(&bundle);
    laps("after", 1);
    timemory_bundle_destroy(&bundle);
}

static void scopes(void)
{
    static const uint64_t options[] = { 0, TIMEMORY_TREE_SCOPE, TIMEMORY_FLAT_SCOPE,
                                        TIMEMORY_TIMELINE_SCOPE,
                                        TIMEMORY_FLAT_SCOPE | TIMEMORY_TIMELINE_SCOPE };
    static const char *const labels[] = { "default", "tree", "flat", "timeline", "both" };
    struct timemory_bundle_type tree =
        TIMEMORY_BUNDLE_TYPE_WITH("wall_clock", NULL, TIMEMORY_TREE_SCOPE);
    TIMEMORY_SCOPED_BUNDLE(outer, &tree, "outer");
    for (int i = 0; i < 5; i++) {
        struct timemory_bundle_type type = TIMEMORY_BUNDLE_TYPE_WITH("wall_clock", 0, options[i]);
        scoped(&type, labels[i], 2);
    }
}

static void one_member(void)
{
    struct timemory_bundle bundle;
    timemory_bundle_init(&bundle, &both, "bundle");
    struct timemory_instance *trips = timemory_bundle_member(&bundle, "trip_count");
    timemory_bundle_start(&bundle);
    for (int i = 0; i < 2; i++) {
        timemory_instance_apply(trips, TIMEMORY_STOP, NULL, 0);
        CHECK(!trips->running && timemory_bundle_member(&bundle, "wall_clock")->running);
        timemory_instance_apply(trips, TIMEMORY_START, NULL, 0);
    }
    timemory_bundle_stop(&bundle);

    timemory_set_environ("TIMEMORY_TRIP_COUNT_ENABLED", "off", 1, 1);
    timemory_instance_apply(trips, TIMEMORY_START, NULL, 0);
    timemory_instance_apply(trips, TIMEMORY_STOP, NULL, 0);
    laps("after", 1);
    timemory_bundle_destroy(&bundle);
}

static void members(void)
{
    struct timemory_bundle_type none = TIMEMORY_BUNDLE_TYPE("");
    struct timemory_bundle_type user = TIMEMORY_BUNDLE_TYPE("user_global_bundle");
    struct timemory_bundle bundle;
    timemory_bundle_init(&bundle, &none, "added");
    cycle(&bundle, 1);
    timemory_bundle_add(&bundle, "wall_clock, wall_clock");
    timemory_bundle_start(&bundle);
    timemory_bundle_add(&bundle, "trip_count, wall_clock");
    timemory_bundle_stop(&bundle);
    cycle(&bundle, 1);
    CHECK(has_members(&bundle, "wall_clock trip_count"));
    timemory_bundle_destroy(&bundle);

    timemory_push_components("trip_count");
    timemory_bundle_init(&bundle, NULL, "current");
    timemory_pop_components();
    cycle(&bundle, 1);
    timemory_bundle_destroy(&bundle);

    CHECK(timemory_user_bundle_configure("user_global_bundle", "wall_clock") == 0);
    begin_inlined(&bundle, &user, "user");
    CHECK(timemory_user_bundle_configure("user_global_bundle", "trip_count") == 0);
    CHECK(has_members(&bundle, "wall_clock"));
    timemory_bundle_end(&bundle);
    scoped(&user, "user", 1);
}

static void read_back(void)
{
    struct timemory_bundle bundle;
    for (int inlined = 0; inlined < 2; inlined++) {
        scoped(&wall, inlined ? "inlined" : "full", inlined ? WARM : 0);
        double before = seconds_on(CLOCK_MONOTONIC);
        timemory_bundle_begin(&bundle, &wall, inlined ? "inlined" : "full");
        double begun = seconds_on(CLOCK_MONOTONIC);
        nap_ms(20);
        CHECK(timemory_bundle_member(&bundle, "wall_clock")->running);
        nap_ms(5);
        double napped = seconds_on(CLOCK_MONOTONIC);
        timemory_bundle_stop(&bundle);
        double after = seconds_on(CLOCK_MONOTONIC);
        printf("%.9f %.9f %.9f\n", napped - begun, timemory_bundle_get(&bundle, "wall_clock", 0),
               after - before);
        CHECK(timemory_bundle_get(&bundle, "wall_clock", 1) == 0);
        CHECK(timemory_bundle_get(&bundle, "cpu_clock", 0) == 0);
        laps("after", 1);
        timemory_bundle_end(&bundle);
    }
}

static void arithmetic(void)
{
    struct timemory_bundle_type trips =
        TIMEMORY_BUNDLE_TYPE_WITH("trip_count", NULL, TIMEMORY_LIGHTWEIGHT);
    struct timemory_bundle five, two;
    timemory_bundle_init(&five, &trips, "five");
    timemory_bundle_init(&two, &light, "two");
    cycle(&five, 5);
    cycle(&two, 2);
    timemory_bundle_combine(&five, &two, 1);
    timemory_bundle_combine(&five, &five, 1);
    timemory_bundle_combine(&five, &two, -1);
    CHECK(timemory_bundle_get(&five, "trip_count", 0) == 12 && laps_of(&five, "trip_count") == 12);

    char text[80];
    size_t length = timemory_bundle_format(&five, text, sizeof text);
    CHECK(length == strlen(text) && timemory_bundle_format(&five, NULL, 0) == length);
    for (size_t size = 1; size <= length + 1; size++) {
        char cut[80] = "";
        cut[size] = '!';
        CHECK(timemory_bundle_format(&five, cut, size) == length && cut[size] == '!');
        CHECK(strlen(cut) == size - 1 && strncmp(cut, text, size - 1) == 0);
    }
    puts(text);
    timemory_bundle_reset(&five);
    CHECK(timemory_bundle_get(&five, "trip_count", 0) == 0 && laps_of(&five, "trip_count") == 0);
    timemory_bundle_destroy(&five);
    timemory_bundle_destroy(&two);
}

static void reports(void)
{
    struct timemory_bundle_type loud = TIMEMORY_BUNDLE_TYPE_WITH(BOTH, 0, TIMEMORY_REPORT_AT_END);
    struct timemory_bundle bundle;
    puts("before");
    scoped(&loud, "lo\033ud", 1);
    scoped(&wall, "plain", WARM);
    timemory_bundle_begin(&bundle, &loud, "destroyed");
    timemory_bundle_destroy(&bundle);
    timemory_pause();
    scoped(&loud, "inert", 1);
}

static void moved(void)
{
    struct timemory_bundle here, there;
    for (int i = 0; i < 2; i++) {
        begin_inlined(&here, i ? &both : &wall, "moved");
        memcpy(&there, &here, sizeof here);
        memset(&here, 0xff, sizeof here);
        laps("inner", 1);
        timemory_bundle_end(&there);
    }
    laps("after", 1);
}

static void inert(void)
{
    struct timemory_bundle_type tagged = TIMEMORY_BUNDLE_TYPE_WITH(BOTH, "project::mesh", 0);
    struct timemory_bundle paused, off, live;
    timemory_bundle_begin(&live, &tagged, "live");
    timemory_pause();
    timemory_bundle_begin(&paused, &both, "paused");
    timemory_resume();
    timemory_tag_set_enabled("project::mesh", false);
    timemory_bundle_init(&off, &tagged, "off");
    cycle(&live, 2);
    timemory_tag_set_enabled("project::mesh", true);
    cycle(&live, 1);
    timemory_bundle_destroy(&live);
    for (int i = 0; i < 2; i++) {
        struct timemory_bundle *bundle = i ? &paused : &off;
        CHECK(has_members(bundle, "wall_clock trip_count"));
        timemory_bundle_relabel(bundle, "relabelled");
        timemory_bundle_push(bundle);
        cycle(bundle, 1);
        CHECK(laps_of(bundle, "wall_clock") == 0);
        laps("after", 1);
        timemory_bundle_end(bundle);
    }
}

static void out_of_order(void)
{
    for (int i = 0; i < WARM; i++) {
        struct timemory_bundle a, b;
        timemory_bundle_begin(&a, &wall, "a");
        timemory_bundle_begin(&b, i % 2 ? &wall : &both, "b");
        timemory_bundle_end(&a);
        laps("x", 1);
        timemory_bundle_end(&b);
        laps("y", 1);
    }
}

static void wrong_types(void)
{
    struct {
        struct timemory_bundle_type type;
        long later;
    } newer = { TIMEMORY_BUNDLE_TYPE(BOTH), 0 }, demanding = { TIMEMORY_BUNDLE_TYPE(BOTH), 1 };
    newer.type.size = demanding.type.size = sizeof newer;
    struct timemory_bundle_type zero = { 0 };
    struct timemory_bundle_type option = TIMEMORY_BUNDLE_TYPE_WITH(BOTH, NULL, 1 << 20);
    struct timemory_bundle_type misspelt = TIMEMORY_BUNDLE_TYPE("wall_clock, trip_cuont");
    scoped(&newer.type, "newer", 2);
    scoped(&demanding.type, "demanding", 2);
    scoped(&zero, "zero", 2);
    scoped(&option, "option", 2);
    scoped(&misspelt, "misspelt", 2);
}

#define CALLS 17

static void call(struct timemory_bundle *bundle, struct timemory_bundle *other, unsigned choice)
{
    unsigned detail = choice / CALLS;
    struct timemory_argument number = timemory_integer(1);
    char text[40];
    /* clang-format off */
    switch (choice % CALLS) {
    case 0: case 1: timemory_bundle_start(bundle); break;
    case 2: timemory_bundle_stop(bundle); break;
    case 3: timemory_bundle_push(bundle); break;
    case 4: timemory_bundle_pop(bundle); break;
    case 5: timemory_bundle_reset(bundle); break;
    case 6: timemory_bundle_relabel(bundle, detail % 2 ? NULL : "other"); break;
    case 7: timemory_bundle_add(bundle, detail % 2 ? NULL : "data_tracker_integer"); break;
    case 8: timemory_bundle_combine(bundle, other, (int) (detail % 3) - 1); break;
    case 9: timemory_bundle_format(bundle, text, detail % sizeof text); break;
    case 10: timemory_bundle_get(bundle, detail % 2 ? NULL : "wall_clock", detail % 3); break;
    case 11: timemory_bundle_apply(bundle, (int) (detail % 14) - 1, NULL, 1); break;
    case 12: timemory_bundle_apply(bundle, (int) (detail % 11), &number, 1); break;
    case 13: timemory_instance_apply(timemory_bundle_next(bundle, NULL), (int) (detail % 14) - 1,
                                     &number, 1); break;
    case 14: timemory_bundle_destroy(bundle); break;
    case 15: timemory_bundle_end(bundle); break;
    default:
        timemory_bundle_destroy(bundle);
        (detail % 2 ? timemory_bundle_begin : timemory_bundle_init)(
            bundle, (struct timemory_bundle_type *[]){ &wall, &wall, &both, &light, 0 }[detail % 5],
            "random");
    }
    /* clang-format on */
}

/* With an argument, it finalizes half way. */
static void any_order(void)
{
    static struct timemory_bundle bundles[3];
    unsigned seed = 1;
    timemory_push_region("outer");
    for (int i = 0; i < 200000; i++) {
        unsigned one = (unsigned) rand_r(&seed) % 4, other = (unsigned) rand_r(&seed) % 4;
        if (i == 100000 && scenario_arguments[0])
            timemory_finalize_library();
        errno = EDOM;
        call(one < 3 ? &bundles[one] : NULL, other < 3 ? &bundles[other] : NULL,
             (unsigned) rand_r(&seed));
        CHECK(errno == EDOM);
    }
    for (int i = 0; i < 3; i++)
        timemory_bundle_destroy(&bundles[i]);
    laps("last", 1);
}

static void *meddle(void *bundle)
{
    timemory_bundle_stop(bundle);
    timemory_bundle_pop(bundle);
    timemory_bundle_get(bundle, "wall_clock", 0);
    return NULL;
}

static void *reuse(void *bundle)
{
    cycle(bundle, 1);
    return NULL;
}

static void *start_and_exit(void *bundle)
{
    timemory_bundle_start(bundle);
    return NULL;
}

static void other_threads(void)
{
    struct timemory_bundle bundle;
    for (int i = 0; i < 2; i++) {
        begin_inlined(&bundle, i ? &both : &wall, "meddled");
        on_another_thread(meddle, &bundle);
        if (scenario_arguments[0]) {
            timemory_bundle_stop(&bundle);
            CHECK(laps_of(&bundle, "wall_clock") == 1);
        }
        timemory_bundle_end(&bundle);
    }
    timemory_bundle_init(&bundle, &both, "passed");
    on_another_thread(reuse, &bundle);
    on_another_thread(start_and_exit, &bundle);
    CHECK(laps_of(&bundle, "trip_count") == 1);
    cycle(&bundle, 1);
    timemory_bundle_destroy(&bundle);
}

static int live_states;

static void count_state(struct timemory_instance *self)
{
    (void) self;
    live_states++;
}

static void uncount_state(struct timemory_instance *self)
{
    (void) self;
    live_states--;
}

static struct timemory_bundle hooked;

static void misbehave(struct timemory_instance *self)
{
    (void) self;
    timemory_bundle_stop(&hooked);
    timemory_bundle_destroy(&hooked);
}

static void *end(void *bundle)
{
    timemory_bundle_end(bundle);
    return NULL;
}

static void *lose_to_another_thread(void *type)
{
    struct timemory_bundle bundle;
    timemory_bundle_begin(&bundle, type, "lost");
    on_another_thread(end, &bundle);
    return NULL;
}

static void wrong_destroyers(void)
{
    struct timemory_component counted = { .size = sizeof counted,
                                          .name = "counted",
                                          .create = count_state,
                                          .destroy = uncount_state,
                                          .operations[TIMEMORY_START] = misbehave };
    struct timemory_bundle_type type = TIMEMORY_BUNDLE_TYPE("wall_clock, counted");
    CHECK(timemory_component_register(&counted) > 0);
    on_another_thread(lose_to_another_thread, &type);
    CHECK(live_states == 0);
    timemory_bundle_begin(&hooked, &type, "hooked");
    CHECK(live_states == 1);
    timemory_bundle_end(&hooked);
    CHECK(live_states == 0);
}

static void forks(void)
{
    struct timemory_bundle outer, inner;
    timemory_bundle_begin(&outer, &both, "outer");
    begin_inlined(&inner, &wall, "inner");
    bool child = is_forked_child();
    timemory_bundle_stop(&inner);
    scoped(&wall, child ? "child" : "parent", WARM);
    timemory_bundle_end(&inner);
    timemory_bundle_stop(&outer);
    CHECK(laps_of(&outer, "trip_count") == 1);
    cycle(&outer, 1);
    timemory_bundle_end(&outer);
}

static volatile sig_atomic_t signals;

static void on_alarm(int number)
{
    (void) number;
    struct timemory_bundle bundle;
    timemory_bundle_begin(&bundle, signals % 2 ? &wall : &both, "handler");
    timemory_bundle_get(&bundle, "wall_clock", 0);
    timemory_bundle_end(&bundle);
    signals++;
}

static void signal_handlers(void)
{
    long rounds = 0;
    scoped(&both, "work", 1);
    sigaction(SIGALRM, &(struct sigaction){ .sa_handler = on_alarm }, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 200 }, { 0, 200 } }, NULL);
    for (; signals < 500; rounds++) {
        scoped(&wall, "work", 1);
        scoped(&both, "work", 1);
    }
    signal(SIGALRM, SIG_IGN);
    printf("%ld\n", 2 * rounds + 1);
}

static void *finalize(void *unused)
{
    timemory_finalize_library();
    return unused;
}

static void running_at_finalization(void)
{
    struct timemory_bundle outer, inner, outside;
    timemory_bundle_begin(&outer, &both, "outer");
    begin_inlined(&inner, &wall, "inner");
    timemory_bundle_begin(&outside, &light, "light");
    if (scenario_arguments[0])
        on_another_thread(finalize, NULL);
    else
        finalize(NULL);
    timemory_bundle_stop(&outside);
    timemory_bundle_stop(&inner);
    timemory_bundle_stop(&outer);
    CHECK(laps_of(&outer, "wall_clock") == 1 && laps_of(&outside, "wall_clock") == 1);
    timemory_bundle_end(&outside);
    timemory_bundle_end(&inner);
    timemory_bundle_end(&outer);
    scoped(&wall, "late", 1);
}

static void past_the_limit(void)
{
    for (int i = 0; i < 30000; i++) {
        char label[32];
        struct timemory_bundle bundle;
        snprintf(label, sizeof label, "label %d", i);
        timemory_bundle_begin(&bundle, &both, label);
        timemory_bundle_stop(&bundle);
        CHECK(laps_of(&bundle, "trip_count") == 1);
        timemory_bundle_end(&bundle);
    }
}

static void millions(void)
{
    for (int round = 0; round < 2; round++) {
        scoped(&wall, "inlined", 1000000);
        for (int i = 0; i < 100000; i++) {
            struct timemory_bundle_type fresh = TIMEMORY_BUNDLE_TYPE(BOTH);
            scoped(i % 100 ? &both : &fresh, "full", 1);
        }
        print_resident();
    }
}

#define BATCH 2000

static void *destroy_batch(void *batch)
{
    for (int i = 0; i < BATCH; i++)
        timemory_bundle_destroy((struct timemory_bundle *) batch + i);
    return NULL;
}

static void made_here_destroyed_there(void)
{
    static struct timemory_bundle batch[BATCH];
    for (int round = 1; round <= 30; round++) {
        for (int i = 0; i < BATCH; i++)
            timemory_bundle_init(&batch[i], &both, "batch");
        on_another_thread(destroy_batch, batch);
        if (round == 5 || round == 30)
            print_resident();
    }
}

SCENARIO_MAIN(SCENARIO(explicit_and_reused), SCENARIO(lightweight), SCENARIO(half_explicit),
              SCENARIO(scopes), SCENARIO(one_member), SCENARIO(members), SCENARIO(read_back),
              SCENARIO(arithmetic), SCENARIO(reports), SCENARIO(moved), SCENARIO(inert),
              SCENARIO(out_of_order), SCENARIO(wrong_types), SCENARIO(any_order),
              SCENARIO(other_threads), SCENARIO(wrong_destroyers), SCENARIO(forks),
              SCENARIO(signal_handlers), SCENARIO(running_at_finalization),
              SCENARIO(past_the_limit), SCENARIO(millions), SCENARIO(made_here_destroyed_there))
