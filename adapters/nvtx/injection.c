/* What NVTX looks up in its tool. Every executable and library has its own copy of NVTX's table of
 * functions, and each is filled in here. */
#include "nvtx/nvtx.h"

#include "common/basics.h"

#if __has_include(<nvtx3/nvToolsExtPayload.h>)
#include <nvtx3/nvToolsExtPayload.h>
#endif

#define SAYING(type, member, text)                                      \
    (&(nvtxEventAttributes_t){ .size = sizeof(nvtxEventAttributes_t),   \
                               .messageType = NVTX_MESSAGE_TYPE_##type, \
                               .message.member = (text) })
#define NARROW(text) SAYING(ASCII, ascii, text)
#define WIDE(text) SAYING(UNICODE, unicode, text)

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of a definition */
#define IN_DEFAULT_DOMAIN(result, name, call)                        \
    static result name##_ex(const nvtxEventAttributes_t *attributes) \
    {                                                                \
        call(NULL, attributes);                                      \
    }                                                                \
    static result name##_narrow(const char *text)                    \
    {                                                                \
        call(NULL, NARROW(text));                                    \
    }                                                                \
    static result name##_wide(const wchar_t *text)                   \
    {                                                                \
        call(NULL, WIDE(text));                                      \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

IN_DEFAULT_DOMAIN(void, mark, tim_nvtx_mark)
IN_DEFAULT_DOMAIN(int, push, return tim_nvtx_push)
IN_DEFAULT_DOMAIN(nvtxRangeId_t, begin, return tim_nvtx_begin)

static int pop(void)
{
    return tim_nvtx_pop(NULL);
}

static void end_in_domain(nvtxDomainHandle_t domain, nvtxRangeId_t id)
{
    (void) domain;
    tim_nvtx_end(id);
}

static void *keep(const nvtxEventAttributes_t *attributes)
{
    struct tim_nvtx_label label;
    tim_nvtx_label_make(&label, NULL, attributes);
    const char *kept = tim_recorder()->keep_label(label.text);
    tim_nvtx_label_free(&label);
    return (void *) kept;
}

static nvtxDomainHandle_t create_domain_narrow(const char *name)
{
    return keep(NARROW(name));
}

static nvtxDomainHandle_t create_domain_wide(const wchar_t *name)
{
    return keep(WIDE(name));
}

static nvtxStringHandle_t register_narrow(nvtxDomainHandle_t domain, const char *text)
{
    (void) domain;
    return keep(NARROW(text));
}

static nvtxStringHandle_t register_wide(nvtxDomainHandle_t domain, const wchar_t *text)
{
    (void) domain;
    return keep(WIDE(text));
}

/* The conditional has the compiler check the function against NVTX's own type. */
#define HANDLER(module, name, function) \
    [NVTX_CBID_##module##_##name] =     \
        (NvtxFunctionPointer) (1 ? (function) : (nvtx##name##_impl_fntype) 0)

static const NvtxFunctionPointer core[] = {
    HANDLER(CORE, MarkEx, mark_ex),
    HANDLER(CORE, MarkA, mark_narrow),
    HANDLER(CORE, MarkW, mark_wide),
    HANDLER(CORE, RangeStartEx, begin_ex),
    HANDLER(CORE, RangeStartA, begin_narrow),
    HANDLER(CORE, RangeStartW, begin_wide),
    HANDLER(CORE, RangeEnd, tim_nvtx_end),
    HANDLER(CORE, RangePushEx, push_ex),
    HANDLER(CORE, RangePushA, push_narrow),
    HANDLER(CORE, RangePushW, push_wide),
    HANDLER(CORE, RangePop, pop),
};

static const NvtxFunctionPointer domains[] = {
    HANDLER(CORE2, DomainMarkEx, tim_nvtx_mark),
    HANDLER(CORE2, DomainRangeStartEx, tim_nvtx_begin),
    HANDLER(CORE2, DomainRangeEnd, end_in_domain),
    HANDLER(CORE2, DomainRangePushEx, tim_nvtx_push),
    HANDLER(CORE2, DomainRangePop, tim_nvtx_pop),
    HANDLER(CORE2, DomainRegisterStringA, register_narrow),
    HANDLER(CORE2, DomainRegisterStringW, register_wide),
    HANDLER(CORE2, DomainCreateA, create_domain_narrow),
    HANDLER(CORE2, DomainCreateW, create_domain_wide),
};

static void attach(const NvtxExportTableCallbacks *callbacks, NvtxCallbackModule module,
                   const NvtxFunctionPointer *handlers, size_t count)
{
    NvtxFunctionTable table = NULL;
    unsigned size = 0;
    if (!callbacks->GetModuleFunctionTable(module, &table, &size) || !table)
        return;
    for (size_t id = 0; id < count && id < size; id++)
        if (handlers[id] && table[id])
            *table[id] = handlers[id];
}

TIMEMORY_EXPORT int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_table);
int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_table)
{
    const NvtxExportTableCallbacks *callbacks = get_table(NVTX_ETID_CALLBACKS);
    if (!callbacks || !tim_recorder())
        return 0;
    tim_nvtx_start();
    const NvtxExportTableVersionInfo *version = get_table(NVTX_ETID_VERSIONINFO);
    if (version && version->struct_size >= sizeof *version && version->SetInjectionNvtxVersion)
        version->SetInjectionNvtxVersion(NVTX_VERSION);
    attach(callbacks, NVTX_CB_MODULE_CORE, core, TIM_COUNT_OF(core));
    attach(callbacks, NVTX_CB_MODULE_CORE2, domains, TIM_COUNT_OF(domains));
    return 1;
}

#ifdef NVTX3EXT_CBID_nvtxRangeEndPayload
/* These share their stacks and ids with the functions above, so they must be followed even though
 * payloads are not read. */
#define PAYLOAD \
    const nvtxPayloadData_t *data __attribute__((unused)), size_t count __attribute__((unused))

static int push_payload(nvtxDomainHandle_t domain, PAYLOAD)
{
    return tim_nvtx_push(domain, NULL);
}

static int pop_payload(nvtxDomainHandle_t domain, PAYLOAD)
{
    return tim_nvtx_pop(domain);
}

static nvtxRangeId_t begin_payload(nvtxDomainHandle_t domain, PAYLOAD)
{
    return tim_nvtx_begin(domain, NULL);
}

static void end_payload(nvtxDomainHandle_t domain, nvtxRangeId_t id, PAYLOAD)
{
    end_in_domain(domain, id);
}

TIMEMORY_EXPORT int InitializeInjectionNvtxExtension(nvtxExtModuleInfo_t *module);
int InitializeInjectionNvtxExtension(nvtxExtModuleInfo_t *module)
{
    if (!tim_recorder())
        return 0;
    if (module->moduleId != NVTX_EXT_PAYLOAD_MODULEID || module->segmentsCount == 0 ||
        module->segments->slotCount <= NVTX3EXT_CBID_nvtxRangeEndPayload)
        return 1;
    intptr_t *slots = module->segments->functionSlots;
    slots[NVTX3EXT_CBID_nvtxRangePushPayload] = (intptr_t) push_payload;
    slots[NVTX3EXT_CBID_nvtxRangePopPayload] = (intptr_t) pop_payload;
    slots[NVTX3EXT_CBID_nvtxRangeStartPayload] = (intptr_t) begin_payload;
    slots[NVTX3EXT_CBID_nvtxRangeEndPayload] = (intptr_t) end_payload;
    return 1;
}
#endif
