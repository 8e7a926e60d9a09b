#include "analyzer/text/marks.h"

#include "analyzer/text/names.h"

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

static void add_entry(GPtrArray *marks, const struct site *site) {
    const struct frame *entry = stack_entry_frame(site->stack);
    if (entry && entry->function) g_ptr_array_add(marks, (void *)frame_name(entry));
}

static void add_callers(GPtrArray *marks, const struct site *site) {
    for (uint32_t at = site->stack->depth; at--;)
        if (site->stack->frames[at]->function)
            g_ptr_array_add(marks, (void *)frame_name(site->stack->frames[at]));
}

static void add_line(GPtrArray *marks, const struct site *site) {
    const struct frame *user = stack_user_frame(site->stack);
    if (user && user->line) g_ptr_array_add(marks, (void *)frame_position(user));
}

static void add_size(GPtrArray *marks, const struct site *site) {
    if (site->dimensions) g_ptr_array_add(marks, (void *)size_text(site));
}

GPtrArray *kernel_marks(const struct site *const *sites, size_t count) {
    static void (*const kinds[])(GPtrArray *, const struct site *) = {add_entry, add_callers,
                                                                      add_line, add_size};
    GPtrArray *marks = g_ptr_array_new();
    add_options(marks, sites[0]->kernel);
    for (size_t kind = 0; kind < G_N_ELEMENTS(kinds); kind++)
        for (size_t i = 0; i < count; i++) kinds[kind](marks, sites[i]);
    return marks;
}

bool site_has_label(const struct site *site, const char *label) {
    size_t length = strlen(site->kernel->name);
    if (strncmp(label, site->kernel->name, length) != 0 || !g_str_has_prefix(label + length, " ["))
        return false;
    g_autoptr(GPtrArray) marks = kernel_marks(&site, 1);
    for (guint i = 0; i < marks->len; i++) {
        g_autofree char *rest = g_strdup_printf(" [%s]", (const char *)marks->pdata[i]);
        if (strcmp(label + length, rest) == 0) return true;
    }
    return false;
}
