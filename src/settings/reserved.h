/* Names that timemory 3.3 knows and table.def lacks. They are no misspellings. Both lists are
 * separated by spaces and leave out TIMEMORY_. */
#ifndef TIM_SETTINGS_RESERVED_H
#define TIM_SETTINGS_RESERVED_H

/* Whoever turns one of these on expects data or files that will not come, and is told so. */
extern const char tim_unsupported_names[];
/* These tune parts that are absent or belong to other programs, and pass in silence. */
extern const char tim_ignored_names[];

#endif
