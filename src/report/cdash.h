/* What CTest passes on to a CDash dashboard. */
#ifndef TIM_REPORT_CDASH_H
#define TIM_REPORT_CDASH_H

#include "report/metadata.h"
#include "report/view.h"

/* A tag for each value of the first `most` rows, or with 0 of all, that finished a lap. With
 * `by_component`, the first row's is named after the component alone. */
void tim_write_measurements(const struct tim_view *view, struct tim_emitter *out, uint64_t most,
                            bool by_component);

/* A CMake script that adds the text reports to CTEST_NOTES_FILES. */
void tim_write_ctest_notes(const struct tim_written_file *files, struct tim_emitter *out);

#endif
