/* What `timemory run --pid` and the process share. It lies in the process's memory, which the
 * command reads and writes through /proc. That is not atomic, so what signals is a single byte. */
#ifndef TIM_BASE_ATTACHMENT_H
#define TIM_BASE_ATTACHMENT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The name of the thread that loads the library, and of the one that stays until the detaching. */
#define TIM_ATTACHING_THREAD "tim-attach"
#define TIM_MOST_PLACES 4096
#define TIM_ATTACHMENT_TEXT_SIZE 65536

enum tim_attachment_phase {
    TIM_ATTACHMENT_LOADING,
    TIM_ATTACHMENT_NOT_LOADED, /* `strings` is the loader's message */
    TIM_ATTACHMENT_TAKEN,      /* the process records already, or has done so */
    TIM_ATTACHMENT_NO_THREAD,
    TIM_ATTACHMENT_MEASURING,
    TIM_ATTACHMENT_DETACHED,
};

enum tim_request {
    TIM_REQUEST_STOP, /* all threads but `asker`, until the request is withdrawn */
    TIM_REQUEST_PRINT,
};

struct tim_attachment {
    /* Written by the process. */
    uint8_t phase;
    uint8_t asked; /* the number of the request that stands; 0 if none does */
    uint8_t request;
    int32_t asker;
    uint64_t text;
    uint64_t text_size;

    /* Written by the command. */
    uint8_t answered;            /* the number of a request */
    uint8_t has_returned_thread; /* the one that it borrowed to load the library */
    uint8_t wants_to_detach;
    int32_t command;
    int64_t place_count; /* -1 if the threads could not be stopped */
    uintptr_t places[TIM_MOST_PLACES];
    /* The library's path; then the environment that it is to see, ended by an empty entry. */
    char strings[TIM_ATTACHMENT_TEXT_SIZE];
};

/* In the process: NULL unless the command has attached to it, or to the one that forked it. */
extern struct tim_attachment *tim_attachment;

bool tim_attachment_has_command(void);
/* See timemory/unstable.h. */
bool tim_attachment_stop_threads(void (*work)(const uintptr_t *, size_t, void *), void *argument);
bool tim_attachment_print(const char *text, size_t size);

#endif
