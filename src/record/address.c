#include "record/address.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/auxv.h>
#include <sys/stat.h>

#include "os/fork.h"
#include "os/lock.h"
#include "os/syscall.h"

/* An entry, and its share of the table and of the table's outgrown copies. */
#define BYTES_PER_ENTRY 96
/* The key of the entry that describes a module itself. */
#define WHOLE_MODULE UINTPTR_MAX
/* A program's entry point has called the C library within this many bytes. */
#define ENTRY_SIZE 64

struct key {
    uint64_t hash;
    const struct tim_module *module;
    uintptr_t address;
};

struct file_entry {
    struct key key;
    uint64_t stored; /* the fork epoch, and the id of its record in that process's profile */
    uint64_t size;
    int64_t modified_ns;
};

struct address_entry {
    struct key key;
    struct tim_label *label;
};

/* Follows the NUL in a label's text, unaligned. */
struct place {
    struct file_entry *file; /* NULL for generated code */
    uint64_t offset;
};

static struct tim_table entries;
static struct tim_arena arena;

static struct key key_of(const struct tim_module *module, uintptr_t address)
{
    return (struct key){ tim_hash_pair((uintptr_t) module, address), module, address };
}

static void *find(struct key wanted)
{
    size_t probe = 0;
    struct key *key;
    while ((key = tim_table_next(&entries, wanted.hash, &probe)))
        if (key->module == wanted.module && key->address == wanted.address)
            break;
    return key;
}

static struct file_entry *file_of(const struct tim_module *module)
{
    struct key key = key_of(module, WHOLE_MODULE);
    struct file_entry *file = find(key);
    if (file || !(file = tim_arena_allocate(&arena, sizeof *file)))
        return file;
    file->key = key;
    struct stat status = { 0 };
    if (!module->build_id_size && module->path[0] == '/' &&
        TIM_SYSCALL(newfstatat, AT_FDCWD, module->path, &status, 0) == 0) {
        file->size = (uint64_t) status.st_size;
        file->modified_ns = status.st_mtim.tv_sec * INT64_C(1000000000) + status.st_mtim.tv_nsec;
    }
    return tim_table_add(&entries, &arena, &file->key.hash) ? file : NULL;
}

/* What a reader that knows nothing of addresses shows: libm.so.6+0x2f1a0. Returns its end. */
static char *spell(char *at, const struct tim_module *module, uint64_t offset)
{
    if (!module)
        return stpcpy(at, TIM_GENERATED_CODE_LABEL);
    const char *slash = strrchr(module->path, '/');
    const char *name = slash ? slash + 1 : module->path;
    at = stpcpy(mempcpy(at, name, strnlen(name, NAME_MAX)), "+0x");
    for (int shift = (63 - __builtin_clzll(offset | 1)) / 4 * 4; shift >= 0; shift -= 4)
        *at++ = "0123456789abcdef"[offset >> shift & 15];
    *at = '\0';
    return at;
}

static struct address_entry *add(struct key key)
{
    /* Under tim_lock, and off a small thread's stack. */
    static char text[NAME_MAX + sizeof "+0x" + 16 + sizeof(struct place)];

    struct place place = { 0 };
    if (key.module) {
        place = (struct place){ file_of(key.module), key.address - key.module->base };
        if (!place.file)
            return NULL;
    }
    char *end = mempcpy(spell(text, key.module, place.offset) + 1, &place, sizeof place);
    size_t length = (size_t) (end - text);
    struct tim_name name = { text, length, tim_hash_text(text, length) };
    struct tim_label *label = tim_name_intern(&name, TIM_NEED_ROWS);
    struct address_entry *entry = label ? tim_arena_allocate(&arena, sizeof *entry) : NULL;
    if (!entry)
        return NULL;
    *entry = (struct address_entry){ key, label };
    return tim_table_add(&entries, &arena, &entry->key.hash) ? entry : NULL;
}

struct tim_label *tim_address_label(struct tim_module *module, uintptr_t address)
{
    struct key key = key_of(module, module ? address : 0);
    struct address_entry *entry = find(key);
    if (TIM_UNLIKELY(!entry) && tim_budget_take(BYTES_PER_ENTRY, TIM_NEED_ROWS)) {
        tim_lock();
        entry = find(key);
        entry = entry ? entry : add(key);
        tim_unlock();
    }
    return entry ? entry->label : NULL;
}

/* Its id in this process's profile, or 0. Two threads may store one module; that is fine. */
static uint32_t store_module(struct file_entry *file, struct tim_appender *appender,
                             enum tim_need need)
{
    uint64_t stored = TIM_ACQUIRE(file->stored);
    if (stored >> 32 == tim_fork_epoch())
        return (uint32_t) stored;
    const struct tim_module *module = file->key.module;
    size_t size = sizeof(struct tim_module_record) + strlen(module->path) + 1;
    struct tim_module_record *record = tim_store_allocate(appender, size, need);
    if (!record)
        return 0;
    record->id = tim_store_next_label_id();
    record->file_size = file->size;
    record->modified_ns = file->modified_ns;
    record->code_end = module->end - module->base;
    record->build_id_size = module->build_id_size;
    memcpy(record->build_id, module->build_id, module->build_id_size);
    memcpy(record->path, module->path, size - sizeof *record);
    tim_store_publish(record, TIM_RECORD_MODULE, size);
    TIM_PUBLISH(file->stored, (uint64_t) tim_fork_epoch() << 32 | record->id);
    return record->id;
}

bool tim_address_store(const struct tim_label *label, uint32_t id, struct tim_appender *appender,
                       enum tim_need need)
{
    struct place place;
    memcpy(&place, label->text + label->length - sizeof place, sizeof place);
    uint32_t module = place.file ? store_module(place.file, appender, need) : 0;
    struct tim_address_record *record =
        module || !place.file ? tim_store_allocate(appender, sizeof *record, need) : NULL;
    if (!record)
        return false;
    record->label = id;
    record->module = module;
    record->offset = place.offset;
    if (place.file && place.file->key.module->is_permanent &&
        place.file->key.module->base + place.offset - getauxval(AT_ENTRY) < ENTRY_SIZE)
        record->flags = TIM_ADDRESS_STARTS_UP;
    tim_store_publish(record, TIM_RECORD_ADDRESS, sizeof *record);
    return true;
}
