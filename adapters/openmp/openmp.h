/* What the files of libtimemory-ompt share. */
#ifndef TIM_OPENMP_OPENMP_H
#define TIM_OPENMP_OPENMP_H

#include <timemory/bundle.h>
#include <timemory/context.h>
#include <timemory/unstable.h>

#define TIM_BARRIER "ompt_sync_region_barrier"
#define TIM_TASKWAIT "ompt_sync_region_taskwait"
#define TIM_TASKGROUP "ompt_sync_region_taskgroup"
#define TIM_MUTEX(kind) "ompt_mutex_" #kind

/* tool.c. The first is NULL until the library has been started. */
extern const struct timemory_unstable *tim_recorder;
bool tim_is_measuring(void);
bool tim_find_recorder(void);
/* Returns `block`, and warns if it is NULL. */
void *tim_needed(void *block);
/* A zeroed bundle may be ended, which is what it stays if nothing is being measured. */
void tim_begin(struct timemory_bundle *bundle, const char *label);

/* The runtime's ident_t. */
struct tim_source {
    int32_t reserved[4];
    const char *text; /* ";file;function;line;column;;" */
};

struct tim_place {
    const void *code;
    const struct tim_source *source; /* may be NULL */
};

/* location.c: the label of the parallel region at this place. It lasts. */
const char *tim_label_of_region(struct tim_place place);
/* The body of the region that this thread is asking a runtime with OMPT for. That reports only a
 * return address, which after a tail call belongs to someone else. */
extern __thread struct tim_place tim_next_region;

/* gomp.c and ompt.c: once each. */
void tim_gomp_wrap(void);
void tim_ompt_wrap(void);

/* teams.c. A worker learns that the last barrier is over only when the next region begins, or
 * never. So it notes when it arrived, and the thread that began the region records everybody's
 * wait. */
struct tim_member {
    _Alignas(64) void *thread;
    uint64_t arrived; /* ticks, moved on by the tasks that it ran there; 0 before */
};

struct tim_team {
    struct timemory_bundle region;
    struct timemory_context context;
    const void *return_address; /* as OMPT gave it */
    unsigned size;
    struct tim_member *members;
};

/* False without memory. */
bool tim_team_begin(struct tim_team *team, const char *label, unsigned most_threads);
void tim_team_end(struct tim_team *team);
/* A thread's own part. Thread 0 is the one that began the region. */
void tim_team_join(struct tim_team *team, unsigned number, struct timemory_bundle *task);
void tim_team_arrive(struct tim_team *team, unsigned number, struct timemory_bundle *task);

#endif
