#include "analyzer/profile/group.h"

#include "analyzer/base/each.h"

enum row_set op_row_set(uint32_t op) {
    if (op == OP_KERNEL) return ROWS_KERNELS;
    if (op_is_transfer(op)) return ROWS_TRANSFERS;
    if (op_is_command(op)) return ROWS_OTHER_COMMANDS;
    if (op_is_mpi(op)) return ROWS_MPI;
    return op == OP_BUILD ? ROWS_BUILDS : ROWS_OTHER_CALLS;
}

static const struct buffer *buffer_named(const char *name) {
    return INTERN(struct buffer, name, intern_text(""), intern_stack(NULL, 0, false), 0);
}

static const struct site *site_key(const struct row *row, unsigned keys) {
    const struct site *site = row->site;
    struct site key = {0};
    bool named_by_function = !site->kernel && !op_is_transfer(site->op);
    if (keys & (BY_OP | BY_NAME)) key.op = site->op;
    if ((keys & BY_FUNCTION) || ((keys & BY_NAME) && named_by_function))
        key.function = site->function;
    if (keys & (BY_KERNEL | BY_NAME)) key.kernel = site->kernel;
    if (keys & BY_DEVICE) key.device = site->device;
    if (keys & BY_SIZE) {
        key.dimensions = site->dimensions;
        memcpy(key.global, site->global, sizeof key.global);
        memcpy(key.local, site->local, sizeof key.local);
    }
    if (keys & BY_USER_LINE) key.stack = stack_user_line(row->line);
    if (keys & BY_CALLERS) key.stack = row->callers;
    if (keys & BY_STACK) key.stack = site->stack;
    if (keys & BY_REGION) key.region = site->region;
    if (keys & BY_BUFFER) key.buffer = site->buffer;
    if (site->buffer && ((keys & BY_BUFFER_TEXT) || (key.buffer && *key.buffer->name)))
        key.buffer = buffer_named(row->buffer);
    if (keys & BY_PROGRAM) key.program = site->program;
    return intern(&key, sizeof key);
}

GPtrArray *rows_group(const GPtrArray *rows, unsigned set, unsigned keys) {
    struct profile *sums = profile_new();
    FOR_EACH (struct row, row, rows) {
        if (!(op_row_set(row->site->op) & set)) continue;
        struct row *group =
            profile_row(sums, site_key(row, keys), keys & BY_THREAD ? row->thread : NULL);
        if (!group->members) group->members = g_ptr_array_new();
        g_ptr_array_add(group->members, row);
        figures_merge(&group->figures, &row->figures);
    }
    GPtrArray *groups = g_ptr_array_ref(sums->rows);
    profile_free(sums);
    rows_sort(groups, SORT_TOTAL);
    return groups;
}

static uint64_t sort_figure(const struct figures *figures, enum sort_order order) {
    switch (order) {
    case SORT_COUNT: return figures->count;
    case SORT_MEAN: return figures_mean_ns(figures);
    case SORT_MAX: return figures->time.max_ns;
    default: return figures_total_ns(figures);
    }
}

static int row_order(const void *left, const void *right, void *data) {
    const struct row *a = *(void *const *)left, *b = *(void *const *)right;
    enum sort_order order = *(enum sort_order *)data;
    int by_name = order == SORT_NAME ? strcmp(site_name(a->site), site_name(b->site)) : 0;
    return by_name
               ?: COMPARE(sort_figure(&b->figures, order), sort_figure(&a->figures, order))
               ?: COMPARE(b->figures.count, a->figures.count)
               ?: site_compare(a->site, b->site) ?: thread_compare(a->thread, b->thread);
}

void rows_sort(GPtrArray *rows, enum sort_order order) {
    g_ptr_array_sort_with_data(rows, row_order, &order);
}

void groups_drop_empty(GPtrArray *groups) {
    while (groups->len && !((struct row *)groups->pdata[groups->len - 1])->figures.count)
        g_ptr_array_remove_index(groups, groups->len - 1);
}

void group_merge(struct row *into, const struct row *from) {
    figures_merge(&into->figures, &from->figures);
    g_ptr_array_extend(into->members, from->members, NULL, NULL);
}

guint groups_sum_rest(GPtrArray *groups, guint limit) {
    guint summed = groups->len <= limit ? 0 : groups->len - limit + 1;
    for (; groups->len > limit; g_ptr_array_remove_index(groups, groups->len - 1))
        group_merge(groups->pdata[limit - 1], groups->pdata[groups->len - 1]);
    return summed;
}

const struct stack *group_stack(const struct row *group) {
    const struct row *most = group->members->pdata[0];
    FOR_EACH (const struct row, row, group->members)
        if (figures_total_ns(&row->figures) > figures_total_ns(&most->figures)) most = row;
    return most->site->stack;
}

struct figures rows_sum(const GPtrArray *rows, unsigned set) {
    struct figures sum = {0};
    FOR_EACH (const struct row, row, rows)
        if (op_row_set(row->site->op) & set) figures_add(&sum, &row->figures);
    return sum;
}

static int call_order(const void *left, const void *right) {
    const struct function_row *a = *(void *const *)left, *b = *(void *const *)right;
    return COMPARE(b->total_ns, a->total_ns) ?: strcmp(a->name, b->name);
}

GPtrArray *profile_calls(const struct profile *profile) {
    struct profile *sums = profile_new();
    FOR_EACH (const struct function_row, row, profile->functions)
        function_row_add(profile_function(sums, row->name), row);
    FOR_EACH (const struct row, row, profile->rows) {
        const struct figures *figures = &row->figures;
        /* The queries of a poll are in the function's own totals. */
        if (op_is_poll(row->site->op) || !figures->calls) continue;
        function_row_add(
            profile_function(sums, row->site->function),
            &(struct function_row){NULL, figures->calls, figures->errors, figures->host_ns});
    }
    GPtrArray *calls = g_ptr_array_ref(sums->functions);
    profile_free(sums);
    g_ptr_array_sort(calls, call_order);
    return calls;
}

struct site group_resources(const struct row *group) {
    struct site most = {0};
    for (guint i = 0; i < group->members->len; i++) {
        const struct site *site = ((const struct row *)group->members->pdata[i])->site;
        most.local_bytes = MAX(most.local_bytes, site->local_bytes);
        most.private_bytes = MAX(most.private_bytes, site->private_bytes);
        most.preferred_multiple = MAX(most.preferred_multiple, site->preferred_multiple);
    }
    return most;
}

static int buffer_order(const void *left, const void *right) {
    const struct memory_row *a = *(void *const *)left, *b = *(void *const *)right;
    return COMPARE(b->leaked_bytes, a->leaked_bytes)
               ?: COMPARE(b->allocated_bytes, a->allocated_bytes);
}

GPtrArray *profile_buffers(const struct profile *profile) {
    GPtrArray *rows = g_ptr_array_new();
    FOR_EACH (struct memory_row, row, profile->memory)
        if (row->buffer->kind != BUFFER_VIEW && row->allocated > 0) g_ptr_array_add(rows, row);
    g_ptr_array_sort(rows, buffer_order);
    return rows;
}

static int device_order(const void *left, const void *right) {
    return device_compare(*(void *const *)left, *(void *const *)right);
}

GPtrArray *profile_devices(const struct profile *profile) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    GPtrArray *devices = g_ptr_array_new();
    for (guint i = 0; i < profile->rows->len; i++) {
        void *device = (void *)((const struct row *)profile->rows->pdata[i])->site->device;
        if (device && g_hash_table_add(seen, device)) g_ptr_array_add(devices, device);
    }
    g_ptr_array_sort(devices, device_order);
    return devices;
}

static bool is_polled(const struct profile *profile, const char *function) {
    for (guint i = 0; i < profile->rows->len; i++) {
        const struct site *site = ((const struct row *)profile->rows->pdata[i])->site;
        if (op_is_poll(site->op) && site->function == function) return true;
    }
    return false;
}

const struct function_row *profile_costliest_counted(const struct profile *profile,
                                                     uint64_t least_ns) {
    const struct function_row *most = NULL;
    FOR_EACH (const struct function_row, function, profile->functions)
        if (function->total_ns > (most ? most->total_ns : least_ns) &&
            !is_polled(profile, function->name))
            most = function;
    return most;
}
