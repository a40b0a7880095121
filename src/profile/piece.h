/* What ranks pass up the tree of a reduction: a row of image chunks, which with a header is the
 * merged file. Functions that can fail return 0 or a negative errno value. */
#ifndef TIM_PROFILE_PIECE_H
#define TIM_PROFILE_PIECE_H

#include "profile/profile.h"

#define TIM_LARGEST_PIECE ((size_t) 64 << 20)

/* All zero is empty. */
struct tim_piece {
    tim_bytes bytes;
    bool is_summary; /* its ranks have no rows of their own */
};

/* Adds another piece's bytes. With `summarizes`, or past TIM_LARGEST_PIECE, all becomes one
 * summary. -EFBIG if even that is larger, and -ENOTSUP if there can be none. */
int tim_piece_fold(struct tim_piece *piece, const void *bytes, size_t size, bool summarizes);
/* The piece must not be empty. */
int tim_piece_write(const struct tim_piece *piece, const char *path);

#endif
