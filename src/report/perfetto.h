#ifndef TIM_REPORT_PERFETTO_H
#define TIM_REPORT_PERFETTO_H

#include "base/emit.h"
#include "profile/profile.h"

/* The events of a traced profile, as Perfetto's Trace message. Errors are left in the emitter. */
void tim_write_perfetto(const struct tim_profile *profile, struct tim_emitter *out);

#endif
