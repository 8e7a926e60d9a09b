/* Puts Python's frames into the stacks of a process that runs CPython. */
#include "preload/python/python.h"

#include "preload/base/backend.h"
#include "preload/base/definitions.h"
#include "preload/python/interpreter.h"
#include "preload/stack/stack.h"
#include "probe/python/cache.h"

#include <stdlib.h>
#include <unistd.h>

/* Recursion can make stacks without end. Past this many frames in all, stacks that are new to a
 * thread keep only their innermost Python frames. */
enum { MAX_DEFINED_FRAMES = 1 << 20, SHORT_STACK_FRAMES = 8 };

static struct interpreter python; /* constant once the hook is installed */
static _Atomic uint32_t newest_stack, defined_frames;

/* Made for a thread when Python first makes a traced call on it. */
struct python_thread {
    bool finalizes; /* this is the thread that will shut the interpreter down */
    struct peeker peeker;
    struct stack_cache cache;
    struct frame_text text;
    struct frame_position positions[]; /* one more than a stack keeps, to notice a cut */
};

static size_t max_positions(void) {
    return (size_t)tracer.settings.stack_depth + 1;
}

static struct python_thread *state_of(struct stack_state *thread) {
    struct python_thread *state = thread->interpreter;
    if (!state) state = calloc(1, sizeof *state + max_positions() * sizeof *state->positions);
    if (state && state->peeker.tid != thread->tid) {
        state->peeker.tid = thread->tid;
        state->finalizes = python.is_program && thread->tid == getpid();
    }
    return thread->interpreter = state;
}

/* ---- A stack that has not been seen before. ---- */

struct frame_list {
    struct frame *frames;
    size_t count;
};

static void add_native(struct frame_list *list, const struct stack *native, size_t from,
                       size_t to) {
    for (size_t i = from; i < to; i++)
        if (!interpreter_owns(&python, native->addresses[i]) &&
            stack_frame_at(native->addresses[i], &list->frames[list->count]))
            list->count++;
}

uint32_t python_define_frame(void *unused, const struct frame_text *text) {
    (void)unused;
    enum origin origin = frames_origin(text->function, text->file);
    if (origin == ORIGIN_CLPROF) return 0;
    struct script_frame_record frame = {0, string_of(text->function), string_of(text->file),
                                        text->line, origin == ORIGIN_LIBRARY};
    return define(&(struct record){.kind = RECORD_SCRIPT_FRAME, .script_frame = frame});
}

static bool add_scripts(struct frame_list *list, struct python_thread *state,
                        const struct cache_key *key, struct read_set *reads) {
    const struct frame_text *text = &state->text;
    for (size_t i = 0; i < key->count; i++) {
        bool has_begun =
            frames_describe(python.layout, &state->peeker, reads, key->positions[i], &state->text);
        if (state->peeker.failed || (state->peeker.guarded && python.is_finalizing())) return false;
        if (!has_begun || frames_origin(text->function, text->file) == ORIGIN_CLPROF) continue;
        uint32_t id = python_define_frame(NULL, text);
        if (!id) return false;
        list->frames[list->count++] = (struct frame){FRAME_SCRIPT, id};
    }
    return true;
}

/* How many native frames lie below the innermost Python frame. A tail-calling evaluator keeps its
 * own frame above its handler's. A compiler may move rare paths out of the evaluator's range, and
 * unwinding ends at a JIT's code; the interpreter's innermost frame then marks the place. */
static size_t count_below(const uintptr_t *addresses, size_t count) {
    size_t i;
    for (i = 0; i < count; i++)
        if (range_has_call(python.evaluator, addresses[i])) return i;
    for (i = 0; i < count; i++)
        if (interpreter_owns(&python, addresses[i])) break;
    return i;
}

/* Where the frames of a program that embeds Python begin. */
static size_t first_above(const uintptr_t *addresses, size_t count, size_t below) {
    size_t i = count;
    while (i > below && !interpreter_owns(&python, addresses[i - 1])) i--;
    return i;
}

static uint32_t define_counted(const struct frame_list *list, bool cut) {
    uint32_t id = stack_define(list->frames, list->count, cut);
    if (id > newest_stack) { /* ids only grow; a race miscounts one stack */
        newest_stack = id;
        defined_frames += (uint32_t)list->count;
    }
    return id;
}

/* Native frames that lie between Python frames are left out: a native stack that was cut could not
 * place them, and the same Python path would then appear in two forms. */
static uint32_t define_merged(struct python_thread *state, const struct stack *native,
                              const struct cache_key *key, struct read_set *reads) {
    size_t below = count_below(native->addresses, native->count);
    if (below == native->count && native->cut) return key->native; /* no depth is left */
    struct frame_list list = {calloc(native->count + key->count + 1, sizeof *list.frames), 0};
    if (!list.frames) return 0;
    uint32_t id = 0;
    add_native(&list, native, 0, below);
    struct cache_key kept = *key;
    if (defined_frames > MAX_DEFINED_FRAMES && kept.count > SHORT_STACK_FRAMES)
        kept.count = SHORT_STACK_FRAMES;
    if (add_scripts(&list, state, &kept, reads)) {
        bool cut = kept.count < key->count || key->count == max_positions() ||
                   (native->cut && !python.is_program);
        if (!cut && !python.is_program)
            add_native(&list, native, first_above(native->addresses, native->count, below),
                       native->count);
        id = define_counted(&list, cut);
    }
    free(list.frames);
    return id;
}

/* ---- Every call. ---- */

/* Returns 0 if the frames could not be read. Where there are none, as at shutdown, the
 * interpreter's own native frames are still left out. */
static uint32_t find_or_define(struct python_thread *state, const struct stack *native,
                               uintptr_t thread_state) {
    struct peeker *peeker = &state->peeker;
    struct cache_key key = {.native = native->id, .positions = state->positions};
    key.count = (uint32_t)frames_walk(python.layout, peeker, thread_state, state->positions,
                                      max_positions());
    /* The interpreter raises this flag before it frees anything, so what was read before the flag
     * was seen down is sound. */
    if (peeker->failed || (peeker->guarded && python.is_finalizing())) return 0;
    uint32_t id = cache_find(&state->cache, &key, peeker);
    if (id) return id;

    struct read_set reads = {0};
    id = define_merged(state, native, &key, &reads);
    if (id)
        cache_add(&state->cache, &key, &reads, id);
    else
        read_set_free(&reads);
    return id;
}

/* Spares a program that embeds Python the guarded reads when it makes a traced call itself. */
static bool may_come_from_python(const struct stack *native) {
    if (python.is_program || native->cut) return true;
    struct address_range range = python.shares_module ? python.evaluator : python.module;
    for (size_t i = 0; i < native->count; i++)
        if (range_has_call(range, native->addresses[i])) return true;
    return false;
}

static void warn_of_refusal(void) {
    static atomic_bool warned;
    if (RELAXED_LOAD(warned) || atomic_exchange(&warned, true)) return;
    tracer_warn("process_vm_writev is not allowed here; calls that Python threads make without "
                "the GIL get native stacks only");
}

static uint32_t python_stack(struct stack_state *thread, const struct stack *native) {
    void *thread_state = python.this_thread_state();
    struct python_thread *state = thread_state ? state_of(thread) : NULL;
    if (!state) return native->id;

    /* Shutting down takes the GIL, so it cannot begin while this thread holds it. */
    bool guarded = !state->finalizes && python.running_thread_state() != thread_state;
    uint32_t id = 0;
    if (!guarded || (!state->peeker.refused && may_come_from_python(native))) {
        peek_begin(&state->peeker, guarded);
        id = find_or_define(state, native, (uintptr_t)thread_state);
    }
    if (state->peeker.refused) warn_of_refusal();
    return id ? id : native->id;
}

/* ---- Host samples. ---- */

const struct python_anchor *python_anchor(void) {
    return stack_interpreter_hook ? &python.anchor : NULL;
}

void python_post_anchor(void) {
    struct interpreter candidate;
    if (interpreter_find(&candidate) && candidate.layout) scripts_post_anchor(candidate.anchor);
}

void python_merge(struct sampled_stack *stack, const struct scripts *scripts, bool together) {
    static struct frame frames[SNAPSHOT_MAX_FRAMES];
    size_t below = count_below(stack->addresses, stack->count), count = 0;
    for (size_t i = 0; together && i < below; i++)
        if (!interpreter_owns(&python, stack->addresses[i])) frames[count++] = stack->frames[i];
    for (size_t i = 0; i < scripts->count && count < LENGTH(frames); i++)
        frames[count++] = (struct frame){FRAME_SCRIPT, scripts->numbers[i]};
    stack->cut = scripts->cut || (!python.is_program && (stack->cut || below == stack->count));
    if (!stack->cut && !python.is_program)
        for (size_t i = first_above(stack->addresses, stack->count, below);
             i < stack->count && count < LENGTH(frames); i++)
            frames[count++] = stack->frames[i];
    stack->cut |= count == LENGTH(frames);
    stack->count = count;
    memcpy(stack->frames, frames, count * sizeof *frames);
}

/* ---- Finding the interpreter. ---- */

static void find_interpreter(void) {
    static atomic_bool found;
    struct interpreter candidate;
    if (found || tracer.settings.stack_depth == 0) return;
    if (!interpreter_find(&candidate) || atomic_exchange(&found, true)) return;
    if (!candidate.layout) {
        tracer_warn("cannot read the frames of Python %s; recording native stacks only",
                    candidate.version);
        return;
    }
    python = candidate;
    /* Publishes `python`. Pairs with the acquire in stack_capture(). */
    stack_interpreter_hook = python_stack;
}

/* A program can load the interpreter at any time. Looking for it takes dlopen()'s lock, whose
 * holder may be waiting for this thread, so that is done only where there is a sign of it. */
static void check_module(const struct dl_phdr_info *info) {
    if (interpreter_is_named_in(info)) find_interpreter();
}

BACKEND(.prepare = find_interpreter, .module_found = check_module);
