/* The top of the page, in the words of the text report. */
#include "analyzer/advice/advice.h"
#include "analyzer/html/page.h"

#include <stdlib.h>

enum { MAX_SENTENCES = 100, MAX_FINDINGS = 50 };

static void add_sentence(struct page *page, json_t *list, const char *text) {
    if (json_array_size(list) == MAX_SENTENCES) text = "... and more, in the text report.";
    if (json_array_size(list) <= MAX_SENTENCES)
        json_array_append_new(list, json_integer(page_name(page, text)));
}

/* What a section of the text report prints; to free(). */
static char *printed(const struct page *page, void (*print)(const struct report *report)) {
    char *text = NULL;
    size_t size = 0;
    struct report report = *page->report;
    report.out = open_memstream(&text, &size);
    if (!report.out) g_error("out of memory");
    print(&report);
    fclose(report.out);
    return text;
}

/* The lines that start at `indent`, each joined with the lines that it was wrapped into. */
static void add_paragraphs(struct page *page, const char *key,
                           void (*print)(const struct report *report), int indent) {
    g_autofree char *text = printed(page, print);
    g_autofree char *wrap = g_strdup_printf("\n%*s", indent + 2, "");
    g_autoptr(GString) joined = g_string_new(text);
    g_string_replace(joined, wrap, " ", 0);
    g_auto(GStrv) lines = g_strsplit(joined->str, "\n", 0);
    json_t *list = add_list(page->data, key);
    for (char **line = lines; *line; line++)
        if (**line && strspn(*line, " ") == (size_t)indent)
            add_sentence(page, list, *line + indent);
}

static void add_account(struct page *page, const struct explanation *explanation) {
    json_t *account = add_object(page->data, "account"), *parts = add_list(account, "parts");
    const struct run_figures *run = &explanation->run;
    set_number(account, "processes", run->processes);
    set_number(account, "wall_ns", parts_sum_ns(run->part_ns) / MAX(run->processes, 1));
    json_object_set_new(account, "filtered", json_boolean(options_filtered(page->report->options)));
    g_autoptr(GArray) lines = account_lines(page->report->profile, explanation);
    for (guint i = 0; i < lines->len; i++) {
        const struct account_line *line = &g_array_index(lines, struct account_line, i);
        json_t *part = add_row(parts);
        set_number(part, "label", page_name(page, line->label));
        set_number(part, "note", page_name(page, line->note));
        set_number(part, "time_ns", line->time_ns);
        json_object_set_new(part, "on_device", json_boolean(line->part <= PART_TRANSFERS));
    }
    json_t *caveats = add_list(account, "caveats");
    g_autoptr(GPtrArray) sentences = account_caveats(explanation);
    for (guint i = 0; i < sentences->len; i++) add_sentence(page, caveats, sentences->pdata[i]);
    set_number(account, "phases", page_name(page, phases_text(explanation)));
    set_number(account, "phase_times", page_name(page, phase_times_text(explanation)));
}

static void add_advice(struct page *page) {
    json_t *advice = add_object(page->data, "advice"), *list = add_list(advice, "findings");
    const GArray *findings = advice_of(page->report->profile);
    for (guint i = 0; i < MIN(findings->len, MAX_FINDINGS); i++) {
        const struct finding *finding = &g_array_index(findings, struct finding, i);
        json_t *row = add_row(list);
        set_number(row, "rule", page_name(page, finding->rule));
        set_number(row, "text", page_name(page, finding->text));
        set_number(row, "saving", page_name(page, finding_saving_text(finding)));
        set_number(row, "place", page_name(page, place_text(finding->stack)));
        set_number(row, "evidence", page_name(page, finding->evidence));
    }
    set_number(advice, "left_out", findings->len - json_array_size(list));
    set_number(advice, "limit", page_name(page, kernel_bound_text(page->report)));
}

void page_add_summary(struct page *page) {
    const struct profile *profile = page->report->profile;
    set_text(page->data, "version", CLPROF_VERSION);
    add_paragraphs(page, "header", print_header, 0);
    add_paragraphs(page, "notes", print_notes, 2);
    json_t *warnings = add_list(page->data, "warnings");
    for (guint i = 0; i < profile->warnings->len; i++)
        add_sentence(page, warnings, profile->warnings->pdata[i]);

    g_autofree char *text = printed(page, print_unfinished);
    g_auto(GStrv) lines = g_strsplit(g_strstrip(text), "\n", 0);
    json_t *unfinished = add_list(page->data, "unfinished");
    for (char **line = lines; *line; line++) add_sentence(page, unfinished, *line);

    const struct explanation *explanation = explanation_of(profile);
    if (!explanation) return;
    add_account(page, explanation);
    add_advice(page);
}
