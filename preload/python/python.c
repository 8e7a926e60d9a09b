#include "preload/python/python.h"

#include "preload/definitions.h"
#include "preload/python/interpreter.h"
#include "preload/python/known.h"
#include "preload/python/origin.h"

#include <stdlib.h>
#include <unistd.h>

/* Recursion can make stacks without end. Past this many frames in all, stacks that are new to a
 * thread keep only their innermost Python frames. */
enum { MAX_DEFINED_FRAMES = 1 << 20, SHORT_STACK_FRAMES = 8 };

atomic_bool python_present;

static struct interpreter python; /* constant once python_present is true */
static atomic_bool found;
static uint32_t forks;
static _Atomic uint32_t newest_stack, defined_frames;

/* Made for a thread state when Python first runs on it. */
struct python_thread {
    uint32_t forks, thread_id;
    bool finalizes; /* this is the thread that will shut the interpreter down */
    struct peeker peeker;
    struct known_stacks known;
    struct frame_text text;
    struct frame_position positions[]; /* one more than a stack keeps, to notice a cut */
};

void python_start(void) {
    struct interpreter candidate;
    if (atomic_load(&found) || tracer.settings.stack_depth == 0) return;
    if (!interpreter_find(&candidate) || atomic_exchange(&found, true)) return;
    if (!candidate.layout) {
        tracer_warn("cannot read the frames of Python %s; recording native stacks only",
                    candidate.version);
        return;
    }
    python = candidate;
    /* Publishes `python` to the callers of python_stack(), which load this flag first. */
    atomic_store(&python_present, true);
}

void python_forget(void) {
    forks++;
}

static size_t max_positions(void) {
    return (size_t)tracer.settings.stack_depth + 1;
}

static struct python_thread *state_of(struct thread *thread) {
    struct python_thread *state = thread->python;
    /* What is left from before a fork may have been in the middle of a change. */
    if (!state || state->forks != forks) {
        state = calloc(1, sizeof *state + max_positions() * sizeof *state->positions);
        if (!state) return NULL;
        state->forks = forks;
        thread->python = state;
    }
    if (state->thread_id != thread_id(thread) || !state->thread_id) {
        state->thread_id = thread->id;
        state->peeker.tid = gettid();
        state->finalizes = python.is_program && state->peeker.tid == getpid();
    }
    return state;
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

static bool add_scripts(struct frame_list *list, struct python_thread *state,
                        const struct known_key *key, struct witness *witness) {
    const struct frame_text *text = &state->text;
    for (size_t i = 0; i < key->count; i++) {
        bool runs = frames_describe(python.layout, &state->peeker, witness, key->positions[i],
                                    &state->text);
        if (state->peeker.failed || (state->peeker.guarded && python.is_finalizing())) return false;
        enum origin origin = runs ? origin_of(text->function, text->file) : ORIGIN_CLPROF;
        if (origin == ORIGIN_CLPROF) continue;
        struct record record = {.kind = RECORD_SCRIPT_FRAME};
        record.script_frame = (struct script_frame_record){
            .function = {text->function, strlen(text->function)},
            .file = {text->file, strlen(text->file)},
            .line = text->line,
            .in_library = origin == ORIGIN_LIBRARY,
        };
        uint32_t id = define(&record);
        if (!id) return false;
        list->frames[list->count++] = (struct frame){FRAME_SCRIPT, id};
    }
    return true;
}

/* How many native frames lie below the innermost Python frame. A compiler may move rare paths out
 * of the evaluator's range; the interpreter's innermost frame then marks the place. */
static size_t count_below(const struct stack *native) {
    size_t i;
    for (i = 0; i < native->count; i++)
        if (range_has_call(python.evaluator, native->addresses[i])) return i;
    for (i = 0; i < native->count; i++)
        if (interpreter_owns(&python, native->addresses[i])) break;
    return i;
}

/* Where the frames of a program that embeds Python begin. */
static size_t first_above(const struct stack *native, size_t below) {
    size_t i = native->count;
    while (i > below && !interpreter_owns(&python, native->addresses[i - 1])) i--;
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
                              const struct known_key *key, struct witness *witness) {
    size_t below = count_below(native);
    if (below == native->count && native->cut) return key->native; /* no room is left */
    struct frame_list list = {calloc(native->count + key->count + 1, sizeof *list.frames), 0};
    if (!list.frames) return 0;
    uint32_t id = 0;
    add_native(&list, native, 0, below);
    struct known_key kept = *key;
    if (defined_frames > MAX_DEFINED_FRAMES && kept.count > SHORT_STACK_FRAMES)
        kept.count = SHORT_STACK_FRAMES;
    if (add_scripts(&list, state, &kept, witness)) {
        bool cut = kept.count < key->count || key->count == max_positions() ||
                   (native->cut && !python.is_program);
        if (!cut && !python.is_program)
            add_native(&list, native, first_above(native, below), native->count);
        id = define_counted(&list, cut);
    }
    free(list.frames);
    return id;
}

/* ---- Every call. ---- */

/* 0 if the frames could not be read. With none, as at shutdown, the interpreter is still folded. */
static uint32_t find_or_define(struct python_thread *state, const struct stack *native,
                               uintptr_t thread_state) {
    struct peeker *peeker = &state->peeker;
    struct known_key key = {.native = native->id, .positions = state->positions};
    key.count = (uint32_t)frames_walk(python.layout, peeker, thread_state, state->positions,
                                      max_positions());
    /* The interpreter raises this flag before it frees anything, so what was read before the flag
     * was seen down is sound. */
    if (peeker->failed || (peeker->guarded && python.is_finalizing())) return 0;
    uint32_t id = known_find(&state->known, &key, peeker);
    if (id) return id;

    struct witness witness = {0};
    id = define_merged(state, native, &key, &witness);
    if (id)
        known_add(&state->known, &key, &witness, id);
    else
        witness_free(&witness);
    return id;
}

/* Spares a program that embeds Python the guarded reads when it calls OpenCL itself. */
static bool may_come_from_python(const struct stack *native) {
    if (python.is_program || native->cut) return true;
    struct address_range range = python.shares_module ? python.evaluator : python.module;
    for (size_t i = 0; i < native->count; i++)
        if (range_has_call(range, native->addresses[i])) return true;
    return false;
}

static void warn_of_refusal(void) {
    static atomic_bool warned;
    if (atomic_load_explicit(&warned, memory_order_relaxed) || atomic_exchange(&warned, true))
        return;
    tracer_warn("process_vm_writev is not allowed here; calls that Python threads make without "
                "the GIL get native stacks only");
}

uint32_t python_stack(struct thread *thread, const struct stack *native) {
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
