#include "base/runner.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/hash.h"
#include "os/file.h"

#define NOTE_NAME_SIZE sizeof "/w0123456789abcdef"

static int64_t end_of_delay;
static char notes[PATH_MAX - NOTE_NAME_SIZE];

bool tim_runner_attach(void)
{
    return tim_runner_attach_to(secure_getenv(TIM_RUNNER_VARIABLE));
}

bool tim_runner_attach_to(const char *text)
{
    if (!text)
        return false;
    int saved_errno = errno;
    char *rest;
    int64_t time = strtoll(text, &rest, 10);
    errno = saved_errno;
    if (time < 0 || *rest++ != ':' || strlen(rest) >= sizeof notes)
        return false;
    memcpy(notes, rest, strlen(rest) + 1);
    end_of_delay = time;
    return tim_runner_is_present();
}

bool tim_runner_is_present(void)
{
    return notes[0];
}

int64_t tim_runner_end_of_delay(void)
{
    return end_of_delay;
}

bool tim_runner_uses_folder(const char *folder)
{
    size_t length = strlen(folder);
    return length > 0 && strncmp(notes, folder, length) == 0 &&
           strncmp(notes + length, "/runs/", strlen("/runs/")) == 0;
}

static void name_note(char path[PATH_MAX], enum tim_note_kind kind, uint64_t hash)
{
    snprintf(path, PATH_MAX, "%s/%c%016llx", notes, (char) kind, (unsigned long long) hash);
}

/* Kept out of line: warnings come from threads with small stacks too. */
static TIM_COLD bool write_note(enum tim_note_kind kind, const char *text)
{
    size_t length = strnlen(text, TIM_NOTE_SIZE - 1);
    char path[PATH_MAX];
    name_note(path, kind, tim_hash_text(text, length));
    int fd = tim_file_open(path, O_WRONLY | O_CREAT | O_EXCL);
    if (fd < 0)
        return fd == -EEXIST;
    int result = tim_file_write(fd, text, length);
    tim_file_close(fd);
    if (result < 0)
        tim_file_remove(path);
    return result >= 0;
}

bool tim_runner_note(enum tim_note_kind kind, const char *text)
{
    return tim_runner_is_present() && write_note(kind, text);
}

bool tim_runner_adopts(const char *launch)
{
    char own[PATH_MAX], first[PATH_MAX];
    if (!tim_runner_note(TIM_NOTE_LAUNCH, launch))
        return true;
    name_note(own, TIM_NOTE_LAUNCH, tim_hash_text(launch, strlen(launch)));
    name_note(first, TIM_NOTE_LAUNCH, 0);
    int saved_errno = errno;
    bool is_first = link(own, first) == 0 || errno != EEXIST || tim_paths_meet(own, first);
    errno = saved_errno;
    return is_first;
}
