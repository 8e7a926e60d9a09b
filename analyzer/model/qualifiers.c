#include "analyzer/model/qualifiers.h"

#include "analyzer/model/names.h"

enum { MAX_OPTION_LENGTH = 32 };

static int by_length(const void *left, const void *right) {
    const char *a = *(const char *const *)left, *b = *(const char *const *)right;
    return COMPARE(strlen(a), strlen(b)) ?: strcmp(a, b);
}

static void add_options(GPtrArray *qualifiers, const struct kernel *kernel) {
    if (!kernel->program) return;
    g_auto(GStrv) words = g_strsplit_set(kernel->program->options, " \t\r\n", -1);
    for (char **word = words; *word; word++) {
        const char *option = *word + (g_str_has_prefix(*word, "-D") ? 2 : 0);
        if (*option && strlen(option) <= MAX_OPTION_LENGTH)
            g_ptr_array_add(qualifiers, (void *)intern_text(option));
    }
    g_ptr_array_sort(qualifiers, by_length);
}

static void add_entry(GPtrArray *qualifiers, const struct site *site) {
    const struct frame *entry = stack_entry_frame(site->stack);
    if (entry && entry->function) g_ptr_array_add(qualifiers, (void *)frame_name(entry));
}

static void add_callers(GPtrArray *qualifiers, const struct site *site) {
    for (uint32_t at = site->stack->depth; at--;)
        if (site->stack->frames[at]->function)
            g_ptr_array_add(qualifiers, (void *)frame_name(site->stack->frames[at]));
}

static void add_line(GPtrArray *qualifiers, const struct site *site) {
    const struct frame *user = stack_user_frame(site->stack);
    if (user && user->line) g_ptr_array_add(qualifiers, (void *)frame_position(user));
}

static void add_size(GPtrArray *qualifiers, const struct site *site) {
    if (site->dimensions) g_ptr_array_add(qualifiers, (void *)size_text(site));
}

GPtrArray *kernel_qualifiers(const struct site *const *sites, size_t count) {
    static void (*const kinds[])(GPtrArray *, const struct site *) = {add_entry, add_callers,
                                                                      add_line, add_size};
    GPtrArray *qualifiers = g_ptr_array_new();
    if (sites[0]->kernel->contents) g_ptr_array_add(qualifiers, (void *)sites[0]->kernel->contents);
    add_options(qualifiers, sites[0]->kernel);
    for (size_t kind = 0; kind < G_N_ELEMENTS(kinds); kind++)
        for (size_t i = 0; i < count; i++) kinds[kind](qualifiers, sites[i]);
    return qualifiers;
}

bool site_has_label(const struct site *site, const char *label) {
    size_t length = strlen(site->kernel->name);
    if (strncmp(label, site->kernel->name, length) != 0 || !g_str_has_prefix(label + length, " ["))
        return false;
    g_autoptr(GPtrArray) qualifiers = kernel_qualifiers(&site, 1);
    for (guint i = 0; i < qualifiers->len; i++) {
        g_autofree char *rest = g_strdup_printf(" [%s]", (const char *)qualifiers->pdata[i]);
        if (strcmp(label + length, rest) == 0) return true;
    }
    return false;
}
