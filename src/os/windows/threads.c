/* The beginnings and ends of threads, and the end of the process. */
#include "os/process.h"

#include "os/windows/win32.h"

#define DESTRUCTOR_ROUNDS 4
#define THREAD_AM_I_LAST_THREAD 12

static DWORD main_thread;
/* From ntdll, whose import library would replace parts of the host's libc. */
static BOOLEAN(NTAPI *is_shutting_down)(void);
static LONG(NTAPI *query_thread)(HANDLE, int, void *, ULONG, ULONG *);

static void (*key_destructor)(void *);
static TIM_THREAD_LOCAL void *key_value;

int pthread_key_create(pthread_key_t *key, void (*destructor)(void *))
{
    *key = 0;
    return TIM_REPLACE(key_destructor, &(void (*)(void *)){ NULL }, destructor) ? 0 : EAGAIN;
}

int pthread_setspecific(pthread_key_t key, void *value)
{
    (void) key;
    key_value = value;
    return 0;
}

/* Runs under the loader's lock, however the thread was made. */
static void NTAPI hear_from_loader(void *module, DWORD reason, void *unused)
{
    (void) module, (void) unused;
    if (reason == DLL_PROCESS_ATTACH) {
        HMODULE ntdll = GetModuleHandleW(L"ntdll.dll");
        main_thread = GetCurrentThreadId();
        is_shutting_down = (void *) GetProcAddress(ntdll, "RtlDllShutdownInProgress");
        query_thread = (void *) GetProcAddress(ntdll, "NtQueryInformationThread");
    }
    for (int round = 0; reason == DLL_THREAD_DETACH && key_value && round < DESTRUCTOR_ROUNDS;
         round++)
        key_destructor(TIM_EXCHANGE(key_value, NULL));
}

/* The name sorts after that of the host's own destructors. */
static const PIMAGE_TLS_CALLBACK listener __attribute__((used, section(".CRT$XLY"))) =
    hear_from_loader;

bool tim_windows_is_exiting(void)
{
    return is_shutting_down && is_shutting_down();
}

bool tim_is_main_thread(void)
{
    return GetCurrentThreadId() == main_thread;
}

static DWORD WINAPI help(void *body)
{
    ((void *(*) (void *) ) body)(NULL);
    return 0;
}

int tim_start_helper_thread(void *(*body)(void *) )
{
    TIM_KEEP_LAST_ERROR;
    HANDLE thread = CreateThread(NULL, 0, help, (void *) body, 0, NULL);
    if (!thread)
        return tim_windows_error();
    CloseHandle(thread);
    return 0;
}

int tim_is_last_thread(void)
{
    ULONG is_last = 0;
    return query_thread && query_thread(GetCurrentThread(), THREAD_AM_I_LAST_THREAD, &is_last,
                                        sizeof is_last, NULL) >= 0
               ? is_last != 0
               : -ENOSYS;
}

/* Handles do not run out, and waiting for a thread under the loader's lock would never end. */
int tim_call_with_own_descriptors(int (*job)(void *), void *argument, int last_needed)
{
    (void) last_needed;
    return job(argument);
}

/* Only a vfork child needs this. */
void tim_call_at_thread_end(void (*function)(void *))
{
    (void) function;
}

bool tim_call_after_destructors(void (*function)(void *))
{
    (void) function;
    return false;
}
