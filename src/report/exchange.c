#include "report/exchange.h"

const struct tim_exchange tim_linked_exchange = { tim_import_file, tim_write_perfetto,
                                                  tim_piece_fold };

/* The shared library has exchange/loader.c in place of these. */
#ifdef __ELF__
#pragma weak tim_exchange
#pragma weak tim_exchange_prepare
#endif

const struct tim_exchange *tim_exchange(const char *result)
{
    (void) result;
    return &tim_linked_exchange;
}

void tim_exchange_prepare(void)
{
}
