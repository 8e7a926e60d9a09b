#include "analyzer/report/report.h"

#include "analyzer/base/each.h"
#include "analyzer/base/error.h"
#include "analyzer/report/tables.h"
#include "analyzer/table/print.h"

static const struct {
    const char *name;
    struct table *(*make)(const struct report *report);
} makers[] = {
#define X(name) {#name, name##_table},
    TABLES(X)
#undef X
};

GPtrArray *report_tables(const struct report *report, GError **error) {
    g_autofree char *wanted = g_strdup(report->options->table);
    if (wanted) g_strdelimit(g_strstrip(wanted), "- ", '_');
    g_autoptr(GPtrArray) tables = g_ptr_array_new_with_free_func((GDestroyNotify)table_free);
    g_autoptr(GString) names = g_string_new("");
    bool known = !wanted;
    for (size_t i = 0; i < G_N_ELEMENTS(makers); i++) {
        g_string_append_printf(names, "%s%s", i ? ", " : "", makers[i].name);
        if (wanted && g_ascii_strcasecmp(wanted, makers[i].name) != 0) continue;
        known = true;
        struct table *table = makers[i].make(report);
        if (table) table->name = makers[i].name;
        if (table) g_ptr_array_add(tables, table);
    }
    if (!known) {
        fail(error, "--table: '%s' is not one of %s", wanted, names->str);
        return NULL;
    }
    if (!tables->len) warning_print(intern_printf("this report has no table of %s", wanted));
    return g_steal_pointer(&tables);
}

bool report_print(const struct report *report, void (*print)(const struct table *table, FILE *out),
                  GError **error) {
    g_autoptr(GPtrArray) tables = report_tables(report, error);
    if (!tables) return false;
    FOR_EACH (const struct table, table, tables) print(table, report->out);
    return true;
}

static bool write_text(const struct report *report, GError **error) {
    return report_print(report, table_print_text, error);
}

static bool write_markdown(const struct report *report, GError **error) {
    return report_print(report, table_print_markdown, error);
}

const struct output output_text = {"text", "For a terminal: summary, tables and call tree",
                                   .takes_table = true, .write = write_text};
const struct output output_markdown = {"markdown",
                                       "The same tables, for an issue or a pull request",
                                       .takes_table = true, .write = write_markdown};
