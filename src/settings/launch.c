#include "settings/launch.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/hash.h"
#include "os/clock.h"
#include "os/compiler.h"
#include "os/file.h"
#include "os/lock.h"
#include "settings/settings.h"
#include "settings/variables.h"

#define RUN_ID_SIZE 128

static const char *const no_arguments[] = { NULL };
static const char *const *arguments = no_arguments;

const char *const *tim_launch_arguments(void)
{
    return TIM_ACQUIRE(arguments);
}

void tim_launch_set_command(int argc, const char *const *argv)
{
    size_t count = 0;
    while (argv && (int) count < argc && argv[count])
        count++;
    tim_lock();
    const char **copies = tim_allocate_forever((count + 1) * sizeof *copies);
    if (copies) {
        for (size_t i = 0; i < count; i++)
            copies[i] = tim_copy_forever(argv[i]);
        TIM_PUBLISH(arguments, copies);
    }
    tim_unlock();
}

void tim_launch_read_command(void)
{
    TIM_ARRAY(char) text = { 0 };
    int fd = tim_file_open("/proc/self/cmdline", O_RDONLY);
    if (fd >= 0) {
        /* The last byte stays zero, in case the program has overwritten its terminators. */
        for (ssize_t got = 1; got > 0 && TIM_ARRAY_RESERVE(text, text.count + 2);) {
            got = tim_file_read_at(fd, text.items + text.count, text.bytes - text.count - 1,
                                   text.count);
            text.count += (size_t) TIM_MAX(got, 0);
        }
        tim_file_close(fd);
    }

    TIM_ARRAY(const char *) words = { 0 };
    for (size_t at = 0; at < text.count && TIM_ARRAY_RESERVE(words, words.count + 1);) {
        words.items[words.count++] = text.items + at;
        at += strlen(text.items + at) + 1;
    }
    if (words.count > 0)
        tim_launch_set_command((int) words.count, words.items);
    else
        tim_launch_set_command(1, (const char *[]){ program_invocation_name });
    TIM_ARRAY_FREE(words);
    TIM_ARRAY_FREE(text);
}

static int64_t launch_time;
static pid_t launch_pid;

int64_t tim_launch_time(void)
{
    if (!TIM_ACQUIRE(launch_time)) {
        TIM_REPLACE(launch_pid, &(pid_t){ 0 }, getpid());
        TIM_REPLACE(launch_time, &(int64_t){ 0 }, tim_clock_ns(CLOCK_REALTIME));
    }
    return TIM_LOAD(launch_time);
}

/* -1 unless the variable is a plain number. */
static int number_in(const char *variable)
{
    const char *text = tim_variable(variable);
    size_t digits = text ? strspn(text, "0123456789") : 0;
    if (digits == 0 || digits > 9 || text[digits])
        return -1;
    int number = 0;
    for (; *text; text++)
        number = number * 10 + (*text - '0');
    return number;
}

struct place {
    int rank;
    int size;
};

static struct place find_place(void)
{
    /* Slurm is last because an mpirun inside a job passes on its own SLURM_PROCID. The size is the
     * step's: a batch script has a SLURM_PROCID and a SLURM_NTASKS too, and is one task. */
    static const char launchers[][2][24] = {
        { "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE" },
        { "PMI_RANK", "PMI_SIZE" },
        { "SLURM_PROCID", "SLURM_STEP_NUM_TASKS" },
    };

    for (size_t i = 0; i < TIM_COUNT_OF(launchers); i++) {
        struct place place = { number_in(launchers[i][0]), number_in(launchers[i][1]) };
        if (place.size > 1 && place.rank >= 0 && place.rank < place.size)
            return place;
    }
    return (struct place){ -1, 1 };
}

int tim_launch_rank(void)
{
    return find_place().rank;
}

int tim_launch_size(void)
{
    return find_place().size;
}

/* A text that had to be changed gains a hash, so that two ids never become one. */
static void make_folder_name(char id[RUN_ID_SIZE], const char *text)
{
    size_t length = 0;
    for (; text[length] && length < RUN_ID_SIZE - sizeof "-12345678"; length++) {
        char byte = text[length];
        bool safe = byte > ' ' && byte < '\x7f' && byte != '/' && (length > 0 || byte != '.');
        id[length] = safe ? byte : '_';
    }
    id[length] = '\0';
    if (strcmp(id, text) != 0)
        snprintf(id + length, RUN_ID_SIZE - length, "-%08x",
                 (unsigned) tim_hash_text(text, strlen(text)));
}

static bool find_shared_run_id(char id[RUN_ID_SIZE])
{
    const char *job = tim_variable("SLURM_JOB_ID");
    int step = number_in("SLURM_STEP_ID");
    char of_step[RUN_ID_SIZE];
    const char *text = tim_setting_text(TIM_SETTING_RUN_ID);
    if (job && step >= 0 && number_in("SLURM_STEP_NUM_TASKS") > 1) {
        snprintf(of_step, sizeof of_step, "slurm-%s.%d", job, step);
        text = of_step;
    }
    make_folder_name(id, text);
    return id[0] != '\0';
}

const char *tim_launch_run_id(void)
{
    char id[RUN_ID_SIZE];
    if (!find_shared_run_id(id)) {
        /* Containers reuse pids and exec keeps one, so seconds would not tell launches apart. */
        int64_t time = tim_launch_time();
        struct tm utc;
        tim_clock_utc(time, &utc);
        snprintf(id, sizeof id, "%04d%02d%02d-%02d%02d%02d.%06d-%d", utc.tm_year + 1900,
                 utc.tm_mon + 1, utc.tm_mday, utc.tm_hour, utc.tm_min, utc.tm_sec,
                 (int) (time % TIM_NS_PER_SECOND / 1000), (int) TIM_LOAD(launch_pid));
    }
    const char *kept = tim_settings_keep(tim_word_of(id));
    return kept ? kept : "unnamed";
}

int tim_launch_run_is_shared(void)
{
    char id[RUN_ID_SIZE];
    return find_shared_run_id(id);
}
