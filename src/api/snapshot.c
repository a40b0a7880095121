#include "api/snapshot.h"

#include "api/mpi.h"
#include "api/ranks.h"
#include "components/user_bundles.h"
#include "os/cpu.h"
#include "os/own_calls.h"
#include "profile/image.h"
#include "profile/ranks.h"
#include "record/late.h"
#include "record/store.h"
#include "report/views.h"

static int add_other_ranks(const tim_bytes *own, timemory_sink sink, void *context)
{
    if (!tim_ranks_were_merged())
        return tim_mpi_gather(own->items, own->count, sink, context);
    size_t size;
    const char *merged = tim_ranks_bytes(&size);
    return size ? sink(context, merged, size) : 0;
}

TIM_COLD int tim_snapshot_take(bool all_ranks, timemory_sink sink, void *context)
{
    tim_bytes own = { 0 };
    tim_late_settle(TIMEMORY_SNAPSHOT);
    tim_hooks_suppressed++;
    int result = tim_store_is_open() ? tim_store_pack(&own) : 0;
    if (result < 0)
        own.count = 0; /* the other ranks still wait for this one */
    if (own.count)
        result = sink(context, own.items, own.count);
    int gathered = all_ranks ? add_other_ranks(&own, sink, context) : 0;
    TIM_ARRAY_FREE(own);
    tim_hooks_suppressed--;
    return result < 0 ? result : gathered;
}

static int render_chosen(const struct tim_profile *profile, enum timemory_rendering rendering,
                         const char *components, struct tim_emitter *out)
{
    struct tim_selection chosen = tim_components_parse(components);
    tim_user_bundles_expand(&chosen);
    int result = 0;
    for (size_t i = 0; result == 0 && i < profile->components.count; i++) {
        const struct timemory_component *stored = profile->components.items[i];
        /* By name, since another rank may have registered its components in another order. */
        const struct timemory_component *known = tim_component_named(stored->name);
        if (!components || (known && tim_selection_has(&chosen, known->enumerator)))
            result = tim_views_render(profile, stored, rendering, out);
    }
    int closed = tim_emit_close(out);
    return result < 0 ? result : closed;
}

/* The first image is this process as it is now, and replaces its copy among the merged ranks. */
static void treat_as_own(struct tim_image *image)
{
    image->is_embedded = false;
    image->mapping = (struct tim_span){ 0 }; /* the bytes stay the caller's */
}

TIM_COLD int tim_snapshot_render(const void *snapshot, size_t size,
                                 enum timemory_rendering rendering, const char *components,
                                 timemory_sink sink, void *context)
{
    struct tim_profile profile = { 0 };
    struct tim_emitter out;
    tim_hooks_suppressed++;
    TIM_QUIET_FLOATS;
    int result = size ? tim_profile_add_images(&profile, (struct tim_span){ snapshot, size }) : 0;
    if (profile.processes.count)
        treat_as_own(profile.processes.items->image);
    result = result < 0 ? result : tim_profile_settle_ranks(&profile);
    result = result < 0 ? result : tim_emit_to_filter(&out, sink, context);
    result = result < 0 ? result : render_chosen(&profile, rendering, components, &out);
    tim_profile_free(&profile);
    tim_hooks_suppressed--;
    return result;
}
