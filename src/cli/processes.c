#include "cli/processes.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "os/clock.h"
#include "os/file.h"
#include "os/process.h"

/* The numbers of proc(5). */
#define STATE_FIELD 3
#define PARENT_FIELD 4
#define USER_FIELD 14
#define SYSTEM_FIELD 15
#define THREADS_FIELD 20
#define START_FIELD 22

static int64_t ticks_to_ns(const char *text)
{
    return strtoll(text, NULL, 10) * (TIM_NS_PER_SECOND / sysconf(_SC_CLK_TCK));
}

struct tim_process_status tim_process_status(pid_t pid)
{
    char path[32];
    char text[1024];
    snprintf(path, sizeof path, "/proc/%d/stat", (int) pid);
    struct tim_process_status status = { 0 };
    const char *at = tim_file_read_text(path, text, sizeof text) > 0 ? strrchr(text, ')') : NULL;
    for (int field = STATE_FIELD; field <= START_FIELD && at && (at = strchr(at + 1, ' '));
         field++) {
        if (field == STATE_FIELD)
            status.state = at[1];
        else if (field == PARENT_FIELD)
            status.parent = (pid_t) strtol(at, NULL, 10);
        else if (field == THREADS_FIELD)
            status.threads = strtol(at, NULL, 10);
        else if (field == USER_FIELD)
            status.user_ns = ticks_to_ns(at);
        else if (field == SYSTEM_FIELD)
            status.system_ns = ticks_to_ns(at);
        else if (field == START_FIELD)
            status.started_boottime_ns = ticks_to_ns(at);
    }
    return status;
}

long tim_process_peak_kb(pid_t pid)
{
    char path[32];
    char text[8192];
    snprintf(path, sizeof path, "/proc/%d/status", (int) pid);
    const char *at =
        tim_file_read_text(path, text, sizeof text) > 0 ? strstr(text, "\nVmHWM:") : NULL;
    return at ? strtol(at + strlen("\nVmHWM:"), NULL, 10) : 0;
}

enum tim_liveness tim_liveness_of(const struct tim_process *process)
{
    static char host[TIM_HOST_NAME_SIZE];
    static char boot_id[TIM_BOOT_ID_SIZE];
    if (!host[0]) {
        tim_host_name(host);
        tim_boot_id(boot_id);
    }
    if (strcmp(process->host, host) != 0)
        return TIM_IS_ELSEWHERE;
    if ((*boot_id && *process->boot_id && strcmp(process->boot_id, boot_id) != 0) ||
        process->pid <= 0 || (kill(process->pid, 0) != 0 && errno == ESRCH))
        return TIM_IS_GONE;
    /* A main thread that has ended before the others is a zombie too. */
    struct tim_process_status status = tim_process_status(process->pid);
    bool has_ended = status.state == 'Z' && status.threads <= 1;
    bool is_another = status.started_boottime_ns > process->started_boottime_ns;
    return has_ended || is_another ? TIM_IS_GONE : TIM_IS_ALIVE;
}

void tim_find_fate(struct tim_process *process)
{
    static const enum tim_fate fates[] = { [TIM_IS_GONE] = TIM_FATE_DIED,
                                           [TIM_IS_ELSEWHERE] = TIM_FATE_UNKNOWN,
                                           [TIM_IS_ALIVE] = TIM_FATE_RUNNING };
    if (process->fate != TIM_FATE_DIED)
        process->fate = fates[tim_liveness_of(process)];
}
