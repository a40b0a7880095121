#include "ert/team.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "base/log.h"
#include "ert/work.h"
#include "os/clock.h"
#include "os/file.h"

#define MOST_TRIALS 8
#define DISTURBING_PERCENT 5
#define STACK_BYTES (1u << 20)

struct lap {
    int64_t start_ns, end_ns, running_ns;
    uint64_t passes;
};

struct member {
    struct tim_ert_team *team;
    pthread_t thread;
    sem_t has_job;
    void *mapping, *data;
    struct tim_ert_work work;
    struct lap laps[MOST_TRIALS];
    bool is_right;
};

struct tim_ert_team {
    const struct tim_ert_kernel *kernel;
    size_t mapped_bytes;
    const struct tim_ert_job *job; /* NULL ends the threads */
    sem_t finished;
    uint64_t arrivals;
    unsigned count;
    struct member members[];
};

static void await(sem_t *semaphore)
{
    while (sem_wait(semaphore) != 0 && errno == EINTR)
        continue;
}

/* Spins, because waking hundreds of threads takes longer than a trial. Each has its own processor.
 */
static void meet(struct tim_ert_team *team)
{
    uint64_t everyone = (TIM_FETCH_ADD(team->arrivals, 1) / team->count + 1) * team->count;
    while (TIM_LOAD(team->arrivals) < everyone) {
#ifdef __x86_64__
        __builtin_ia32_pause();
#endif
    }
}

/* Running for a time, not for a count, lets fast and slow cores each do what they can. */
static struct lap run_trial(struct tim_ert_work *work, uint64_t most_passes)
{
    uint64_t batch = TIM_MIN(work->job.passes, most_passes);
    int64_t ran_ns = tim_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    struct lap lap = { .start_ns = tim_clock_ns(CLOCK_MONOTONIC) };
    do {
        tim_ert_work_run(work, batch);
        lap.passes += batch;
        lap.end_ns = tim_clock_ns(CLOCK_MONOTONIC);
    } while (lap.end_ns - lap.start_ns < work->job.duration_ns &&
             lap.passes + batch <= most_passes);
    lap.running_ns = tim_clock_ns(CLOCK_THREAD_CPUTIME_ID) - ran_ns;
    return lap;
}

static unsigned count_trials(const struct tim_ert_job *job)
{
    return TIM_MAX(TIM_MIN(job->trials, MOST_TRIALS), 1);
}

static void *serve(void *argument)
{
    struct member *member = argument;
    struct tim_ert_team *team = member->team;
    for (await(&member->has_job); team->job; await(&member->has_job)) {
        struct tim_ert_work work;
        unsigned trials = count_trials(team->job);
        tim_ert_work_begin(&work, team->job->variant ? team->kernel->rival : team->kernel,
                           team->job, member->data);
        for (unsigned trial = 0; trial < trials; trial++) {
            meet(team);
            member->laps[trial] = run_trial(&work, work.most_passes / trials);
        }
        /* Checking would take bandwidth from those that still run. */
        meet(team);
        member->is_right = tim_ert_work_is_right(&work);
        member->work = work;
        sem_post(&team->finished);
    }
    return NULL;
}

static struct tim_ert_trial add_up(const struct tim_ert_team *team, unsigned trial)
{
    struct tim_ert_trial sum = { 0 };
    int64_t start_ns = INT64_MAX, end_ns = 0;
    for (unsigned i = 0; i < team->count; i++) {
        const struct tim_ert_work *work = &team->members[i].work;
        const struct lap *lap = &team->members[i].laps[trial];
        start_ns = TIM_MIN(start_ns, lap->start_ns);
        end_ns = TIM_MAX(end_ns, lap->end_ns);
        sum.working_set += work->working_set;
        sum.passes += lap->passes;
        sum.bytes += lap->passes * work->bytes_per_pass;
        sum.ops += lap->passes * work->ops_per_pass;
    }
    sum.ns = TIM_MAX(end_ns - start_ns, 1);
    for (unsigned i = 0; i < team->count; i++) {
        const struct lap *lap = &team->members[i].laps[trial];
        int64_t waiting_ns = lap->end_ns - start_ns - lap->running_ns;
        sum.was_disturbed |= 100 * waiting_ns > DISTURBING_PERCENT * sum.ns;
    }
    return sum;
}

bool tim_ert_team_run(struct tim_ert_team *team, const struct tim_ert_job *job,
                      struct tim_ert_trial *best)
{
    team->job = job;
    for (unsigned i = 0; i < team->count; i++)
        sem_post(&team->members[i].has_job);
    for (unsigned i = 0; i < team->count; i++)
        await(&team->finished);
    for (unsigned i = 0; i < team->count; i++) {
        if (!team->members[i].is_right) {
            tim_inform("the %s kernel gave a wrong result for %s, so its speed means nothing",
                       team->members[i].work.kernel->name,
                       job->ops ? tim_ert_type_names[job->type]
                                : tim_ert_pattern_names[job->pattern]);
            return false;
        }
    }
    *best = add_up(team, 0);
    for (unsigned i = 1; i < count_trials(job); i++) {
        struct tim_ert_trial trial = add_up(team, i);
        if ((double) trial.passes / (double) trial.ns > (double) best->passes / (double) best->ns)
            *best = trial;
    }
    return true;
}

static int start_pinned(struct member *member, int processor)
{
    cpu_set_t *set = CPU_ALLOC(processor + 1);
    size_t size = CPU_ALLOC_SIZE(processor + 1);
    if (!set)
        return -ENOMEM;
    CPU_ZERO_S(size, set);
    CPU_SET_S(processor, size, set);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
#ifndef TIM_THREAD_SANITIZED
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
#endif
    /* It touches no memory before its first job. */
    int error = pthread_create(&member->thread, &attributes, serve, member);
    if (!error && (error = pthread_setaffinity_np(member->thread, size, set))) {
        sem_post(&member->has_job); /* there is none yet, so it ends */
        pthread_join(member->thread, NULL);
    }
    pthread_attr_destroy(&attributes);
    CPU_FREE(set);
    return -error;
}

static int add_member(struct tim_ert_team *team, int processor, size_t alignment)
{
    struct member *member = &team->members[team->count];
    member->team = team;
    member->mapping =
        mmap(NULL, team->mapped_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (member->mapping == MAP_FAILED)
        return -errno;
    /* A program may have huge pages, so a roof must not be lowered by misses in the TLB. */
    madvise(member->mapping, team->mapped_bytes, MADV_HUGEPAGE);
    member->data = (void *) TIM_ROUND_UP((uintptr_t) member->mapping, alignment);
    sem_init(&member->has_job, 0, 0);
    int error = start_pinned(member, processor);
    if (error)
        munmap(member->mapping, team->mapped_bytes);
    else
        team->count++;
    return error;
}

struct tim_ert_team *tim_ert_team_start(const struct tim_ert_processor *processors, unsigned count,
                                        const struct tim_ert_kernel *kernel, size_t bytes,
                                        size_t alignment)
{
    struct tim_ert_team *team = calloc(1, sizeof *team + count * sizeof *team->members);
    if (!team) {
        tim_inform("there is no memory for %u threads", count);
        return NULL;
    }
    team->kernel = kernel;
    team->mapped_bytes = TIM_ROUND_UP(bytes, alignment) + alignment;
    sem_init(&team->finished, 0, 0);
    for (unsigned i = 0; i < count; i++) {
        int error = add_member(team, processors[i].number, alignment);
        if (error) {
            tim_inform("cannot start a thread with %zu bytes on processor %d: %s", bytes,
                       processors[i].number, tim_error_text(error));
            tim_ert_team_stop(team);
            return NULL;
        }
    }
    return team;
}

void tim_ert_team_stop(struct tim_ert_team *team)
{
    team->job = NULL;
    for (unsigned i = 0; i < team->count; i++)
        sem_post(&team->members[i].has_job);
    for (struct member *member = team->members; member < team->members + team->count; member++) {
        pthread_join(member->thread, NULL);
        sem_destroy(&member->has_job);
        munmap(member->mapping, team->mapped_bytes);
    }
    sem_destroy(&team->finished);
    free(team);
}
