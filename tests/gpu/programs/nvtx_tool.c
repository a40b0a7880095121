/* Another tool: it prints the started ranges that NVTX hands it. */
#include <stdio.h>
#include <string.h>

#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

static char texts[64][32];
static nvtxRangeId_t count;

static nvtxRangeId_t start(const char *text)
{
    nvtxRangeId_t id = __atomic_add_fetch(&count, 1, __ATOMIC_RELAXED);
    snprintf(texts[id], sizeof *texts, "%s", text);
    dprintf(1, "+%s ", text);
    return id;
}

static nvtxRangeId_t start_ex(const nvtxEventAttributes_t *attributes)
{
    int is_valid = attributes->version == NVTX_VERSION && attributes->size == sizeof *attributes &&
                   attributes->messageType == NVTX_MESSAGE_TYPE_ASCII;
    return start(is_valid ? attributes->message.ascii : "INVALID");
}

static void end(nvtxRangeId_t id)
{
    dprintf(1, "-%s ", texts[id]);
}

int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_table)
{
    const NvtxExportTableCallbacks *callbacks = get_table(NVTX_ETID_CALLBACKS);
    NvtxFunctionTable table;
    unsigned size;
    callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE, &table, &size);
    *table[NVTX_CBID_CORE_RangeStartA] = (NvtxFunctionPointer) start;
    *table[NVTX_CBID_CORE_RangeStartEx] = (NvtxFunctionPointer) start_ex;
    *table[NVTX_CBID_CORE_RangeEnd] = (NvtxFunctionPointer) end;
    return 1;
}
