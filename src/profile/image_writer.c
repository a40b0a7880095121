#include "profile/image_writer.h"

#include "profile/component_record.h"

void *tim_image_append(struct tim_image_writer *writer, size_t size)
{
    tim_bytes *out = writer->out;
    writer->lacks_memory |= !TIM_ARRAY_RESERVE(*out, out->count + size);
    if (writer->lacks_memory)
        return NULL;
    out->count += size;
    return memset(out->items + out->count - size, 0, size);
}

void *tim_image_append_record(struct tim_image_writer *writer, enum tim_record_type type,
                              size_t size)
{
    size = TIM_ROUND_UP(size, 8);
    uint32_t *tag = tim_image_append(writer, size);
    if (tag)
        *tag = tim_tag(type, size);
    return tag;
}

struct tim_component_record *tim_image_append_component(struct tim_image_writer *writer,
                                                        uint32_t id,
                                                        const struct timemory_component *component)
{
    struct tim_component_record *record = tim_image_append_record(
        writer, TIM_RECORD_COMPONENT, tim_component_record_write(NULL, component));
    if (record) {
        tim_component_record_write(record, component);
        record->id = id;
    }
    return record;
}

void tim_image_append_label(struct tim_image_writer *writer, uint32_t id, const char *text)
{
    size_t length = strnlen(text, TIM_MAX_LABEL_LENGTH * 8);
    struct tim_label_record *record =
        tim_image_append_record(writer, TIM_RECORD_LABEL, sizeof *record + length + 1);
    if (record) {
        record->id = id;
        memcpy(record->text, text, length);
    }
}

void tim_image_append_process(struct tim_image_writer *writer, const struct tim_process *process)
{
    const char *const texts[] = { process->run, process->host, process->boot_id, process->command };
    size_t size = sizeof(struct tim_process_record);
    for (size_t i = 0; i < TIM_COUNT_OF(texts); i++)
        size += strlen(texts[i]) + 1;
    struct tim_process_record *record = tim_image_append_record(writer, TIM_RECORD_PROCESS, size);
    char *at = record ? record->strings : NULL;
    for (size_t i = 0; at && i < TIM_COUNT_OF(texts); i++)
        at = stpcpy(at, texts[i]) + 1;
}
