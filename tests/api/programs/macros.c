/* Every macro, in its TIMEMORY_C_ spelling and, in C, its plain one. Labels say "secret" so that a
 * test can look for them in a program that was built with the markers disabled. */
#include <timemory/timemory.h>

static void prefixed(void)
{
#line 100 "some/folder/file.c"
    FREE_TIMEMORY_C_AUTO_TIMER(TIMEMORY_C_BLANK_AUTO_TIMER("secret timer"));
    FREE_TIMEMORY_C_AUTO_TIMER(TIMEMORY_C_BASIC_AUTO_TIMER("secret timer"));
    FREE_TIMEMORY_C_AUTO_TIMER(TIMEMORY_C_AUTO_TIMER("secret timer"));
    FREE_TIMEMORY_C_MARKER(TIMEMORY_C_BLANK_MARKER("secret", WALL_CLOCK, TRIP_COUNT));
    FREE_TIMEMORY_C_MARKER(TIMEMORY_C_BASIC_MARKER("secret", WALL_CLOCK, TRIP_COUNT));
    FREE_TIMEMORY_C_MARKER(TIMEMORY_C_MARKER("secret", WALL_CLOCK, TRIP_COUNT));
    puts(TIMEMORY_C_BLANK_LABEL("secret"));
    puts(TIMEMORY_C_BASIC_LABEL(""));
    puts(TIMEMORY_C_LABEL(""));
    puts(TIMEMORY_C_AUTO_LABEL("secret"));
}

#ifndef __cplusplus
static void plain(void)
{
#line 200 "file.c"
    FREE_TIMEMORY_AUTO_TIMER(TIMEMORY_BLANK_AUTO_TIMER("secret timer"));
    FREE_TIMEMORY_AUTO_TIMER(TIMEMORY_BASIC_AUTO_TIMER("secret timer"));
    FREE_TIMEMORY_AUTO_TIMER(TIMEMORY_AUTO_TIMER("secret timer"));
    FREE_TIMEMORY_MARKER(TIMEMORY_BLANK_MARKER("secret", WALL_CLOCK, TRIP_COUNT));
    FREE_TIMEMORY_MARKER(TIMEMORY_BASIC_MARKER("secret", WALL_CLOCK, TRIP_COUNT));
    FREE_TIMEMORY_MARKER(TIMEMORY_MARKER("secret", WALL_CLOCK, TRIP_COUNT));
    puts(TIMEMORY_AUTO_LABEL("secret"));
}
#endif

static void additions(void)
{
    TIMEMORY_REGION("secret scope");
    TIMEMORY_REGION_BEGIN(token, "secret pair");
    TIMEMORY_REGION("secret inner scope");
    TIMEMORY_REGION_END(token);
#ifdef __cplusplus
    timemory_scoped_record current("record");
    timemory_scoped_record list("record", "wall_clock");
    timemory_scoped_record enumerators("record", WALL_CLOCK, TRIP_COUNT);
#endif
}

int main(int argc, char **argv)
{
    /* clang-format off */
    timemory_settings settings = TIMEMORY_C_SETTINGS_INIT
    TIMEMORY_C_INIT(argc, argv, settings);
    /* clang-format on */
    prefixed();
    additions();
#ifndef __cplusplus
    timemory_settings same = TIMEMORY_SETTINGS_INIT;
    TIMEMORY_INIT(argc, argv, same);
    plain();
    TIMEMORY_FINALIZE();
#endif
    TIMEMORY_C_FINALIZE();
    return 0;
}
