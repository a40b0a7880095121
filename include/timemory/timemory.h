/* Everything in the C interface, with the marker macros. In C++ the macros have only their
 * TIMEMORY_C_ spellings. */
#ifndef TIMEMORY_TIMEMORY_H
#define TIMEMORY_TIMEMORY_H

#include "timemory/bundle.h"
#include "timemory/component.h"
#include "timemory/context.h"
#include "timemory/gotcha.h"
#include "timemory/library.h"
#include "timemory/results.h"
#include "timemory/sampler.h"
#include "timemory/settings.h"
#include "timemory/signals.h"
#include "timemory/tag.h"
#include "timemory/version.h"
#include "timemory/work.h"

/* Includes the semicolon that ends the declaration. */
#define TIMEMORY_C_SETTINGS_INIT { 1, -1, -1, -1, -1, -1, -1, -1, -1 };
#define TIMEMORY_C_INIT(argc, argv, settings) c_timemory_init(argc, argv, settings)
#define TIMEMORY_C_FINALIZE() c_timemory_finalize()

#ifdef TIMEMORY_DISABLED
/* Checked by the compiler, but neither evaluated nor kept, even without optimization. */
#define TIMEMORY_C_TEXT(text) (1 ? "" : (text))
#else
#define TIMEMORY_C_TEXT(text) (text)
#endif

/* "text", "function/text" and "function/file:line/text". */
#define TIMEMORY_C_BLANK_LABEL(text) c_timemory_blank_label(TIMEMORY_C_TEXT(text))
#define TIMEMORY_C_BASIC_LABEL(text) c_timemory_basic_label(__func__, TIMEMORY_C_TEXT(text))
#define TIMEMORY_C_LABEL(text) c_timemory_label(__func__, __FILE__, __LINE__, TIMEMORY_C_TEXT(text))
#define TIMEMORY_C_AUTO_LABEL(text) TIMEMORY_C_LABEL(text)

/* wall_clock, cpu_clock, cpu_util, peak_rss and TIMEMORY_GLOBAL_COMPONENTS. */
#define TIMEMORY_C_BLANK_AUTO_TIMER(text) c_timemory_create_auto_timer(TIMEMORY_C_TEXT(text))
#define TIMEMORY_C_BASIC_AUTO_TIMER(text) c_timemory_create_auto_timer(TIMEMORY_C_BASIC_LABEL(text))
#define TIMEMORY_C_AUTO_TIMER(text) c_timemory_create_auto_timer(TIMEMORY_C_LABEL(text))
#define FREE_TIMEMORY_C_AUTO_TIMER(handle) c_timemory_delete_auto_timer((void *) (handle))

/* The text, then the enumerators of the components to measure. */
#define TIMEMORY_C_BLANK_MARKER(...) \
    TIMEMORY_C_LABELLED_MARKER(TIMEMORY_C_TEXT, __VA_ARGS__, TIMEMORY_COMPONENTS_END)
#define TIMEMORY_C_BASIC_MARKER(...) \
    TIMEMORY_C_LABELLED_MARKER(TIMEMORY_C_BASIC_LABEL, __VA_ARGS__, TIMEMORY_COMPONENTS_END)
#define TIMEMORY_C_MARKER(...) \
    TIMEMORY_C_LABELLED_MARKER(TIMEMORY_C_LABEL, __VA_ARGS__, TIMEMORY_COMPONENTS_END)
#define TIMEMORY_C_LABELLED_MARKER(label, text, ...) \
    c_timemory_create_auto_tuple(label(text), __VA_ARGS__)
#define FREE_TIMEMORY_C_MARKER(handle) c_timemory_delete_auto_tuple((void *) (handle))

#ifndef __cplusplus
#define TIMEMORY_SETTINGS_INIT TIMEMORY_C_SETTINGS_INIT
#define TIMEMORY_INIT TIMEMORY_C_INIT
#define TIMEMORY_FINALIZE TIMEMORY_C_FINALIZE
#define TIMEMORY_AUTO_LABEL TIMEMORY_C_AUTO_LABEL
#define TIMEMORY_BLANK_AUTO_TIMER TIMEMORY_C_BLANK_AUTO_TIMER
#define TIMEMORY_BASIC_AUTO_TIMER TIMEMORY_C_BASIC_AUTO_TIMER
#define TIMEMORY_AUTO_TIMER TIMEMORY_C_AUTO_TIMER
#define FREE_TIMEMORY_AUTO_TIMER FREE_TIMEMORY_C_AUTO_TIMER
#define TIMEMORY_BLANK_MARKER TIMEMORY_C_BLANK_MARKER
#define TIMEMORY_BASIC_MARKER TIMEMORY_C_BASIC_MARKER
#define TIMEMORY_MARKER TIMEMORY_C_MARKER
#define FREE_TIMEMORY_MARKER FREE_TIMEMORY_C_MARKER
#endif

#endif
