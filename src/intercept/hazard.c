/* The functions around which no wrapper can stand. */
#include "intercept/hook.h"
#include "intercept/pattern.h"

static const struct {
    const char *symbols; /* patterns */
    const char *reason;
} hazards[] = {
    { "setjmp _setjmp sigsetjmp __sigsetjmp __sigsetjmp_cancel vfork __vfork getcontext savectx "
      "_ITM_beginTransaction",
      "it returns twice" },
    { "longjmp _longjmp siglongjmp __longjmp_chk setcontext swapcontext jump_fcontext "
      "ontop_fcontext __morestack*",
      "it switches stacks" },
    { "_Unwind_* __gxx_personality_* __gcc_personality_* __pthread_unwind* unw_* _U*x86_64_* "
      "_U*aarch64_* backtrace",
      "it works on the stack of its caller" },
    { "dlopen dlmopen dlsym dlvsym dl_iterate_phdr _dl_*", "it acts for whoever calls it" },
    { "__tls_get_addr mcount _mcount __fentry__ __cyg_profile_* __*san_* __sanitizer_* "
      "__xray_* __stack_chk_fail __arm_*",
      "the compiler calls it, with conventions of its own" },
    { "__libc_start_main __cxa_finalize __gmon_start__", "it is part of starting and ending" },
    { "timemory_* c_timemory_* cxx_timemory_*", "it is one of timemory's own" },
};

/* Clang links the sanitizer into the program, whose imports these then are. */
static const char used_by_thread_sanitizer[] =
    "pthread_self pthread_getattr_np pthread_attr_* pthread_?etspecific sched_yield";

__attribute__((weak)) void __tsan_init(void);

bool tim_host_has_thread_sanitizer(void)
{
    return __tsan_init != NULL;
}

static bool is_among(const char *patterns, const char *symbol)
{
    for (struct tim_word pattern; tim_word_next(&patterns, &pattern);)
        if (tim_pattern_matches(pattern, symbol))
            return true;
    return false;
}

const char *tim_hook_hazard(const char *symbol)
{
    for (size_t i = 0; i < TIM_COUNT_OF(hazards); i++)
        if (is_among(hazards[i].symbols, symbol))
            return hazards[i].reason;
    if (tim_host_has_thread_sanitizer() && is_among(used_by_thread_sanitizer, symbol))
        return "ThreadSanitizer calls it before it knows the thread";
    return NULL;
}
