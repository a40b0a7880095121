/* What another process has mapped. */
#ifndef TIM_CLI_TRACEE_MAPS_H
#define TIM_CLI_TRACEE_MAPS_H

#include <stdint.h>
#include <sys/types.h>

#include "base/arena.h"

struct tim_mapping {
    uintptr_t start;
    uintptr_t end;
    uint64_t offset;
    char device[16];
    uint64_t inode;
    char *name;
};

typedef TIM_ARRAY(struct tim_mapping) tim_mappings;

/* `mappings` starts empty. Free it either way. */
bool tim_mappings_read(tim_mappings *mappings, pid_t pid);
void tim_mappings_free(tim_mappings *mappings);
/* NULL if there is none. */
const struct tim_mapping *tim_mappings_at(const tim_mappings *mappings, uintptr_t address);
/* The other process's address for one of ours; 0 unless it has mapped the very same file. */
uintptr_t tim_mappings_translate(const tim_mappings *other, const tim_mappings *own,
                                 const void *address);
/* Whether its code may hold a lock that starting a thread needs: that of an allocator, of the
 * loader or of the threads themselves. True if that is not known. */
bool tim_mapping_may_hold_locks(const struct tim_mapping *mapping);

#endif
