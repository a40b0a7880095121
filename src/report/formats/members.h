/* Further members of a JSON object, after its first. A key must need no escaping. */
#ifndef TIM_REPORT_FORMATS_MEMBERS_H
#define TIM_REPORT_FORMATS_MEMBERS_H

#include "base/json.h"

TIM_INLINE void tim_member_key(struct tim_emitter *out, const char *key)
{
    tim_emit_text(out, ", \"");
    tim_emit_text(out, key);
    tim_emit_text(out, "\": ");
}

TIM_INLINE void tim_member_text(struct tim_emitter *out, const char *key, const char *text)
{
    tim_member_key(out, key);
    tim_json_string(out, text);
}

TIM_INLINE void tim_member_count(struct tim_emitter *out, const char *key, uint64_t count)
{
    tim_member_key(out, key);
    tim_json_unsigned(out, count);
}

TIM_INLINE void tim_member_real(struct tim_emitter *out, const char *key, double value)
{
    tim_member_key(out, key);
    tim_json_real(out, value);
}

#endif
