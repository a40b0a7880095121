#include "nvtx/nvtx.h"

#include <wchar.h>

#include "common/unseen.h"

#define UNNAMED "(unnamed)"
#define LONGEST_CHARACTER 4
#define REPLACEMENT_CHARACTER 0xFFFD

/* Unlike wcstombs, whatever the program's locale. */
static void encode(char *out, const wchar_t *wide)
{
    static const unsigned char first_bits[LONGEST_CHARACTER] = { 0, 0xC0, 0xE0, 0xF0 };

    for (; *wide; wide++) {
        uint32_t code = (uint32_t) *wide;
        if (code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF))
            code = REPLACEMENT_CHARACTER;
        int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
        *out++ = (char) (first_bits[more] | code >> 6 * more);
        while (more-- > 0)
            *out++ = (char) (0x80 | (code >> 6 * more & 0x3F));
    }
    *out = '\0';
}

static uint32_t message_type(const nvtxEventAttributes_t *attributes)
{
    size_t needed = offsetof(nvtxEventAttributes_t, message) + sizeof attributes->message;
    return attributes && attributes->size >= needed && attributes->message.ascii
               ? (uint32_t) attributes->messageType
               : NVTX_MESSAGE_UNKNOWN;
}

void tim_nvtx_label_make(struct tim_nvtx_label *label, nvtxDomainHandle_t domain,
                         const nvtxEventAttributes_t *attributes)
{
    uint32_t type = message_type(attributes);
    const wchar_t *wide = type == NVTX_MESSAGE_TYPE_UNICODE ? attributes->message.unicode : NULL;
    bool is_text = type == NVTX_MESSAGE_TYPE_ASCII || type == NVTX_MESSAGE_TYPE_REGISTERED;
    label->text = is_text && *attributes->message.ascii ? attributes->message.ascii : UNNAMED;
    label->allocated = NULL;
    if (!domain && !wide)
        return;

    bool is_wide = wide && *wide;
    size_t prefix = domain ? strlen((const char *) domain) + 1 : 0;
    size_t size = 1 + (is_wide ? LONGEST_CHARACTER * wcslen(wide) : strlen(label->text));
    char *joined = label->room;
    if (prefix + size > sizeof label->room &&
        !(joined = label->allocated = tim_resize_unseen(NULL, prefix + size)))
        return;
    if (domain) {
        memcpy(joined, domain, prefix - 1);
        joined[prefix - 1] = ':';
    }
    if (is_wide)
        encode(joined + prefix, wide);
    else
        memcpy(joined + prefix, label->text, size);
    label->text = joined;
}

void tim_nvtx_label_free(struct tim_nvtx_label *label)
{
    if (label->allocated)
        tim_resize_unseen(label->allocated, 0);
}
