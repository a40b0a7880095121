/* fold OUTPUT SUMMARIZES FILE...: merges profiles as the ranks of a job do, in a binomial tree. */
#include <stdio.h>
#include <stdlib.h>

#include "profile/compact.h"
#include "profile/piece.h"

static struct tim_piece reduce(char **files, int count, bool summarizes)
{
    struct tim_profile own = { 0 };
    struct tim_piece piece = { 0 };
    if (tim_profile_add_file(&own, files[0]) < 0)
        exit(1);
    struct tim_span image = tim_process_bytes(own.processes.items);
    if (tim_profile_pack(&piece.bytes, &image, 1) < 0)
        exit(1);
    for (int step = 1; step < count; step *= 2) {
        struct tim_piece child =
            reduce(files + step, 2 * step <= count ? step : count - step, summarizes);
        if (tim_piece_fold(&piece, child.bytes.items, child.bytes.count, summarizes) < 0)
            exit(1);
    }
    return piece;
}

int main(int argc, char **argv)
{
    struct tim_piece piece = reduce(argv + 3, argc - 3, argv[2][0] == '1');
    return tim_piece_write(&piece, argv[1]) < 0;
}
