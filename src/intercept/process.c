#include "intercept/process.h"

#include "intercept/call.h"
#include "intercept/cpu.h"
#include "os/objects.h"

static const struct tim_process_endings *listener;

static uintptr_t exit_hook(uintptr_t status, uintptr_t second, uintptr_t third, uintptr_t fourth,
                           uintptr_t fifth, struct tim_link *link)
{
    (void) second, (void) third, (void) fourth, (void) fifth;
    listener->exiting();
    ((void (*)(int)) tim_link_original(link))((int) status);
    return 0;
}

static bool before_exec(struct tim_thread *self, struct tim_call *call, const uintptr_t *arguments)
{
    (void) self, (void) call, (void) arguments;
    listener->replacing(true);
    return true;
}

static void after_exec(struct tim_thread *self, struct tim_call *call, const uintptr_t *result)
{
    (void) self, (void) call, (void) result;
    listener->replacing(false);
}

#define EXIT(name)                                                                    \
    {                                                                                 \
        .symbol = #name, .kind = TIM_HOOK_INTEGERS, .priority = TIM_PRIORITY_PROCESS, \
        .function = (void (*)(void)) exit_hook                                        \
    }
#define EXEC(name)                                                                  \
    {                                                                               \
        .symbol = #name, .kind = TIM_HOOK_AROUND, .priority = TIM_PRIORITY_PROCESS, \
        .before = before_exec, .after = after_exec                                  \
    }

/* Inside libc these call one another directly, so each needs its own hook. */
static const struct tim_hook hooks[] = {
    EXIT(_exit),  EXIT(_Exit),    EXEC(execl),  EXEC(execle),  EXEC(execlp),  EXEC(execv),
    EXEC(execve), EXEC(execveat), EXEC(execvp), EXEC(execvpe), EXEC(fexecve),
};

void tim_process_watch_endings(const struct tim_process_endings *endings)
{
    if (!TIM_CAN_INTERCEPT || !tim_objects_are_dynamic())
        return; /* without a warning: nobody asked for interception */
    listener = endings;
    for (size_t i = 0; i < TIM_COUNT_OF(hooks); i++)
        tim_hooks_add(&hooks[i]);
    tim_hooks_apply();
}
