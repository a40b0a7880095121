/* What each way of hooking a function adds to a call, in floors, beside uftrace. Every figure is
 * the best round of several runs of functions_work.c, with the contenders taking turns. */
#include <stdbool.h>

#include "measure.h"

#define TURNS 5
#define OUR_ROUNDS "100"
#define PEER_ROUNDS "25" /* its trace grows by 1.3 MB in each */

enum {
    FLOOR,
    LEAVES,
    NESTED,
    LOOPS
};

static const struct mechanism {
    const char *title;
    const char *required;
    char *program;
    char *peer_option;
} mechanisms[] = {
    { "Compiled in (-finstrument-functions)", "1.2", WORK_HOOKS, "--filter=^measured_" },
    { "Patched, moving instructions", "1.8", WORK, "--patch=^measured_" },
    { "Patched, in a pad", "1.8", WORK_PADS, "--patch=^measured_" },
};

#define COUNT (sizeof mechanisms / sizeof *mechanisms)

static void time_loops(char *const *arguments, double best[LOOPS])
{
    int ends[2];
    pid_t child;
    posix_spawn_file_actions_t actions;
    if (pipe2(ends, O_CLOEXEC) != 0)
        exit(1);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    bool is_started = posix_spawn(&child, arguments[0], &actions, NULL, arguments, environ) == 0;
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    int status = 1;
    char line[128] = "", *at = line;
    if (!is_started || waitpid(child, &status, 0) != child || status != 0 ||
        read(ends[0], line, sizeof line - 1) <= 0) {
        fprintf(stderr, "%s failed\n", arguments[0]);
        exit(1);
    }
    close(ends[0]);
    for (int i = 0; i < LOOPS; i++)
        keep_best(&best[i], strtod(at, &at));
}

int main(void)
{
    double plain[LOOPS] = { 0 }, ours[COUNT][LOOPS] = { 0 }, peers[COUNT][LOOPS] = { 0 };
    for (int turn = 0; turn < TURNS; turn++) {
        time_loops((char *[]){ WORK, OUR_ROUNDS, NULL }, plain);
        for (size_t i = 0; i < COUNT; i++) {
            time_loops((char *[]){ COMMAND, "run", "--budget", "off", "--functions=^measured_",
                                   "--", mechanisms[i].program, OUR_ROUNDS, NULL },
                       ours[i]);
#ifdef UFTRACE
            time_loops((char *[]){ UFTRACE, "record", "--no-libcall", "--no-event",
                                   mechanisms[i].peer_option, mechanisms[i].program, PEER_ROUNDS,
                                   NULL },
                       peers[i]);
#endif
        }
    }
    printf("%-48s %8s %8s %8s %8s %7s\n", "Added to a call of a function", "floor ns", "ours ns",
           "floors", "required", "uftrace");
    for (size_t i = 0; i < COUNT; i++) {
        for (int loop = LEAVES; loop < LOOPS; loop++) {
            double added = ours[i][loop] - plain[loop];
            printf("  %-37s %-8s %8.1f %8.1f %8.2f %8s", mechanisms[i].title,
                   loop == LEAVES ? "one" : "nested", ours[i][FLOOR] * 1e9, added * 1e9,
                   added / ours[i][FLOOR], mechanisms[i].required);
            /* No hook can be cheaper than its clock: below that, the peer has not patched. */
            double peer = peers[i][loop] ? (peers[i][loop] - plain[loop]) / peers[i][FLOOR] : 0;
            peer > 0.5 ? printf(" %7.2f\n", peer) : printf(" %7s\n", "-");
        }
    }
    return 0;
}
