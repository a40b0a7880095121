#include "sample/stack_path.h"

#include <sys/auxv.h>

#include "intercept/cpu.h"
#include "intercept/stub.h"
#include "record/address.h"

extern const struct timemory_component tim_component_sampled_cpu;
extern const struct timemory_component tim_component_sampled_wall;

/* The linker defines these. */
extern TIM_HIDDEN const char trampolines_start[] __asm__("__start_tim_trampolines");
extern TIM_HIDDEN const char trampolines_end[] __asm__("__stop_tim_trampolines");

struct tim_label *tim_remarks[TIM_REMARK_COUNT];
struct tim_charger tim_cpu_charger = { .component = &tim_component_sampled_cpu };
struct tim_charger tim_wall_charger = { .component = &tim_component_sampled_wall };
TIM_THREAD_LOCAL uintptr_t tim_stack_path_hidden_return;

static struct tim_label *overflow;
static const struct tim_module *own_library; /* NULL if we are linked into the program's code */

static struct tim_label *label_of(const char *text)
{
    struct tim_name name = tim_name_of(text);
    return tim_name_intern(&name, TIM_NEED_ESSENTIAL);
}

static const struct tim_module *find_own_library(void)
{
    const struct tim_module *module =
        tim_module_at(&(struct tim_module_search){ 0 }, (uintptr_t) trampolines_start);
    const char *name = module ? strrchr(module->path, '/') : NULL;
    return name && strncmp(name, "/libtimemory.so", strlen("/libtimemory.so")) == 0 ? module : NULL;
}

bool tim_stack_paths_prepare(void)
{
    static const char *const texts[TIM_REMARK_COUNT] = {
        [TIM_REMARK_DEEP] = "(deep stack)",
        [TIM_REMARK_INCOMPLETE] = "(incomplete stack)",
        [TIM_REMARK_UNSAMPLED] = "(between samples)",
        [TIM_REMARK_OWN_CODE] = TIM_OWN_CODE_LABEL,
    };
    /* /proc no longer names the executable once the main thread has ended. */
    tim_module_at(&(struct tim_module_search){ 0 }, getauxval(AT_ENTRY));
    TIM_STORE(own_library, find_own_library());
    for (int i = 0; i < TIM_REMARK_COUNT; i++)
        if (!(tim_remarks[i] = label_of(texts[i])))
            return false;
    return (overflow = label_of(TIM_OVERFLOW_LABEL)) != NULL;
}

static bool is_own_code(const struct tim_unwinder *frame)
{
    uintptr_t address = frame->address;
    if (!frame->module)
        return tim_stub_cell((const void *) (address - address % TIM_STUB_SIZE)) != NULL;
    return frame->module == TIM_LOAD(own_library) ||
           (address >= (uintptr_t) trampolines_start && address < (uintptr_t) trampolines_end) ||
           (TIM_CAN_INTERCEPT && address + 1 == (uintptr_t) tim_entry_return);
}

void tim_stack_path_walk(struct tim_stack_path *path, struct tim_unwinder *unwinder)
{
    struct tim_label **end = path->room + TIM_COUNT_OF(path->room);
    struct tim_label **at = end;
    bool has_more;
    /* Our frames count towards the limit, so that a damaged stack cannot loop through them. */
    for (int i = 0; (has_more = tim_unwind_next(unwinder)) && i < TIM_MOST_FRAMES; i++) {
        uintptr_t hidden_return = TIM_LOAD(tim_stack_path_hidden_return);
        if (unwinder->address + 1 == hidden_return) {
            at = end;
            continue;
        }
        if (is_own_code(unwinder)) {
            if (i > 0 || hidden_return)
                continue;
            path->outermost = &tim_remarks[TIM_REMARK_OWN_CODE];
            path->length = 1;
            return;
        }
        struct tim_label *label = tim_address_label(unwinder->module, unwinder->address);
        if (!label) {
            tim_budget_warn();
            at = end; /* what lies outside is still a true path */
        }
        *--at = label ? label : overflow;
    }
    if (has_more || !unwinder->is_complete || at == end)
        *--at = tim_remarks[has_more ? TIM_REMARK_DEEP : TIM_REMARK_INCOMPLETE];
    path->outermost = at;
    path->length = (size_t) (end - at);
}
