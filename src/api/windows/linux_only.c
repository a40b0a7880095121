/* Stands in for the folders and files that only Linux has; cmake/windows.cmake lists them. Whoever
 * asks for one of their features is told so. */
#include "api/core.h"

#include "api/attach.h"
#include "api/mpi.h"
#include "base/attachment.h"
#include "base/log.h"
#include "components/heap.h"
#include "components/openmp.h"
#include "intercept/hook.h"
#include "intercept/process.h"
#include "os/system.h"
#include "record/address.h"
#include "record/source.h"
#include "sample/crash.h"
#include "settings/describe.h"
#include "settings/settings.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

static int refuse(const char *what)
{
    tim_warn("%s is unavailable: " TIM_ONLY_ON_LINUX, what);
    return -ENOSYS;
}

static void refuse_settings(void)
{
    static const enum tim_setting settings[] = {
        TIM_SETTING_ENABLE_SIGNAL_HANDLER,
        TIM_SETTING_FUNCTIONS,
        TIM_SETTING_GPU,
        TIM_SETTING_IO,
        TIM_SETTING_MALLOC,
        TIM_SETTING_MPI_INIT,
        TIM_SETTING_MPIP,
        TIM_SETTING_NVTX,
        TIM_SETTING_OPENMP,
        TIM_SETTING_SAMPLE,
        TIM_SETTING_SAMPLE_WALL,
        TIM_SETTING_TARGET_PID,
        TIM_SETTING_WRAP,
    };

    for (size_t i = 0; i < TIM_COUNT_OF(settings); i++) {
        const struct tim_setting_info *info = tim_setting_describe(settings[i]);
        if (info->type == TIM_TYPE_TEXT   ? *tim_setting_text(settings[i])
            : info->type == TIM_TYPE_FLAG ? tim_setting_flag(settings[i])
                                          : tim_setting_integer(settings[i]))
            refuse(info->variable);
    }
}

const struct tim_source tim_source_linux_only = { .follow_settings = refuse_settings };

static bool is_impossible(void)
{
    return true;
}

static void do_nothing(void)
{
}

/* Its components are unavailable, and so never start. */
const struct tim_heap_meter tim_heap_meter = { .end_thread = do_nothing,
                                               .is_impossible = is_impossible };

struct tim_attachment *tim_attachment;

#define WRAPPING "wrapping a function"
#define SAMPLER "a sampler"

/* NOLINTBEGIN(misc-unused-parameters) */
/* clang-format off */
void tim_api_gotcha_declare(struct timemory_gotcha_slot *slot) {}
bool tim_api_gotcha_bind(struct timemory_gotcha_slot *slot, const struct timemory_gotcha_binding *how) { return !refuse(WRAPPING); }
void tim_api_gotcha_add_suppression(struct timemory_gotcha *set, const char *symbol) {}
void tim_api_gotcha_configure(struct timemory_gotcha *set) { refuse(WRAPPING); }
void tim_api_gotcha_start(struct timemory_gotcha *set) { refuse(WRAPPING); }
void tim_api_gotcha_stop(struct timemory_gotcha *set) {}
void tim_api_gotcha_revert(struct timemory_gotcha_slot *slot) {}
void tim_api_gotcha_disable(struct timemory_gotcha *set) {}
void tim_api_gotcha_set_ready(struct timemory_gotcha *set, struct timemory_gotcha_slot *slot, bool ready) {}
unsigned tim_api_gotcha_state(struct timemory_gotcha_slot *slot) { return 0; }
size_t tim_api_gotcha_count(struct timemory_gotcha *set, unsigned state) { return 0; }
void tim_api_gotcha_suppress(bool on) {}
bool tim_api_gotcha_enter(struct timemory_gotcha_call *call, struct timemory_gotcha_slot *slot) { call->original = NULL; return false; }
void tim_api_gotcha_audit(struct timemory_gotcha_call *call, enum timemory_audit direction, const struct timemory_argument *values, size_t count) {}
void tim_api_gotcha_leave(struct timemory_gotcha_call *call) {}

struct timemory_sampler *tim_api_sampler_create(const struct timemory_sampler_options *options) { refuse(SAMPLER); return NULL; }
void tim_api_sampler_destroy(struct timemory_sampler *sampler) {}
int tim_api_sampler_start(struct timemory_sampler *sampler, const struct timemory_sampler_timer *timer) { return refuse(SAMPLER); }
void tim_api_sampler_stop(struct timemory_sampler *sampler) {}
int tim_api_sampler_arm(struct timemory_sampler *sampler, const struct timemory_sampler_timer *timer) { return refuse(SAMPLER); }
void tim_api_sampler_ignore(struct timemory_sampler *sampler, uint64_t signals) {}
uint64_t tim_api_sampler_count(struct timemory_sampler *sampler, struct timemory_sampler_counts *counts) { if (counts) *counts = (struct timemory_sampler_counts){ 0 }; return 0; }
int tim_api_sampler_read(struct timemory_sampler *sampler, uint64_t index, struct timemory_bundle *bundle, struct timemory_sample *sample) { return -ENOENT; }
int tim_api_sampler_wait(int pid, timemory_wait_callback callback, void *data, int *wait_status) { return refuse(SAMPLER); }
int tim_api_sampler_pause(void) { return -ESRCH; }

int tim_api_signals_enable(const struct timemory_signals_options *options) { return refuse("signal detection"); }
void tim_api_signals_disable(void) {}
timemory_exit_action tim_api_signals_set_action(timemory_exit_action action) { return NULL; }
void tim_crash_set_finalizer(void (*finalize)(void)) {}
void tim_crash_attempt(void (*step)(void)) { step(); }

const struct timemory_unstable *tim_api_unstable(int version) { return NULL; }

void tim_mpi_notice_library(void) {}
void tim_mpi_catch_up(void) {}
void tim_mpi_follow_initialization(void) {}
void tim_mpi_precede_finalization(void) {}
int tim_mpi_gather(const void *bytes, size_t size, timemory_sink sink, void *context) { return 0; }

bool tim_api_is_attaching(void) { return false; }
void tim_hooks_follow_loader(void) {}
void tim_process_watch_endings(const struct tim_process_endings *endings) {}
void tim_openmp_hold(int change) {}
bool tim_address_store(const struct tim_label *label, uint32_t id, struct tim_appender *appender, enum tim_need need) { return true; }
/* clang-format on */
/* NOLINTEND(misc-unused-parameters) */
