/* The formats are those of the Linux Standard Base (Exception Frames) and of DWARF 5, 6.4. */
#include "preload/stack/cfi.h"

#include "format/varint.h"
#include "preload/stack/modules.h"

#include <string.h>

enum { RBP = 6, RSP = 7, RETURN_ADDRESS = 16, MAX_REMEMBERED = 8 };
enum { OP_DEREF = 0x06, OP_BREG_RBP = 0x70 + RBP };
enum { PE_UDATA4 = 0x03, PE_PCREL_SDATA4 = 0x1b, PE_DATAREL_SDATA4 = 0x3b };

enum instruction {
    CFA_NOP = 0x00,
    CFA_ADVANCE_LOC1 = 0x02,
    CFA_ADVANCE_LOC2 = 0x03,
    CFA_ADVANCE_LOC4 = 0x04,
    CFA_OFFSET_EXTENDED = 0x05,
    CFA_RESTORE_EXTENDED = 0x06,
    CFA_UNDEFINED = 0x07,
    CFA_SAME_VALUE = 0x08,
    CFA_REGISTER = 0x09,
    CFA_REMEMBER_STATE = 0x0a,
    CFA_RESTORE_STATE = 0x0b,
    CFA_DEF_CFA = 0x0c,
    CFA_DEF_CFA_REGISTER = 0x0d,
    CFA_DEF_CFA_OFFSET = 0x0e,
    CFA_DEF_CFA_EXPRESSION = 0x0f,
    CFA_EXPRESSION = 0x10,
    CFA_OFFSET_EXTENDED_SF = 0x11,
    CFA_GNU_ARGS_SIZE = 0x2e,
    /* These three hold an operand in their low six bits. */
    CFA_ADVANCE_LOC = 0x40,
    CFA_OFFSET = 0x80,
    CFA_RESTORE = 0xc0,
};

/* Where a register of the caller is. */
struct register_rule {
    enum { UNCHANGED, UNDEFINED, FROM_CFA, AT_RBP, ELSEWHERE } kind;
    int64_t offset;
};

struct row {
    enum frame_shape shape;
    int64_t cfa_offset;
    struct register_rule registers[3]; /* rbp, rsp and the return address; see rule_for() */
};

struct machine {
    uintptr_t location, target;
    uint64_t code_factor;
    int64_t data_factor;
    struct row row, initial, remembered[MAX_REMEMBERED];
    unsigned depth;
    struct register_rule ignored;
    struct function_layout layout;
    bool is_done;
};

static uint32_t get_fixed(struct cursor *in, size_t size) {
    uint32_t value = 0;
    if ((size_t)(in->end - in->at) < size) {
        in->bad = true;
        return 0;
    }
    memcpy(&value, in->at, size);
    in->at += size;
    return value;
}

static int64_t get_signed(struct cursor *in) {
    const uint8_t *start = in->at;
    uint64_t value = varint_get(in);
    size_t bits = 7 * (size_t)(in->at - start);
    if (!in->bad && bits < 64 && (in->at[-1] & 0x40)) value |= UINT64_MAX << bits;
    return (int64_t)value;
}

static struct cursor get_block(struct cursor *in) {
    uint64_t size = varint_get(in);
    if (size > (uint64_t)(in->end - in->at)) {
        in->bad = true;
        size = 0;
    }
    in->at += size;
    return cursor_over(in->at - size, size);
}

static struct register_rule *rule_for(struct machine *machine, struct row *row, uint64_t number) {
    if (number == RBP) return &row->registers[0];
    if (number == RSP) return &row->registers[1];
    return number == RETURN_ADDRESS ? &row->registers[2] : &machine->ignored;
}

static enum frame_shape shape_on(uint64_t number) {
    if (number == RSP) return SHAPE_FIXED;
    return number == RBP ? SHAPE_POINTER : SHAPE_OTHER;
}

/* GCC describes a realigned frame with exactly these two expressions. */
static void define_cfa_by(struct row *row, struct cursor expression) {
    bool on_rbp = get_fixed(&expression, 1) == OP_BREG_RBP;
    row->cfa_offset = get_signed(&expression);
    bool loads = get_fixed(&expression, 1) == OP_DEREF && expression.at == expression.end;
    row->shape = on_rbp && loads ? SHAPE_REALIGNED : SHAPE_OTHER;
}

static struct register_rule rule_by_expression(struct cursor expression) {
    bool at_rbp = expression.end - expression.at == 2 && expression.at[0] == OP_BREG_RBP &&
                  expression.at[1] == 0;
    return (struct register_rule){at_rbp ? AT_RBP : ELSEWHERE, 0};
}

static void move_register(struct machine *machine, struct cursor *in, unsigned instruction,
                          uint64_t number) {
    struct register_rule *rule = rule_for(machine, &machine->row, number);
    switch (instruction) {
    case CFA_OFFSET_EXTENDED:
        *rule = (struct register_rule){FROM_CFA, (int64_t)varint_get(in) * machine->data_factor};
        /* Below the return address and rbp itself. */
        if (-rule->offset - 16 > machine->layout.pushed_bytes)
            machine->layout.pushed_bytes = (uint32_t)(-rule->offset - 16);
        break;
    case CFA_OFFSET_EXTENDED_SF:
        *rule = (struct register_rule){FROM_CFA, get_signed(in) * machine->data_factor};
        break;
    case CFA_RESTORE_EXTENDED: *rule = *rule_for(machine, &machine->initial, number); break;
    case CFA_UNDEFINED: rule->kind = UNDEFINED; break;
    case CFA_SAME_VALUE: rule->kind = UNCHANGED; break;
    case CFA_REGISTER: *rule = (struct register_rule){ELSEWHERE, (int64_t)varint_get(in)}; break;
    case CFA_EXPRESSION: *rule = rule_by_expression(get_block(in)); break;
    default: in->bad = true;
    }
}

static void execute_one(struct machine *machine, struct cursor *in) {
    struct row *row = &machine->row;
    unsigned byte = get_fixed(in, 1), operand = byte & 0x3f;
    switch (byte & 0xc0 ? byte & 0xc0 : byte) {
    case CFA_NOP: break;
    case CFA_GNU_ARGS_SIZE: varint_get(in); break;
    case CFA_ADVANCE_LOC: machine->location += operand * machine->code_factor; break;
    case CFA_ADVANCE_LOC1:
    case CFA_ADVANCE_LOC2:
    case CFA_ADVANCE_LOC4:
        machine->location += get_fixed(in, 1U << (byte - CFA_ADVANCE_LOC1)) * machine->code_factor;
        break;
    case CFA_OFFSET: move_register(machine, in, CFA_OFFSET_EXTENDED, operand); break;
    case CFA_RESTORE: move_register(machine, in, CFA_RESTORE_EXTENDED, operand); break;
    case CFA_REMEMBER_STATE:
        if (machine->depth == MAX_REMEMBERED) in->bad = true;
        if (!in->bad) machine->remembered[machine->depth++] = *row;
        break;
    case CFA_RESTORE_STATE:
        if (machine->depth == 0) in->bad = true;
        if (!in->bad) *row = machine->remembered[--machine->depth];
        break;
    case CFA_DEF_CFA:
        row->shape = shape_on(varint_get(in));
        row->cfa_offset = (int64_t)varint_get(in);
        break;
    case CFA_DEF_CFA_REGISTER:
        in->bad |= row->shape == SHAPE_REALIGNED;
        row->shape = shape_on(varint_get(in));
        if (row->shape == SHAPE_POINTER) machine->layout.prologue = machine->location;
        break;
    case CFA_DEF_CFA_OFFSET:
        in->bad |= row->shape == SHAPE_REALIGNED;
        row->cfa_offset = (int64_t)varint_get(in);
        break;
    case CFA_DEF_CFA_EXPRESSION: define_cfa_by(row, get_block(in)); break;
    default: move_register(machine, in, byte, varint_get(in));
    }
}

static bool execute(struct machine *machine, struct cursor in) {
    while (!in.bad && in.at < in.end && machine->location <= machine->target)
        execute_one(machine, &in);
    return !in.bad;
}

/* The body of the CIE or FDE at `start`; empty for the 64-bit form, which no linker emits. */
static struct cursor entry_at(const uint8_t *start) {
    uint32_t length;
    memcpy(&length, start, sizeof length);
    return cursor_over(start + sizeof length, length == UINT32_MAX ? 0 : length);
}

/* Accepts the augmentations of ordinary functions: "zR", "zPR" and "zPLR". A signal frame's has an
 * "S". The encoding of addresses, for the R, is then the last byte of the data. */
static bool execute_cie(struct machine *machine, struct cursor in) {
    if (get_fixed(&in, 4) != 0 || get_fixed(&in, 1) != 1) return false;
    const char *augmentation = (const char *)in.at;
    if (strcmp(augmentation, "zR") != 0 && strcmp(augmentation, "zPR") != 0 &&
        strcmp(augmentation, "zPLR") != 0)
        return false;
    in.at += strlen(augmentation) + 1;
    machine->code_factor = varint_get(&in);
    machine->data_factor = get_signed(&in);
    if (get_fixed(&in, 1) != RETURN_ADDRESS) return false;
    struct cursor data = get_block(&in);
    if (data.at == data.end || data.end[-1] != PE_PCREL_SDATA4) return false;
    bool done = execute(machine, in);
    machine->initial = machine->row;
    return done;
}

static bool execute_fde(struct machine *machine, struct cursor in) {
    const uint8_t *start = in.at;
    uint32_t cie_distance = get_fixed(&in, 4);
    machine->location = (uintptr_t)in.at;
    machine->location += (int32_t)get_fixed(&in, 4);
    machine->layout.start = machine->layout.prologue = machine->location;
    uint32_t size = get_fixed(&in, 4);
    get_block(&in);
    return !in.bad && machine->target - machine->location < size &&
           execute_cie(machine, entry_at(start - cie_distance)) && execute(machine, in);
}

/* Searches the sorted table of .eh_frame_hdr. */
static const uint8_t *find_fde(const uint8_t *header, uintptr_t address) {
    static const uint8_t usual[] = {1, PE_PCREL_SDATA4, PE_UDATA4, PE_DATAREL_SDATA4};
    if (memcmp(header, usual, sizeof usual) != 0) return NULL;
    const struct { int32_t function, fde; } *table = (const void *)(header + 12);
    uint32_t low = 0, high;
    memcpy(&high, header + 8, sizeof high);
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if ((uintptr_t)header + table[middle].function <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? header + table[low - 1].fde : NULL;
}

static struct frame_rule frame_rule_of(const struct row *row) {
    const struct register_rule *rbp = &row->registers[0], *rsp = &row->registers[1];
    const struct register_rule *address = &row->registers[2];
    if (address->kind == UNDEFINED) return (struct frame_rule){.shape = SHAPE_OUTERMOST};

    bool saved = rbp->kind == FROM_CFA && rbp->offset < 0 && rbp->offset >= INT16_MIN;
    bool rbp_known =
        row->shape == SHAPE_REALIGNED ? rbp->kind == AT_RBP : saved || rbp->kind == UNCHANGED;
    if (address->kind != FROM_CFA || address->offset != -8 || rsp->kind != UNCHANGED ||
        !rbp_known || row->cfa_offset != (int32_t)row->cfa_offset)
        return (struct frame_rule){.shape = SHAPE_OTHER};
    return (struct frame_rule){(int32_t)row->cfa_offset, (int16_t)(saved ? rbp->offset : 0),
                               (uint8_t)row->shape};
}

static void execute_table(const uint8_t *header, void *context) {
    struct machine *machine = context;
    const uint8_t *fde = find_fde(header, machine->target);
    machine->is_done = fde && execute_fde(machine, entry_at(fde));
}

struct frame_rule cfi_rule_and_layout(uintptr_t return_address, struct function_layout *layout) {
    /* A call that never returns can be the last instruction of its function. */
    struct machine machine = {.target = return_address - 1};
    modules_read_unwind_table(machine.target, execute_table, &machine);
    *layout = machine.layout;
    return machine.is_done ? frame_rule_of(&machine.row)
                           : (struct frame_rule){.shape = SHAPE_OTHER};
}

struct frame_rule cfi_rule(uintptr_t return_address) {
    struct function_layout unused;
    return cfi_rule_and_layout(return_address, &unused);
}
