#include "analyzer/compare/callers.h"

#include "analyzer/compare/values.h"
#include "analyzer/json/values.h"

#include <math.h>
#include <string.h>

static void caller_clear(void *data) {
    struct caller *caller = data;
    g_free(caller->global);
    g_free(caller->local);
    g_free(caller->path);
    g_free(caller->lines);
}

static int in_source_order(const void *left, const void *right) {
    const struct caller *a = left, *b = right;
    int order = strverscmp(a->lines, b->lines) ?: strcmp(a->path, b->path);
    return order ?: strverscmp(b->global, a->global) ?: strverscmp(b->local, a->local);
}

/* Without the C runtime's frames, whose names depend on the machine's debug packages. */
void stack_describe(const struct stack *stack, char **path_text, char **lines_text) {
    GString *path = g_string_new("");
    GString *lines = g_string_new("");
    for (uint32_t i = stack_runtime_depth(stack); i < stack->depth; i++) {
        const struct frame *frame = stack->frames[i];
        g_string_append_printf(path, "%s%s", lines->len ? " > " : "",
                               frame->function ?: frame->module ?: "?");
        g_string_append_printf(lines, "%s%" G_GUINT64_FORMAT, lines->len ? " " : "",
                               frame->line ?: frame->offset);
    }
    *path_text = g_string_free(path, FALSE);
    *lines_text = g_string_free(lines, FALSE);
}

/* A caller's steady time leaves out its first launch, unless it has no other. Such a lone launch is
 * a warm-up if it opens the kernel or one of its work sizes, and a loop goes on from there. Callers
 * are in order of first launch. */
static void mark_warm_ups(GArray *callers) {
    g_autoptr(GHashTable) openers = g_hash_table_new(g_str_hash, g_str_equal);
    struct caller *lone_first = NULL;
    for (guint i = 0; i < callers->len; i++) {
        struct caller *caller = &g_array_index(callers, struct caller, i);
        bool loops =
            number_at(caller->row, "count") > fmax(1, number_at(caller->row, "first_count"));
        if (i == 0 && !loops) lone_first = caller;
        if (loops && lone_first) lone_first->is_warm_up = true;
        void *opener = NULL;
        if (!g_hash_table_lookup_extended(openers, caller->global, NULL, &opener))
            g_hash_table_insert(openers, caller->global, loops ? NULL : caller);
        else if (loops && opener)
            ((struct caller *)opener)->is_warm_up = true;
    }
}

/* In a profile without sites, the kernel's own row stands in for them. */
GArray *callers_of(const json_t *kernel) {
    const json_t *rows = json_object_get(kernel, "sites");
    GArray *callers = g_array_new(FALSE, FALSE, sizeof(struct caller));
    g_array_set_clear_func(callers, caller_clear);
    for (size_t i = 0; i < MAX(1, json_array_size(rows)); i++) {
        const json_t *row = json_array_get(rows, i) ?: kernel;
        struct caller caller = {
            .row = row,
            .global = joined_at(row, "global", "x"),
            .local = joined_at(row, "local", "x"),
        };
        stack_describe(stack_from_json(json_object_get(row, "frames")), &caller.path,
                       &caller.lines);
        g_array_append_val(callers, caller);
    }
    mark_warm_ups(callers);
    g_array_sort(callers, in_source_order); /* threads launch in another order each time */
    return callers;
}
