#include "report/exchange.h"

#include "report/exchange/build.h"

const struct tim_exchange tim_linked_exchange = { TIM_EXCHANGE_BUILD, tim_import_file,
                                                  tim_write_perfetto, tim_piece_fold };

#ifdef __ELF__
/* The shared library has exchange/loader.c in its place. */
__attribute__((weak))
#endif
const struct tim_exchange *
tim_exchange(const char *result)
{
    (void) result;
    return &tim_linked_exchange;
}
