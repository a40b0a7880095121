/* Between config.c, which finds the files and applies their entries, and a file per format. */
#ifndef TIM_SETTINGS_CONFIG_READER_H
#define TIM_SETTINGS_CONFIG_READER_H

#include "base/label.h"
#include "settings/batch.h"

/* All zero to begin with. It lasts for one list of files. */
struct tim_config_reader {
    const char *path;
    int line; /* 0 if it is not known */
    int result;
    struct tim_batch batch;
    /* What the files have given so far, by $name or TIMEMORY_NAME; a note is the text's address. */
    struct tim_labels values;
    TIM_ARRAY(const struct tim_label *) exports;
};

/* Warns with the file and the line, and makes the result -EINVAL. */
void tim_config_error(struct tim_config_reader *reader, const char *format, ...) TIM_PRINTF(2);

/* A name in any spelling, or a variable's. */
void tim_config_assign(struct tim_config_reader *reader, struct tim_word name, const char *text);
/* The value of a whole $name, $env:NAME or $setting; NULL after an error. */
const char *tim_config_expand(struct tim_config_reader *reader, const char *reference);

/* An entry of an earlier run's metadata. `initial` is NULL unless the value may be a default. */
void tim_config_replay(struct tim_config_reader *reader, const char *name, const char *text,
                       const char *initial);

/* The contents are terminated, and have no byte-order mark and no other zero byte. */
void tim_config_read_text(struct tim_config_reader *reader, char *contents);
void tim_config_read_json(struct tim_config_reader *reader, const char *contents);
void tim_config_read_xml(struct tim_config_reader *reader, const char *contents);

#endif
