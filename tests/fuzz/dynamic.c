/* Finding symbols in a loaded object. The loader has used these tables before we do, and no program
 * runs with broken ones. So the input chooses among valid tables, and the answers are checked. */
#include "fuzz.h"
#include "os/elf.h"

#define MOST_SYMBOLS 64
#define MOST_BUCKETS 8

static struct image {
    tim_elf_segment segments[2];
    ElfW(Dyn) dynamic[4];
    tim_elf_symbol symbols[MOST_SYMBOLS];
    uint32_t hash[4 + 2 * 4 + MOST_BUCKETS + MOST_SYMBOLS];
    char names[1024];
} image;

static uint32_t gnu_bucket(const tim_elf_symbol *symbol)
{
    uint32_t hash = 5381;
    for (const char *letter = image.names + symbol->st_name; *letter; letter++)
        hash = hash * 33 + (unsigned char) *letter;
    return hash % image.hash[0];
}

static int compare_buckets(const void *first, const void *second)
{
    return (int) gnu_bucket(first) - (int) gnu_bucket(second);
}

static void make_gnu_hash(uint32_t count, uint8_t choice)
{
    image.hash[0] = 1 + choice % MOST_BUCKETS;
    image.hash[1] = 1;
    image.hash[2] = 1 + choice / MOST_BUCKETS % 4;
    qsort(image.symbols + 1, count - 1, sizeof *image.symbols, compare_buckets);
    uint32_t *buckets = image.hash + 4 + (size_t) 2 * image.hash[2];
    for (uint32_t i = count - 1; i > 0; i--) {
        uint32_t *bucket = &buckets[gnu_bucket(&image.symbols[i])];
        buckets[image.hash[0] + i - 1] = !*bucket; /* the end of a chain */
        *bucket = i;
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < 2 || size >= sizeof image.names)
        return 0;
    memset(&image, 0, sizeof image);
    memcpy(image.names, data + 2, size - 2);
    uint32_t count = 1;
    for (size_t at = 0; at < size - 2 && count < MOST_SYMBOLS; at += strlen(image.names + at) + 1)
        image.symbols[count++] = (tim_elf_symbol){ .st_name = (uint32_t) at, .st_shndx = at % 5 };
    bool is_gnu = data[0] & 1;
    image.hash[1] = count;
    if (is_gnu)
        make_gnu_hash(count, data[1]);

    uintptr_t base = (uintptr_t) &image, added = data[0] & 2 ? base : 0;
    image.segments[0] = (tim_elf_segment){ .p_type = PT_LOAD, .p_memsz = sizeof image };
    image.segments[1] =
        (tim_elf_segment){ .p_type = PT_DYNAMIC, .p_vaddr = offsetof(struct image, dynamic) };
    image.dynamic[0] = (ElfW(Dyn)){ DT_SYMTAB, { added + offsetof(struct image, symbols) } };
    image.dynamic[1] = (ElfW(Dyn)){ DT_STRTAB, { added + offsetof(struct image, names) } };
    image.dynamic[2] =
        (ElfW(Dyn)){ is_gnu ? DT_GNU_HASH : DT_HASH, { added + offsetof(struct image, hash) } };
    struct tim_elf object;
    tim_elf_read(&object, &(struct dl_phdr_info){
                              .dlpi_addr = base, .dlpi_phdr = image.segments, .dlpi_phnum = 2 });

    for (uint32_t i = 0; i < count; i++) {
        const char *name = image.names + image.symbols[i].st_name + (i == 0);
        const tim_elf_symbol *found = NULL;
        for (const tim_elf_symbol *own = image.symbols + 1; own < image.symbols + count; own++) {
            if (own->st_shndx != SHN_UNDEF && strcmp(image.names + own->st_name, name) == 0) {
                found = tim_elf_definition(&object, name, found);
                REQUIRE(found == own);
            }
        }
        REQUIRE(!tim_elf_definition(&object, name, found));
    }
    return 0;
}
