/* Tells apart kernels, and devices, that have the same name. */
#include "analyzer/text/text.h"

enum { MAX_OPTION_LENGTH = 32 };

static int by_length(const void *left, const void *right) {
    const char *a = *(const char *const *)left, *b = *(const char *const *)right;
    return COMPARE(strlen(a), strlen(b)) ?: strcmp(a, b);
}

static void add_options(GPtrArray *marks, const struct kernel *kernel) {
    if (!kernel->program) return;
    g_auto(GStrv) words = g_strsplit_set(kernel->program->options, " \t\r\n", -1);
    for (char **word = words; *word; word++) {
        const char *option = *word + (g_str_has_prefix(*word, "-D") ? 2 : 0);
        if (*option && strlen(option) <= MAX_OPTION_LENGTH)
            g_ptr_array_add(marks, (void *)intern_text(option));
    }
    g_ptr_array_sort(marks, by_length);
}

/* What might set a kernel apart, best first: build options, callers, lines, work sizes. */
static GPtrArray *marks_of(const struct kernel *kernel, const GPtrArray *rows) {
    GPtrArray *marks = g_ptr_array_new();
    add_options(marks, kernel);
    enum { ENTRY, CALLERS, LINE, SIZE };
    for (int step = ENTRY; step <= SIZE; step++) {
        for (guint i = 0; i < rows->len; i++) {
            const struct site *site = ((const struct row *)rows->pdata[i])->site;
            const struct frame *entry = stack_entry_frame(site->stack);
            const struct frame *user = stack_user_frame(site->stack);
            if (step == ENTRY && entry && entry->function)
                g_ptr_array_add(marks, (void *)frame_name(entry));
            for (uint32_t at = site->stack->depth; step == CALLERS && at--;)
                if (site->stack->frames[at]->function)
                    g_ptr_array_add(marks, (void *)frame_name(site->stack->frames[at]));
            if (step == LINE && user && user->line)
                g_ptr_array_add(marks, (void *)frame_position(user));
            if (step == SIZE && site->dimensions) g_ptr_array_add(marks, (void *)size_text(site));
        }
    }
    return marks;
}

bool site_has_label(const struct site *site, const char *label) {
    size_t length = strlen(site->kernel->name);
    if (strncmp(label, site->kernel->name, length) != 0 || !g_str_has_prefix(label + length, " ["))
        return false;
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    struct row row = {.site = site};
    g_ptr_array_add(rows, &row);
    g_autoptr(GPtrArray) marks = marks_of(site->kernel, rows);
    for (guint i = 0; i < marks->len; i++) {
        g_autofree char *rest = g_strdup_printf(" [%s]", (const char *)marks->pdata[i]);
        if (strcmp(label + length, rest) == 0) return true;
    }
    return false;
}

struct namesake {
    const struct kernel *kernel;
    GPtrArray *rows, *marks;
    uint64_t order;
};

static int by_name_then_use(const void *left, const void *right) {
    const struct namesake *a = left, *b = right;
    return strcmp(a->kernel->name, b->kernel->name)
               ?: COMPARE(a->order, b->order) ?: kernel_compare(a->kernel, b->kernel);
}

static void label_namesakes(struct profile *profile, struct namesake *kernels, guint count) {
    g_autoptr(GHashTable) owners = g_hash_table_new(NULL, NULL); /* NULL: several have the mark */
    for (struct namesake *at = kernels; at < kernels + count; at++) {
        at->marks = marks_of(at->kernel, at->rows);
        for (guint i = 0; i < at->marks->len; i++) {
            void *mark = at->marks->pdata[i], *owner;
            bool shared = g_hash_table_lookup_extended(owners, mark, NULL, &owner) && owner != at;
            g_hash_table_insert(owners, mark, shared ? NULL : at);
        }
    }
    for (struct namesake *at = kernels; at < kernels + count; at++) {
        const char *mark = NULL;
        for (guint i = 0; !mark && i < at->marks->len; i++)
            if (g_hash_table_lookup(owners, at->marks->pdata[i]) == at) mark = at->marks->pdata[i];
        const char *label = mark ? intern_printf("%s [%s]", at->kernel->name, mark)
                                 : intern_printf("%s [#%td]", at->kernel->name, at - kernels + 1);
        g_hash_table_insert(profile->labels, (void *)at->kernel, (void *)label);
        g_ptr_array_unref(at->marks);
    }
}

/* Sorted rows have each kernel's together. */
static void label_kernels(struct profile *profile) {
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(struct namesake));
    struct namesake *last = NULL;
    for (guint i = 0; i < profile->rows->len; i++) {
        struct row *row = profile->rows->pdata[i];
        if (!row->site->kernel) continue;
        if (!last || last->kernel != row->site->kernel) {
            struct namesake next = {row->site->kernel, g_ptr_array_new(), NULL, UINT64_MAX};
            g_array_append_val(found, next);
            last = &g_array_index(found, struct namesake, found->len - 1);
        }
        g_ptr_array_add(last->rows, row);
        last->order = MIN(last->order, row->figures.order);
    }
    g_array_sort(found, by_name_then_use);
    struct namesake *kernels = (void *)found->data;
    for (guint first = 0, end = 0; first < found->len; first = end) {
        while (end < found->len && kernels[end].kernel->name == kernels[first].kernel->name) end++;
        if (end - first > 1) label_namesakes(profile, kernels + first, end - first);
    }
    for (guint i = 0; i < found->len; i++) g_ptr_array_unref(kernels[i].rows);
}

static void label_devices(struct profile *profile) {
    g_autoptr(GPtrArray) devices = profile_devices(profile);
    g_autoptr(GHashTable) first_named = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < devices->len; i++) {
        const struct device *device = devices->pdata[i];
        const struct device *first = g_hash_table_lookup(first_named, device->name);
        if (!first) g_hash_table_insert(first_named, (void *)device->name, (void *)device);
        if (!first) continue;
        const struct device *pair[] = {first, device};
        for (size_t k = 0; k < G_N_ELEMENTS(pair); k++)
            g_hash_table_insert(profile->labels, (void *)pair[k],
                                (void *)intern_printf("%s #%u", pair[k]->name, pair[k]->ordinal));
    }
}

void profile_label(struct profile *profile) {
    g_hash_table_remove_all(profile->labels);
    label_kernels(profile);
    label_devices(profile);
}

const char *kernel_label(const struct profile *profile, const struct kernel *kernel) {
    return g_hash_table_lookup(profile->labels, kernel) ?: kernel->name;
}

const char *device_label(const struct profile *profile, const struct device *device) {
    return g_hash_table_lookup(profile->labels, device) ?: device->name;
}

const char *site_label(const struct profile *profile, const struct site *site) {
    return site->kernel ? kernel_label(profile, site->kernel) : site_name(site);
}
