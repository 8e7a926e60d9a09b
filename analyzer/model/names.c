#include "analyzer/model/names.h"

#include <glib.h>
#include <inttypes.h>

static const char *address_text(const struct frame *frame) {
    if (!frame->offset) return frame->module ?: intern_text("(unknown code)");
    return intern_printf("%s%s0x%" PRIx64, frame->module ?: "", frame->module ? "+" : "",
                         frame->offset);
}

const char *frame_name(const struct frame *frame) {
    if (!frame) return intern_text("(no stack)");
    if (!frame->function) return address_text(frame);
    if (!frame->is_script || !strstr(frame->function, ".<locals>")) return frame->function;
    g_autoptr(GString) name = g_string_new(frame->function);
    g_string_replace(name, ".<locals>", "", 0);
    return intern_text(name->str);
}

const char *frame_position(const struct frame *frame) {
    if (frame && frame->file && frame->line)
        return intern_printf("%s:%u", base_name(frame->file), frame->line);
    if (frame && frame->offset) return address_text(frame);
    return intern_text(frame && frame->file ? base_name(frame->file) : "");
}

const char *frame_text(const struct frame *frame) {
    const char *name = frame_name(frame), *position = frame_position(frame);
    return *position && position != name ? intern_printf("%s (%s)", name, position) : name;
}

const char *stack_named_caller(const struct stack *stack) {
    const char *named = NULL;
    for (uint32_t i = stack_runtime_depth(stack); i + 1 < stack_user_depth(stack); i++)
        named = stack->frames[i]->function ?: named;
    return named;
}

const char *stack_text(const struct stack *stack) {
    const struct frame *user = stack_user_frame(stack);
    const char *named = user && !user->function ? stack_named_caller(stack) : NULL;
    return named ? intern_printf("%s > %s", named, frame_text(user)) : frame_text(user);
}

const char *allocation_text(const struct stack *stack) {
    uint32_t depth = stack_user_depth(stack);
    const struct frame *user = stack_user_frame(stack);
    const struct frame *caller = depth > 1 ? stack->frames[depth - 2] : NULL;
    if (!caller || !caller->line || caller->in_library || !user->line) return stack_text(stack);
    if (caller->file != user->file)
        return intern_printf("%s > %s", frame_position(caller), frame_position(user));
    return intern_printf("%s > %s:%u", frame_position(caller), frame_name(user), user->line);
}

const char *buffer_text(const struct buffer *buffer) {
    if (!buffer) return intern_text("(other memory)");
    return *buffer->name ? buffer->name : allocation_text(buffer->stack);
}

const char *options_text(const struct program *program) {
    if (!program) return intern_text("");
    g_autofree char *text = g_strjoin(" ", program->compile_options ?: "", program->options, NULL);
    return intern_text(g_strstrip(g_strdelimit(text, "\t\r\n", ' ')));
}

const char *extent_text(const uint64_t extent[3], unsigned dimensions) {
    g_autoptr(GString) text = g_string_new("");
    for (unsigned i = 0; i < dimensions; i++)
        g_string_append_printf(text, "%s%" PRIu64, i ? "x" : "", extent[i]);
    return intern_text(text->str);
}

const char *size_text(const struct site *site) {
    if (!site->dimensions) return intern_text("");
    return intern_printf("%s / %s", extent_text(site->global, site->dimensions),
                         site->local[0] ? extent_text(site->local, site->dimensions) : "auto");
}

const char *region_text(const struct region *region) {
    g_autoptr(GString) text = g_string_new("");
    for (; region; region = region->parent) {
        g_string_prepend(text, region->name);
        if (region->parent) g_string_prepend_c(text, '/');
    }
    return intern_text(text->str);
}

const char *process_text(const struct identity *identity) {
    if (identity->rank == NO_RANK && !identity->pid) return intern_text(base_name(identity->path));
    if (identity->rank == NO_RANK) return intern_printf("process %u", identity->pid);
    return intern_printf("rank %" PRId64, identity->rank);
}

const char *command_state_text(uint32_t state, bool timed) {
    switch (state) {
    case COMMAND_UNTIMED: return "untimed";
    case COMMAND_FAILED: return "failed";
    case COMMAND_REFUSED: return "refused";
    default: return timed ? "timed" : "invalid";
    }
}

const char *timeline_gap_text(uint32_t state) {
    switch (state) {
    case TIMELINE_OVER_BUDGET: return "past CLPROF_MAX_SIZE";
    case TIMELINE_BLOCKED: return "writing was blocked";
    case TIMELINE_PAUSED: return "recording paused";
    case TIMELINE_CAPTURING: return "saving a capture";
    default: return NULL;
    }
}
