#include "preload/stack/stack.h"

#include "format/hash.h"
#include "preload/base/definitions.h"
#include "preload/stack/modules.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <fcntl.h>
#include <gnu/lib-names.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    /* Beyond CLPROF_STACK_DEPTH: hidden frames, which are dropped, and one to show a cut. */
    SPARE_FRAMES = 4,
    OWN_FRAMES = 16, /* the most between the fallback unwinder and the program */
    /* Recursion can make stacks without end. Past this, new ones keep their innermost frames. */
    STACKS_MAX_BYTES = 6 << 20,
    SHORT_STACK_FRAMES = 4,
    SEARCHED_FRAMES = 128,
};

struct walker {
    bool started;
    uint32_t epoch;
    struct walk walk;
    struct stack *wanted; /* the stack being looked up */
};

stack_hook *_Atomic stack_interpreter_hook;
static struct intern_table stacks;

/* ---- Numbering. ---- */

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
        tracer_count_loss();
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
        tracer_count_loss();
        return 0;
    }
    size_t count = 0;
    for (size_t i = 0; i < stack->count; i++)
        count += stack_frame_at(stack->addresses[i], &frames[count]);
    uint32_t id = stack_define(frames, count, stack->cut);
    free(frames);
    return id;
}

static size_t key_size(const struct stack *stack) {
    return offsetof(struct stack, addresses) - offsetof(struct stack, count) +
           stack->count * sizeof *stack->addresses;
}

static struct intern_key key_of(const struct stack *stack) {
    /* The products do not wait for each other, as those of hash_word() would. */
    uint64_t hash = 0;
    for (size_t i = 0; i < stack->count; i++)
        hash = (hash << 7 | hash >> 57) + stack->addresses[i] * 0x9e3779b97f4a7c15U;
    return (struct intern_key){&stack->count, key_size(stack), offsetof(struct stack, count),
                               (uint32_t)hash_word(hash, stack->cut)};
}

static struct stack *intern(struct stack *wanted) {
    struct intern_key key = key_of(wanted);
    struct stack *stack = intern_find(&stacks, &key);
    if (!stack && stacks.size_bytes > STACKS_MAX_BYTES && wanted->count > SHORT_STACK_FRAMES) {
        wanted->count = SHORT_STACK_FRAMES;
        wanted->cut = true;
        key = key_of(wanted);
        stack = intern_find(&stacks, &key);
    }
    return stack ?: intern_add(&stacks, &key, &(struct stack){0});
}

/* A loop comes through its stacks in the same order each time. `last` may be NULL. */
static struct stack *intern_after(struct stack *last, struct stack *wanted) {
    struct stack *stack = last ? last->follower : NULL;
    if (stack && stack->count == wanted->count &&
        memcmp(&stack->count, &wanted->count, key_size(wanted)) == 0)
        return stack;
    stack = intern(wanted);
    /* Publishes the stack, as the table has. Pairs with the load above. */
    if (last) atomic_store_explicit(&last->follower, stack, memory_order_release);
    return stack;
}

/* ---- The fallback for any stack: libunwind, or else the C library. ---- */

typedef int backtrace_function(void **addresses, int limit);

static struct {
    atomic_flag tried;
    /* load_libunwind() stores this last, which publishes the fields below to choose_unwinder(). */
    backtrace_function *_Atomic backtrace;
    uint32_t epoch;
    int pipe_ends[2];
    struct stat pipe;
} libunwind;

/* libunwind tests addresses by writing them to a pipe whose numbers it remembers. If the program
 * has closed those, they may now be its own files. */
static bool pipe_is_intact(void) {
    for (int i = 0; i < 2; i++) {
        struct stat now;
        if (fstat(libunwind.pipe_ends[i], &now) != 0 || !S_ISFIFO(now.st_mode) ||
            !is_same_file(&now, &libunwind.pipe))
            return false;
    }
    return true;
}

/* It is loaded locally, or its _Unwind_* would replace the C++ runtime's. A copy that the program
 * has loaded is left alone, because its pipe and its cache are of unknown age. */
static void load_libunwind(void) {
    static const char name[] = "libunwind.so.8";
    if (dlopen(name, RTLD_LAZY | RTLD_NOLOAD)) return;
    void *library = dlopen(name, RTLD_NOW | RTLD_LOCAL), *address;
    backtrace_function *unwind =
        library ? (backtrace_function *)dlsym(library, "unw_backtrace") : NULL;
    dlerror();
    /* Its first call opens the pipe, on the lowest free numbers. */
    if (!unwind || pipe2(libunwind.pipe_ends, O_CLOEXEC) != 0) return;
    close(libunwind.pipe_ends[0]);
    close(libunwind.pipe_ends[1]);
    if (libunwind.pipe_ends[0] <= STDERR_FILENO) return; /* the program counts on getting those */
    libunwind.epoch = modules_epoch();
    modules_enter();
    unwind(&address, 1);
    modules_leave();
    if (fstat(libunwind.pipe_ends[0], &libunwind.pipe) == 0) libunwind.backtrace = unwind;
}

/* It is looked up in libc itself, because a libunwind in the program takes over the name. */
static backtrace_function *libc_backtrace(void) {
    static backtrace_function *_Atomic found;
    if (!found) {
        void *libc = dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD);
        found = libc ? (backtrace_function *)dlsym(libc, "backtrace") : backtrace;
    }
    return found;
}

static backtrace_function *choose_unwinder(void) {
#ifndef __x86_64__
    /* On aarch64, libunwind 1.6 gives addresses that are one too low, and stops at a signed one. */
    return libc_backtrace();
#endif
    if (!atomic_flag_test_and_set(&libunwind.tried)) load_libunwind();
    backtrace_function *unwind = libunwind.backtrace;
    /* Once a library has gone, libunwind's cache can cut stacks short, and cannot be flushed. */
    return unwind && libunwind.epoch == modules_epoch() && pipe_is_intact() ? unwind
                                                                            : libc_backtrace();
}

/* Stores up to `limit` return addresses, from `first` outwards, and returns their number.
 * `addresses` must have space for OWN_FRAMES more. */
static size_t unwind_slowly(uintptr_t *addresses, size_t limit, const void *first) {
    DISABLE_CANCELLATION;
    backtrace_function *unwind = choose_unwinder();
    modules_enter();
    int found = unwind((void **)addresses, (int)(limit + OWN_FRAMES));
    modules_leave();

    for (int own = 0; own < found && own <= OWN_FRAMES; own++) {
        if (addresses[own] != (uintptr_t)first) continue;
        size_t count = (size_t)(found - own) < limit ? (size_t)(found - own) : limit;
        memmove(addresses, addresses + own, count * sizeof *addresses);
        while (count > 1 && !addresses[count - 1]) count--;
        return count;
    }
    addresses[0] = (uintptr_t)first;
    return 1;
}

bool stack_lacks(const void *address, const struct caller *caller) {
    PRESERVE_ERRNO;
    DISABLE_CANCELLATION;
    void *addresses[OWN_FRAMES + SEARCHED_FRAMES];
    backtrace_function *unwind = libc_backtrace();
    modules_enter();
    int count = unwind(addresses, LENGTH(addresses)), at = 0;
    modules_leave();
    while (at < count && addresses[at] != caller->address) at++;
    if (++at >= count) return false;
    while (at < count && addresses[at] != address) at++;
    return at == count;
}

/* ---- Capturing. ---- */

static size_t frame_limit(void) {
    return tracer.settings.stack_depth + SPARE_FRAMES;
}

static struct walker *walker_new(void) {
    size_t addresses = frame_limit() + OWN_FRAMES;
    struct walker *walker =
        calloc(1, sizeof *walker + sizeof(struct stack) + addresses * sizeof(uintptr_t));
    if (walker) walker->wanted = (struct stack *)(walker + 1);
    return walker;
}

__attribute__((noinline)) static struct stack *unwind(struct stack_state *state,
                                                      const struct caller *caller, uint32_t epoch) {
    if (!state->walker && !(state->walker = walker_new())) return NULL;
    struct walker *walker = state->walker;
    if (!walker->started && !tracer.settings.libunwind_only) walk_start(&walker->walk);
    if (walker->epoch != epoch) walk_clear_caches(&walker->walk);
    walker->started = true;
    walker->epoch = epoch;

    struct stack *wanted = walker->wanted;
    size_t walked = walk_stack(&walker->walk, caller, wanted->addresses, frame_limit());
    wanted->count =
        walked ? walked : unwind_slowly(wanted->addresses, frame_limit(), caller->address);
    wanted->cut = wanted->count == frame_limit();
    struct memo *memo = walk_memo(&walker->walk, caller);
    struct stack *stack = intern_after(memo->stack, wanted);
    if (walked) memo->stack = stack;
    /* The id is stored before the epoch, so another thread that finds the epoch here has the id. */
    if (stack && (stack->epoch != epoch || !stack->id)) {
        stack->id = define_native(stack);
        stack->epoch = epoch;
    }
    return stack;
}

uint32_t stack_capture(struct stack_state *state, const struct caller *caller) {
    if (!tracer.settings.stack_depth) return 0;
    uint32_t epoch = modules_epoch();
    struct walker *walker = state->walker;
    const struct stack *stack = NULL;
    if (walker && walker->epoch == epoch) {
        const struct memo *memo = walk_memo(&walker->walk, caller);
        if (memo_matches(memo, caller)) stack = memo->stack;
    }
    if (!stack && !(stack = unwind(state, caller, epoch))) {
        tracer_count_loss();
        return 0;
    }
    /* Sees what the hook's owner set up for it. Pairs with its store of the hook. */
    stack_hook *hook = atomic_load_explicit(&stack_interpreter_hook, memory_order_acquire);
    return hook ? hook(state, stack) : RELAXED_LOAD(stack->id);
}

void stack_attach(struct stack_state *state) {
    state->tid = gettid();
    if (state->walker) state->walker->started = false;
}
