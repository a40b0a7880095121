/* The C functions beneath the Fortran module's regions, and the trailing-underscore aliases. */
#include <timemory/library.h>

void timemory_init_library_(int argc, char **argv);
void timemory_finalize_library_(void);
void timemory_set_default_(const char *components);
void timemory_push_components_(const char *components);
void timemory_pop_components_(void);
void timemory_push_region_(const char *name);
void timemory_pop_region_(const char *name);
void timemory_begin_record_(const char *name, uint64_t *id);
void timemory_begin_record_types_(const char *name, uint64_t *id, const char *components);
uint64_t timemory_get_begin_record_(const char *name);
uint64_t timemory_get_begin_record_types_(const char *name, const char *components);
void timemory_end_record_(uint64_t id);
void timemory_create_record_(const char *name, uint64_t *id, int count, int *components);
void timemory_delete_record_(uint64_t id);

static void aliases(void)
{
    uint64_t id;
    timemory_set_default_("cpu_clock");
    timemory_push_components_("wall_clock");
    timemory_push_region_("region");
    timemory_begin_record_("begin", &id);
    timemory_end_record_(id);
    timemory_end_record_(timemory_get_begin_record_("get"));
    timemory_pop_region_("region");
    timemory_pop_components_();
    timemory_begin_record_types_("begin_types", &id, "wall_clock");
    timemory_end_record_(id);
    timemory_end_record_(timemory_get_begin_record_types_("get_types", "wall_clock"));
    timemory_create_record_("create", &id, 1, (int[]){ WALL_CLOCK });
    timemory_delete_record_(id);
    timemory_end_record_(timemory_get_begin_record_("default"));
    timemory_finalize_library_();
    timemory_push_region("late");
}

/* The label fills its allocation, so that AddressSanitizer sees any read outside it. */
static void lap(size_t length, size_t odd_one, size_t blanks)
{
    char *label = malloc(length + blanks);
    memset(label, 'a', length);
    memset(label + length, ' ', blanks);
    if (odd_one < length)
        label[odd_one] = 'b';
    timemory_push_padded_region(label, length + blanks);
    timemory_pop_padded_region(label, length);
    free(label);
}

/* Each label follows, often enough to be the guess, one that differs from it in a single byte. */
static void near_misses(size_t length)
{
    for (size_t odd_one = 0; odd_one < length; odd_one++) {
        for (size_t blanks = 0; blanks < 75; blanks++)
            lap(length, odd_one, blanks);
    }
}

int main(int argc, char **argv)
{
    timemory_init_library_(argc, argv);
    if (argc == 1) {
        aliases();
        return 0;
    }
    for (int i = 1; i < argc; i++)
        near_misses(strtoul(argv[i], NULL, 10));
    for (size_t blanks = 1; blanks <= 75; blanks++)
        lap(0, 0, blanks);
    timemory_push_padded_region(NULL, 3);
    timemory_pop_region(NULL);
    timemory_push_region("shared");
    timemory_pop_padded_region("shared\0  ", 10);
    return 0;
}
