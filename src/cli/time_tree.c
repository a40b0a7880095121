/* We adopt the command's orphans, so its tree is all that descends from us. Not every kernel lists
 * a process's children, so /proc is searched; a stranger is read only the first time it is seen. */
#include "cli/time_tree.h"

#include <dirent.h>
#include <linux/kcmp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "components/proc_file.h"
#include "os/clock.h"
#include "os/pages.h"

#define KIB 1024

static int compare_pids(const void *first, const void *second)
{
    return ((const struct tim_task *) first)->pid - ((const struct tim_task *) second)->pid;
}

static struct tim_task *find(struct tim_task *tasks, size_t count, pid_t pid)
{
    struct tim_task key = { .pid = pid };
    return count ? bsearch(&key, tasks, count, sizeof key, compare_pids) : NULL;
}

static bool is_member(const struct tim_task *task)
{
    return task->kinship == TIM_KIN_DESCENDANT || task->kinship == TIM_KIN_ADOPTED;
}

void tim_time_tree_note_start(struct tim_time_tree *tree)
{
    struct tim_task command = { .pid = tree->command };
    if (!tree->command_started_ticks && tim_task_read_stat(&command) >= 0)
        tree->command_started_ticks = command.started_ticks;
}

/* As are the children that we inherit from a shell that ended in `exec timem`. */
static bool is_older(struct tim_time_tree *tree, const struct tim_task *task)
{
    tim_time_tree_note_start(tree);
    return task->started_ticks < tree->command_started_ticks ||
           (task->started_ticks == tree->command_started_ticks && task->pid < tree->command);
}

static enum tim_kinship kinship_of(struct tim_time_tree *tree, const struct tim_task *task)
{
    if (task->pid == tree->command)
        return TIM_KIN_DESCENDANT;
    if (task->pid == tim_run_witness() || is_older(tree, task))
        return TIM_KIN_STRANGER;
    if (task->parent == getpid())
        return TIM_KIN_ADOPTED;
    const struct tim_task *parent = find(tree->tasks.items, tree->tasks.count, task->parent);
    return parent ? parent->kinship : TIM_KIN_UNDECIDED;
}

/* /proc lists processes in the order of their pids. */
static void list_tasks(struct tim_time_tree *tree)
{
    __typeof__(tree->tasks) reused = tree->earlier;
    tree->earlier = tree->tasks;
    tree->tasks = reused;
    tree->tasks.count = 0;
    DIR *folder = opendir("/proc");
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        struct tim_task task = { .pid = (pid_t) strtol(entry->d_name, NULL, 10),
                                 .inode = entry->d_ino };
        const struct tim_task *known = find(tree->earlier.items, tree->earlier.count, task.pid);
        if (known && known->inode == task.inode && known->kinship == TIM_KIN_STRANGER)
            task.kinship = TIM_KIN_STRANGER;
        else if (task.pid <= 0 || tim_task_read_stat(&task) < 0)
            continue;
        if (TIM_ARRAY_RESERVE(tree->tasks, tree->tasks.count + 1))
            tree->tasks.items[tree->tasks.count++] = task;
    }
    if (folder)
        closedir(folder);
}

#define FOR_EACH_TASK(task, tree) \
    for (size_t at_ = 0; at_ < (tree)->tasks.count && ((task) = &(tree)->tasks.items[at_]); at_++)

/* Pids wrap around, so a parent may come after its child. */
static void decide_kinship(struct tim_time_tree *tree)
{
    struct tim_task *task;
    for (bool changed = true; changed;) {
        changed = false;
        FOR_EACH_TASK(task, tree)
        {
            if (task->kinship == TIM_KIN_UNDECIDED)
                changed |= (task->kinship = kinship_of(tree, task)) != TIM_KIN_UNDECIDED;
        }
    }
}

/* Between vfork and exec a child shows all of its parent's memory, undivided. */
static bool borrows_memory(struct tim_time_tree *tree, const struct tim_task *task)
{
    const struct tim_task *parent = find(tree->tasks.items, tree->tasks.count, task->parent);
    if (!task->never_executed || !parent || !is_member(parent))
        return false;
    long order = syscall(SYS_kcmp, task->memory_id, parent->memory_id, KCMP_VM, 0, 0);
    return order >= 0 ? order == 0
                      : task->mapped == parent->mapped && task->resident == parent->resident;
}

/* Returns how much that is not anonymous the process has, undivided. */
static int64_t read_shares(struct tim_task *task)
{
    char text[2048];
    tim_proc_text(task->memory_id, "smaps_rollup", text, sizeof text);
    int64_t share = tim_proc_field(text, "Pss:");
    int64_t own_share = tim_proc_field(text, "Pss_Anon:");
    if (share < 0) { /* it is set-uid, or the kernel is older than 4.14 */
        task->own_share = task->resident;
        return 0;
    }
    task->own_share = TIM_MAX(own_share, 0) * KIB;
    task->other_share = share * KIB - task->own_share;
    int64_t anonymous = own_share < 0 ? 0 : tim_proc_field(text, "Anonymous:");
    return (tim_proc_field(text, "Rss:") - anonymous) * KIB;
}

static bool has_ended(pid_t pid)
{
    siginfo_t info = { 0 };
    return waitid(P_PID, (id_t) pid, &info, WEXITED | WNOHANG | WNOWAIT) == 0 && info.si_pid;
}

/* The tree's memory with each page counted once, or 0 if the command's end is more urgent. The
 * kernel divides a page among all who map it. For files those include strangers, so that part is
 * at least what one process has. */
static int64_t weigh(struct tim_time_tree *tree)
{
    struct tim_task *task;
    int64_t most_other = 0;
    FOR_EACH_TASK(task, tree)
    {
        if (!is_member(task) || !task->resident || borrows_memory(tree, task))
            continue;
        if (has_ended(tree->command))
            return 0;
        int64_t other = read_shares(task);
        most_other = TIM_MAX(most_other, other);
    }
    /* If one has let go of shared pages meanwhile, those read later had its share too. */
    int64_t own = 0;
    int64_t other = 0;
    FOR_EACH_TASK(task, tree)
    {
        if (!task->own_share && !task->other_share)
            continue;
        tim_task_read_statm(task);
        int64_t kept = TIM_MIN(task->own_share, task->resident);
        own += kept;
        other += TIM_MIN(task->other_share, task->resident - kept);
    }
    return own + TIM_MAX(other, most_other);
}

/* Weighing walks the page tables. It is skipped while nothing changes and rationed otherwise,
 * except that the tree may always grow by a tenth. */
static void update_memory(struct tim_time_tree *tree)
{
    struct tim_task *task;
    int64_t sum = 0;
    int64_t largest = 0;
    uint64_t signature = 0;
    FOR_EACH_TASK(task, tree)
    {
        if (!is_member(task))
            continue;
        sum += task->resident;
        largest = TIM_MAX(largest, task->resident);
        signature = signature * 31 + (uint64_t) (task->pid + task->resident + task->minor_faults);
    }
    int64_t now = tim_clock_ns(CLOCK_MONOTONIC);
    bool has_grown = sum > tree->weighing.highest_sum + tree->weighing.highest_sum / 10;
    if (sum > largest && signature != tree->weighing.signature &&
        (has_grown || now >= tree->weighing.next_ns)) {
        int64_t before = tim_clock_ns(CLOCK_THREAD_CPUTIME_ID);
        tree->resident = weigh(tree);
        int64_t cost = tim_clock_ns(CLOCK_THREAD_CPUTIME_ID) - before;
        tree->weighing.next_ns = now + cost * TIM_TIME_REST_FACTOR;
        tree->weighing.cost_ns += cost;
        tree->weighing.signature = signature;
        tree->weighing.highest_sum = TIM_MAX(tree->weighing.highest_sum, sum);
    }
    tree->resident = TIM_MAX(TIM_MIN(tree->resident, sum), largest);
    tree->peak = TIM_MAX(tree->peak, tree->resident);
}

static void count_member(struct tim_time_tree *tree, const struct tim_task *task, int64_t *of)
{
    char text[8192];
    tim_proc_text(task->memory_id, "status", text, sizeof text);
    int64_t peak = TIM_MAX(tim_proc_field(text, "VmHWM:") * KIB, 0);
    tree->largest_process = TIM_MAX(tree->largest_process, peak);
    of[TIM_TIME_TREE_CPU] += task->user_ns + task->system_ns;
    if (task->kinship == TIM_KIN_ADOPTED)
        return;
    of[TIM_TIME_PEAK_RSS] = TIM_MAX(of[TIM_TIME_PEAK_RSS], peak);
    of[TIM_TIME_USER] += task->user_ns;
    of[TIM_TIME_SYSTEM] += task->system_ns;
    of[TIM_TIME_MINOR_FAULTS] += task->minor_faults;
    of[TIM_TIME_MAJOR_FAULTS] += task->major_faults;
    if (task->pid == tree->command) {
        of[TIM_TIME_VOLUNTARY_SWITCHES] = tim_proc_field(text, "voluntary_ctxt_switches:");
        of[TIM_TIME_PRIORITY_SWITCHES] = tim_proc_field(text, "nonvoluntary_ctxt_switches:");
    }
}

void tim_time_tree_look(struct tim_time_tree *tree, bool widely, struct tim_time_sample *sample)
{
    if (widely) {
        list_tasks(tree);
        decide_kinship(tree);
    } else if (TIM_ARRAY_RESERVE(tree->tasks, 1)) {
        tree->tasks.items[0] =
            (struct tim_task){ .pid = tree->command, .kinship = TIM_KIN_DESCENDANT };
        tree->tasks.count = 1;
    }
    struct tim_task *task;
    sample->of[TIM_TIME_TREE_CPU] += tree->ended_orphans_cpu_ns;
    FOR_EACH_TASK(task, tree)
    {
        if (is_member(task) && tim_task_read(task))
            count_member(tree, task, sample->of);
    }
    update_memory(tree);
}

void tim_time_tree_reap(struct tim_time_tree *tree, pid_t pid)
{
    struct tim_task task = { .pid = pid };
    struct rusage usage;
    bool is_orphan = tim_task_read_stat(&task) >= 0 && !is_older(tree, &task);
    if (wait4(pid, NULL, 0, &usage) != pid || !is_orphan)
        return;
    tree->ended_orphans_cpu_ns += tim_timeval_ns(usage.ru_utime) + tim_timeval_ns(usage.ru_stime);
    tree->largest_process = TIM_MAX(tree->largest_process, usage.ru_maxrss * KIB);
}

void tim_time_tree_free(struct tim_time_tree *tree)
{
    TIM_ARRAY_FREE(tree->tasks);
    TIM_ARRAY_FREE(tree->earlier);
}
