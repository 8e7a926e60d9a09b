/* Which frames of a stack are the user's, a library's, or the C runtime's. */
#include "analyzer/model/model.h"

#include <glib.h>
#include <string.h>

static bool in_runtime(const struct frame *frame) {
    static const char *const modules[] = {"libc.so", "libc-2.", "libpthread", "ld-linux",
                                          "libstdc++.so"};
    for (size_t i = 0; frame->module && i < G_N_ELEMENTS(modules); i++)
        if (g_str_has_prefix(frame->module, modules[i])) return true;
    return false;
}

uint32_t stack_runtime_depth(const struct stack *stack) {
    /* _start is in the program itself, and has no name once that is stripped. */
    bool has_start =
        !stack->cut && stack->depth > 2 && in_runtime(stack->frames[1]) && !stack->frames[0]->file;
    uint32_t depth = has_start;
    while (depth + 1 < stack->depth && in_runtime(stack->frames[depth])) depth++;
    return depth;
}

static uint32_t user_index(const struct stack *stack) {
    uint32_t first = stack_runtime_depth(stack), at = stack->depth;
    while (at-- > first)
        if (!stack->frames[at]->in_library) return at;
    for (at = first; at + 1 < stack->depth; at++)
        if (stack->frames[at + 1]->module != stack->frames[first]->module) break;
    return at;
}

uint32_t stack_user_depth(const struct stack *stack) {
    return stack->depth ? user_index(stack) + 1 : 0;
}

const struct frame *stack_user_frame(const struct stack *stack) {
    return stack->depth ? stack->frames[user_index(stack)] : NULL;
}

const struct frame *stack_entry_frame(const struct stack *stack) {
    if (!stack->depth) return NULL;
    uint32_t next = user_index(stack) + 1;
    /* An entry point that ends in a tail call leaves an unnamed helper in its place. */
    for (uint32_t at = next; at < stack->depth; at++)
        if (stack->frames[at]->function) return stack->frames[at];
    return next < stack->depth ? stack->frames[next] : NULL;
}

const struct stack *stack_user_line(const struct stack *stack) {
    const struct frame *frames[] = {stack_user_frame(stack), stack_entry_frame(stack)};
    if (frames[1] && frames[1]->function)
        frames[1] = INTERN(struct frame, frames[1]->function, .module = frames[1]->module,
                           .is_script = frames[1]->is_script, .in_library = 1);
    return intern_stack(frames, (frames[0] != NULL) + (frames[1] != NULL), false);
}

/* What the user's line called, in the user's terms: not Python's importer, or a decorator. */
static const char *callee_name(const struct stack *stack, const struct frame *entry) {
    if (!entry->is_script || !entry->file) return entry->function ?: entry->module;
    if (g_str_has_prefix(entry->file, "<frozen importlib")) return intern_text("import");
    for (uint32_t at = stack_user_depth(stack); at < stack->depth; at++) {
        const struct frame *frame = stack->frames[at];
        if (frame->is_script && frame->function && !strstr(frame->function, "<locals>"))
            return frame->function;
    }
    return entry->function;
}

const struct stack *stack_to_callee(const struct stack *stack) {
    const struct frame *user = stack_user_frame(stack), *entry = stack_entry_frame(stack);
    if (user && in_runtime(user)) { /* such as the dynamic loader, before main */
        user = INTERN(struct frame, .module = user->module, .in_library = 1);
        return intern_stack(&user, 1, stack->cut);
    }
    if (!user || !entry) return stack;
    const struct frame *frames[TRACE_MAX_FRAMES];
    uint32_t depth = stack_user_depth(stack);
    memcpy(frames, stack->frames, depth * sizeof *frames);
    const char *name = callee_name(stack, entry);
    if (name && (user->is_script || entry->module != user->module))
        frames[depth++] = INTERN(struct frame, name, .module = entry->module, .in_library = 1);
    return intern_stack(frames, depth, stack->cut);
}

const struct stack *stack_sampled(const struct stack *stack) {
    if (!stack->depth || !stack->frames[stack->depth - 1]->offset) return stack;
    const struct frame *frames[TRACE_MAX_FRAMES];
    memcpy(frames, stack->frames, stack->depth * sizeof *frames);
    struct frame innermost = *frames[stack->depth - 1];
    innermost.offset = 0;
    innermost.in_library |= !innermost.function;
    frames[stack->depth - 1] = intern(&innermost, sizeof innermost);
    return intern_stack(frames, stack->depth, stack->cut);
}

static bool frame_matches(const struct frame *frame, char *const *patterns) {
    g_autofree char *stem = g_strdup(frame->module);
    if (stem) stem[strcspn(stem, ".")] = '\0';
    return patterns_match(patterns, frame->function) || patterns_match(patterns, frame->module) ||
           patterns_match(patterns, stem) || patterns_match(patterns, frame->file) ||
           (frame->file && patterns_match(patterns, base_name(frame->file)));
}

const struct stack *stack_without(const struct stack *stack, char *const *patterns) {
    if (!patterns) return stack;
    g_autofree const struct frame **kept = g_new(const struct frame *, stack->depth + 1);
    uint32_t depth = 0;
    for (uint32_t i = 0; i < stack->depth; i++)
        if (!frame_matches(stack->frames[i], patterns)) kept[depth++] = stack->frames[i];
    return intern_stack(kept, depth, stack->cut);
}
