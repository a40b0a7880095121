#include "report/protobuf.h"

#include <errno.h>

#include "report/plain_text.h"

#define LONGEST_VARINT 10

enum wire_type {
    VARINT = 0,
    FIXED_64 = 1,
    WITH_LENGTH = 2
};

static char *room_for(struct tim_message *message, size_t size)
{
    message->lacks_memory |= !TIM_ARRAY_RESERVE(message->bytes, message->bytes.count + size);
    return message->lacks_memory ? NULL : message->bytes.items + message->bytes.count;
}

static size_t encode(char *at, uint64_t number)
{
    size_t size = 0;
    for (; number >= 0x80; number >>= 7)
        at[size++] = (char) (number | 0x80);
    at[size] = (char) number;
    return size + 1;
}

void tim_message_varint(struct tim_message *message, uint64_t number)
{
    char *at = room_for(message, LONGEST_VARINT);
    message->bytes.count += at ? encode(at, number) : 0;
}

void tim_message_whole(struct tim_message *message, uint32_t field, uint64_t number)
{
    tim_message_varint(message, field << 3 | VARINT);
    tim_message_varint(message, number);
}

void tim_message_real(struct tim_message *message, uint32_t field, double number)
{
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    tim_message_varint(message, field << 3 | FIXED_64);
    for (int i = 0; i < 8 && room_for(message, 1); i++)
        message->bytes.items[message->bytes.count++] = (char) (bits >> 8 * i);
}

void tim_message_text(struct tim_message *message, uint32_t field, const char *text)
{
    size_t start = tim_message_open(message, field), size = strlen(text);
    char *at = room_for(message, size * TIM_PLAIN_CHARACTER_SIZE);
    message->bytes.count += at ? (size_t) (tim_plain_copy(at, text, size, size) - at) : 0;
    tim_message_close(message, start);
}

size_t tim_message_open(struct tim_message *message, uint32_t field)
{
    tim_message_varint(message, field << 3 | WITH_LENGTH);
    return message->bytes.count;
}

void tim_message_close(struct tim_message *message, size_t start)
{
    char length[LONGEST_VARINT];
    size_t size = message->bytes.count - start, shift = encode(length, size);
    if (!room_for(message, shift))
        return;
    memmove(message->bytes.items + start + shift, message->bytes.items + start, size);
    memcpy(message->bytes.items + start, length, shift);
    message->bytes.count += shift;
}

void tim_message_flush(struct tim_message *message, struct tim_emitter *out)
{
    if (message->lacks_memory)
        out->error = -ENOMEM;
    else if (message->bytes.count)
        tim_emit_bytes(out, message->bytes.items, message->bytes.count);
    message->bytes.count = 0;
}
