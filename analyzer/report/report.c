#include "analyzer/report/report.h"

#include "analyzer/base/each.h"
#include "analyzer/base/error.h"
#include "analyzer/explain/explain.h"
#include "analyzer/profile/group.h"
#include "analyzer/report/annotate.h"
#include "analyzer/report/tables.h"
#include "analyzer/table/print.h"

static const struct maker {
    const char *name;
    unsigned flags;
    struct table *(*make)(const struct report *report);
} makers[] = {
#define X(name, flags) {#name, flags, name##_table},
    TABLES(X)
#undef X
};

/* Whether commands ran side by side for more than a fiftieth of their time. */
static bool commands_overlap(const struct profile *profile) {
    const struct explanation *explanation = explanation_of(profile);
    if (!explanation || profile_process_sum(profile).summed) return false;
    uint64_t union_ns =
        explanation->run.part_ns[PART_KERNELS] + explanation->run.part_ns[PART_TRANSFERS];
    return rows_sum(profile->rows, ROWS_WORK).time.sum_ns > union_ns + union_ns / 50;
}

static const char *summed_over(const struct profile *profile, unsigned flags) {
    guint count = profile->processes->len;
    if (!(flags & SUMS_PROCESSES) || !count) return NULL;
    const struct process *last = profile->processes->pdata[count - 1];
    if (count > 1)
        return intern_printf("%s %s", COUNT(count),
                             last->identity.rank == NO_RANK ? "processes" : "ranks");
    if ((flags & SUMS_THREADS) == SUMS_THREADS && last->threads > 1)
        return intern_printf("%s threads", COUNT(last->threads));
    return (flags & SUMS_QUEUES) == SUMS_QUEUES && commands_overlap(profile)
               ? "commands that overlap"
               : NULL;
}

static struct table *make(const struct maker *maker, const struct report *report) {
    struct report own = *report;
    struct options options = *report->options;
    bool is_unfiltered = maker->flags & NOT_FILTERED && report->profile->whole;
    if (is_unfiltered) {
        options.filters = (struct filters){0};
        own = (struct report){report->profile->whole, &options, report->out};
    }
    struct table *table = maker->make(&own);
    if (!table) return NULL;
    const char *summed = summed_over(profile_whole(report->profile), maker->flags);
    if (summed) table->detail = intern_printf("%s (summed over %s)", table->detail, summed);
    if (is_unfiltered) table->detail = intern_printf("%s (not filtered)", table->detail);
    table->name = maker->name;
    table->on_first_screen = maker->flags & FIRST_SCREEN && !table->comes_later;
    return table;
}

static bool is_asked_for(const struct options *options, unsigned flags) {
    if (options->changes) return flags & ANSWERS_WHAT_IF;
    return !options->brief || flags & FIRST_SCREEN;
}

static int by_screen(const void *a, const void *b) {
    return (*(struct table *const *)b)->on_first_screen -
           (*(struct table *const *)a)->on_first_screen;
}

GPtrArray *report_tables(const struct report *report, GError **error) {
    g_autofree char *wanted = g_strdup(report->options->table);
    if (wanted) g_strdelimit(g_strstrip(wanted), "- ", '_');
    g_autoptr(GPtrArray) tables = g_ptr_array_new_with_free_func((GDestroyNotify)table_free);
    if (report->options->annotate) {
        struct table *table = annotate_table(report, error);
        if (table) g_ptr_array_add(tables, table);
        return table ? g_steal_pointer(&tables) : NULL;
    }
    g_autoptr(GString) names = g_string_new("");
    bool known = !wanted;
    for (size_t i = 0; i < G_N_ELEMENTS(makers); i++) {
        g_string_append_printf(names, "%s%s", i ? ", " : "", makers[i].name);
        if (wanted && g_ascii_strcasecmp(wanted, makers[i].name) != 0) continue;
        known = true;
        if (!wanted && !is_asked_for(report->options, makers[i].flags)) continue;
        struct table *table = make(&makers[i], report);
        if (table && table->comes_later && report->options->brief && !wanted)
            g_clear_pointer(&table, table_free);
        if (table) g_ptr_array_add(tables, table);
    }
    g_ptr_array_sort(tables, by_screen);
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

static bool write_markdown(const struct report *report, GError **error) {
    return report_print(report, table_print_markdown, error);
}

const struct output output_markdown = {"markdown",
                                       "The same tables, for an issue or a pull request",
                                       .takes_table = true, .write = write_markdown};
