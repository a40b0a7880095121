/* Building an image in memory, record by record. */
#ifndef TIM_PROFILE_IMAGE_WRITER_H
#define TIM_PROFILE_IMAGE_WRITER_H

#include "profile/format.h"
#include "profile/profile.h"

struct tim_image_writer {
    tim_bytes *out;
    bool lacks_memory;
};

/* These three give zeroed memory that is valid until the next call, or NULL. */
void *tim_image_append(struct tim_image_writer *writer, size_t size);
void *tim_image_append_record(struct tim_image_writer *writer, enum tim_record_type type,
                              size_t size);
struct tim_component_record *tim_image_append_component(struct tim_image_writer *writer,
                                                        uint32_t id,
                                                        const struct timemory_component *component);

void tim_image_append_label(struct tim_image_writer *writer, uint32_t id, const char *text);
/* Of `process`, only the strings count. */
void tim_image_append_process(struct tim_image_writer *writer, const struct tim_process *process);

#endif
