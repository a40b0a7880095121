/* Built with LIBRARY, it is a second copy of NVTX; with VERSION_2, it calls that library. */
#include <errno.h>
#include <pthread.h>
#include <sys/wait.h>
#include <wchar.h>

#ifdef VERSION_2
#include <nvToolsExt.h>
#else
#include <nvtx3/nvToolsExt.h>
#endif
#if !defined(VERSION_2) && __has_include(<nvtx3/nvToolsExtPayload.h>)
#include <nvtx3/nvToolsExtPayload.h>
#define HAS_PAYLOADS
#endif

#include "scenario.h"

#define SAYING(type, member, text)                                      \
    (&(nvtxEventAttributes_t){ .version = NVTX_VERSION,                 \
                               .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,   \
                               .messageType = NVTX_MESSAGE_TYPE_##type, \
                               .message.member = (text) })

#ifdef LIBRARY
int push_in_library(void);
int push_in_library(void)
{
    return nvtxDomainRangePushEx(nvtxDomainCreateA("io"), SAYING(ASCII, ascii, "library"));
}
#else
#include <dlfcn.h>

static void nested(void)
{
    char reused[16];
    CHECK(nvtxRangePushA("outer") == 0);
    for (int i = 0; i < 4; i++) {
        snprintf(reused, sizeof reused, "step %d", i % 2);
        CHECK(nvtxRangePushA(reused) == 1);
        *reused = '\0';
        nap_ms(2);
        nvtxMarkA("mark");
        CHECK(nvtxRangePop() == 1);
    }
    CHECK(nvtxRangePop() == 0);
}

static void messages(void)
{
    nvtxDomainHandle_t domain = nvtxDomainCreateW(L"d\u00f6");
    nvtxRangePushW(L"w\u00e9\u20ac\U0001F600\xD800");
    nvtxRangePushEx(SAYING(ASCII, ascii, "a \"b\""));
    nvtxRangePushEx(SAYING(UNICODE, unicode, L"wide"));
    nvtxRangePushEx(SAYING(REGISTERED, registered, nvtxDomainRegisterStringA(NULL, "kept")));
    for (int level = 3; level >= 0; level--)
        CHECK(nvtxRangePop() == level);
    nvtxDomainMarkEx(domain,
                     SAYING(REGISTERED, registered, nvtxDomainRegisterStringW(domain, L"r")));

    wchar_t wide[301] = { 0 };
    errno = EDOM;
    nvtxDomainMarkEx(domain, SAYING(UNICODE, unicode, wmemset(wide, L'\u20ac', 300)));
    CHECK(errno == EDOM);

    nvtxMarkA(NULL);
    nvtxMarkA("");
    nvtxMarkW(NULL);
    nvtxMarkEx(NULL);
    nvtxMarkEx(SAYING(REGISTERED, registered, NULL));
    nvtxMarkEx(&(nvtxEventAttributes_t){ .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                                         .message.ascii = "untyped" });
}

static void domains(void)
{
    nvtxDomainHandle_t io = nvtxDomainCreateA("io");
    CHECK(nvtxRangePushA("solve") == 0);
    CHECK(nvtxDomainRangePop(io) < 0);
    CHECK(nvtxDomainRangePushEx(io, SAYING(ASCII, ascii, "write")) == 0);
    CHECK(nvtxRangePop() == 0);
    CHECK(nvtxRangePop() < 0);
    nap_ms(20);
    CHECK(nvtxDomainRangePop(nvtxDomainCreateA("io")) == 0);
    nvtxDomainDestroy(io);
    CHECK(nvtxRangePushA("later") == 0);
}

static void copies(void)
{
    nvtxDomainHandle_t io = nvtxDomainCreateA("io");
    CHECK(nvtxDomainRangePushEx(io, SAYING(ASCII, ascii, "program")) == 0);
    void *library = dlopen(scenario_arguments[0], RTLD_NOW);
    CHECK(((int (*)(void)) dlsym(library, "push_in_library"))() == 1);
    dlclose(library);
    CHECK(nvtxDomainRangePop(io) == 1);
    CHECK(nvtxDomainRangePop(io) == 0);
}

static void on_threads(void *(*work)(void *), void *arguments, size_t size, int count)
{
    pthread_t threads[4];
    for (int i = 0; i < count; i++)
        CHECK(pthread_create(&threads[i], NULL, work, (char *) arguments + size * i) == 0);
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

static void *end_requests(void *ids)
{
    for (int i = 0; i < 100; i++) {
        CHECK(nvtxRangePushA("serve") == 0);
        nvtxRangeEnd(((nvtxRangeId_t *) ids)[i]);
        nvtxRangeEnd(nvtxRangeStartW(L"reply"));
        CHECK(nvtxRangePop() == 0);
    }
    nvtxRangePushA("abandoned");
    return NULL;
}

static void *start_request(void *id)
{
    *(nvtxRangeId_t *) id = nvtxRangeStartA("orphan");
    return NULL;
}

static void started(void)
{
    nvtxRangeId_t ids[4][100], orphan;
    nvtxRangePushA("main");
    for (int i = 0; i < 400; i++)
        CHECK((ids[i % 4][i / 4] = nvtxRangeStartA("request")));
    nap_ms(5);
    on_threads(end_requests, ids, sizeof *ids, 4);
    on_threads(start_request, &orphan, 0, 1);
    nvtxRangeEnd(orphan);
    nvtxRangePop();
}

static void misused(void)
{
    nvtxDomainHandle_t io = nvtxDomainCreateA("io");
    nvtxRangeId_t first = nvtxRangeStartEx(SAYING(ASCII, ascii, "first"));
    nvtxRangeEnd(first);
    nvtxRangeId_t second = nvtxDomainRangeStartEx(io, SAYING(ASCII, ascii, "second"));
    CHECK(second != first);
    nvtxRangeEnd(first);
    nvtxRangeEnd(0);
    nvtxRangeEnd(UINT64_MAX);
    nvtxRangeStartA("endless");
    nap_ms(20);
    nvtxDomainRangeEnd(io, second);
}

static void forked(void)
{
    nvtxRangeId_t id = nvtxRangeStartA("started");
    nvtxRangePushA("pushed");
    if (fork() == 0) {
        nvtxMarkA("child");
        nvtxRangeEnd(nvtxRangeStartA("child's"));
        nvtxRangeEnd(id);
        exit(nvtxRangePop());
    }
    int status;
    CHECK(wait(&status) > 0 && status == 0);
    nvtxRangeEnd(id);
    nvtxRangePop();
}

static void payloads(void)
{
#ifdef HAS_PAYLOADS
    CHECK(nvtxDomainIsEnabled(NULL));
    CHECK(nvtxRangePushA("outer") == 0);
    CHECK(nvtxRangePushPayload(NULL, NULL, 0) == 1);
    CHECK(nvtxRangePop() == 1);
    nvtxRangeEndPayload(NULL, nvtxRangeStartA("started"), NULL, 0);
    CHECK(nvtxRangePopPayload(NULL, NULL, 0) == 0);
    nvtxRangeEnd(nvtxRangeStartPayload(NULL, NULL, 0));
#endif
}

static void marked(void)
{
#ifdef MARKERS
    timemory_named_init_library((char[]){ "marked" });
    timemory_push_region("ours");
    nvtxRangePushA("theirs");
    laps("inner", 2);
    free(*(void *volatile *) &(void *){ malloc(1000) });
    nvtxRangeEnd(nvtxRangeStartA("started"));
    timemory_setting_set("NVTX", "off");
    nvtxRangePushA("ignored");
    nvtxRangeEnd(nvtxRangeStartA("ignored"));
    timemory_setting_set("NVTX", "on");
    nvtxRangePop();
    nvtxMarkA("mark");
    nvtxRangePop();
    timemory_pop_region("ours");
#endif
}

static void paused(void)
{
#ifdef MARKERS
    timemory_named_init_library((char[]){ "paused" });
    timemory_pause();
    nvtxDomainHandle_t io = nvtxDomainCreateA("io");
    nvtxStringHandle_t text = nvtxDomainRegisterStringA(io, "write");
    timemory_resume();
    nvtxDomainMarkEx(io, SAYING(REGISTERED, registered, text));
#endif
}

static void unchecked(void)
{
    nvtxRangeEnd(nvtxRangeStartA("range"));
}

SCENARIO_MAIN(SCENARIO(nested), SCENARIO(messages), SCENARIO(domains), SCENARIO(copies),
              SCENARIO(started), SCENARIO(misused), SCENARIO(forked), SCENARIO(payloads),
              SCENARIO(marked), SCENARIO(paused), SCENARIO(unchecked))
#endif
