/* Which threads, sites and buffers pass the filters. */
#include "analyzer/trace/filter.h"

#include "analyzer/model/names.h"
#include "analyzer/model/qualifiers.h"
#include "analyzer/symbols/demangle.h"

bool thread_matches(const struct thread *thread, char *const *patterns) {
    return patterns_match(patterns, thread->name) ||
           (thread->is_main && patterns_match(patterns, "main"));
}

bool stack_matches(const struct stack *stack, char *const *patterns) {
    for (uint32_t i = 0; i < stack->depth; i++) {
        const struct frame *frame = stack->frames[i];
        if (patterns_match(patterns, frame->function) ||
            patterns_match(patterns, frame_position(frame)))
            return true;
        g_autofree char *place = g_strdup_printf("/%s:%u", frame->file ?: "", frame->line);
        for (const char *slash = place; frame->file && slash; slash = strchr(slash + 1, '/'))
            if (patterns_match(patterns, slash + 1)) return true;
    }
    return false;
}

bool region_matches(const struct region *region, char *const *patterns) {
    return patterns_match(patterns, region->name) || patterns_match(patterns, region_text(region));
}

static bool buffer_matches(const struct buffer *buffer, char *const *patterns) {
    if (!buffer || !patterns) return false;
    for (uint32_t i = 0; i < buffer->stack->depth; i++)
        if (patterns_match(patterns, frame_position(buffer->stack->frames[i]))) return true;
    return patterns_match(patterns, buffer_text(buffer));
}

bool buffer_selected(const struct buffer *buffer, const struct filters *filters) {
    return !filters->buffers || buffer_matches(buffer, filters->buffers);
}

/* Drivers' names are long, so any part will do, in either case. Digits alone are an ordinal. */
static bool device_matches(const struct device *device, char *const *patterns) {
    g_autofree char *name = g_utf8_casefold(device->name, -1);
    for (; *patterns; patterns++) {
        guint64 ordinal;
        g_autofree char *part = g_utf8_casefold(*patterns, -1);
        if (g_ascii_string_to_unsigned(part, 10, 0, 99, &ordinal, NULL)
                ? ordinal == device->ordinal
                : strstr(name, part) || g_pattern_match_simple(part, name))
            return true;
    }
    return false;
}

static bool kernel_matches(const struct site *site, const struct filters *filters) {
    char *const *patterns = filters->kernels;
    if (!site->kernel || !patterns) return false;
    if (filters->labelled && g_hash_table_contains(filters->labelled, site->kernel)) return true;
    /* "KF [OP_MUL]" also holds in a run, or a part of one, where KF has no namesake. */
    for (char *const *label = patterns; *label; label++)
        if (site_has_label(site, *label)) return true;
    return patterns_match(patterns, site->kernel->name) ||
           patterns_match(patterns, kernel_readable(site->kernel->name));
}

bool site_selected(const struct site *site, const struct filters *filters) {
    if (filters->devices && !(site->device && device_matches(site->device, filters->devices)))
        return false;
    if (!filters->kernels && !filters->buffers) return true;
    return kernel_matches(site, filters) || buffer_matches(site->buffer, filters->buffers) ||
           buffer_matches(site->source_buffer, filters->buffers);
}
