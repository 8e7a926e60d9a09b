#include "analyzer/model/lines.h"

#include "analyzer/base/each.h"

enum {
    MAX_LEVELS = 32, /* of the user's frames, from the innermost */
    MAX_CALLERS = 4,
};

struct lines {
    GHashTable *helpers;  /* lines, and files that hold little else */
    GHashTable *branches; /* for a line with some of its callers: their first further caller */
    GHashTable *raised, *callers; /* answers, by stack */
};

/* The user's frames of a stack, innermost first. */
struct path {
    unsigned length;
    struct step {
        const struct frame *frame;
        const void *line;
        uint32_t index; /* in the stack */
    } steps[MAX_LEVELS];
};

static const void *pair(const void *first, const void *second) {
    return intern((const void *[]){first, second}, 2 * sizeof(void *));
}

/* A template's line is one line, whatever the functions made from it are called. */
static const void *line_of(const struct frame *frame) {
    return frame->file && frame->line ? pair(frame->file, GUINT_TO_POINTER(frame->line)) : frame;
}

static void path_of(const struct stack *stack, struct path *path) {
    uint32_t first = stack_runtime_depth(stack), depth = stack_user_depth(stack);
    path->length = 0;
    for (uint32_t at = depth; at-- > first && path->length < MAX_LEVELS;)
        if (!stack->frames[at]->in_library || at + 1 == depth)
            path->steps[path->length++] =
                (struct step){stack->frames[at], line_of(stack->frames[at]), at};
}

/* Code that the user has no file of: made at run time, or a header that belongs to another tree
 * than the outermost frame's source. */
static bool is_foreign(const struct frame *frame, const struct frame *outermost) {
    if (!frame->file) return !frame->module && outermost->module;
    if (frame->is_script) return frame->file[0] == '<' && frame->file != outermost->file;
    const char *include = g_strrstr(frame->file, "/include/");
    if (!include || !g_path_is_absolute(frame->file) || !outermost->file ||
        !g_path_is_absolute(outermost->file))
        return false;
    g_autofree char *prefix = g_strndup(frame->file, include - frame->file);
    g_autofree char *tree = g_canonicalize_filename(prefix, NULL);
    g_autofree char *source = g_canonicalize_filename(outermost->file, NULL);
    return !g_str_has_prefix(source, tree);
}

/* ---- Helpers ---- */

/* What a command is of; NULL for one that is of nothing. */
static const void *subject_of(const struct site *site) {
    return site->kernel               ? (const void *)site->kernel
           : op_is_transfer(site->op) ? site->buffer
                                      : NULL;
}

static const void *line_and_kind(const struct step *step, const struct site *site) {
    return pair(step->line, GUINT_TO_POINTER(site->op));
}

/* By line and kind of command: the set of those that pass through. */
static GHashTable *collect_subjects(const GPtrArray *sites) {
    GHashTable *sets = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref);
    struct path path;
    FOR_EACH (const struct site, site, sites) {
        if (!subject_of(site)) continue;
        path_of(site->stack, &path);
        for (const struct step *step = path.steps; step < path.steps + path.length; step++) {
            void *key = (void *)line_and_kind(step, site);
            if (!g_hash_table_contains(sets, key))
                g_hash_table_insert(sets, key, g_hash_table_new(NULL, NULL));
            g_hash_table_add(g_hash_table_lookup(sets, key), (void *)subject_of(site));
        }
    }
    return sets;
}

/* `known` keeps the answers. */
static bool is_proper_subset(GHashTable *part, GHashTable *whole, GHashTable *known) {
    if (g_hash_table_size(part) >= g_hash_table_size(whole)) return false;
    void *key = (void *)pair(part, whole), *answer;
    if (g_hash_table_lookup_extended(known, key, NULL, &answer)) return answer;
    answer = part;
    FOR_EACH_VALUE (const void, subject, part)
        if (!g_hash_table_contains(whole, subject)) answer = NULL;
    g_hash_table_insert(known, key, answer);
    return answer;
}

/* A file with a helper, and with no command's line, is a binding: its other lines say no more. */
static void find_helpers(struct lines *lines, const GPtrArray *sites) {
    g_autoptr(GHashTable) sets = collect_subjects(sites), known = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) own_files = g_hash_table_new(NULL, NULL);
    struct path path;
    FOR_EACH (const struct site, site, sites) {
        if (!subject_of(site)) continue;
        path_of(site->stack, &path);
        unsigned best = 0;
        for (unsigned i = 1; i < path.length; i++)
            if (is_proper_subset(g_hash_table_lookup(sets, line_and_kind(&path.steps[i], site)),
                                 g_hash_table_lookup(sets, line_and_kind(&path.steps[best], site)),
                                 known))
                best = i;
        for (unsigned i = 0; i < best; i++) {
            g_hash_table_add(lines->helpers, (void *)path.steps[i].line);
            g_hash_table_add(lines->helpers, (void *)path.steps[i].frame->file);
        }
        if (path.length && (best || site->kernel))
            g_hash_table_add(own_files, (void *)path.steps[best].frame->file);
    }
    g_hash_table_remove(lines->helpers, NULL);
    FOR_EACH_VALUE (const char, file, own_files) g_hash_table_remove(lines->helpers, file);
}

static const struct stack *raised_stack(const struct lines *lines, const struct stack *stack) {
    struct path path;
    path_of(stack, &path);
    const struct frame *frames[TRACE_MAX_FRAMES];
    memcpy(frames, stack->frames, stack->depth * sizeof *frames);
    for (const struct step *step = path.steps; step < path.steps + path.length; step++) {
        if (!g_hash_table_contains(lines->helpers, step->line) &&
            !g_hash_table_contains(lines->helpers, step->frame->file) &&
            !is_foreign(step->frame, path.steps[path.length - 1].frame))
            return intern_stack(frames, stack->depth, stack->cut);
        struct frame frame = *step->frame;
        frame.in_library = true;
        frames[step->index] = intern(&frame, sizeof frame);
    }
    return stack;
}

const struct stack *lines_raise(struct lines *lines, const struct stack *stack) {
    const struct stack *raised = g_hash_table_lookup(lines->raised, stack);
    if (!raised)
        g_hash_table_insert(lines->raised, (void *)stack,
                            (void *)(raised = raised_stack(lines, stack)));
    return raised;
}

/* ---- Callers ---- */

static const char SEVERAL;

static void note_branches(struct lines *lines, const struct stack *stack) {
    struct path path;
    path_of(lines_raise(lines, stack), &path);
    const void *inner = NULL;
    for (unsigned i = 0; i < path.length; i++) {
        inner = pair(inner, path.steps[i].line);
        const void *caller = i + 1 < path.length ? path.steps[i + 1].line : inner;
        const void *known = g_hash_table_lookup(lines->branches, inner);
        g_hash_table_insert(lines->branches, (void *)inner,
                            (void *)(known && known != caller ? &SEVERAL : caller));
    }
}

static const struct stack *find_callers(struct lines *lines, const struct stack *stack) {
    struct path path;
    path_of(lines_raise(lines, stack), &path);
    const struct frame *frames[MAX_CALLERS];
    unsigned count = 0;
    const void *inner = NULL;
    for (unsigned i = 0; i + 1 < path.length && count < MAX_CALLERS; i++) {
        inner = pair(inner, path.steps[i].line);
        if (g_hash_table_lookup(lines->branches, inner) == &SEVERAL)
            frames[MAX_CALLERS - ++count] = path.steps[i + 1].frame;
    }
    return intern_stack(frames + MAX_CALLERS - count, count, false);
}

const struct stack *lines_callers(struct lines *lines, const struct stack *stack) {
    const struct stack *callers = g_hash_table_lookup(lines->callers, stack);
    if (!callers)
        g_hash_table_insert(lines->callers, (void *)stack,
                            (void *)(callers = find_callers(lines, stack)));
    return callers;
}

struct lines *lines_new(const GPtrArray *sites) {
    struct lines *lines = g_new(struct lines, 1);
    *lines = (struct lines){g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL),
                            g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL)};
    find_helpers(lines, sites);
    FOR_EACH (const struct site, site, sites) note_branches(lines, site->stack);
    return lines;
}

void lines_free(struct lines *lines) {
    g_hash_table_unref(lines->helpers);
    g_hash_table_unref(lines->branches);
    g_hash_table_unref(lines->raised);
    g_hash_table_unref(lines->callers);
    g_free(lines);
}
