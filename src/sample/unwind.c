#include "sample/unwind.h"

#include "base/hash.h"
#include "os/cpu.h"
#include "sample/frame_rules.h"

#define BIT(number) (UINT32_C(1) << (number))
#define LARGEST_GUESSED_FRAME ((uintptr_t) 1 << 20)

static const unsigned char preserved[] = { TIM_DWARF_PRESERVED };

static TIM_UNCHECKED bool read_word(struct tim_unwinder *unwinder, uintptr_t address,
                                    uintptr_t *word)
{
    if (address % sizeof *word)
        return false;
    if (unwinder->copy) {
        size_t offset = address - unwinder->copy_start;
        if (offset >= unwinder->copy_size || unwinder->copy_size - offset < sizeof *word)
            return false;
        address = (uintptr_t) unwinder->copy + offset;
    } else if (!tim_memory_is_readable(&unwinder->search.probe, address, sizeof *word)) {
        return false;
    }
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the probe refuses it */
    *word = *(const volatile uintptr_t *) address;
    return true;
}

static bool read_register(const struct tim_unwinder *unwinder, uint64_t number, uintptr_t *value)
{
    if (number >= TIM_DWARF_REGISTERS || !(unwinder->known & BIT(number)))
        return false;
    *value = unwinder->values[number];
    return true;
}

/* DWARF 5, section 7.7.1: those that compilers, linkers and libc use in unwind tables. */
enum operation {
    OP_DEREF = 0x06,
    OP_CONST1U = 0x08,
    OP_CONST8S = 0x0f,
    OP_DROP = 0x13,
    OP_AND = 0x1a,
    OP_MINUS = 0x1c,
    OP_MUL = 0x1e,
    OP_PLUS = 0x22,
    OP_PLUS_UCONST = 0x23,
    OP_SHL = 0x24,
    OP_GE = 0x2a,
    OP_LIT0 = 0x30,
    OP_BREG0 = 0x70,
};

static bool combine(unsigned operation, uintptr_t *left, uintptr_t right)
{
    switch (operation) {
    case OP_DROP:
        return true;
    case OP_AND:
        *left &= right;
        return true;
    case OP_MINUS:
        *left -= right;
        return true;
    case OP_MUL:
        *left *= right;
        return true;
    case OP_PLUS:
        *left += right;
        return true;
    case OP_SHL:
        *left <<= right % (8 * sizeof *left);
        return true;
    case OP_GE:
        *left = (intptr_t) *left >= (intptr_t) right;
        return true;
    default:
        return false;
    }
}

/* `value` is on the stack at first. The expression's bytes have been found readable. */
static bool evaluate(struct tim_unwinder *unwinder, uintptr_t expression, uintptr_t *value)
{
    struct tim_dwarf_reader reader = { (const void *) expression, (const void *) (expression + 10),
                                       false };
    uint64_t size = tim_dwarf_varying(&reader, false);
    reader.end = reader.at + size;
    uintptr_t stack[8] = { 0, *value };
    uintptr_t *top = stack + 1;
    bool is_sound = true;
    while (is_sound && reader.at < reader.end && top > stack && top + 1 < stack + 8) {
        unsigned operation = (unsigned) tim_dwarf_fixed(&reader, 1, false);
        if (operation - OP_LIT0 < 32) {
            *++top = operation - OP_LIT0;
        } else if (operation - OP_BREG0 < 32) {
            is_sound = read_register(unwinder, operation - OP_BREG0, ++top);
            *top += tim_dwarf_varying(&reader, true);
        } else if (operation >= OP_CONST1U && operation <= OP_CONST8S) {
            *++top = tim_dwarf_fixed(&reader, 1U << (operation - OP_CONST1U) / 2, operation % 2);
        } else if (operation == OP_PLUS_UCONST) {
            *top += tim_dwarf_varying(&reader, false);
        } else if (operation == OP_DEREF) {
            is_sound = read_word(unwinder, *top, top);
        } else {
            top--;
            is_sound = combine(operation, top, top[1]);
        }
    }
    *value = *top;
    return is_sound && reader.at == reader.end && !reader.failed;
}

/* Nearly every frame is a register plus an offset, with its saved registers below. Such rules are
 * kept, since finding them again costs several cache misses. Any thread may overwrite an entry at
 * any time, so its key is stored mixed with its contents. */
struct plain_rules {
    int32_t frame_offset;
    int8_t frame_register;
    int8_t words[11]; /* of each preserved register from the frame; 0 if it is unchanged */
};

static uint64_t remembered[4096][4];

static uint64_t key_of(const struct tim_unwinder *unwinder)
{
    return tim_hash_pair(unwinder->address, (uintptr_t) unwinder->module);
}

static bool recall(const struct tim_unwinder *unwinder, struct tim_frame_rules *rules)
{
    uint64_t key = key_of(unwinder);
    uint64_t *entry = remembered[key % TIM_COUNT_OF(remembered)];
    uint64_t words[2] = { TIM_LOAD(entry[0]), TIM_LOAD(entry[1]) };
    if (TIM_LOAD(entry[2]) != (key ^ tim_hash_pair(words[0], words[1])))
        return false;
    struct plain_rules plain;
    memcpy(&plain, words, sizeof plain);
    *rules = (struct tim_frame_rules){ .frame = { plain.frame_offset, TIM_RULE_IS_OFFSET },
                                       .frame_register = (uint32_t) plain.frame_register };
    for (size_t i = 0; i < sizeof preserved; i++)
        if (plain.words[i])
            rules->registers[preserved[i]] =
                (struct tim_rule){ plain.words[i] * (int) sizeof(uintptr_t), TIM_RULE_AT_OFFSET };
    return true;
}

static void remember(const struct tim_unwinder *unwinder, const struct tim_frame_rules *rules)
{
    struct plain_rules plain = { rules->frame.number, (int8_t) rules->frame_register, { 0 } };
    int changed = 0;
    for (int i = 0; i < TIM_DWARF_REGISTERS; i++)
        changed += rules->registers[i].kind != TIM_RULE_SAME;
    for (size_t i = 0; i < sizeof preserved; i++) {
        struct tim_rule rule = rules->registers[preserved[i]];
        if (rule.kind == TIM_RULE_AT_OFFSET)
            plain.words[i] = (int8_t) (rule.number / (int) sizeof(uintptr_t));
        changed -= plain.words[i] && plain.words[i] * (int) sizeof(uintptr_t) == rule.number;
    }
    if (changed || rules->frame.kind != TIM_RULE_IS_OFFSET)
        return;
    uint64_t key = key_of(unwinder);
    uint64_t *entry = remembered[key % TIM_COUNT_OF(remembered)];
    uint64_t words[2];
    memcpy(words, &plain, sizeof words);
    TIM_STORE(entry[0], words[0]);
    TIM_STORE(entry[1], words[1]);
    TIM_STORE(entry[2], key ^ tim_hash_pair(words[0], words[1]));
}

static bool is_return_address(struct tim_unwinder *unwinder, uintptr_t address)
{
    unsigned char before[8];
    return tim_module_at(&unwinder->search, address) &&
           tim_memory_copy(before, address - sizeof before, sizeof before) == sizeof before &&
           tim_cpu_follows_call(before);
}

/* The frame pointer lies above what the function's entry reserves, just below a return address. */
static void infer_frame_pointer(struct tim_unwinder *unwinder)
{
    struct tim_frame_description found;
    unsigned char entry[64] = { 0 };
    if (!tim_frame_rules_find(unwinder->module, &unwinder->search.probe, unwinder->address, &found))
        return;
    tim_memory_copy(entry, found.function,
                    TIM_MIN(sizeof entry, unwinder->address - found.function));
    int32_t lowest = -2 * (int32_t) sizeof(uintptr_t);
    for (int i = 0; i < TIM_DWARF_REGISTERS; i++)
        if (found.rules.registers[i].kind == TIM_RULE_AT_OFFSET)
            lowest = TIM_MIN(lowest, found.rules.registers[i].number);
    uintptr_t at = unwinder->values[TIM_DWARF_STACK] + tim_cpu_local_bytes(entry) - lowest -
                   2 * sizeof(uintptr_t);
    uintptr_t word;
    for (at = TIM_ROUND_UP(at, 16); read_word(unwinder, at + sizeof word, &word); at += 16) {
        if (word - unwinder->copy_start > unwinder->copy_size && word >> 16 &&
            is_return_address(unwinder, word)) {
            unwinder->values[TIM_DWARF_FRAME] = at;
            unwinder->known |= BIT(TIM_DWARF_FRAME);
            return;
        }
    }
}

static bool find_frame(struct tim_unwinder *unwinder, const struct tim_frame_description *found,
                       uintptr_t *frame)
{
    const struct tim_frame_rules *rules = &found->rules;
    *frame = 0;
    if (rules->frame.kind == TIM_RULE_IS_EXPRESSION)
        return evaluate(unwinder, found->origin + rules->frame.number, frame);
    if (rules->frame_register == TIM_DWARF_FRAME && !(unwinder->known & BIT(TIM_DWARF_FRAME)) &&
        unwinder->copy && !TIM_HAS_LINK_REGISTER)
        infer_frame_pointer(unwinder);
    /* After a guessed frame. The frame pointer points to where it was saved. */
    if (TIM_HAS_LINK_REGISTER && !(unwinder->known & BIT(TIM_DWARF_STACK))) {
        struct tim_rule saved = rules->registers[TIM_DWARF_FRAME];
        *frame = unwinder->values[TIM_DWARF_FRAME] - saved.number;
        return saved.kind == TIM_RULE_AT_OFFSET && unwinder->known & BIT(TIM_DWARF_FRAME);
    }
    bool is_known = read_register(unwinder, rules->frame_register, frame);
    *frame += rules->frame.number;
    return is_known;
}

static bool apply_rule(struct tim_unwinder *unwinder, const struct tim_frame_description *found,
                       int number, uintptr_t *value)
{
    struct tim_rule rule = found->rules.registers[number];
    switch (rule.kind) {
    case TIM_RULE_SAME:
        return number == TIM_DWARF_STACK || read_register(unwinder, number, value);
    case TIM_RULE_AT_OFFSET:
        return read_word(unwinder, *value + rule.number, value);
    case TIM_RULE_IS_OFFSET:
        *value += rule.number;
        return true;
    case TIM_RULE_IN_REGISTER:
        return read_register(unwinder, rule.number, value);
    case TIM_RULE_AT_EXPRESSION:
        return evaluate(unwinder, found->origin + rule.number, value) &&
               read_word(unwinder, *value, value);
    case TIM_RULE_IS_EXPRESSION:
        return evaluate(unwinder, found->origin + rule.number, value);
    default:
        return false;
    }
}

/* For code without tables, as just-in-time compilers make. */
static bool assume_frame_pointer(struct tim_unwinder *unwinder, struct tim_frame_rules *rules)
{
    enum {
        WORD = sizeof(uintptr_t)
    };
    uintptr_t frame;
    *rules = (struct tim_frame_rules){ .frame = { 2 * WORD, TIM_RULE_IS_OFFSET },
                                       .frame_register = TIM_DWARF_FRAME };
    rules->registers[TIM_DWARF_FRAME] = (struct tim_rule){ -2 * WORD, TIM_RULE_AT_OFFSET };
    rules->registers[TIM_DWARF_RETURN] = (struct tim_rule){ -WORD, TIM_RULE_AT_OFFSET };
    if (TIM_HAS_LINK_REGISTER) /* the two may be saved anywhere in the frame */
        rules->registers[TIM_DWARF_STACK].kind = TIM_RULE_UNDEFINED;
    uintptr_t caller;
    unsigned char before[8];
    return read_register(unwinder, TIM_DWARF_FRAME, &frame) &&
           frame - unwinder->values[TIM_DWARF_STACK] < LARGEST_GUESSED_FRAME &&
           read_word(unwinder, frame + WORD, &caller) &&
           tim_memory_copy(before, tim_cpu_plain_address(caller) - sizeof before, sizeof before) ==
               sizeof before &&
           tim_cpu_follows_call(before);
}

static bool recognize_code(const struct tim_unwinder *unwinder, struct tim_frame_description *found)
{
    uint32_t code[4] = { 0 };
    tim_memory_copy(code, TIM_ROUND_UP(unwinder->address, sizeof *code), sizeof code);
    found->rules =
        (struct tim_frame_rules){ .frame = { tim_cpu_signal_registers(code), TIM_RULE_IS_OFFSET },
                                  .frame_register = TIM_DWARF_STACK };
    found->is_signal_frame = found->rules.frame.number != 0;
    for (int i = 0; found->is_signal_frame && i < TIM_DWARF_REGISTERS; i++)
        found->rules.registers[i] =
            (struct tim_rule){ i * (int) sizeof(uintptr_t), TIM_RULE_AT_OFFSET };
    return found->is_signal_frame || (unwinder->is_interrupted && tim_cpu_is_in_stub(code));
}

static bool describe_frame(struct tim_unwinder *unwinder, struct tim_frame_description *found)
{
    found->is_signal_frame = false;
    found->origin = 0;
    if (unwinder->module && recall(unwinder, &found->rules))
        return true;
    if (!unwinder->module ||
        !tim_frame_rules_find(unwinder->module, &unwinder->search.probe, unwinder->address, found))
        return (TIM_HAS_LINK_REGISTER && recognize_code(unwinder, found)) ||
               assume_frame_pointer(unwinder, &found->rules);
    if (!found->is_signal_frame)
        remember(unwinder, &found->rules);
    /* The tables that some kernels have for that code leave out most registers. */
    return !TIM_HAS_LINK_REGISTER || !found->is_signal_frame || recognize_code(unwinder, found);
}

static bool step_out(struct tim_unwinder *unwinder)
{
    struct tim_frame_description found;
    uintptr_t frame;
    if (!describe_frame(unwinder, &found))
        return false;
    unwinder->is_complete = found.rules.registers[TIM_DWARF_RETURN].kind == TIM_RULE_UNDEFINED;
    if (unwinder->is_complete || !find_frame(unwinder, &found, &frame))
        return false;
    uintptr_t values[TIM_DWARF_REGISTERS];
    uint32_t known = 0;
    for (int i = 0; i < TIM_DWARF_REGISTERS; i++) {
        values[i] = frame;
        known |= apply_rule(unwinder, &found, i, &values[i]) ? BIT(i) : 0;
    }
    if (!(known & BIT(TIM_DWARF_RETURN)) ||
        (found.rules.registers[TIM_DWARF_RETURN].kind == TIM_RULE_SAME &&
         !(TIM_HAS_LINK_REGISTER && unwinder->is_interrupted)) ||
        (values[TIM_DWARF_STACK] < unwinder->values[TIM_DWARF_STACK] && !found.is_signal_frame))
        return false;
    uintptr_t next = tim_cpu_plain_address(values[TIM_DWARF_RETURN]);
    if (TIM_HAS_LINK_REGISTER && found.is_signal_frame &&
        !read_word(unwinder, frame + sizeof values, &next))
        return false;
    memcpy(unwinder->values, values, sizeof values);
    unwinder->is_interrupted = found.is_signal_frame;
    unwinder->known = known;
    unwinder->is_complete = next == 0;
    /* A return address may belong to the next function, if the call never returns. */
    unwinder->address = next - !found.is_signal_frame;
    return !unwinder->is_complete;
}

void tim_unwind_from_context(struct tim_unwinder *unwinder, const void *context)
{
    *unwinder = (struct tim_unwinder){ .known = UINT32_MAX, .is_interrupted = true };
    unwinder->address = tim_cpu_read_context(context, unwinder->values);
}

void tim_unwind_from_copy(struct tim_unwinder *unwinder, uintptr_t instruction, uintptr_t stack,
                          const void *copy, size_t size)
{
    *unwinder = (struct tim_unwinder){ .address = instruction,
                                       .known = BIT(TIM_DWARF_STACK) | BIT(TIM_DWARF_RETURN),
                                       .copy = copy,
                                       .copy_start = stack,
                                       .copy_size = size };
    unwinder->values[TIM_DWARF_STACK] = stack;
    unwinder->values[TIM_DWARF_RETURN] = instruction;
}

bool tim_unwind_next(struct tim_unwinder *unwinder)
{
    if (!TIM_CAN_UNWIND || (unwinder->has_begun && !step_out(unwinder)))
        return false;
    unwinder->has_begun = true;
    unwinder->module = tim_module_at(&unwinder->search, unwinder->address);
    return true;
}
