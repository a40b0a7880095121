/* What there is to measure and to set. Components and values come from libtimemory's public
 * functions, because plug-ins register with that copy of the library and not with the command's. */
#ifndef TIM_CLI_CATALOGUE_H
#define TIM_CLI_CATALOGUE_H

#include "cli/listing.h"

/* Columns beyond the first. A table leaves out those that it has no use for. */
enum tim_detail {
    TIM_DETAIL_STATE = 1 << 0, /* whether it is available or on here, or its value */
    TIM_DETAIL_TYPE = 1 << 1,
    TIM_DETAIL_ENUMERATOR = 1 << 2,
    TIM_DETAIL_LANGUAGES = 1 << 3,
    TIM_DETAIL_NAMES = 1 << 4,
    TIM_DETAIL_LABEL = 1 << 5,
    TIM_DETAIL_DESCRIPTION = 1 << 6,
    TIM_DETAIL_TAGS = 1 << 7,
    TIM_DETAIL_REASON = 1 << 8,
    TIM_ALL_DETAILS = (1 << 9) - 1
};

/* Comes first. Has the library load the plug-ins, with recording off: a marker in one would leave a
 * profile behind. */
void tim_catalogue_open(void);

/* Each fills an empty listing. */
void tim_list_components(struct tim_listing *listing, unsigned details);
void tim_list_settings(struct tim_listing *listing, unsigned details);
void tim_list_tags(struct tim_listing *listing, unsigned details);
void tim_list_counters(struct tim_listing *listing, unsigned details);

/* A config file with every setting at its default, commented out. Returns 0 or -ENOMEM. */
int tim_write_starter_config(const struct tim_terminal *terminal);

#endif
