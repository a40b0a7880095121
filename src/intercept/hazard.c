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
      "backtrace",
      "it works on the stack of its caller" },
    { "dlopen dlmopen dlsym dlvsym dl_iterate_phdr _dl_*", "it acts for whoever calls it" },
    { "__tls_get_addr mcount _mcount __fentry__ __cyg_profile_* __*san_* __sanitizer_* "
      "__xray_* __stack_chk_fail",
      "the compiler calls it, with conventions of its own" },
    { "__libc_start_main __cxa_finalize __gmon_start__", "it is part of starting and ending" },
    { "timemory_* c_timemory_* cxx_timemory_*", "it is one of timemory's own" },
};

const char *tim_hook_hazard(const char *symbol)
{
    for (size_t i = 0; i < TIM_COUNT_OF(hazards); i++) {
        struct tim_word pattern;
        for (const char *list = hazards[i].symbols; tim_word_next(&list, &pattern);)
            if (tim_pattern_matches(pattern, symbol))
                return hazards[i].reason;
    }
    return NULL;
}
