/* Modules, addresses and names, of which no id, size or count is trusted. */
#include "profile/addresses.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>

#include "base/map.h"
#include "profile/image.h"

/* Things by the ids of their records. */
struct directory {
    struct tim_map places;
    TIM_ARRAY(void *) things;
};

struct reader {
    struct tim_profile *profile;
    struct tim_image *image;
    struct directory files;
    struct directory texts;
    const char *damage;
};

static int damaged(struct reader *reader, const char *what)
{
    reader->damage = what;
    return -EBADMSG;
}

static int enter(struct directory *directory, uint32_t id, void *thing)
{
    void **added = thing ? TIM_ARRAY_APPEND(directory->things) : NULL;
    if (!added)
        return -ENOMEM;
    *added = thing;
    return tim_map_add(&directory->places, id, (uint32_t) directory->things.count) ? 0 : -ENOMEM;
}

static void *look_up(const struct directory *directory, uint32_t id)
{
    uint32_t place = id ? tim_map_get(&directory->places, id) : 0;
    return place && directory->things.items ? directory->things.items[place - 1] : NULL;
}

static void free_directory(struct directory *directory)
{
    tim_map_free(&directory->places);
    TIM_ARRAY_FREE(directory->things);
}

struct tim_label *tim_profile_label(struct tim_profile *profile, const char *text)
{
    struct tim_label *label = tim_labels_add(&profile->labels, text, strlen(text));
    if (label && !label->note)
        label->note = profile->labels.table.count;
    return label;
}

static struct tim_source_frame *frame_called(struct reader *reader, const char *text)
{
    struct tim_source_frame *frame = tim_arena_allocate(&reader->profile->arena, sizeof *frame);
    return frame && (frame->function = tim_profile_label(reader->profile, text)) ? frame : NULL;
}

static bool is_c_library(const char *name)
{
    static const char *const starts[] = { "libc.so", "libc-2.", "libpthread.so", "libpthread-2.",
                                          "ld-musl-" };
    for (size_t i = 0; i < TIM_COUNT_OF(starts); i++)
        if (strncmp(name, starts[i], strlen(starts[i])) == 0)
            return true;
    return false;
}

static int read_module(struct reader *reader, const struct tim_scan *scan)
{
    const struct tim_module_record *record = scan->record;
    if (scan->size <= sizeof *record || record->build_id_size > sizeof record->build_id ||
        !memchr(record->path, '\0', scan->size - sizeof *record))
        return damaged(reader, "a module is badly described");
    const char *slash = strrchr(record->path, '/');
    const char *name = slash ? slash + 1 : record->path;
    char text[NAME_MAX + 32];
    snprintf(text, sizeof text, "(code in %.*s)", NAME_MAX, name);

    struct tim_code_file *file = tim_arena_allocate(&reader->profile->arena, sizeof *file);
    if (!file || !(file->stand_in = frame_called(reader, text)))
        return -ENOMEM;
    const char *first = (const char *) &record->file_size;
    file->identity = tim_hash_text(first, (size_t) (strchr(record->path, '\0') - first));
    file->record = record;
    file->is_c_library = is_c_library(name);
    return enter(&reader->files, record->id, file);
}

static int read_text(struct reader *reader, const struct tim_scan *scan)
{
    const struct tim_label_record *record = scan->record;
    if (scan->size <= sizeof *record || !memchr(record->text, '\0', scan->size - sizeof *record))
        return damaged(reader, "a name has no end");
    reader->image->last_text = TIM_MAX(reader->image->last_text, record->id);
    return enter(&reader->texts, record->id, tim_profile_label(reader->profile, record->text));
}

static int read_address(struct reader *reader, const struct tim_scan *scan)
{
    const struct tim_address_record *record = scan->record;
    struct tim_image *image = reader->image;
    if (scan->size < sizeof *record)
        return damaged(reader, "an address is cut short");
    if (record->label >= image->label_limit || !image->labels[record->label])
        return 0;
    struct tim_address *address = tim_arena_allocate(&reader->profile->arena, sizeof *address);
    if (!address)
        return -ENOMEM;
    struct tim_code_file *file = look_up(&reader->files, record->module);
    bool starts_up = record->flags & TIM_ADDRESS_STARTS_UP || (file && file->is_c_library);
    *address = (struct tim_address){
        .file = file,
        .offset = record->offset,
        .flags = TIM_ADDRESS_CONTINUES | (starts_up ? TIM_ADDRESS_STARTS_UP : 0),
        .frame_count = 1,
        .frames = file             ? file->stand_in
                  : record->module ? frame_called(reader, "(unknown code)")
                                   : frame_called(reader, TIM_GENERATED_CODE_LABEL),
        .lacks_name = file != NULL,
    };
    image->addresses[record->label] = address;
    return address->frames ? 0 : -ENOMEM;
}

static int read_names(struct reader *reader, const struct tim_scan *scan)
{
    const struct tim_names_record *record = scan->record;
    if (scan->size < sizeof *record || record->count == 0 ||
        record->count > (scan->size - sizeof *record) / sizeof record->frames[0])
        return damaged(reader, "the names of an address are cut short");
    struct tim_image *image = reader->image;
    struct tim_address *address =
        record->label < image->label_limit ? image->addresses[record->label] : NULL;
    if (!address)
        return 0;
    struct tim_source_frame *frames =
        tim_arena_allocate(&reader->profile->arena, record->count * sizeof *frames);
    if (!frames)
        return -ENOMEM;
    for (uint32_t i = 0; i < record->count; i++) {
        const struct tim_frame_record *frame = &record->frames[i];
        frames[i] = (struct tim_source_frame){ look_up(&reader->texts, frame->function),
                                               look_up(&reader->texts, frame->file), frame->line };
        if (!frames[i].function || (frame->file && !frames[i].file))
            return damaged(reader, "the name of an address is missing");
    }
    *address = (struct tim_address){ .file = address->file,
                                     .offset = address->offset,
                                     .flags = record->flags,
                                     .frame_count = record->count,
                                     .frames = frames,
                                     .is_stored = true };
    return 0;
}

int tim_addresses_read(struct tim_profile *profile, struct tim_image *image,
                       const struct tim_scan *start, const char **damage)
{
    static const struct {
        enum tim_record_type type;
        int (*read)(struct reader *, const struct tim_scan *);
    } passes[] = { { TIM_RECORD_MODULE, read_module },
                   { TIM_RECORD_ADDRESS, read_address },
                   { TIM_RECORD_TEXT, read_text },
                   { TIM_RECORD_NAMES, read_names } };

    struct reader reader = { .profile = profile, .image = image };
    image->addresses =
        tim_arena_allocate(&profile->arena, image->label_limit * sizeof *image->addresses);
    int result = image->addresses ? 0 : -ENOMEM;
    for (size_t i = 0; i < TIM_COUNT_OF(passes); i++)
        for (struct tim_scan scan = *start; result == 0 && tim_scan_next(&scan);)
            if (scan.type == passes[i].type)
                result = passes[i].read(&reader, &scan);
    free_directory(&reader.files);
    free_directory(&reader.texts);
    *damage = reader.damage;
    return result;
}

uint32_t tim_process_address_limit(const struct tim_process *process)
{
    return process->image->addresses ? process->image->label_limit : 0;
}

struct tim_address *tim_process_address(const struct tim_process *process, uint32_t label)
{
    return process->image->addresses[label];
}
