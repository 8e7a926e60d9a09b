#include "analyzer/profile/profile.h"

#include "analyzer/base/each.h"
#include "analyzer/base/index.h"
#include "analyzer/model/lines.h"

static void row_free(void *data) {
    struct row *row = data;
    total_clear(&row->figures.time);
    if (row->members) g_ptr_array_unref(row->members);
    g_free(row);
}

static void process_free(void *data) {
    struct process *process = data;
    g_array_unref(process->unfinished);
    g_free(process);
}

struct profile *profile_new(void) {
    struct profile *profile = g_new0(struct profile, 1);
    profile->processes = g_ptr_array_new_with_free_func(process_free);
    profile->rows = g_ptr_array_new_with_free_func(row_free);
    profile->functions = g_ptr_array_new_with_free_func(g_free);
    profile->memory = g_ptr_array_new_with_free_func(g_free);
    profile->warnings = g_ptr_array_new();
    profile->row_index = index_new();
    profile->function_index = index_new();
    profile->memory_index = index_new();
    profile->warning_index = g_hash_table_new(NULL, NULL);
    profile->labels = g_hash_table_new(NULL, NULL);
    return profile;
}

void profile_free(struct profile *profile) {
    if (!profile) return;
    for (const struct result *result = profile->results; result < profile->results + MAX_ANALYSES;
         result++)
        if (result->data) result->analysis->free(result->data);
    GPtrArray *arrays[] = {profile->processes, profile->rows, profile->functions, profile->memory,
                           profile->warnings};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++) g_ptr_array_unref(arrays[i]);
    GHashTable *tables[] = {profile->row_index, profile->function_index, profile->memory_index,
                            profile->warning_index, profile->labels};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) g_hash_table_unref(tables[i]);
    json_decref(profile->document);
    g_clear_pointer(&profile->titles, g_hash_table_unref);
    if (!profile->whole) g_clear_pointer(&profile->lines, lines_free);
    profile_free(profile->whole);
    g_free(profile);
}

void *profile_result(const struct profile *profile, const struct analysis *analysis) {
    for (size_t i = 0; i < MAX_ANALYSES; i++)
        if (profile->results[i].analysis == analysis) return profile->results[i].data;
    return NULL;
}

struct row *profile_row(struct profile *profile, const struct site *site,
                        const struct thread *thread) {
    return INDEX_ROW(profile->row_index, profile->rows, struct row, site, thread);
}

struct function_row *profile_function(struct profile *profile, const char *interned_name) {
    return INDEX_ROW(profile->function_index, profile->functions, struct function_row,
                     interned_name);
}

struct memory_row *profile_memory(struct profile *profile, const struct buffer *buffer) {
    return INDEX_ROW(profile->memory_index, profile->memory, struct memory_row, buffer);
}

struct process *profile_add_process(struct profile *profile, const struct identity *identity) {
    struct process *process = g_new0(struct process, 1);
    process->identity = *identity;
    process->unfinished = g_array_new(FALSE, FALSE, sizeof(struct unfinished));
    g_ptr_array_add(profile->processes, process);
    return process;
}

void profile_warn(struct profile *profile, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    void *warning = (void *)intern_text(text);
    if (g_hash_table_add(profile->warning_index, warning))
        g_ptr_array_add(profile->warnings, warning);
}

void function_row_add(struct function_row *into, const struct function_row *from) {
    into->count += from->count;
    into->errors += from->errors;
    into->total_ns += from->total_ns;
}

void memory_row_add(struct memory_row *into, const struct memory_row *from) {
    into->allocated = (int64_t)((uint64_t)into->allocated + from->allocated);
    into->allocated_bytes = (int64_t)((uint64_t)into->allocated_bytes + from->allocated_bytes);
    into->freed += from->freed;
    into->freed_bytes += from->freed_bytes;
    into->largest_bytes = MAX(into->largest_bytes, from->largest_bytes);
    into->peak_bytes += from->peak_bytes;
    into->leaked += from->leaked;
    into->leaked_bytes += from->leaked_bytes;
}

static void merge_result(struct result *into, struct result *from) {
    if (into->data && from->data)
        into->analysis->merge(into->data, from->data);
    else if (from->data)
        *into = *from;
    from->data = NULL;
}

void profile_merge(struct profile *into, struct profile *from) {
    FOR_EACH (const struct row, row, from->rows)
        figures_merge(&profile_row(into, row->site, row->thread)->figures, &row->figures);
    FOR_EACH (const struct function_row, row, from->functions)
        function_row_add(profile_function(into, row->name), row);
    FOR_EACH (const struct memory_row, row, from->memory)
        memory_row_add(profile_memory(into, row->buffer), row);
    for (guint i = 0; i < from->warnings->len; i++)
        profile_warn(into, "%s", (const char *)from->warnings->pdata[i]);
    g_ptr_array_extend_and_steal(into->processes, from->processes);
    from->processes = g_ptr_array_new();
    for (size_t i = 0; i < MAX_ANALYSES; i++) merge_result(&into->results[i], &from->results[i]);
    into->from_json |= from->from_json;
    if (!into->document) into->document = g_steal_pointer(&from->document);
    profile_free(from);
}

static int process_order(const void *left, const void *right) {
    const struct identity *a = *(void *const *)left, *b = *(void *const *)right;
    return COMPARE(a->rank, b->rank)
               ?: COMPARE(a->start_unix_ns, b->start_unix_ns)
               ?: COMPARE(a->pid, b->pid) ?: COMPARE(a->nonce, b->nonce) ?: strcmp(a->path, b->path);
}

static int row_order(const void *left, const void *right) {
    const struct row *a = *(void *const *)left, *b = *(void *const *)right;
    return site_compare(a->site, b->site) ?: thread_compare(a->thread, b->thread);
}

static int function_order(const void *left, const void *right) {
    const struct function_row *a = *(void *const *)left, *b = *(void *const *)right;
    return strcmp(a->name, b->name);
}

static int memory_order(const void *left, const void *right) {
    const struct memory_row *a = *(void *const *)left, *b = *(void *const *)right;
    return buffer_compare(a->buffer, b->buffer);
}

int text_order(const void *left, const void *right) {
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

void profile_sort(struct profile *profile) {
    g_ptr_array_sort(profile->processes, process_order);
    g_ptr_array_sort(profile->rows, row_order);
    g_ptr_array_sort(profile->functions, function_order);
    g_ptr_array_sort(profile->memory, memory_order);
    g_ptr_array_sort(profile->warnings, text_order);
}

uint64_t profile_wall_ns(const struct profile *profile) {
    uint64_t wall_ns = 0;
    for (guint i = 0; i < profile->processes->len; i++)
        wall_ns = MAX(wall_ns, ((const struct process *)profile->processes->pdata[i])->wall_ns);
    return wall_ns;
}

struct process profile_process_sum(const struct profile *profile) {
    struct process sum = {.complete = true};
    FOR_EACH (const struct process, process, profile->processes) {
        uint64_t peak_bytes = MAX(sum.peak_bytes, process->peak_bytes);
        uint64_t routes = sum.routes | process->routes;
#define X(name) sum.name += process->name;
        PROCESS_FIGURES(X)
#undef X
        sum.peak_bytes = peak_bytes;
        sum.routes = routes;
        sum.complete &= process->complete;
    }
    return sum;
}
