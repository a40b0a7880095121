/* Other programs' formats and the merge of ranks, which few runs need and no dying process does.
 * The shared libtimemory leaves them to libtimemory-exchange.so. That has its own copy of all that
 * they call, so they must not use settings, the log or any other state of the library. */
#ifndef TIM_REPORT_EXCHANGE_H
#define TIM_REPORT_EXCHANGE_H

#include "profile/piece.h"
#include "report/import.h"
#include "report/perfetto.h"

struct tim_exchange {
    __typeof__(tim_import_file) *import_file;
    __typeof__(tim_write_perfetto) *write_perfetto;
    __typeof__(tim_piece_fold) *fold_piece;
};

extern const struct tim_exchange tim_linked_exchange;

/* NULL if they cannot be had, after a warning that there is no `result`. May enter the dynamic
 * loader. Raise tim_hooks_suppressed around this and them. */
const struct tim_exchange *tim_exchange(const char *result);

/* Loads them ahead of their use, before an upgrade, a chroot or a fork can get in the way. A
 * failure is left for tim_exchange to tell. May enter the dynamic loader, the first time. */
void tim_exchange_prepare(void);

#endif
