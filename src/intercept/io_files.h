/* The labels of files, and which descriptor has which. A function that returns a label needs a
 * claimed thread, and returns NULL without memory. errno may change. */
#ifndef TIM_INTERCEPT_IO_FILES_H
#define TIM_INTERCEPT_IO_FILES_H

#include "base/label.h"

/* Before any other function. False without memory. */
bool tim_io_files_prepare(void);

/* `now` is a recent reading of tim_ticks. */
struct tim_label *tim_io_descriptor_label(int fd, uint64_t now);
/* For the descriptor that opening `path` has just given. The path may be NULL. */
struct tim_label *tim_io_opened_label(int fd, const char *path, uint64_t now);
/* For a path that could not be opened, relative to the descriptor `folder` or to AT_FDCWD. */
struct tim_label *tim_io_missed_label(int folder, const char *path);
struct tim_label *tim_io_copy_label(const struct tim_label *from, const struct tim_label *to);
/* For a constant text, which is looked up only while `*kept` is NULL. */
struct tim_label *tim_io_fixed_label(struct tim_label **kept, const char *text);

/* These descriptors are being closed. Any thread, claimed or not, and any signal handler. */
void tim_io_forget(unsigned first, unsigned last);

#endif
