#include "preload/stack/stack.h"

#include "format/hash.h"
#include "preload/definitions.h"
#include "preload/python/python.h"
#include "preload/stack/modules.h"
#include "preload/stack/unwinder.h"
#include "preload/stack/walk.h"

#include <stdlib.h>

enum {
    /* Beyond CLPROF_STACK_DEPTH: the loader's frames, which are dropped, and one to show a cut. */
    SPARE_FRAMES = 4,
    /* Recursion can make stacks without end. Past this, new ones keep their innermost frames. */
    STACKS_MAX_BYTES = 6 << 20,
    SHORT_STACK_FRAMES = 4,
};

struct walker {
    bool started;
    uint32_t epoch;
    struct walk walk;
    struct stack *wanted; /* the stack being looked up */
};

static struct intern_table stacks;
static _Atomic size_t stacks_bytes;

bool stack_frame_at(uintptr_t address, struct frame *frame) {
    struct module module = {0};
    modules_find(address - 1, &module);
    *frame = (struct frame){module.id, module.id ? address - module.load_bias : address};
    return !module.hidden;
}

uint32_t stack_define(const struct frame *frames, size_t count, bool cut) {
    if (count > tracer.settings.stack_depth) {
        count = tracer.settings.stack_depth;
        cut = true;
    }
    uint8_t *bytes = malloc(count * 2 * VARINT_MAX_SIZE + 1), *out = bytes;
    if (!bytes) {
        tracer_lose();
        return 0;
    }
    for (size_t i = 0; i < count; i++)
        out = varint_put(varint_put(out, frames[i].module), frames[i].value);
    struct record record = {.kind = RECORD_STACK,
                            .stack = {.cut = cut, .frames = {bytes, (size_t)(out - bytes)}}};
    uint32_t id = define(&record);
    free(bytes);
    return id;
}

static uint32_t define_native(const struct stack *stack) {
    struct frame *frames = calloc(stack->count, sizeof *frames);
    if (!frames) {
        tracer_lose();
        return 0;
    }
    size_t count = 0;
    for (size_t i = 0; i < stack->count; i++)
        count += stack_frame_at(stack->addresses[i], &frames[count]);
    uint32_t id = stack_define(frames, count, stack->cut);
    free(frames);
    return id;
}

static struct intern_key key_of(const struct stack *stack) {
    /* The products do not wait for each other, as those of hash_word() would. */
    uint64_t hash = 0;
    for (size_t i = 0; i < stack->count; i++)
        hash = (hash << 7 | hash >> 57) + stack->addresses[i] * 0x9e3779b97f4a7c15U;
    size_t offset = offsetof(struct stack, count);
    size_t end = offsetof(struct stack, addresses) + stack->count * sizeof *stack->addresses;
    return (struct intern_key){&stack->count, end - offset, offset,
                               (uint32_t)hash_word(hash, stack->cut)};
}

static struct stack *add(const struct intern_key *key) {
    lock_take(&tracer.tables);
    struct stack *stack = intern_find(&stacks, key);
    if (!stack && (stack = intern_new(key))) {
        stacks_bytes += key->offset + key->size;
        intern_publish(&stacks, &stack->entry);
    }
    lock_drop(&tracer.tables);
    return stack;
}

static struct stack *intern(struct stack *wanted, uint32_t epoch) {
    struct intern_key key = key_of(wanted);
    struct stack *stack = intern_find(&stacks, &key);
    if (!stack && stacks_bytes > STACKS_MAX_BYTES && wanted->count > SHORT_STACK_FRAMES) {
        wanted->count = SHORT_STACK_FRAMES;
        wanted->cut = true;
        key = key_of(wanted);
        stack = intern_find(&stacks, &key);
    }
    if (!stack && !(stack = add(&key))) return NULL;
    if (stack->epoch != epoch || !stack->id) {
        stack->id = define_native(stack);
        stack->epoch = epoch;
    }
    return stack;
}

static size_t frame_limit(void) {
    return tracer.settings.stack_depth + SPARE_FRAMES;
}

static struct walker *walker_new(void) {
    size_t addresses = frame_limit() + UNWINDER_OWN_FRAMES;
    struct walker *walker =
        calloc(1, sizeof *walker + sizeof(struct stack) + addresses * sizeof(uintptr_t));
    if (walker) walker->wanted = (struct stack *)(walker + 1);
    return walker;
}

__attribute__((noinline)) static struct stack *unwind(struct thread *thread,
                                                      const struct caller *caller, uint32_t epoch) {
    if (!thread->walker && !(thread->walker = walker_new())) return NULL;
    struct walker *walker = thread->walker;
    if (!walker->started && !tracer.settings.libunwind_only) walk_start(&walker->walk);
    if (walker->epoch != epoch) walk_forget(&walker->walk);
    walker->started = true;
    walker->epoch = epoch;

    struct stack *wanted = walker->wanted;
    size_t walked = walk_run(&walker->walk, caller, wanted->addresses, frame_limit());
    wanted->count =
        walked ? walked : unwinder_run(wanted->addresses, frame_limit(), caller->address);
    wanted->cut = wanted->count == frame_limit();
    struct stack *stack = intern(wanted, epoch);
    if (walked) walk_memo(&walker->walk, caller)->stack = stack;
    return stack;
}

uint32_t stack_capture(struct thread *thread, const struct caller *caller) {
    if (!tracer.settings.stack_depth) return 0;
    uint32_t epoch = modules_epoch();
    struct walker *walker = thread->walker;
    struct stack *stack = NULL;
    if (walker && walker->epoch == epoch) {
        const struct memo *memo = walk_memo(&walker->walk, caller);
        if (memo_holds(memo, caller)) stack = memo->stack;
    }
    if (!stack && !(stack = unwind(thread, caller, epoch))) {
        tracer_lose();
        return 0;
    }
    if (python_present) return python_stack(thread, stack);
    return atomic_load_explicit(&stack->id, memory_order_relaxed);
}

void stack_leave_thread(struct thread *thread) {
    if (thread->walker) thread->walker->started = false;
}
