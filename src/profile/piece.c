#include "profile/piece.h"

#include <errno.h>

#include "base/emit.h"
#include "profile/ranks.h"
#include "profile/summary.h"

int tim_piece_fold(struct tim_piece *piece, const void *bytes, size_t size, bool summarizes)
{
    if (size == 0)
        return 0;
    if (!TIM_ARRAY_RESERVE(piece->bytes, piece->bytes.count + size))
        return -ENOMEM;
    char *added = memcpy(piece->bytes.items + piece->bytes.count, bytes, size);
    piece->bytes.count += size;
    summarizes |= piece->is_summary || piece->bytes.count > TIM_LARGEST_PIECE;

    /* Even if it is only kept, a damaged piece must not cost the ranks their own files. */
    struct tim_profile profile = { 0 };
    tim_bytes summary = { 0 };
    int result = tim_profile_add_images(
        &profile, summarizes ? (struct tim_span){ piece->bytes.items, piece->bytes.count }
                             : (struct tim_span){ added, size });
    if (result == 0 && !summarizes && tim_profile_has_summary(&profile)) {
        tim_profile_free(&profile);
        piece->bytes.count -= size;
        return tim_piece_fold(piece, bytes, size, true);
    }
    if (result == 0 && summarizes)
        result = tim_summary_write(&summary, &profile);
    tim_profile_free(&profile);
    if (summarizes) {
        TIM_ARRAY_FREE(piece->bytes);
        *piece = (struct tim_piece){ summary, true };
    }
    return result == 0 && piece->bytes.count > TIM_LARGEST_PIECE ? -EFBIG : result;
}

int tim_piece_write(const struct tim_piece *piece, const char *path)
{
    struct tim_file_header header;
    memcpy(&header, piece->bytes.items + sizeof(struct tim_chunk), sizeof header);
    header.size = sizeof header + piece->bytes.count;
    header.flags = TIM_FILE_FINISHED | TIM_FILE_RANKS;
    header.checksum = 0; /* each image has its own */
    struct tim_emitter out;
    int result = tim_emit_to_file(&out, path);
    if (result < 0)
        return result;
    tim_emit_bytes(&out, &header, sizeof header);
    tim_emit_bytes(&out, piece->bytes.items, piece->bytes.count);
    return tim_emit_close(&out);
}
