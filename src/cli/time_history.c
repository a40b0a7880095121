/* timem's samples, in bounded memory: neighbours merge, or with -b all of them go to a file. */
#include "cli/time.h"

#include <errno.h>
#include <stdlib.h>

#include "base/log.h"
#include "os/file.h"

#define MOST_ENTRIES 512 /* even */
#define MOST_BUFFERED 100000

static void drop_spool(struct tim_time_history *history)
{
    if (history->spool)
        fclose(history->spool);
    free(history->spool_buffer);
    history->spool = NULL;
    history->spool_buffer = NULL;
}

static void give_up_spool(struct tim_time_history *history, int error)
{
    tim_inform("cannot keep every sample: %s; the history will have up to %d merged ones",
               tim_error_text(error), MOST_ENTRIES);
    drop_spool(history);
}

/* Not in /tmp, which on a cluster's node is often memory. */
void tim_time_history_spool(struct tim_time_history *history, const char *path, size_t buffered)
{
    char name[PATH_MAX];
    int fd = tim_file_open_draft(path, name);
    if (fd < 0) {
        give_up_spool(history, fd);
        return;
    }
    history->spool = fdopen(fd, "r+");
    int error = -errno;
    if (!history->spool)
        tim_file_close(fd);
    tim_file_remove(name);
    size_t size = TIM_MIN(buffered, MOST_BUFFERED) * sizeof(struct tim_time_sample);
    if (!history->spool)
        give_up_spool(history, error);
    else if ((history->spool_buffer = malloc(size)))
        setvbuf(history->spool, history->spool_buffer, _IOFBF, size);
}

/* Most readings only grow. Those that also fall keep their peak. */
static struct tim_time_sample merge(const struct tim_time_sample *earlier,
                                    struct tim_time_sample later)
{
    static const int levels[] = { TIM_TIME_PAGE_RSS, TIM_TIME_VIRTUAL_MEMORY, TIM_TIME_TREE_RSS };
    for (size_t i = 0; i < TIM_COUNT_OF(levels); i++)
        later.of[levels[i]] = TIM_MAX(later.of[levels[i]], earlier->of[levels[i]]);
    return later;
}

void tim_time_history_add(struct tim_time_history *history, const struct tim_time_sample *sample)
{
    if (history->spool && fwrite(sample, sizeof *sample, 1, history->spool) != 1)
        give_up_spool(history, -errno);
    if (!TIM_ARRAY_RESERVE(history->merged, MOST_ENTRIES))
        return;

    struct tim_time_sample *entries = history->merged.items;
    if (history->count >> history->halvings == MOST_ENTRIES) {
        for (size_t i = 0; i < MOST_ENTRIES / 2; i++)
            entries[i] = merge(&entries[2 * i], entries[2 * i + 1]);
        history->merged.count = MOST_ENTRIES / 2;
        history->halvings++;
    }
    size_t at = history->count++ >> history->halvings;
    entries[at] = at < history->merged.count ? merge(&entries[at], *sample) : *sample;
    history->merged.count = at + 1;
}

bool tim_time_history_next(struct tim_time_history *history, size_t *cursor,
                           struct tim_time_sample *sample)
{
    size_t at = (*cursor)++;
    if (history->spool && at == 0 && fseek(history->spool, 0, SEEK_SET) != 0)
        give_up_spool(history, -errno);
    if (history->spool) {
        if (fread(sample, sizeof *sample, 1, history->spool) == 1)
            return true;
        if (at < history->count)
            tim_inform("the history ends early: its samples could not be read back");
        return false;
    }
    if (at < history->merged.count)
        *sample = history->merged.items[at];
    return at < history->merged.count;
}

void tim_time_history_free(struct tim_time_history *history)
{
    drop_spool(history);
    TIM_ARRAY_FREE(history->merged);
}
