#include "settings/launch.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/hash.h"
#include "base/runner.h"
#include "os/clock.h"
#include "os/compiler.h"
#include "os/lock.h"
#include "os/process.h"
#include "os/system.h"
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
    /* The last byte stays zero, in case the program has overwritten its terminators. */
    for (bool is_full = true; is_full && TIM_ARRAY_RESERVE(text, text.count + 2);) {
        ssize_t got =
            tim_arguments_read_at(text.items + text.count, text.bytes - text.count - 1, text.count);
        text.count += (size_t) TIM_MAX(got, 0);
        is_full = text.count + 1 == text.bytes;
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

/* A text that had to be changed gains a hash, so that two ids never become one. */
static void make_folder_name(char id[RUN_ID_SIZE], const char *text)
{
    size_t length = 0;
    for (; text[length] && length < RUN_ID_SIZE - sizeof "-12345678"; length++) {
        char byte = text[length];
        bool safe =
            byte > ' ' && byte < '\x7f' && TIM_SUITS_FILE_NAME(byte) && (length > 0 || byte != '.');
        id[length] = safe ? byte : '_';
    }
    id[length] = '\0';
    if (strcmp(id, text) != 0)
        snprintf(id + length, RUN_ID_SIZE - length, "-%08x",
                 (unsigned) tim_hash_text(text, strlen(text)));
}

/* The first launch under `timemory run` is that command's run, and each later one is its own. */
static bool may_use_setting(const char *launch)
{
    static int verdict;

    if (!*launch || !tim_runner_is_present())
        return true;
    if (!TIM_LOAD(verdict))
        TIM_STORE(verdict, tim_runner_adopts(launch) ? 1 : -1);
    return TIM_LOAD(verdict) > 0;
}

static bool find_shared_run_id(char id[RUN_ID_SIZE])
{
    char launch[TIM_LAUNCH_NAME_SIZE];
    bool is_step = tim_launch_name(launch);
    const char *text = tim_setting_text(TIM_SETTING_RUN_ID);
    make_folder_name(id, !is_step && *text && may_use_setting(launch) ? text : launch);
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
