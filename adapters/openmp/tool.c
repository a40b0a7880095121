/* The entry points of libtimemory-ompt. OpenMP is measured while anyone holds it. */
#include "../tool_library.h"
#include "openmp.h"

const struct timemory_unstable *tim_recorder;

static int holds;

bool tim_is_measuring(void)
{
    return __atomic_load_n(&holds, __ATOMIC_ACQUIRE) > 0;
}

static void find_recorder(void)
{
    tim_recorder = timemory_unstable(TIMEMORY_UNSTABLE_VERSION);
}

bool tim_find_recorder(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, find_recorder);
    return tim_recorder != NULL;
}

void *tim_needed(void *block)
{
    if (!block)
        tim_recorder->warn("out of memory; some OpenMP constructs are not measured");
    return block;
}

void tim_begin(struct timemory_bundle *bundle, const char *label)
{
    static struct timemory_bundle_type type = TIMEMORY_BUNDLE_TYPE("user_ompt_bundle");

    *bundle = (struct timemory_bundle){ 0 };
    if (tim_is_measuring())
        timemory_bundle_begin(bundle, &type, label);
}

/* For libtimemory; no promise is made. */
TIMEMORY_EXPORT void timemory_ompt_hold(int change);
void timemory_ompt_hold(int change)
{
    static bool is_prepared;

    if (!tim_find_recorder())
        return;
    if (!__atomic_exchange_n(&is_prepared, true, __ATOMIC_ACQ_REL)) {
        tim_recorder->add_default_members("user_ompt_bundle", "wall_clock");
        tim_gomp_wrap();
        tim_ompt_wrap();
    }
    __atomic_fetch_add(&holds, change, __ATOMIC_RELEASE);
}

static uint64_t last_id, active;

static uint64_t start(void)
{
    if (!is_on("ENABLE_OMPT"))
        return 0;
    cxx_timemory_enabled(); /* starts the recorder */
    timemory_ompt_hold(1);
    active++;
    return ++last_id;
}

static uint64_t stop(uint64_t id)
{
    if (id > 0 && id <= last_id && active > 0) {
        timemory_ompt_hold(-1);
        active--;
    }
    return active;
}

TOOL_LIBRARY(ompt)
