#include "profile/profile.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

#include "os/file.h"
#include "os/pages.h"
#include "profile/image.h"
#include "profile/scan.h"

static TIM_PRINTF(3) int refuse(struct tim_profile *profile, int error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(profile->problem, sizeof profile->problem, format, arguments);
    va_end(arguments);
    return error;
}

static int refuse_with_errno(struct tim_profile *profile, int error)
{
    refuse(profile, error, "%s", tim_error_text(error));
    return error;
}

static bool has_magic(const struct tim_file_header *header)
{
    return memcmp(header->magic, TIM_MAGIC, sizeof header->magic) == 0;
}

/* `got` bytes of the header could be read, from a file of `size` bytes. */
static int check_header(struct tim_profile *profile, const struct tim_file_header *header,
                        size_t got, uint64_t size)
{
    if (size == 0)
        return refuse(profile, -EBADMSG, "the file is empty");
    if (!has_magic(header) && memcmp(header->magic, TIM_MAGIC, 4) == 0 && got >= 8)
        return refuse(profile, -EBADMSG, "the profile was damaged by a transfer in text mode");
    if (!has_magic(header))
        return refuse(profile, -EBADMSG, "not a timemory profile");
    if (got < sizeof *header)
        return refuse(profile, -EBADMSG, "the profile is truncated inside its header");
    if (__builtin_bswap32(header->version) == TIM_FORMAT_VERSION)
        return refuse(profile, -ENOTSUP, "the profile is from a machine of the other byte order");
    if (header->version > TIM_FORMAT_VERSION)
        return refuse(profile, -ENOTSUP,
                      "format version %u needs a newer timemory; this one reads version %d",
                      header->version, TIM_FORMAT_VERSION);
    if (header->version == 0 || header->header_size < sizeof *header ||
        header->header_size > header->size || header->header_size % 8 != 0 ||
        header->node_scratch % 8 != 0 || !(header->ns_per_tick > 0 && header->ns_per_tick < 1e9))
        return refuse(profile, -EBADMSG, "the profile is damaged: its header is inconsistent");
    if (header->size > size)
        return refuse(profile, -EBADMSG, "the profile is truncated: %llu of %llu bytes are there",
                      (unsigned long long) size, (unsigned long long) header->size);
    return 0;
}

int tim_profile_add_spans(struct tim_profile *profile, const struct tim_span *spans, size_t count)
{
    if (!TIM_ARRAY_RESERVE(profile->processes, profile->processes.count + 1))
        return refuse_with_errno(profile, -ENOMEM);
    size_t known_components = profile->components.count;
    struct tim_process process = { 0 };
    const char *damage = NULL;
    int result = tim_image_read(profile, &process, spans, count, &damage);
    if (result < 0) {
        profile->components.count = known_components;
        return damage ? refuse(profile, result, "the profile is damaged: %s", damage)
                      : refuse_with_errno(profile, result);
    }
    profile->processes.items[profile->processes.count++] = process;
    return 0;
}

static int add_image(struct tim_profile *profile, struct tim_span image)
{
    struct tim_file_header header = { 0 };
    memcpy(&header, image.bytes, TIM_MIN(image.size, sizeof header));
    int result = check_header(profile, &header, TIM_MIN(image.size, sizeof header), image.size);
    image.size = header.size;
    if (result < 0 || (result = tim_profile_add_spans(profile, &image, 1)) < 0)
        return result;
    struct tim_image *added = profile->processes.items[profile->processes.count - 1].image;
    added->mapping = image;
    added->is_embedded = true;
    return 0;
}

int tim_profile_add_images(struct tim_profile *profile, struct tim_span chunks)
{
    size_t known_processes = profile->processes.count, known_components = profile->components.count;
    int result = 0;
    for (size_t at = 0; result == 0 && (at < chunks.size || at == 0);) {
        const struct tim_chunk *chunk = (const void *) (chunks.bytes + at);
        if (chunks.size - at < sizeof *chunk || chunk->size < sizeof *chunk ||
            chunk->size > chunks.size - at || chunk->size % 8 != 0 ||
            chunk->type != TIM_CHUNK_IMAGE) {
            result =
                refuse(profile, -EBADMSG, "the profile is damaged: its list of ranks is broken");
        } else {
            result = add_image(profile, (struct tim_span){ (const char *) (chunk + 1),
                                                           chunk->size - sizeof *chunk });
            at += chunk->size;
        }
    }
    if (result < 0) {
        profile->processes.count = known_processes;
        profile->components.count = known_components;
    }
    return result;
}

static int add_merged_file(struct tim_profile *profile, struct tim_span mapping)
{
    size_t skipped = ((const struct tim_file_header *) (const void *) mapping.bytes)->header_size;
    int result = TIM_ARRAY_RESERVE(profile->merged_files, profile->merged_files.count + 1)
                     ? tim_profile_add_images(profile, (struct tim_span){ mapping.bytes + skipped,
                                                                          mapping.size - skipped })
                     : refuse_with_errno(profile, -ENOMEM);
    if (result < 0)
        tim_pages_free((void *) mapping.bytes, mapping.size);
    else
        profile->merged_files.items[profile->merged_files.count++] = mapping;
    return result;
}

void tim_image_unmap(const struct tim_image *image)
{
    if (!image->is_embedded)
        tim_pages_free((void *) image->mapping.bytes, image->mapping.size);
}

static int map_file(struct tim_profile *profile, int fd, struct tim_span *mapping)
{
    /* The header first: a running process makes the file longer before it says so. */
    struct tim_file_header header = { 0 };
    ssize_t got = tim_file_read_at(fd, &header, sizeof header, 0);
    int64_t size = got < 0 ? got : tim_file_size(fd);
    if (size < 0)
        return refuse_with_errno(profile, (int) size);
    int result = check_header(profile, &header, (size_t) got, (uint64_t) size);
    if (result < 0)
        return result;
    *mapping = (struct tim_span){ tim_pages_map_for_reading(fd, header.size), header.size };
    return mapping->bytes ? 0 : refuse_with_errno(profile, -ENOMEM);
}

int tim_profile_add_file(struct tim_profile *profile, const char *path)
{
    int fd = tim_file_open(path, O_RDONLY | O_NONBLOCK); /* it could be a pipe with no writer */
    if (fd < 0)
        return refuse_with_errno(profile, fd);
    struct tim_span mapping = { 0 };
    int result = map_file(profile, fd, &mapping);
    uint64_t inode = tim_file_describe(fd, NULL).inode;
    tim_file_close(fd);
    if (result == 0 &&
        TIM_LOAD(((const struct tim_file_header *) (const void *) mapping.bytes)->flags) &
            TIM_FILE_RANKS)
        return add_merged_file(profile, mapping);
    result = result < 0 ? result : tim_profile_add_spans(profile, &mapping, 1);
    if (result < 0) {
        tim_pages_free((void *) mapping.bytes, mapping.size);
        return result;
    }
    struct tim_image *image = profile->processes.items[profile->processes.count - 1].image;
    image->mapping = mapping;
    image->path = tim_arena_copy(&profile->arena, path, strlen(path));
    image->inode = inode;
    return 0;
}

void tim_profile_free(struct tim_profile *profile)
{
    for (size_t i = 0; i < profile->processes.count; i++)
        tim_image_unmap(profile->processes.items[i].image);
    for (size_t i = 0; i < profile->merged_files.count; i++)
        tim_pages_free((void *) profile->merged_files.items[i].bytes,
                       profile->merged_files.items[i].size);
    TIM_ARRAY_FREE(profile->merged_files);
    TIM_ARRAY_FREE(profile->processes);
    TIM_ARRAY_FREE(profile->components);
    TIM_ARRAY_FREE(profile->outcomes);
    tim_labels_free(&profile->labels);
    tim_arena_free(&profile->arena);
}

const char *tim_process_program(const struct tim_process *process, char name[NAME_MAX + 1])
{
    size_t length = strcspn(process->command, " ");
    const char *slash = memrchr(process->command, '/', length);
    const char *start = slash ? slash + 1 : process->command;
    snprintf(name, NAME_MAX + 1, "%.*s", (int) (process->command + length - start), start);
    return name;
}

struct tim_span tim_process_bytes(const struct tim_process *process)
{
    return process->image->mapping;
}

static int peek(const char *path, struct tim_file_header *header)
{
    int fd = tim_file_open(path, O_RDONLY | O_NONBLOCK);
    if (fd < 0)
        return fd;
    ssize_t got = tim_file_read_at(fd, header, sizeof *header, 0);
    tim_file_close(fd);
    if (got < 0)
        return (int) got;
    return (size_t) got == sizeof *header && has_magic(header) ? 0 : -EBADMSG;
}

int tim_profile_peek_start(const char *path, int64_t *started_ns)
{
    struct tim_file_header header = { 0 };
    int result = peek(path, &header);
    *started_ns = header.started_ns;
    return result;
}

bool tim_profile_may_be_checkpoint(const char *path)
{
    struct tim_file_header header = { 0 };
    return peek(path, &header) == 0 && header.copied_ns &&
           !(header.flags & (TIM_FILE_FINISHED | TIM_FILE_POSTHUMOUS));
}
