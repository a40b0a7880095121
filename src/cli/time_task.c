#include "cli/time_task.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "components/proc_file.h"
#include "os/clock.h"
#include "os/pages.h"

#define FORKED_WITHOUT_EXEC 0x40 /* the kernel's PF_FORKNOEXEC */

/* The numbers of proc(5). Each count is followed by that of the waited-for children. */
enum {
    PARENT_FIELD = 4,
    FLAGS_FIELD = 9,
    MINOR_FAULTS_FIELD = 10,
    MAJOR_FAULTS_FIELD = 12,
    USER_FIELD = 14,
    SYSTEM_FIELD = 15,
    CHILDREN_USER_FIELD = 16,
    CHILDREN_SYSTEM_FIELD = 17,
    THREADS_FIELD = 20,
    START_FIELD = 22,
};

ssize_t tim_proc_text(pid_t pid, const char *name, char *text, size_t size)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", (int) pid, name);
    ssize_t length = tim_file_read_text(path, text, size);
    if (length < 0)
        text[0] = '\0';
    return length;
}

int64_t tim_proc_field(const char *text, const char *key)
{
    for (const char *at = text; (at = strstr(at, key)); at++)
        if (at == text || at[-1] == '\n')
            return strtoll(at + strlen(key), NULL, 10);
    return TIM_TIME_UNKNOWN;
}

void tim_task_read_statm(struct tim_task *task)
{
    char text[256];
    int64_t pages[2] = { 0 };
    tim_proc_text(task->memory_id, "statm", text, sizeof text);
    tim_proc_numbers(text, pages, TIM_COUNT_OF(pages));
    task->mapped = pages[0] * (int64_t) tim_page_size();
    task->resident = pages[1] * (int64_t) tim_page_size();
}

static void read_statm_of_any_thread(struct tim_task *task)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task", (int) task->pid);
    DIR *threads = opendir(path);
    for (const struct dirent *entry; threads && !task->mapped && (entry = readdir(threads));)
        if ((task->memory_id = (pid_t) strtol(entry->d_name, NULL, 10)) > 0)
            tim_task_read_statm(task);
    if (threads)
        closedir(threads);
}

int64_t tim_task_read_stat(struct tim_task *task)
{
    char text[1024];
    int64_t fields[START_FIELD + 1];
    tim_proc_text(task->pid, "stat", text, sizeof text);
    char *at = strrchr(text, ')');
    if (!at || strlen(at) < sizeof ") S")
        return -1;
    at += strlen(") S");
    for (int field = PARENT_FIELD; field <= START_FIELD; field++)
        fields[field] = strtoll(at, &at, 10);

    int64_t tick_ns = TIM_NS_PER_SECOND / sysconf(_SC_CLK_TCK);
    task->parent = (pid_t) fields[PARENT_FIELD];
    task->never_executed = fields[FLAGS_FIELD] & FORKED_WITHOUT_EXEC;
    task->started_ticks = fields[START_FIELD];
    task->user_ns = (fields[USER_FIELD] + fields[CHILDREN_USER_FIELD]) * tick_ns;
    task->system_ns = (fields[SYSTEM_FIELD] + fields[CHILDREN_SYSTEM_FIELD]) * tick_ns;
    task->minor_faults = fields[MINOR_FAULTS_FIELD] + fields[MINOR_FAULTS_FIELD + 1];
    task->major_faults = fields[MAJOR_FAULTS_FIELD] + fields[MAJOR_FAULTS_FIELD + 1];
    return fields[THREADS_FIELD];
}

bool tim_task_read(struct tim_task *task)
{
    int64_t threads = tim_task_read_stat(task);
    task->memory_id = task->pid;
    tim_task_read_statm(task);
    if (!task->mapped && threads > 1)
        read_statm_of_any_thread(task);
    return threads >= 0;
}
