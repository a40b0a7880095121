/* Marks a few regions, and prints what the library answers. */
#include <timemory/timemory.h>

int main(void)
{
    TIMEMORY_REGION("site");
    uint64_t id = 0;
    timemory_begin_record("record", &id);
    timemory_end_record(id);
    void *handle = TIMEMORY_BLANK_MARKER("marker", WALL_CLOCK);
    FREE_TIMEMORY_MARKER(handle);
    TIMEMORY_SCOPED_BUNDLE(bundle, NULL, "bundle");
    printf("id=%d handle=%d label=%s enabled=%d throttled=%d member=%d\n", id != UINT64_MAX,
           handle != NULL, TIMEMORY_C_BLANK_LABEL("text"), c_timemory_enabled(),
           timemory_is_throttled("name"), timemory_bundle_next(&bundle, NULL) != NULL);
    return 0;
}
