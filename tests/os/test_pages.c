#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include "os/pages.h"
#include "unit.h"

static bool is_one_mapping(const char *pages, size_t size)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    assert_non_null(maps);
    bool found = false;
    for (char line[4200]; !found && fgets(line, sizeof line, maps);) {
        char *dash;
        uintptr_t start = strtoull(line, &dash, 16);
        found =
            start <= (uintptr_t) pages && (uintptr_t) pages + size <= strtoull(dash + 1, NULL, 16);
    }
    fclose(maps);
    return found;
}

/* Most kernels refuse to move a range that spans two mappings, so the next resize would fail. */
static void resized_pages_stay_one_mapping(void **state)
{
    (void) state;
    size_t size = tim_page_size();
    char *pages = tim_pages_allocate(size);
    for (char round = 1; round < 8; round++, size *= 2) {
        pages[size - 1] = round;
        pages = tim_pages_resize(pages, size, 2 * size);
        assert_true(is_one_mapping(pages, 2 * size));
        assert_true(pages[size - 1] == round && pages[size] == 0);
    }
    tim_pages_free(pages, size);
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(resized_pages_stay_one_mapping) };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
