/* The functions behind the macros. */
#include "scenario.h"

#define EQUAL(text, expected) CHECK(strcmp(text, expected) == 0)

/* The nine fields are the arguments. */
static void settings(void)
{
    timemory_settings chosen = TIMEMORY_SETTINGS_INIT;
    _Static_assert(sizeof chosen == 36, "nine ints");
    int *fields[] = { &chosen.enabled,     &chosen.auto_output, &chosen.file_output,
                      &chosen.text_output, &chosen.json_output, &chosen.cout_output,
                      &chosen.precision,   &chosen.width,       &chosen.scientific };
    for (int i = 0; i < 9; i++) {
        CHECK(fields[i] == (int *) &chosen + i && *fields[i] == (i == 0 ? 1 : -1));
        *fields[i] = (int) number_argument(i);
    }
    TIMEMORY_INIT(0, NULL, chosen);
    CHECK(timemory_library_is_initialized());
    laps("a", 1);
    TIMEMORY_FINALIZE();
    _exit(0);
}

static void twins(void)
{
    timemory_settings chosen = TIMEMORY_SETTINGS_INIT;
    cxx_timemory_init(0, NULL, chosen);
    CHECK(cxx_timemory_enabled() == 1);
    void *timer = cxx_timemory_create_auto_timer("timer");
    void *tuple = cxx_timemory_create_auto_tuple("tuple", 1, (int[]){ WALL_CLOCK, TRIP_COUNT });
    CHECK(timer && tuple && timer != tuple);
    CHECK(!cxx_timemory_delete_auto_tuple(tuple) && !cxx_timemory_delete_auto_timer(timer));
    CHECK(!TIMEMORY_BLANK_MARKER("no components") && !TIMEMORY_MARKER("no components"));
    laps("after", 1);

    timemory_pause();
    CHECK(!c_timemory_enabled() && !cxx_timemory_enabled());
    CHECK(!TIMEMORY_AUTO_TIMER("paused") && !TIMEMORY_MARKER("paused", WALL_CLOCK));
    EQUAL(TIMEMORY_C_LABEL("paused"), "");
}

static void labels(void)
{
    char text[1000] = "text";
    const char *kept = cxx_timemory_label(0, 7, "f", "a/b.c", text);
    EQUAL(cxx_timemory_label(1, 7, "f", "a/b.c", text), "f/text");
    EQUAL(cxx_timemory_label(2, 7, "f", "a/b.c", text), "f/b.c:7/text");
    EQUAL(cxx_timemory_label(2, 7, "f", "b.c", NULL), "f/b.c:7");
    for (size_t length = 250; length < 260; length++) {
        memset(text, 'x', length);
        EQUAL(c_timemory_basic_label("f", text) + 2, text);
    }
    EQUAL(kept, "text");
    puts(kept);
}

SCENARIO_MAIN(SCENARIO(settings), SCENARIO(twins), SCENARIO(labels))
