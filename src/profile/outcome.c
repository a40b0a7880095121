#include "profile/outcome.h"

#include <errno.h>

#include "base/emit.h"
#include "base/map.h"
#include "os/clock.h"
#include "os/pages.h"
#include "profile/image.h"
#include "profile/ranks.h"

/* `start` is where the record begins and `at` where its strings go. Returns its end. */
static char *end_record(char *start, enum tim_record_type type, char *at,
                        const char *const *strings, size_t count)
{
    for (size_t i = 0; i < count; i++)
        at = stpcpy(at, strings[i]) + 1;
    size_t size = TIM_ROUND_UP((size_t) (at - start), 8);
    *(uint32_t *) (void *) start = tim_tag(type, size);
    return start + size;
}

static void fill_chunk(struct tim_chunk *chunk, const struct tim_process *process,
                       const struct tim_outcome *outcome)
{
    const char *strings[] = { process->run, process->host, process->boot_id, process->command };
    struct tim_process_record *first = (void *) (chunk + 1);
    struct tim_outcome_record *second = (void *) end_record(
        (char *) first, TIM_RECORD_PROCESS, first->strings, strings, TIM_COUNT_OF(strings));
    *second = (struct tim_outcome_record){
        .ending = outcome->ending,
        .code = outcome->code,
        .elapsed_ns = outcome->elapsed_ns,
        .user_ns = outcome->user_ns,
        .system_ns = outcome->system_ns,
        .peak_bytes = outcome->peak_bytes,
        .delay_ns = outcome->delay_ns,
    };
    char *end = end_record((char *) second, TIM_RECORD_OUTCOME, second->label, &outcome->label, 1);
    *chunk = (struct tim_chunk){ TIM_CHUNK_RECORDS, 0, (uint64_t) (end - (char *) chunk) };
}

int tim_outcome_write(const char *path, const struct tim_process *process,
                      const struct tim_outcome *outcome)
{
    size_t room = 256 + strlen(process->run) + strlen(process->host) + strlen(process->boot_id) +
                  strlen(process->command) + strlen(outcome->label);
    struct tim_chunk *chunk = tim_pages_allocate(room);
    if (!chunk)
        return -ENOMEM;
    fill_chunk(chunk, process, outcome);
    struct tim_file_header header = {
        .version = TIM_FORMAT_VERSION,
        .header_size = sizeof header,
        .size = sizeof header + chunk->size,
        .flags = outcome->ending == TIM_ENDING_EXIT ? TIM_FILE_FINISHED : 0,
        .pid = process->pid,
        .rank = process->rank,
        .threads = 1,
        .started_ns = process->started_ns,
        .started_boottime_ns = process->started_boottime_ns,
        .last_tick = outcome->elapsed_ns,
        .ns_per_tick = 1,
        .copied_ns = tim_clock_ns(CLOCK_REALTIME),
        .checksum = tim_checksum_add(0, chunk),
    };
    memcpy(header.magic, TIM_MAGIC, sizeof header.magic);

    struct tim_emitter out;
    int result = tim_emit_to_file(&out, path);
    if (result == 0) {
        tim_emit_bytes(&out, &header, sizeof header);
        tim_emit_bytes(&out, chunk, chunk->size);
        result = tim_emit_close(&out);
    }
    tim_pages_free(chunk, room);
    return result;
}

int tim_outcome_read(struct tim_profile *profile, struct tim_process *process,
                     const struct tim_scan *scan, const char **damage)
{
    const struct tim_outcome_record *record = scan->record;
    if (!process->run || !memchr(record->label, '\0', scan->size - sizeof *record)) {
        *damage = "the outcome of the run is badly described";
        return -EBADMSG;
    }
    struct tim_arena *arena = &profile->arena;
    struct tim_outcome *outcome = process->outcome = tim_arena_allocate(arena, sizeof *outcome);
    if (!outcome)
        return -ENOMEM;
    *outcome = (struct tim_outcome){
        .run = tim_arena_copy(arena, process->run, strlen(process->run)),
        .command = tim_arena_copy(arena, process->command, strlen(process->command)),
        .label = tim_arena_copy(arena, record->label, strlen(record->label)),
        .ending = record->ending <= TIM_ENDING_GONE ? record->ending : TIM_ENDING_UNKNOWN,
        .code = record->code,
        .elapsed_ns = record->elapsed_ns,
        .user_ns = record->user_ns,
        .system_ns = record->system_ns,
        .peak_bytes = record->peak_bytes,
        .delay_ns = record->delay_ns,
    };
    return outcome->run && outcome->command && outcome->label ? 0 : -ENOMEM;
}

static uint64_t identity_of(const struct tim_process *process)
{
    uint64_t place = tim_hash_pair(tim_hash_text(process->run, strlen(process->run)),
                                   tim_hash_text(process->host, strlen(process->host)));
    return tim_hash_pair(place, (uint32_t) process->pid);
}

static bool note_endings(struct tim_process *processes, size_t count)
{
    struct tim_map ended = { 0 };
    bool has_memory = true;
    for (size_t i = 0; i < count && has_memory; i++)
        if (processes[i].outcome && processes[i].outcome->ending != TIM_ENDING_UNKNOWN &&
            processes[i].outcome->ending != TIM_ENDING_DETACHED)
            has_memory = tim_map_add(&ended, identity_of(&processes[i]), (uint32_t) i + 1);
    for (size_t i = 0; i < count; i++) {
        uint32_t found = tim_map_get(&ended, identity_of(&processes[i]));
        if (!found)
            continue;
        const struct tim_process *witness = &processes[found - 1];
        processes[i].fate = TIM_FATE_DIED;
        processes[i].ended_by = witness->outcome;
        processes[i].ended_boottime_ns =
            (int64_t) ((uint64_t) witness->started_boottime_ns + witness->outcome->elapsed_ns);
    }
    tim_map_free(&ended);
    return has_memory;
}

int tim_profile_gather_outcomes(struct tim_profile *profile)
{
    struct tim_process *processes = profile->processes.items;
    struct tim_map recorded = { 0 };
    bool has_memory = note_endings(processes, profile->processes.count);
    for (size_t i = 0; i < profile->processes.count && has_memory; i++) {
        if (processes[i].outcome) {
            processes[i].outcome->started_ns = processes[i].started_ns;
            processes[i].outcome->written_ns = processes[i].image->header.copied_ns;
            processes[i].outcome->rank = processes[i].rank;
        }
        if (!processes[i].outcome)
            has_memory = tim_map_add(&recorded, identity_of(&processes[i]), 1);
        else if ((has_memory = TIM_ARRAY_RESERVE(profile->outcomes, profile->outcomes.count + 1)))
            profile->outcomes.items[profile->outcomes.count++] = processes[i].outcome;
    }
    bool has_summary = tim_profile_has_summary(profile);
    size_t kept = 0;
    for (size_t i = 0; i < profile->processes.count; i++) {
        if (processes[i].outcome && ((has_summary && processes[i].rank >= 0) ||
                                     tim_map_get(&recorded, identity_of(&processes[i]))))
            tim_image_unmap(processes[i].image);
        else
            processes[kept++] = processes[i];
    }
    profile->processes.count = kept;
    tim_map_free(&recorded);
    return has_memory ? 0 : -ENOMEM;
}
