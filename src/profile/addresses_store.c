/* Adds a chunk of names to a file. Every byte that it had stays as it was, but for the header's
 * size and checksum. */
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/emit.h"
#include "base/map.h"
#include "os/file.h"
#include "profile/addresses.h"
#include "profile/image.h"

struct writer {
    TIM_ARRAY(char) chunk;
    struct tim_map texts; /* ids by the number of the label */
    uint32_t last_text;
};

/* Zeroed, and valid until the next one. NULL without memory. */
static void *add_record(struct writer *writer, enum tim_record_type type, size_t size)
{
    size = TIM_ROUND_UP(size, 8);
    if (!TIM_ARRAY_RESERVE(writer->chunk, writer->chunk.count + size) || !writer->chunk.items)
        return NULL;
    uint32_t *record = memset(writer->chunk.items + writer->chunk.count, 0, size);
    *record = tim_tag(type, size);
    writer->chunk.count += size;
    return record;
}

static bool add_text(struct writer *writer, const struct tim_label *label)
{
    if (!label || tim_map_get(&writer->texts, label->note))
        return true;
    size_t length = TIM_MIN(label->length, TIM_MAX_LABEL_LENGTH);
    struct tim_label_record *record =
        add_record(writer, TIM_RECORD_TEXT, sizeof *record + length + 1);
    if (!record || writer->last_text == UINT32_MAX)
        return false;
    record->id = ++writer->last_text;
    memcpy(record->text, label->text, length);
    return tim_map_add(&writer->texts, label->note, record->id);
}

static uint32_t id_of(const struct writer *writer, const struct tim_label *label)
{
    return label ? tim_map_get(&writer->texts, label->note) : 0;
}

static bool add_names(struct writer *writer, uint32_t label, const struct tim_address *address)
{
    const struct tim_source_frame *frames = address->frames;
    for (uint32_t i = 0; i < address->frame_count; i++)
        if (!add_text(writer, frames[i].function) || !add_text(writer, frames[i].file))
            return false;
    struct tim_names_record *record = add_record(
        writer, TIM_RECORD_NAMES, sizeof *record + address->frame_count * sizeof record->frames[0]);
    if (!record)
        return false;
    record->label = label;
    record->flags = address->flags;
    record->count = address->frame_count;
    for (uint32_t i = 0; i < address->frame_count; i++)
        record->frames[i] =
            (struct tim_frame_record){ id_of(writer, frames[i].function),
                                       id_of(writer, frames[i].file), frames[i].line };
    return true;
}

/* A link, or a file of someone else's, would not be the same thing once it is replaced. */
static int check_file(const struct tim_image *image, struct stat *status)
{
    if (!image->path || lstat(image->path, status) != 0)
        return -ESTALE;
    if (!S_ISREG(status->st_mode) || status->st_nlink != 1 || status->st_uid != geteuid() ||
        !(status->st_mode & S_IWUSR))
        return -EPERM;
    return status->st_ino == image->inode ? 0 : -ESTALE;
}

static int write_file(const struct tim_image *image, struct tim_chunk *chunk, size_t size)
{
    struct stat status;
    struct tim_emitter out;
    int result = check_file(image, &status);
    result = result < 0 ? result : tim_emit_to_file(&out, image->path);
    if (result < 0)
        return result;
    if (fchown(out.fd, (uid_t) -1, status.st_gid) != 0 ||
        fchmod(out.fd, status.st_mode & 0777) != 0)
        out.error = -EPERM;

    *chunk = (struct tim_chunk){ TIM_CHUNK_RECORDS, 0, size };
    struct tim_file_header header;
    memcpy(&header, image->mapping.bytes, sizeof header);
    header.size = image->mapping.size + size;
    header.checksum = header.checksum ? tim_checksum_add(header.checksum, chunk) : 0;
    tim_emit_bytes(&out, &header, sizeof header);
    tim_emit_bytes(&out, image->mapping.bytes + sizeof header, image->mapping.size - sizeof header);
    tim_emit_bytes(&out, chunk, size);
    tim_emit_flush(&out);
    /* `timemory run` may have brought a later copy home meanwhile. */
    if (!out.error)
        out.error = check_file(image, &status);
    return tim_emit_close(&out);
}

int tim_addresses_store(const struct tim_process *process)
{
    const struct tim_image *image = process->image;
    struct writer writer = { .chunk.count = sizeof(struct tim_chunk),
                             .last_text = image->last_text };
    int result = 0;
    for (uint32_t label = 0; label < tim_process_address_limit(process) && result == 0; label++) {
        const struct tim_address *address = image->addresses[label];
        if (address && address->file && !address->lacks_name && !address->is_stored &&
            !add_names(&writer, label, address))
            result = -ENOMEM;
    }
    if (result == 0 && writer.chunk.items)
        result = write_file(image, (void *) writer.chunk.items, writer.chunk.count);
    TIM_ARRAY_FREE(writer.chunk);
    tim_map_free(&writer.texts);
    return result;
}
