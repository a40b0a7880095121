#include "cli/notes.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "os/clock.h"
#include "os/compiler.h"
#include "os/file.h"

#define MOST_ATTEMPTS 3

static bool is_name_of_note(const char *name)
{
    return strlen(name) == 17 && strspn(name + 1, "0123456789abcdef") == 16;
}

static void take_note(const char *folder, const char *name, tim_notes *notes)
{
    char path[PATH_MAX];
    struct stat status;
    if (!is_name_of_note(name) || snprintf(path, sizeof path, "%s/%s", folder, name) >= PATH_MAX ||
        lstat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return;
    struct tim_note *note = notes ? TIM_ARRAY_APPEND(*notes) : NULL;
    if (note) {
        note->kind = (enum tim_note_kind) name[0];
        note->written_ns = status.st_mtim.tv_sec * TIM_NS_PER_SECOND + status.st_mtim.tv_nsec;
        tim_file_read_text(path, note->text, sizeof note->text);
    }
    tim_file_remove(path);
}

static int compare_notes(const void *first, const void *second)
{
    const struct tim_note *a = first, *b = second;
    if (a->written_ns != b->written_ns)
        return a->written_ns < b->written_ns ? -1 : 1;
    return strcmp(a->text, b->text);
}

void tim_notes_take(const char *folder, tim_notes *notes)
{
    /* A process that outlives the program may add one meanwhile. */
    DIR *listing;
    for (int attempt = 0; attempt < MOST_ATTEMPTS && (listing = opendir(folder)); attempt++) {
        for (struct dirent *entry; (entry = readdir(listing));)
            take_note(folder, entry->d_name, notes);
        closedir(listing);
        tim_folder_remove(folder);
    }
    if (notes && notes->items)
        qsort(notes->items, notes->count, sizeof *notes->items, compare_notes);
}
