#include "analyzer/host/parts.h"

#include "analyzer/base/each.h"
#include "analyzer/base/index.h"
#include "analyzer/base/text.h"
#include "analyzer/host/host.h"
#include "analyzer/model/lines.h"
#include "analyzer/model/names.h"
#include "analyzer/profile/group.h"

enum {
    MAX_CALLERS = 8,
    PLACE_WIDTH = 44, /* that callers and callees may fill */
    BRIEF_NAME_WIDTH = 24,
    LEAST_SAMPLES = 4,  /* fewer say next to nothing */
    SPLIT_PERCENT = 10, /* of all the time: a caller with less gets no part of its own */
};

/* One stack's running or blocked time. */
struct item {
    const struct frame *line;
    const void *code; /* the function, for its own instructions; else the line */
    const char *callee, *callers[MAX_CALLERS]; /* the user's functions, from the innermost */
    uint64_t time_ns;
    bool blocked;
};

struct group {
    const void *key, *blocked;
    uint64_t time_ns;
    GPtrArray *items;
};

static void add_item(GPtrArray *items, struct lines *lines, const struct stack *stack,
                     uint64_t time_ns, bool blocked) {
    if (!time_ns) return;
    stack = stack_to_callee(lines_raise(lines, stack));
    const struct frame *line = stack_user_frame(stack), *entry = stack_entry_frame(stack);
    struct item item = {line, line, .time_ns = time_ns, .blocked = blocked};
    if (entry)
        item.callee = frame_name(entry);
    else if (line && line->function && !line->is_script && !blocked)
        item.code = INTERN(struct frame, line->function, .module = line->module);

    const char *inner = frame_name(line);
    /* The outermost frame, such as main, tells nothing apart. */
    uint32_t outermost = stack_runtime_depth(stack) + !stack->cut, count = 0;
    for (uint32_t at = stack_user_depth(stack); at-- > outermost && count < MAX_CALLERS;) {
        const struct frame *frame = stack->frames[at];
        if (frame->function && !frame->in_library && frame_name(frame) != inner)
            item.callers[count++] = inner = frame_name(frame);
    }
    g_ptr_array_add(items, g_memdup2(&item, sizeof item));
}

static void group_free(void *group) {
    g_ptr_array_unref(((struct group *)group)->items);
    g_free(group);
}

static int by_group_time(const void *left, const void *right) {
    const struct group *a = *(void *const *)left, *b = *(void *const *)right;
    return COMPARE(b->time_ns, a->time_ns);
}

/* By the pointer at that offset of each item, and by its state. The largest comes first. */
static GPtrArray *groups_by(const GPtrArray *items, size_t offset) {
    GPtrArray *groups = g_ptr_array_new_with_free_func(group_free);
    g_autoptr(GHashTable) index = index_new();
    FOR_EACH (struct item, item, items) {
        struct group *group =
            INDEX_ROW(index, groups, struct group, G_STRUCT_MEMBER(const void *, item, offset),
                      GINT_TO_POINTER(item->blocked));
        if (!group->items) group->items = g_ptr_array_new();
        g_ptr_array_add(group->items, item);
        group->time_ns += item->time_ns;
    }
    g_ptr_array_sort(groups, by_group_time);
    return groups;
}

static GPtrArray *groups_by_caller(const GPtrArray *items, unsigned level) {
    return groups_by(items, offsetof(struct item, callers) + level * sizeof(char *));
}

/* The key of the first group, if that has nearly all of the time. */
static const char *usual_name(const GPtrArray *groups, uint64_t time_ns) {
    const struct group *first = groups->pdata[0];
    return first->time_ns >= time_ns - time_ns / 5 ? first->key : NULL;
}

static bool fits(const char *a, const char *b) {
    return text_width(a) + strlen(" > ") + text_width(b) <= PLACE_WIDTH;
}

/* `caller`, which may be NULL, is the one that tells this part from others. */
static struct place place_of(const struct group *group, const char *caller) {
    g_autoptr(GPtrArray) lines = groups_by(group->items, offsetof(struct item, line));
    g_autoptr(GPtrArray) callees = groups_by(group->items, offsetof(struct item, callee));
    const struct frame *line = ((const struct group *)lines->pdata[0])->key;
    const char *callee = usual_name(callees, group->time_ns), *text = frame_text(line);
    if (line && line->line && !usual_name(lines, group->time_ns))
        text = intern_printf("%s (%s, +%u line%s)", frame_name(line), frame_position(line),
                             lines->len - 1, PLURAL(lines->len - 1));
    if (caller) text = intern_printf("%s > %s", caller, text);
    if (callee && (fits(text, callee) || !line || !line->line))
        text = intern_printf("%s > %s", text, callee);
    for (unsigned level = 0; !caller && level < MAX_CALLERS; level++) {
        g_autoptr(GPtrArray) callers = groups_by_caller(group->items, level);
        const char *name = usual_name(callers, group->time_ns);
        if (!name || !fits(name, text)) break;
        text = intern_printf("%s > %s", name, text);
    }
    const char *state = group->blocked ? "blocked in" : "running";
    struct place place = {line, intern_printf("%s %s", state, text), NULL};
    if (text_width(text) <= PLACE_WIDTH || !line) return place;
    g_autofree char *name =
        text_shorten(line->line || !callee ? frame_name(line) : callee, BRIEF_NAME_WIDTH);
    place.brief = intern_printf("%s %s (%s)", state, name, frame_position(line));
    return place;
}

static void add_part(GArray *parts, const struct group *group, const char *caller) {
    struct host_part part = {place_of(group, caller), group->time_ns, group->blocked};
    g_array_append_val(parts, part);
}

/* Splits the group at the innermost level where a second caller has `least_ns`. */
static void add_parts(GArray *parts, const struct group *group, uint64_t least_ns) {
    for (unsigned level = 0; level < MAX_CALLERS; level++) {
        g_autoptr(GPtrArray) callers = groups_by_caller(group->items, level);
        if (callers->len < 2 || ((struct group *)callers->pdata[1])->time_ns < least_ns) continue;
        g_autoptr(GPtrArray) others = g_ptr_array_new();
        struct group rest = {.blocked = group->blocked, .items = others};
        FOR_EACH (const struct group, caller, callers) {
            if (caller->time_ns >= least_ns) {
                add_part(parts, caller, caller->key);
                continue;
            }
            g_ptr_array_extend(others, caller->items, NULL, NULL);
            rest.time_ns += caller->time_ns;
        }
        if (others->len) add_part(parts, &rest, "(others)");
        return;
    }
    add_part(parts, group, NULL);
}

static int by_part_time(const void *left, const void *right) {
    return COMPARE(((const struct host_part *)right)->time_ns,
                   ((const struct host_part *)left)->time_ns);
}

GArray *host_parts_of(const GArray *pieces) {
    g_autoptr(GPtrArray) items = g_ptr_array_new_with_free_func(g_free);
    /* With no commands to go by, this only takes code that is not the user's for a library's. */
    struct lines *lines = lines_new(&(GPtrArray){0});
    FOR_EACH_IN (const struct host_piece, piece, pieces)
        add_item(items, lines, piece->stack, piece->time_ns, piece->blocked);
    lines_free(lines);
    uint64_t all_ns = 0;
    FOR_EACH (const struct item, item, items) all_ns += item->time_ns;
    GArray *parts = g_array_new(FALSE, FALSE, sizeof(struct host_part));
    g_autoptr(GPtrArray) groups = groups_by(items, offsetof(struct item, code));
    FOR_EACH (const struct group, group, groups)
        add_parts(parts, group, all_ns / 100 * SPLIT_PERCENT);
    return parts;
}

/* Of the gaps before a set of stacks, or with NULL of the rest. */
static GArray *parts_of(const struct profile *profile, GHashTable *before) {
    g_autoptr(GArray) pieces = g_array_new(FALSE, FALSE, sizeof(struct host_piece));
    FOR_EACH (const struct host_row, row, host_rows(profile, before ? HOST_GAPS : HOST_PROGRAM)) {
        const struct host_figures *of = &row->figures;
        struct host_piece both[] = {
            {row->stack, before ? of->running_ns : of->rest_running_ns, false},
            {row->stack, before ? of->blocked_ns : of->rest_blocked_ns, true}};
        if (!before || g_hash_table_contains(before, row->before))
            g_array_append_vals(pieces, both, 2);
    }
    return host_parts_of(pieces);
}

/* Samples err either way, and the parts of a time that is known must not add up to more. */
static GArray *fitted(const struct profile *profile, GArray *parts, uint64_t limit_ns) {
    uint64_t all_ns = 0;
    guint kept = 0;
    g_array_sort(parts, by_part_time);
    FOR_EACH_IN (const struct host_part, part, parts) {
        all_ns += part->time_ns;
        kept += part->time_ns >= LEAST_SAMPLES * host_period_ns(host_time_of(profile));
    }
    g_array_set_size(parts, kept);
    FOR_EACH_IN (struct host_part, part, parts)
        if (all_ns > limit_ns)
            part->time_ns = (uint64_t)((unsigned __int128)part->time_ns * limit_ns / all_ns);
    return parts;
}

/* A sample does not tell which call it was taken in, but their totals may. */
static const char *calls_text(const struct profile *profile, uint64_t time_ns) {
    const struct function_row *most = profile_costliest_counted(profile, time_ns / 2);
    return most ? intern_printf("in calls such as %s", most->name)
                : intern_text("in other OpenCL calls, or in clprof");
}

GArray *host_parts_of_rest(const struct profile *profile, uint64_t rest_ns) {
    GArray *parts = parts_of(profile, NULL);
    const struct host_time *host = host_time_of(profile);
    uint64_t calls_ns = host ? host->sampling.rest_in_calls_ns : 0;
    struct host_part calls = {{.text = calls_text(profile, calls_ns)}, .time_ns = calls_ns};
    if (calls_ns) g_array_append_val(parts, calls);
    return fitted(profile, parts, rest_ns);
}

GArray *host_parts_before(const struct profile *profile, const GPtrArray *commands,
                          uint64_t own_ns) {
    g_autoptr(GHashTable) stacks = g_hash_table_new(NULL, NULL);
    FOR_EACH (const struct row, row, commands) g_hash_table_add(stacks, (void *)row->site->stack);
    return fitted(profile, parts_of(profile, stacks), own_ns);
}
