/* Turns a program's NVTX ranges into regions. The handle of a domain or of a registered string is
 * its text as the recorder keeps it, so all copies of NVTX in the process agree on it. */
#ifndef TIM_NVTX_NVTX_H
#define TIM_NVTX_NVTX_H

#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

#include "common/adapter.h"

/* environment.c. While ranges are ignored, levels are still followed. */
void tim_nvtx_start(void);
bool tim_nvtx_is_ignored(void);

/* label.c: "domain:message" in UTF-8. */
struct tim_nvtx_label {
    const char *text;
    char *allocated;
    char room[256];
};

/* The domain and the attributes may be NULL. */
void tim_nvtx_label_make(struct tim_nvtx_label *label, nvtxDomainHandle_t domain,
                         const nvtxEventAttributes_t *attributes);
void tim_nvtx_label_free(struct tim_nvtx_label *label);

/* nested.c */
int tim_nvtx_push(nvtxDomainHandle_t domain, const nvtxEventAttributes_t *attributes);
int tim_nvtx_pop(nvtxDomainHandle_t domain);
void tim_nvtx_mark(nvtxDomainHandle_t domain, const nvtxEventAttributes_t *attributes);

/* overlapping.c */
nvtxRangeId_t tim_nvtx_begin(nvtxDomainHandle_t domain, const nvtxEventAttributes_t *attributes);
void tim_nvtx_end(nvtxRangeId_t id);

#endif
