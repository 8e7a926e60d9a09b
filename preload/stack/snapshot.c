#include "preload/stack/snapshot.h"

#include "format/hash.h"
#include "preload/base/definitions.h"
#include "preload/stack/modules.h"
#include "probe/memory/peek.h"

#include <unistd.h>

enum { WORD = sizeof(uintptr_t), PAGE_BYTES = 4096, PLACES = 8192 };

/* ---- Code. ---- */

/* What is known of a return address. */
struct place {
    uintptr_t address;
    uint32_t epoch;
    bool hidden;
    struct frame frame;
    struct frame_rule rule;
    uintptr_t function;
    uint32_t below_rbp; /* how far rsp is at least below a frame pointer */
    bool follows_call;
    uintptr_t callee; /* of a direct call */
};

static size_t read_own(uintptr_t address, void *out, size_t size) {
    return peek_memory(gettid(), address, out, size);
}

static int32_t int32_at(const uint8_t *bytes) {
    int32_t value;
    memcpy(&value, bytes, sizeof value);
    return value;
}

/* Recognises `call rel32`, and `call r/m64` in each of its lengths. */
static void read_call(struct place *place) {
    uint8_t code[7], *end = code + sizeof code;
    if (read_own(place->address - sizeof code, code, sizeof code) != sizeof code) return;
    if (end[-5] == 0xe8) place->callee = place->address + int32_at(end - 4);
    place->follows_call = place->callee != 0;
    for (const uint8_t *at = code; at <= end - 2; at++)
        place->follows_call |= at[0] == 0xff && (at[1] & 0x38) == 0x10;
}

/* The operand of the `sub rsp` that follows a prologue's `mov rbp, rsp`, or 0. */
static uint32_t read_frame_size(uintptr_t prologue, uintptr_t end) {
    uint8_t code[64 + 7] = {0};
    size_t size = read_own(prologue, code, MIN(end - prologue, sizeof code - 7));
    for (const uint8_t *at = code; at < code + size; at++) {
        if (memcmp(at, "\x48\x83\xec", 3) == 0) return at[3];
        if (memcmp(at, "\x48\x81\xec", 3) == 0) return (uint32_t)int32_at(at + 3);
        if (memcmp(at, "\x48\x83\xc4\x80", 4) == 0) return 128; /* add rsp, -128 */
    }
    return 0;
}

static struct place place_of(uintptr_t address) {
    static struct place places[PLACES];
    struct place *place = &places[hash_word(0, address) % PLACES];
    uint32_t epoch = modules_epoch();
    if (place->address == address && place->epoch == epoch) return *place;

    struct module module = {0};
    struct function_layout layout = {0};
    *place = (struct place){.address = address, .epoch = epoch, .frame.value = address};
    if (!modules_find_quietly(address - 1, &module)) return *place;
    if (module.id) place->frame = (struct frame){module.id, address - module.load_bias};
    place->hidden = module.hidden;
    place->rule = cfi_rule_and_layout(address, &layout);
    place->function = layout.start;
    if (place->rule.shape == SHAPE_POINTER)
        place->below_rbp = layout.pushed_bytes + read_frame_size(layout.prologue, address);
    read_call(place);
    return *place;
}

/* ---- Unwinding. ---- */

/* The part of the stack that is at hand. */
struct window {
    uintptr_t start;
    size_t size;
    const uint8_t *bytes;
    bool can_move; /* the thread is blocked, so more can be read */
    /* At a frame pointer, from a call that may be of another function. */
    bool may_guess, has_guessed;
};

static bool read_word(struct window *window, uintptr_t address, uintptr_t *word) {
    static uint8_t page[PAGE_BYTES];
    if (window->can_move && address - window->start >= window->size) {
        window->start = address;
        window->size = read_own(address, page, PAGE_BYTES - address % PAGE_BYTES);
        window->bytes = page;
    }
    if (window->size < WORD || address - window->start > window->size - WORD) return false;
    memcpy(word, window->bytes + (address - window->start), WORD);
    return true;
}

/* The kernel does not tell a blocked thread's rbp, so a frame pointer has to be found: it points
 * just below the function's return address. That is where the prologue puts it, give or take
 * alignment and arguments. After alloca() it is further up, among stale ones, so there it must
 * follow a call of this very function. Returns 0 if there is none. */
static uintptr_t find_rbp(struct window *window, const struct place *place, uintptr_t rsp) {
    enum { NEAR_BYTES = 64, FAR_BYTES = 1 << 20, MAX_CODE_BYTES = 1 << 28 };
    uintptr_t first = rsp + place->below_rbp, word;
    for (uintptr_t rbp = first; rbp < first + FAR_BYTES && read_word(window, rbp + WORD, &word);
         rbp += WORD) {
        bool is_near =
            window->may_guess && rbp <= first + NEAR_BYTES && place->rule.shape == SHAPE_POINTER;
        if (!is_near && word - place->function + MAX_CODE_BYTES > 2UL * MAX_CODE_BYTES) continue;
        struct place caller = place_of(word);
        if (caller.callee == place->function) return rbp;
        if (is_near && caller.follows_call) {
            window->has_guessed = true;
            return rbp;
        }
        /* The thread's first frame is the last of the stack. What follows is not ours to read. */
        if (!is_near && caller.rule.shape == SHAPE_OUTERMOST) break;
    }
    return 0;
}

struct registers {
    uintptr_t address, rsp, rbp; /* the last is 0 while it is not known */
};

static bool step(struct window *window, const struct place *place, struct registers *at) {
    struct frame_rule rule = place->rule;
    uintptr_t cfa = at->rsp + rule.cfa_offset;
    if (rule.shape != SHAPE_FIXED) {
        if (rule.shape == SHAPE_OTHER) return false;
        if (!at->rbp && !(at->rbp = find_rbp(window, place, at->rsp))) return false;
        cfa = at->rbp + rule.cfa_offset;
        if (rule.shape == SHAPE_REALIGNED &&
            !(read_word(window, cfa, &cfa) && read_word(window, at->rbp, &at->rbp)))
            return false;
    }
    /* Below rsp, an epilogue has restored it already. */
    uintptr_t rbp_at = cfa + rule.rbp_offset;
    if (rule.rbp_offset && rbp_at >= at->rsp && !read_word(window, rbp_at, &at->rbp)) return false;
    if (cfa <= at->rsp) return false;
    at->rsp = cfa;
    return read_word(window, cfa - WORD, &at->address);
}

static void unwind(const struct sighting *seen, struct window *window,
                   struct sampled_stack *stack) {
    struct registers at = {seen->pc + 1, seen->sp, seen->bp};
    /* A system call may be the last instruction that its function's table covers. */
    if (seen->kind == SEEN_BLOCKED) at.address = seen->pc;
    stack->count = 0;
    stack->in_call = false;
    stack->cut = true;
    while (at.address > 1 && stack->count < SNAPSHOT_MAX_FRAMES) {
        struct place place = place_of(at.address);
        if (stack->count && !place.frame.module && !place.follows_call) return;
        stack->addresses[stack->count] = at.address;
        stack->frames[stack->count++] = place.frame;
        stack->in_call = place.hidden;
        stack->cut = place.rule.shape != SHAPE_OUTERMOST;
        if (stack->in_call || !stack->cut) return;

        /* A PLT entry, or other code that has no table and has not touched the stack. */
        uintptr_t top;
        if (place.rule.shape == SHAPE_OTHER && stack->count == 1 &&
            read_word(window, at.rsp, &top) && place_of(top).follows_call)
            place.rule = (struct frame_rule){.shape = SHAPE_FIXED, .cfa_offset = WORD};
        if (!step(window, &place, &at)) return;
    }
}

/* Memory from alloca() can hold a stale return address just where a true one would be. So a guess
 * that leads nowhere gives way to a search, if that leads to the thread's first frame. */
void snapshot_unwind(const struct sighting *seen, const uint8_t *bytes,
                     struct sampled_stack *stack) {
    static struct sampled_stack searched;
    struct window window = {seen->sp, bytes ? seen->stack_size : 0, bytes, !bytes,
                            .may_guess = true};
    unwind(seen, &window, stack);
    if (!stack->cut || stack->in_call || !window.has_guessed || stack->count == SNAPSHOT_MAX_FRAMES)
        return;
    window.may_guess = false;
    unwind(seen, &window, &searched);
    if (!searched.cut) *stack = searched;
}

/* ---- Numbering. ---- */

/* Stacks form a tree, so that a new one costs the trace only its new frames. Recursion can make it
 * grow without end. Past this size, new stacks keep only their innermost frames. */
enum { TREE_MAX_BYTES = 6 << 20, SHORT_STACK_FRAMES = 2 };

struct node {
    struct interned entry;
    uint32_t id;
    struct node_key {
        uint64_t value;
        uint32_t module, callers;
    } key;
};

static struct intern_table tree;

enum { NO_CALLERS = 0, CUT_CALLERS = UINT32_MAX };

static uint32_t node_id(uint32_t callers, struct frame frame, bool may_add) {
    struct node_key wanted = {frame.value, frame.module, callers};
    struct intern_key key = {&wanted, sizeof wanted, offsetof(struct node, key),
                             (uint32_t)hash_bytes(0, &wanted, sizeof wanted)};
    const struct node *node = intern_find(&tree, &key);
    if (node || !may_add) return node ? node->id : 0;
    uint8_t bytes[2 * VARINT_MAX_SIZE];
    uint8_t *end = varint_put(varint_put(bytes, frame.module), frame.value);
    bool cut = callers == CUT_CALLERS;
    uint32_t id = define(&(struct record){.kind = RECORD_STACK,
                                          .stack = {.cut = cut,
                                                    .frames = {bytes, (size_t)(end - bytes)},
                                                    .callers = cut ? 0 : callers}});
    if (id) intern_add(&tree, &key, &(struct node){.id = id});
    return id;
}

static uint32_t path_id(const struct sampled_stack *stack, size_t depth, bool may_add) {
    uint32_t id = stack->cut || stack->count > depth ? CUT_CALLERS : NO_CALLERS;
    for (size_t i = MIN(stack->count, depth); i--;)
        if (!(id = node_id(id, stack->frames[i], may_add))) break;
    return id == CUT_CALLERS ? 0 : id;
}

uint32_t snapshot_define(const struct sampled_stack *stack) {
    size_t depth = tracer.settings.stack_depth;
    return path_id(stack, depth, tree.size_bytes < TREE_MAX_BYTES)
               ?: path_id(stack, MIN(depth, SHORT_STACK_FRAMES), true);
}
