#ifndef TIM_REPORT_FORMATS_GZIP_H
#define TIM_REPORT_FORMATS_GZIP_H

#include "base/emit.h"

/* Compresses what `write` writes into `out`, with zlib, which is loaded now. Returns its result,
 * -ENOMEM, or -ECANCELED after a message that names the package. */
int tim_gzip(struct tim_emitter *out, int (*write)(const void *context, struct tim_emitter *plain),
             const void *context);

#endif
