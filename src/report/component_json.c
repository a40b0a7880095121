#include "report/component_json.h"

#include "base/json.h"
#include "base/merge_rule.h"
#include "base/spelling.h"

static void write_in_lower_case(struct tim_emitter *out, const char *name)
{
    char text[128];
    size_t length = strnlen(name, sizeof text);
    for (size_t i = 0; i < length; i++)
        text[i] = tim_lower(name[i]);
    tim_json_escaped(out, text, length);
}

struct word {
    const char *text;
    size_t length;
};

static bool precedes(struct word first, struct word second)
{
    int order = memcmp(first.text, second.text, TIM_MIN(first.length, second.length));
    return order < 0 || (order == 0 && first.length < second.length);
}

/* The name or alias that follows `previous` in sorted order; empty after the last. */
static struct word next_id(const struct timemory_component *component, struct word previous)
{
    struct word next = { "", 0 };
    const char *lists[] = { component->name, component->aliases };
    for (size_t i = 0; i < TIM_COUNT_OF(lists); i++) {
        for (const char *at = lists[i]; *(at += strspn(at, " "));) {
            struct word word = { at, strcspn(at, " ") };
            if (precedes(previous, word) && (!next.length || precedes(word, next)))
                next = word;
            at += word.length;
        }
    }
    return next;
}

static void write_properties(const struct timemory_component *component, struct tim_emitter *out)
{
    tim_emit_text(out, "\"properties\":{" TIM_JSON_VERSION "\"value\":");
    tim_json_signed(out, component->enumerator);
    tim_emit_text(out, ",\"enum\":");
    tim_json_string(out, component->enumerator_name);
    tim_emit_text(out, ",\"id\":");
    tim_json_string(out, component->name);
    tim_emit_text(out, ",\"ids\":[");
    const char *opening = "\"";
    for (struct word id = { "", 0 }; (id = next_id(component, id)).length; opening = ",\"") {
        tim_emit_text(out, opening);
        tim_json_escaped(out, id.text, id.length);
        tim_emit_char(out, '"');
    }
    tim_emit_text(out, "]}");
}

/* A list whatever shape the values have, since Hatchet names its columns by the items. */
static void write_type(const struct timemory_component *component, struct tim_emitter *out)
{
    if (!tim_lists_values(component)) {
        tim_json_string(out, component->label);
        return;
    }
    for (uint32_t value = 0; value < component->value_count; value++) {
        tim_emit_char(out, value ? ',' : '[');
        tim_json_string(out, component->values[value].name);
    }
    tim_emit_char(out, ']');
}

static void write_units(const struct tim_view *view, struct tim_emitter *out)
{
    const struct timemory_component *component = view->tree.component;
    tim_emit_text(out, ",\"unit_value\":");
    for (uint32_t value = 0; value < component->value_count; value++) {
        tim_json_begin_value(component, out, value);
        bool percentage = component->values[value].quantity == TIMEMORY_QUANTITY_FRACTION;
        tim_json_amount(out, percentage ? 1 : view->displays[value].unit_size);
    }
    tim_json_end_values(component, out);
    tim_emit_text(out, ",\"unit_repr\":");
    for (uint32_t value = 0; value < component->value_count; value++) {
        tim_json_begin_value(component, out, value);
        tim_json_string(out, view->displays[value].unit);
    }
    tim_json_end_values(component, out);
}

/* No reader can know how values behave that the user chose. */
static void write_merges(const struct timemory_component *component, struct tim_emitter *out)
{
    if (!tim_weighs_laps(component) || !(component->flags & TIMEMORY_CHOSEN_VALUES))
        return;
    tim_emit_text(out, ",\"merge\":");
    for (uint32_t value = 0; value < component->value_count; value++) {
        const struct timemory_value *described = &component->values[value];
        tim_json_begin_value(component, out, value);
        tim_json_string(out, described->rule == TIMEMORY_RULE_RATIO   ? "weighted"
                             : described->merge == TIMEMORY_MERGE_MAX ? "max"
                             : described->merge == TIMEMORY_MERGE_MIN ? "min"
                                                                      : "sum");
    }
    tim_json_end_values(component, out);
}

static uint64_t threads_of_first_rank(const struct tim_profile *profile)
{
    const struct tim_process *processes = profile->processes.items;
    uint64_t threads = 0;
    for (size_t i = 0; i < profile->processes.count && processes[i].rank == processes->rank; i++)
        threads += processes[i].stands_for ? processes[i].threads : 0;
    return threads;
}

void tim_json_component_header(const struct tim_view *view, struct tim_emitter *out)
{
    const struct timemory_component *component = view->tree.component;
    uint64_t threads = threads_of_first_rank(view->tree.profile);
    tim_emit_char(out, '"');
    write_in_lower_case(out, component->enumerator_name);
    tim_emit_text(out, "\":{");
    write_properties(component, out);
    tim_emit_text(out, ",\"type\":");
    write_type(component, out);
    tim_emit_text(out, ",\"description\":");
    tim_json_string(out, component->description);
    write_units(view, out);
    write_merges(component, out);
    tim_emit_text(out, ",\"thread_scope_only\":");
    tim_json_bool(out, component->flags & TIMEMORY_KEEP_THREADS_APART);
    tim_emit_text(out, ",\"thread_count\":");
    tim_json_unsigned(out, threads);
    tim_emit_text(out, ",\"mpi_size\":");
    tim_json_unsigned(out, view->ranks);
    tim_emit_text(out, ",\"upcxx_size\":1,\"process_count\":");
    tim_json_unsigned(out, view->ranks);
    tim_emit_text(out, ",\"num_ranks\":");
    tim_json_unsigned(out, view->ranks);
    tim_emit_text(out, ",\"concurrency\":");
    tim_json_unsigned(out, threads);
    tim_emit_char(out, ',');
}
