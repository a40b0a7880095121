#include "unwind.h"

#include <string.h>

#include "../common/basics.h"

#define OMITTED 0xff
#define RETURN_COLUMN 16

static uint64_t read_fixed(struct tim_reader *reader, size_t size)
{
    uint64_t value = 0;
    if ((size_t) (reader->end - reader->at) < size) {
        reader->has_failed = true;
        reader->at = reader->end;
        return 0;
    }
    memcpy(&value, reader->at, size);
    reader->at += size;
    return value;
}

static uint64_t read_leb(struct tim_reader *reader, bool is_signed)
{
    uint64_t value = 0, byte;
    unsigned shift = 0;
    do {
        byte = read_fixed(reader, 1);
        value |= shift < 64 ? (byte & 0x7f) << shift : 0;
        shift += 7;
    } while (byte & 0x80);
    return is_signed && byte & 0x40 && shift < 64 ? value | UINT64_MAX << shift : value;
}

/* Cuts the next `size` bytes off. */
static struct tim_reader read_block(struct tim_reader *reader, uint64_t size)
{
    reader->has_failed |= size > (uint64_t) (reader->end - reader->at);
    struct tim_reader block = *reader;
    reader->at = block.end = reader->has_failed ? reader->end : reader->at + size;
    return block;
}

static uint64_t read_number(struct tim_reader *reader, unsigned encoding)
{
    switch (encoding & 0x0f) {
    case 0x00:
    case 0x04:
    case 0x0c:
        return read_fixed(reader, 8);
    case 0x01:
    case 0x09:
        return read_leb(reader, encoding & 0x08);
    case 0x02:
        return read_fixed(reader, 2);
    case 0x03:
        return read_fixed(reader, 4);
    case 0x0a:
        return (uint64_t) (int16_t) read_fixed(reader, 2);
    case 0x0b:
        return (uint64_t) (int32_t) read_fixed(reader, 4);
    default:
        reader->has_failed = true;
        return 0;
    }
}

static uint64_t read_address(struct tim_reader *reader, unsigned encoding)
{
    uint64_t here = reader->section->address + (uint64_t) (reader->at - reader->section->bytes);
    uint64_t value = read_number(reader, encoding);
    reader->has_failed |= (encoding & 0x70) > 0x10;
    return value && encoding & 0x10 ? here + value : value;
}

static struct tim_reader read_record(const struct tim_section *section, const uint8_t *place)
{
    struct tim_reader all = { section, place, section->bytes + section->size, false };
    return read_block(&all, read_fixed(&all, 4));
}

struct encodings {
    bool has_data;
    unsigned address;
    unsigned handlers;
};

static bool read_common(struct tim_reader reader, struct tim_unwind_entry *entry,
                        struct encodings *encodings)
{
    if (read_fixed(&reader, 4) != 0)
        return false;
    read_fixed(&reader, 1);
    const char *letters = (const char *) reader.at;
    while (read_fixed(&reader, 1))
        continue;
    entry->code_factor = read_leb(&reader, false);
    entry->data_factor = (int64_t) read_leb(&reader, true);
    read_leb(&reader, false);
    if (reader.has_failed || (*letters && *letters != 'z'))
        return false;
    *encodings = (struct encodings){ *letters == 'z', 0, OMITTED };
    struct tim_reader data = read_block(&reader, *letters ? read_leb(&reader, false) : 0);
    for (; *letters; letters++) {
        if (*letters == 'R')
            encodings->address = (unsigned) read_fixed(&data, 1);
        else if (*letters == 'L')
            encodings->handlers = (unsigned) read_fixed(&data, 1);
        else if (*letters == 'P')
            read_number(&data, (unsigned) read_fixed(&data, 1));
        else if (*letters == 'S')
            entry->is_signal_frame = true;
        else if (*letters != 'z')
            return false;
    }
    entry->common_rules = reader;
    return !data.has_failed;
}

bool tim_unwind_read(const struct tim_section *eh_frame, const void *place,
                     struct tim_unwind_entry *entry)
{
    *entry = (struct tim_unwind_entry){ .place = place };
    struct tim_reader reader = read_record(eh_frame, place);
    const uint8_t *from = reader.at;
    uint64_t back = read_fixed(&reader, 4);
    struct encodings encodings;
    if (!back || back > (uint64_t) (from - eh_frame->bytes) ||
        !read_common(read_record(eh_frame, from - back), entry, &encodings))
        return false;
    entry->address = read_address(&reader, encodings.address);
    entry->size = read_number(&reader, encodings.address);
    struct tim_reader data = read_block(&reader, encodings.has_data ? read_leb(&reader, false) : 0);
    if (encodings.handlers != OMITTED)
        entry->handlers = read_address(&data, encodings.handlers);
    entry->rules = reader;
    return !data.has_failed;
}

bool tim_unwind_next(const struct tim_section *eh_frame, struct tim_unwind_entry *entry)
{
    if (!eh_frame)
        return false;
    const uint8_t *place = entry->place ? read_record(eh_frame, entry->place).end : eh_frame->bytes;
    for (; place < eh_frame->bytes + eh_frame->size; place = read_record(eh_frame, place).end)
        if (tim_unwind_read(eh_frame, place, entry))
            return true;
    return false;
}

bool tim_unwind_landing_pads(const struct tim_file *file, const struct tim_unwind_entry *entry,
                             void (*visit)(uint64_t address, void *context), void *context)
{
    const struct tim_section *section = tim_file_section_at(file, entry->handlers);
    if (!section)
        return false;
    struct tim_reader reader = { section, section->bytes + (entry->handlers - section->address),
                                 section->bytes + section->size, false };
    unsigned encoding = (unsigned) read_fixed(&reader, 1);
    uint64_t origin = encoding == OMITTED ? entry->address : read_address(&reader, encoding);
    if (read_fixed(&reader, 1) != OMITTED)
        read_leb(&reader, false);
    encoding = (unsigned) read_fixed(&reader, 1);
    struct tim_reader calls = read_block(&reader, read_leb(&reader, false));
    while (calls.at < calls.end && !calls.has_failed) {
        read_number(&calls, encoding);
        read_number(&calls, encoding);
        uint64_t pad = read_number(&calls, encoding);
        read_leb(&calls, false);
        if (pad)
            visit(origin + pad, context);
    }
    return !calls.has_failed;
}

static void note_saved(struct tim_frame_cursor *cursor, uint64_t column, uint64_t factored)
{
    cursor->has_saved_registers |=
        column != RETURN_COLUMN || factored * (uint64_t) cursor->entry.data_factor != (uint64_t) -8;
}

/* The DW_CFA_ instructions of the DWARF standard, section 6.4.2. */
static void follow_rule(struct tim_frame_cursor *cursor, struct tim_reader *rules)
{
    struct tim_frame *frame = &cursor->frame;
    unsigned code = (unsigned) read_fixed(rules, 1);
    switch (code & 0xc0 ? code & 0xc0 : code) {
    case 0x40: /* advance_loc */
        cursor->next_address += (code & 0x3f) * cursor->entry.code_factor;
        break;
    case 0x02: /* advance_loc1, 2 and 4 */
    case 0x03:
    case 0x04:
        cursor->next_address += read_fixed(rules, 1u << (code - 2)) * cursor->entry.code_factor;
        break;
    case 0x80: /* offset */
        note_saved(cursor, code & 0x3f, read_leb(rules, false));
        break;
    case 0x00: /* nop */
    case 0xc0: /* restore */
        break;
    case 0x05: /* offset_extended, register, and their kin with two operands */
    case 0x09:
    case 0x11:
    case 0x14:
    case 0x15:
        read_leb(rules, false);
        read_leb(rules, false);
        cursor->has_saved_registers = true;
        break;
    case 0x07: /* undefined */
        cursor->has_saved_registers |= read_leb(rules, false) == RETURN_COLUMN;
        break;
    case 0x06: /* restore_extended, same_value, GNU_args_size */
    case 0x08:
    case 0x2e:
        read_leb(rules, false);
        break;
    case 0x0a: /* remember_state */
        rules->has_failed |= cursor->depth == TIM_COUNT_OF(cursor->remembered);
        if (!rules->has_failed)
            cursor->remembered[cursor->depth++] = *frame;
        break;
    case 0x0b: /* restore_state */
        rules->has_failed |= cursor->depth == 0;
        if (!rules->has_failed)
            *frame = cursor->remembered[--cursor->depth];
        break;
    case 0x0c: /* def_cfa */
        frame->base = (int) read_leb(rules, false);
        frame->offset = (int64_t) read_leb(rules, false);
        break;
    case 0x0d: /* def_cfa_register */
        frame->base = (int) read_leb(rules, false);
        break;
    case 0x0e: /* def_cfa_offset */
        frame->offset = (int64_t) read_leb(rules, false);
        break;
    case 0x0f: /* def_cfa_expression */
        read_block(rules, read_leb(rules, false));
        frame->base = TIM_DWARF_UNKNOWN;
        break;
    case 0x10: /* expression, val_expression */
    case 0x16:
        read_leb(rules, false);
        read_block(rules, read_leb(rules, false));
        cursor->has_saved_registers = true;
        break;
    default:
        rules->has_failed = true;
    }
    if (rules->has_failed) {
        rules->at = rules->end;
        frame->base = TIM_DWARF_UNKNOWN;
    }
}

void tim_frame_start(struct tim_frame_cursor *cursor, const struct tim_unwind_entry *entry)
{
    *cursor = (struct tim_frame_cursor){ .entry = *entry,
                                         .next_address = entry->address,
                                         .frame.base = TIM_DWARF_UNKNOWN };
    while (cursor->entry.common_rules.at < cursor->entry.common_rules.end)
        follow_rule(cursor, &cursor->entry.common_rules);
}

void tim_frame_advance(struct tim_frame_cursor *cursor, uint64_t address)
{
    while (cursor->next_address <= address && cursor->entry.rules.at < cursor->entry.rules.end)
        follow_rule(cursor, &cursor->entry.rules);
}

bool tim_unwind_starts_as_called(const struct tim_unwind_entry *entry)
{
    struct tim_frame_cursor cursor;
    tim_frame_start(&cursor, entry);
    tim_frame_advance(&cursor, entry->address);
    return cursor.frame.base == TIM_DWARF_RSP && cursor.frame.offset == 8 &&
           !cursor.has_saved_registers && !entry->is_signal_frame;
}
