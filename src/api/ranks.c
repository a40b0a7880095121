#include "api/ranks.h"

#include <errno.h>
#include <stdio.h>

#include "api/core.h"
#include "os/file.h"
#include "os/fork.h"
#include "os/lock.h"
#include "os/own_calls.h"
#include "profile/piece.h"
#include "profile/ranks.h"
#include "record/clear.h"
#include "record/late.h"
#include "record/location.h"
#include "record/recorder.h"
#include "record/region.h"
#include "record/store.h"
#include "report/exchange.h"
#include "settings/launch.h"
#include "settings/settings.h"

enum stage {
    ALONE,
    JOINED,
    UNMERGED,
    MERGED,
};

enum verdict {
    HAS_ALL_ROWS,
    IS_SUMMARY,
};

static enum stage stage;
static bool has_ended_regions;
static struct tim_piece piece; /* rank 0 keeps it for the 3.3 files */
static uint64_t merged_laps;

static enum stage own_stage(void)
{
    return tim_fork_is_child() ? ALONE : TIM_ACQUIRE(stage);
}

void tim_ranks_join(int rank, int size)
{
    tim_launch_set_place(rank, size);
    tim_store_note_rank(TIM_FILE_OFFERED);
    tim_exchange_prepare();
    TIM_PUBLISH(stage, JOINED);
}

/* UINT64_MAX if it is not known. */
static uint64_t count_laps(const struct tim_span *packed)
{
    struct tim_profile profile = { 0 };
    tim_hooks_suppressed++;
    int result = packed ? tim_profile_add_images(&profile, *packed) : tim_store_read(&profile);
    uint64_t laps = result < 0 ? UINT64_MAX : tim_process_laps(profile.processes.items);
    tim_profile_free(&profile);
    tim_hooks_suppressed--;
    return laps;
}

int tim_ranks_begin(void)
{
    if (!tim_store_is_open())
        return 0;
    struct tim_thread *self = tim_thread_enter();
    if (self) {
        TIM_STORE(has_ended_regions, self->top > self->frames);
        tim_region_close_all(self);
        tim_thread_leave(self);
    }
    tim_late_settle(TIMEMORY_SNAPSHOT);
    int result = tim_store_pack(&piece.bytes);
    if (result < 0)
        return result;
    merged_laps = count_laps(&(struct tim_span){ piece.bytes.items, piece.bytes.count });
    return merged_laps == UINT64_MAX ? -ENOMEM : 0;
}

int tim_ranks_fold(const void *bytes, size_t size)
{
    bool summarizes = tim_launch_size() > tim_setting_integer(TIM_SETTING_RANK_DETAIL);
    tim_hooks_suppressed++;
    const struct tim_exchange *exchange = tim_exchange("merge of ranks");
    int result = exchange ? exchange->fold_piece(&piece, bytes, size, summarizes) : -ENOENT;
    tim_hooks_suppressed--;
    return result;
}

const void *tim_ranks_bytes(size_t *size)
{
    *size = piece.bytes.count;
    return piece.bytes.items;
}

static int name_merged_file(char path[PATH_MAX])
{
    char start[PATH_MAX + sizeof TIM_RANKS_PREFIX];
    tim_lock();
    int result = tim_location_run_folder(start, tim_location_folder());
    tim_unlock();
    if (result == 0)
        stpcpy(start + strlen(start), "/" TIM_RANKS_PREFIX);
    for (int n = 0; result == 0 && (result = tim_location_profile_name(path, start, n)) == 0 &&
                    tim_file_exists(path);)
        n++;
    return result;
}

int tim_ranks_write(void)
{
    char path[PATH_MAX];
    if (piece.bytes.count == 0)
        return HAS_ALL_ROWS;
    /* Rank 0 may have had no region, and yet has to write the reports as it ends. */
    tim_recorder_start();
    if (!tim_recorder_is_closed())
        tim_store_open();
    int result = 0;
    if (tim_setting_flag(TIM_SETTING_FILE_OUTPUT) && (result = name_merged_file(path)) == 0)
        result = tim_piece_write(&piece, path);
    return result < 0 ? result : piece.is_summary ? IS_SUMMARY : HAS_ALL_ROWS;
}

/* A summary cannot give a rank's laps back, so what follows has to be recorded apart from them. */
static void begin_sequel(void)
{
    struct tim_selection all;
    memset(&all, 0xff, sizeof all);
    if (tim_recorder_is_closed())
        return;
    if (tim_store_is_open())
        tim_clear(&all);
    merged_laps = 0;
    tim_store_note_rank(TIM_FILE_OFFERED | TIM_FILE_SEQUEL);
}

void tim_ranks_end(int verdict)
{
    if (verdict < 0 || tim_launch_rank() != 0)
        TIM_ARRAY_FREE(piece.bytes);
    if (verdict == IS_SUMMARY)
        begin_sequel();
    TIM_PUBLISH(stage, verdict < 0 ? UNMERGED : MERGED);
    tim_api_finish_after_merge();
}

bool tim_ranks_merge_is_ahead(void)
{
    return own_stage() == JOINED;
}

bool tim_ranks_were_merged(void)
{
    return own_stage() == MERGED;
}

bool tim_ranks_ended_regions(void)
{
    return !tim_fork_is_child() && TIM_LOAD(has_ended_regions);
}

bool tim_ranks_cover_process(void)
{
    return tim_ranks_were_merged() && count_laps(NULL) <= merged_laps;
}

int tim_ranks_add_to(struct tim_profile *profile)
{
    if (!tim_ranks_were_merged() || piece.bytes.count == 0)
        return 0;
    int result =
        tim_profile_add_images(profile, (struct tim_span){ piece.bytes.items, piece.bytes.count });
    return result < 0 ? result : tim_profile_settle_ranks(profile);
}
