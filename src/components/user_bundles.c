#include "components/user_bundles.h"

#include "components/builtin.h"
#include "components/switches.h"
#include "settings/settings.h"
#include "settings/variables.h"

#define LONGEST_CHAIN 7

struct members {
    /* The first of these settings that names something wins. Every chain ends at GLOBAL. */
    enum tim_setting chain[LONGEST_CHAIN];
    struct tim_selection appended;
    struct tim_selection defaults; /* while nothing else names a member, or says "none" */
};

#define LIST(name) TIM_SETTING_##name##_COMPONENTS
#define GENERAL TIM_SETTING_COMPONENTS, LIST(GLOBAL)
#define INSTRUMENTING LIST(TRACE), LIST(PROFILER), GENERAL
#define CHAIN(...)               \
    .data = &(struct members)    \
    {                            \
        .chain = { __VA_ARGS__ } \
    }

const struct tim_plain_component tim_component_user_global_bundle = {
    .enumerator = TIMEMORY_USER_GLOBAL_BUNDLE_idx,
    .name = "user_global_bundle",
    .aliases = "global_bundle user_tuple_bundle tuple_bundle user_list_bundle list_bundle",
    .description = "The components chosen for everything",
    .tags = TIM_TAG_PROJECT,
    CHAIN(LIST(GLOBAL)),
};

const struct tim_plain_component tim_component_user_trace_bundle = {
    .enumerator = TIMEMORY_USER_TRACE_BUNDLE_idx,
    .name = "user_trace_bundle",
    .aliases = "trace_bundle",
    .description = "The components chosen for traces",
    .tags = TIM_TAG_PROJECT,
    CHAIN(LIST(TRACE), GENERAL),
};

const struct tim_plain_component tim_component_user_profiler_bundle = {
    .enumerator = TIMEMORY_USER_PROFILER_BUNDLE_idx,
    .name = "user_profiler_bundle",
    .aliases = "profiler_bundle",
    .description = "The components chosen for profilers",
    .tags = TIM_TAG_PROJECT,
    CHAIN(LIST(PROFILER), GENERAL),
};

const struct tim_plain_component tim_component_user_mpip_bundle = {
    .enumerator = TIMEMORY_USER_MPIP_BUNDLE_idx,
    .name = "user_mpip_bundle",
    .aliases = "mpip mpi_tools mpi",
    .description = "The components chosen for MPI calls",
    .tags = TIM_TAG_PROJECT,
    CHAIN(LIST(MPIP), INSTRUMENTING),
};

const struct tim_plain_component tim_component_user_ncclp_bundle = {
    .enumerator = TIMEMORY_USER_NCCLP_BUNDLE_idx,
    .name = "user_ncclp_bundle",
    .aliases = "ncclp nccl_tools nccl",
    .description = "The components chosen for NCCL calls",
    .tags = TIM_TAG_PROJECT,
    CHAIN(LIST(NCCLP), LIST(MPIP), INSTRUMENTING),
};

const struct tim_plain_component tim_component_user_ompt_bundle = {
    .enumerator = TIMEMORY_USER_OMPT_BUNDLE_idx,
    .name = "user_ompt_bundle",
    .aliases = "ompt_bundle",
    .description = "The components chosen for OpenMP",
    .tags = "tpls::openmp category::external",
    CHAIN(LIST(OMPT), INSTRUMENTING),
};

const struct tim_plain_component tim_component_user_kokkosp_bundle = {
    .enumerator = TIMEMORY_USER_KOKKOSP_BUNDLE_idx,
    .name = "user_kokkosp_bundle",
    .aliases = "user_kokkos_bundle kokkos_bundle kokkosp_bundle",
    .description = "The components chosen for Kokkos",
    CHAIN(LIST(KOKKOS), LIST(KOKKOSP), INSTRUMENTING),
};

bool tim_is_user_bundle(const struct timemory_component *component)
{
    return component && component->enumerator >= TIMEMORY_USER_GLOBAL_BUNDLE_idx &&
           component->enumerator <= TIMEMORY_USER_TRACE_BUNDLE_idx;
}

void tim_user_bundle_configure(const struct timemory_component *bundle, const char *list)
{
    struct members *members = bundle->data;
    struct tim_selection added = tim_components_parse(list);
    for (size_t i = 0; i < TIM_COUNT_OF(added.bits); i++) {
        if (list)
            __atomic_fetch_or(&members->appended.bits[i], added.bits[i], __ATOMIC_RELAXED);
        else
            TIM_STORE(members->appended.bits[i], 0);
    }
}

void tim_user_bundle_add_defaults(const struct timemory_component *bundle, const char *list)
{
    struct members *members = bundle->data;
    struct tim_selection added = tim_components_parse(list);
    for (size_t i = 0; i < TIM_COUNT_OF(added.bits); i++)
        __atomic_fetch_or(&members->defaults.bits[i], added.bits[i], __ATOMIC_RELAXED);
}

/* Returns whether the search goes on. */
static bool add_list(struct tim_selection *selection, const char *list)
{
    struct tim_selection named = { 0 };
    bool goes_on = false;
    bool empty = true;
    for (struct tim_word word; tim_word_next(&list, &word); empty = false) {
        if (tim_word_equals(word, tim_word_of("none")))
            return false;
        goes_on |= tim_word_equals(word, tim_word_of("fallthrough"));
        tim_selection_add(&named, tim_component_number(word));
    }
    tim_selection_join(selection, &named);
    return goes_on || empty;
}

/* Returns whether the search went past the end of the chain. */
static bool add_chain(struct tim_selection *selection, const enum tim_setting *link)
{
    for (; add_list(selection, tim_setting_text(*link)); link++) {
        if (*link == LIST(GLOBAL))
            return true;
        if (*link == LIST(KOKKOSP) &&
            !add_list(selection, tim_variable("KOKKOS_TIMEMORY_COMPONENTS")))
            break;
    }
    return false;
}

static void add_members(struct tim_selection *selection, const struct members *members)
{
    struct tim_selection named;
    for (size_t i = 0; i < TIM_COUNT_OF(named.bits); i++)
        named.bits[i] = TIM_LOAD(members->appended.bits[i]);
    if (add_chain(&named, members->chain) && tim_selection_next(&named, 0) < 0)
        for (size_t i = 0; i < TIM_COUNT_OF(named.bits); i++)
            named.bits[i] = TIM_LOAD(members->defaults.bits[i]);
    tim_selection_join(selection, &named);
}

void tim_user_bundles_expand(struct tim_selection *selection)
{
    struct tim_selection expanded = { 0 };
    /* Bundles may name each other, so the search starts again after each. */
    for (int n = TIMEMORY_USER_GLOBAL_BUNDLE_idx; n <= TIMEMORY_USER_TRACE_BUNDLE_idx; n++) {
        if (!tim_selection_has(selection, n))
            continue;
        tim_selection_remove(selection, n);
        if (tim_selection_has(&expanded, n) || !tim_component_is_on(tim_component_at(n)))
            continue;
        tim_selection_add(&expanded, n);
        add_members(selection, tim_component_at(n)->data);
        n = TIMEMORY_USER_GLOBAL_BUNDLE_idx - 1;
    }
}
