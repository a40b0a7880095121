/* The notes that processes leave for `timemory run`; see base/runner.h. */
#ifndef TIM_CLI_NOTES_H
#define TIM_CLI_NOTES_H

#include "base/arena.h"
#include "base/runner.h"

struct tim_note {
    enum tim_note_kind kind;
    int64_t written_ns;
    char text[TIM_NOTE_SIZE];
};

typedef TIM_ARRAY(struct tim_note) tim_notes;

/* Removes the notes and their folder. Unless `notes` is NULL they are added to it, oldest first. */
void tim_notes_take(const char *folder, tim_notes *notes);

#endif
