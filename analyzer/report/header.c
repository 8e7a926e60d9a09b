/* The opening lines: what ran, and every reason why the figures below may not be whole. */
#include "analyzer/base/each.h"
#include "analyzer/base/text.h"
#include "analyzer/model/names.h"
#include "analyzer/profile/group.h"
#include "analyzer/profile/labels.h"
#include "analyzer/report/output.h"
#include "analyzer/table/table.h"

enum { MAX_DEVICES = 4, MAX_PROGRAM_WIDTH = 40 };

static void add_count(GString *text, uint64_t count, const char *one, const char *many) {
    if (count) g_string_append_printf(text, ", %s %s", COUNT(count), count == 1 ? one : many);
}

static const struct identity *identity_at(const struct profile *profile, guint index) {
    return &((const struct process *)profile->processes->pdata[index])->identity;
}

/* What Python runs, given its arguments; or "". */
static const char *script_among(char **word) {
    for (; *word && **word == '-' && word[0][1]; word++) {
        const char *letter = word[0][1] == '-' ? NULL : strpbrk(*word, "cmWX");
        bool takes_next = letter ? !letter[1] : strcmp(*word, "--check-hash-based-pycs") == 0;
        if (letter && *letter == 'c') return "";
        if (letter && *letter == 'm') return letter[1] ? letter + 1 : word[1] ?: "";
        if (takes_next && word[1]) word++;
    }
    return *word && **word != '-' ? base_name(*word) : "";
}

/* The program's name; for Python, its script's too. */
static char *program_text(const char *command, bool whole) {
    g_auto(GStrv) words = g_strsplit(*command ? command : "(unknown)", " ", -1);
    const char *name = base_name(words[0]);
    const char *script = g_str_has_prefix(name, "python") ? script_among(words + 1) : "";
    g_autofree char *text = g_strconcat(name, *script ? " " : "", script, NULL);
    return text_shorten(text, whole ? G_MAXUINT : MAX_PROGRAM_WIDTH);
}

static void note_title(struct table *table, const struct report *report, const struct process *sum,
                       const struct figures *commands) {
    const struct profile *profile = report->profile;
    guint count = profile->processes->len, ranks = 0;
    for (guint i = 0; i < count; i++) ranks += identity_at(profile, i)->rank != NO_RANK;
    /* Ranks come last, after any helper process. */
    g_autofree char *program =
        program_text(count ? identity_at(profile, ranks ? count - ranks : 0)->command : "",
                     report->options->all);
    g_autoptr(GString) text = g_string_new(program);
    if (count == 1 && ranks)
        g_string_append_printf(text, ", %s", process_text(identity_at(profile, 0)));
    if (count > 1) {
        add_count(text, ranks, "rank", "ranks");
        add_count(text, count - ranks, ranks ? "other trace" : "process",
                  ranks ? "other traces" : "processes");
    }
    g_string_append_printf(text, ", %s, %s command%s", DURATION(profile_wall_ns(profile)),
                           COUNT(commands->count), PLURAL(commands->count));
    size_t length = text->len;
    add_count(text, commands->untimed, "untimed", "untimed");
    add_count(text, commands->unfinished, "unfinished", "unfinished");
    add_count(text, commands->failed, "failed", "failed");
    add_count(text, commands->invalid, "with invalid times", "with invalid times");
    add_count(text, commands->inferred, "with an inferred time", "with inferred times");
    add_count(text, sum->lost_records, "record lost", "records lost");
    add_count(text, sum->damaged_chunks, "chunk damaged", "chunks damaged");
    table_note(table, "clprof: %s%s", text->str,
               text->len == length && sum->complete ? ", none lost" : "");
}

static void note_devices(struct table *table, const struct report *report) {
    g_autoptr(GPtrArray) devices = profile_devices(report->profile);
    guint shown = report->options->all ? devices->len : MIN(devices->len, MAX_DEVICES);
    for (guint i = 0; i < shown; i++) {
        const struct device *device = devices->pdata[i];
        bool cpu = device_is_cpu(device);
        const char *title =
            devices->len > 1 ? intern_printf("Device %u", device->ordinal) : "Device";
        const char *kind =
            intern_printf("(%s, %u %s%s%s)", device_type_name(device), device->compute_units,
                          cpu ? "core" : "compute unit", PLURAL(device->compute_units),
                          cpu ? ", shared with the program" : "");
        table_note(table, "%s: %s %s", title, device_label(report->profile, device), kind);
    }
    if (shown < devices->len) table_note(table, "  %s", left_out_text(devices->len - shown));
}

static void note_ending(struct table *table, const struct report *report) {
    const GPtrArray *processes = report->profile->processes;
    const struct identity *first = NULL;
    guint count = 0;
    FOR_EACH (const struct process, process, processes)
        if (!process->complete && !count++) first = &process->identity;
    if (!first) return;
    g_autoptr(GString) who = g_string_new("");
    if (processes->len > 1) g_string_printf(who, " in %s", process_text(first));
    if (count > 1) g_string_append_printf(who, " and %s more", COUNT(count - 1));
    table_note(table, "The run did not end in order%s: it was killed, crashed or is still running.",
               who->str);
}

/* Times are means over the processes. */
static void note_timeline(struct table *table, const struct report *report,
                          const struct process *sum) {
    guint count = report->profile->processes->len;
    if (!count) return;
    const struct identity *identity = identity_at(report->profile, 0);
    const char *rest = "Totals are exact; busy, idle and wait times leave that part out.";
    if (sum->over_budget_ns || (sum->summed && !sum->stalled_ns))
        table_note(table, "The last %s are past CLPROF_MAX_SIZE and have no timeline. %s",
                   DURATION(sum->over_budget_ns / count), rest);
    if (sum->stalled_ns)
        table_note(table, "Writing the trace was blocked for %s, which have no timeline. %s",
                   DURATION(sum->stalled_ns / count), rest);
    if (sum->paused_ns)
        table_note(table, "Recording was paused for %s%s%s: only memory covers that time.",
                   DURATION(sum->paused_ns / count), *identity->window ? " by CLPROF_WINDOW=" : "",
                   identity->window);
    if (sum->capture_ns)
        table_note(table, "Saving captures added %s, for which no kernel, call or line is blamed.",
                   DURATION(sum->capture_ns / count));
    if (sum->outruns_host)
        table_note(table, "The device's clock outruns the host's, as a simulator's does. Its times "
                          "cannot be checked.");
    if (identity->host_only)
        table_note(table, "Recorded with CLPROF_DEVICE=0, so there are no device times.");
}

static void add_filter(GString *text, const char *flag, char *const *patterns) {
    for (; patterns && *patterns; patterns++)
        g_string_append_printf(text, " --%s %s", flag, *patterns);
}

static void note_filters(struct table *table, const struct report *report,
                         const struct process *sum, uint64_t kept) {
    const struct filters *filters = &report->options->filters;
    if (!options_filtered(report->options)) return;
    g_autoptr(GString) text = g_string_new("");
    add_filter(text, "kernel", filters->kernels);
    add_filter(text, "buffer", filters->buffers);
    add_filter(text, "device", filters->devices);
    add_filter(text, "thread", filters->threads);
    if (filters->from_ns) g_string_append_printf(text, " --from %s", DURATION(filters->from_ns));
    if (filters->to_ns) g_string_append_printf(text, " --to %s", DURATION(filters->to_ns));
    table_note(table, "Filtered by%s: %s of %s commands match.", text->str,
               kept ? COUNT(kept) : "none", COUNT(sum->commands));
    if (sum->summed && (filters->from_ns || filters->to_ns))
        table_note(table, "Where there is no timeline, the window's edges are approximate.");
}

static void note_estimates(struct table *table, const struct report *report,
                           const struct figures *commands) {
    if (!commands->untimed) return;
    const struct identity *identity = identity_at(report->profile, 0);
    if (identity->overhead_permille && !identity->host_only)
        table_note(table, "Recorded with CLPROF_OVERHEAD=%g, which times a sample of launches.",
                   identity->overhead_permille / 10.0);
    if (commands->estimated)
        table_note(table,
                   "~ marks an estimate: untimed commands count as the mean of their site's timed "
                   "ones. Device time is %s +-%s (95%% interval).",
                   TOTAL(commands), DURATION(figures_margin_ns(commands)));
    uint64_t unknown = commands->untimed - commands->estimated;
    if (unknown && commands->time.count)
        table_note(table, "%s untimed command%s no timed one at the same site, and add%s no time.",
                   COUNT(unknown), unknown == 1 ? " has" : "s have", unknown == 1 ? "s" : "");
}

struct table *header_table(const struct report *report) {
    struct table *table = table_new("", "", "");
    struct process sum = profile_process_sum(report->profile);
    struct figures commands = rows_sum(report->profile->rows, ROWS_COMMANDS);
    note_title(table, report, &sum, &commands);
    note_devices(table, report);
    note_ending(table, report);
    note_timeline(table, report, &sum);
    note_filters(table, report, &sum, commands.count);
    note_estimates(table, report, &commands);
    return table;
}
