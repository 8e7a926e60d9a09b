/* The report for a terminal. Its first screen always fits one. */
#include "analyzer/report/report.h"
#include "analyzer/table/print.h"

enum {
    SCREEN_LINES = 38, /* the launcher adds two */
    SCREEN_WARNINGS = 2,
    LEAST_ROWS = 3, /* that a table keeps where more of the report follows */
};

/* To g_free(). */
static char *drawn(const GPtrArray *tables, guint count, struct terminal terminal) {
    char *text = NULL;
    terminal.out = open_memstream(&text, &(size_t){0});
    if (!terminal.out) g_error("out of memory");
    for (guint i = 0; i < count; i++) {
        const struct table *table = tables->pdata[i];
        if (i && table->name && !*table->title) fputc('\n', terminal.out);
        table_print_text(table, &terminal);
    }
    fclose(terminal.out);
    return text;
}

/* What follows the first `count` lines. */
static char *after_lines(char *text, unsigned count) {
    for (; count && *text; count--) text = strchr(text, '\n') + 1;
    return text;
}

/* Takes a row from the table that has the most lines, unless each is down to its `least`. */
static bool cut_longest(const GPtrArray *tables, guint count, guint least) {
    struct table *longest = NULL;
    guint most = 0;
    for (guint i = 0; i < count; i++) {
        struct table *table = tables->pdata[i];
        guint lines = table->depths->len * (table->layout == LAYOUT_LIST ? table->column_count : 1);
        if (table->keeps_rows) lines = least == 1; /* only for --brief, and as the last */
        if (table->layout == LAYOUT_UNTITLED || table_last_row(table) < least || lines <= most)
            continue;
        longest = table;
        most = lines;
    }
    if (longest) table_drop_last_row(longest);
    return longest;
}

static void print_screen(const GPtrArray *tables, guint count, struct terminal terminal,
                         const struct options *options) {
    bool may_cut = !options->all && !options->top;
    char *text = drawn(tables, count, terminal);
    while (may_cut && *after_lines(text, SCREEN_LINES) &&
           cut_longest(tables, count, options->brief ? 1 : LEAST_ROWS)) {
        free(text);
        text = drawn(tables, count, terminal);
    }
    bool overflows = may_cut && options->brief && *after_lines(text, SCREEN_LINES);
    if (overflows) *after_lines(text, SCREEN_LINES - 1) = '\0';
    fprintf(terminal.out, "%s%s", text, overflows ? "... and more than one screen holds.\n" : "");
    free(text);
}

/* With --brief, warnings are part of the screen. */
static struct table *warnings_table(const GPtrArray *warnings) {
    struct table *table = table_new("", "", "");
    for (guint i = 0; i < MIN(warnings->len, SCREEN_WARNINGS); i++)
        table_note(table, "Warning: %s", (const char *)warnings->pdata[i]);
    if (warnings->len > SCREEN_WARNINGS)
        table_note(table, "There are %u more warnings.", warnings->len - SCREEN_WARNINGS);
    return table;
}

static bool write_text(const struct report *report, GError **error) {
    const struct options *options = report->options;
    g_autoptr(GPtrArray) tables = report_tables(report, error);
    if (!tables) return false;
    struct terminal terminal = terminal_of(report->out);
    terminal.whole = options->all;
    if (options->brief) terminal.width = MIN(terminal.width, USUAL_COLUMNS);
    if (options->brief && tables->len)
        g_ptr_array_insert(tables, 1, warnings_table(report->profile->warnings));
    guint first = options->brief ? tables->len : 0;
    while (!options->table && first < tables->len &&
           ((struct table *)tables->pdata[first])->on_first_screen)
        first++;
    print_screen(tables, first, terminal, options);
    for (guint i = first; i < tables->len; i++) table_print_text(tables->pdata[i], &terminal);
    return true;
}

const struct output output_text = {"text", "For a terminal: summary, tables and call tree",
                                   .takes_table = true, .write = write_text};
