#include "replay/print.h"

#include "analyzer/base/each.h"
#include "analyzer/base/text.h"
#include "analyzer/json/values.h"
#include "analyzer/table/print.h"
#include "replay/stage.h"

#include <math.h>

enum { SHOWN_VARIANTS = 8, SHOWN_FAULTS = 2, MAX_CAVEATS = 2 };

static const char *const outcome_words[] = {
    [OUTCOME_UNTRIED] = "untried", [OUTCOME_GOOD] = "match",      [OUTCOME_DIFFERS] = "differ",
    [OUTCOME_VARIES] = "vary",     [OUTCOME_REFUSED] = "refused", [OUTCOME_OVERRUNS] = "overrun",
    [OUTCOME_CRASHES] = "crashed", [OUTCOME_HANGS] = "stopped"};

/* A variant's own median would also show how the machine changed since the others ran. */
static uint64_t median_ns(const struct trial *trial, const struct variant *variant) {
    double original_ns =
        stats_range((struct sample){(double *)trial->times_ns->data, trial->times_ns->len}).median;
    return (uint64_t)llround(
        original_ns *
        (1 + (pairs_count(&variant->pairs) ? pairs_change(&variant->pairs).estimate : 0)));
}

/* Fills in the list, and returns it. */
static const char **caveats_of(const struct trial *trial, const char **caveats) {
    const struct capture *capture = &trial->job->capture;
    const char **end = caveats;
    bool has_effect = false, changes_all = true;
    FOR_EACH_IN (const struct memory, memory, capture->memories) {
        has_effect |= memory->after != memory->before;
        changes_all &= memory->after != memory->before;
    }
    if (capture->lacks_outputs)
        *end++ = "The capture has no outputs, since other commands could have changed them first. "
                 "The original's stand for them.";
    else if (!has_effect)
        *end++ = "This launch changed no memory, so even a kernel that does nothing would match. "
                 "Capture another, with KERNEL@N.";
    else if (!changes_all && capture->launch > 1 && trial->variants->len > 1)
        *end++ = "An earlier launch may have left some outputs right already, and a variant that "
                 "does not write those would match. Check it on the first launch too.";
    if (trial->device.lacks_stamps)
        *end = "The driver gives no usable times. These are the host's, and include the launch.";
    return caveats;
}

static void add_variant(json_t *row, const struct trial *trial, const struct variant *variant) {
    bool is_original = variant == trial_original(trial);
    set_text(row, "label", variant->label);
    json_object_set_new(row, "matches", json_boolean(variant->outcome == OUTCOME_GOOD));
    set_text(row, "outcome", outcome_words[variant->outcome]);
    if (variant->message) set_text(row, "message", variant->message);
    if (!is_original && !pairs_count(&variant->pairs)) return;
    struct relative_change change =
        is_original ? (struct relative_change){0} : pairs_change(&variant->pairs);
    set_number(row, "median_ns", median_ns(trial, variant));
    json_object_set_new(row, "change", json_real(change.estimate));
    if (isfinite(change.high)) {
        json_object_set_new(row, "low", json_real(change.low));
        json_object_set_new(row, "high", json_real(change.high));
    }
    set_number(row, "launches", is_original ? trial->times_ns->len : pairs_count(&variant->pairs));
    if (!is_original) json_object_set_new(row, "confirmed", json_boolean(variant->is_confirmed));
    json_t *local = add_list(row, "local");
    for (int i = 0; i < 3 && variant->local.sizes[i]; i++)
        json_array_append_new(local, json_integer((json_int_t)variant->local.sizes[i]));
}

static guint count_of(const struct trial *trial, enum outcome outcome) {
    guint count = 0;
    FOR_EACH (const struct variant, variant, trial->variants)
        count += variant != trial_original(trial) && variant->outcome == outcome;
    return count;
}

void replay_print_json(const struct trial *trial, const struct whole_run *run, FILE *out) {
    json_auto_t *document = json_object();
    set_text(document, "kernel", intern_text(trial->job->capture.kernel));
    set_text(document, "device", intern_text(trial->device.name));
    json_t *list = add_list(document, "variants");
    FOR_EACH (const struct variant, variant, trial->variants)
        if (variant->outcome != OUTCOME_UNTRIED) add_variant(add_row(list), trial, variant);
    set_number(document, "untried", count_of(trial, OUTCOME_UNTRIED));
    list = add_list(document, "caveats");
    for (const char **caveat = caveats_of(trial, (const char * [MAX_CAVEATS + 1]){0}); *caveat;
         caveat++)
        json_array_append_new(list, json_string(*caveat));
    if (trial_winner(trial)) set_text(document, "winner", trial_winner(trial)->label);
    if (run->line) set_text(document, "line", run->line);
    if (run->what_if) {
        json_t *what_if = add_object(document, "what_if");
        set_number(what_if, "measured_ns", run->measured_ns);
        set_number(what_if, "predicted_ns", run->predicted_ns);
    }
    json_dumpf(document, out, JSON_INDENT(1) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(6));
    fputc('\n', out);
}

void message_print(const char *title, const char *message, FILE *out) {
    g_auto(GStrv) lines = g_strsplit(message, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_autofree char *first =
            g_strconcat(line == lines ? title : "  ", g_strdelimit(*line, "\t\r", ' '), NULL);
        g_autofree char *safe = text_safe(first);
        fprintf(out, "%s\n", safe);
    }
}

static void print_variants(const struct trial *trial, const struct terminal *terminal) {
    struct table *table = table_new(
        "", "",
        intern_printf(
            "variant:name|time:time|change:count|%g%% interval:count|launches:count?|outputs:word",
            100 * (1 - PAIRS_ERROR_RATE)));
    guint timed = 0, shown = 0;
    FOR_EACH (const struct variant, variant, trial->variants) {
        struct cell outputs = TEXT(outcome_words[variant->outcome]), name = TEXT(variant->label);
        if (variant == trial_original(trial))
            ROW(table, name, NUMBER(median_ns(trial, variant)), EMPTY, EMPTY,
                NUMBER(trial->times_ns->len), outputs);
        if (!pairs_count(&variant->pairs) ||
            (++timed > SHOWN_VARIANTS && variant != trial_winner(trial)))
            continue;
        shown++;
        struct relative_change change = pairs_change(&variant->pairs);
        struct cell estimate = NUMBER(0), interval = NUMBER_IF(variant->is_confirmed, 0);
        estimate.text =
            intern_printf("%s%+.1f%%", variant->is_confirmed ? "" : "~", 100 * change.estimate);
        interval.text = isfinite(change.high) ? intern_printf("%+.1f%% to %+.1f%%",
                                                              100 * change.low, 100 * change.high)
                                              : "too few";
        name.strong = variant == trial_winner(trial);
        ROW(table, name, ESTIMATE_IF(!variant->is_confirmed, median_ns(trial, variant)), estimate,
            variant->is_confirmed ? interval : EMPTY, NUMBER(pairs_count(&variant->pairs)),
            outputs);
    }
    if (timed > shown)
        table_note(table, "  ... and %u slower ones; --format json has all.", timed - shown);
    if (timed > 1) table_note(table, "  ~ marks the few launches of the search.");
    fputc('\n', terminal->out);
    table_print_text(table, terminal);
    fputc('\n', terminal->out);
    table_free(table);
}

static void print_fault(const struct variant *variant, const struct terminal *terminal) {
    const char *varies =
        variant->outcome == OUTCOME_VARIES ? "it differs from itself between launches: " : "";
    if (strchr(variant->message, '\n'))
        message_print(intern_printf("%s: ", variant->label), variant->message, terminal->out);
    else
        terminal_line(terminal, STYLE_PLAIN, "%s: %s%s", variant->label, varies, variant->message);
}

static void print_faults(const struct trial *trial, const struct terminal *terminal) {
    guint seen[G_N_ELEMENTS(outcome_words)] = {0}, faults = 0, shown = 0;
    FOR_EACH (const struct variant, variant, trial->variants) {
        if (!variant->message) continue;
        faults++;
        if (seen[variant->outcome]++ >= SHOWN_FAULTS) continue;
        shown++;
        print_fault(variant, terminal);
    }
    if (faults > shown)
        terminal_line(terminal, STYLE_PLAIN, "%u more were dropped for such reasons.",
                      faults - shown);
    if (trial->is_search && count_of(trial, OUTCOME_DIFFERS))
        terminal_line(terminal, STYLE_PLAIN,
                      "Where a difference is meant, --output chooses the arguments that count.");
    if (count_of(trial, OUTCOME_UNTRIED))
        terminal_line(terminal, STYLE_PLAIN,
                      "The budget left %u of %u variants untried; --budget gives more time.",
                      count_of(trial, OUTCOME_UNTRIED), trial->variants->len - 1);
}

static void print_winner(const struct trial *trial, const struct variant *winner,
                         const struct whole_run *run, const struct terminal *terminal) {
    const struct capture *capture = &trial->job->capture;
    terminal_line(terminal, STYLE_BOLD, "%s takes %.1f%% less time.", winner->label,
                  -100 * pairs_change(&winner->pairs).estimate);
    if (memcmp(&winner->local, &capture->local, sizeof winner->local) != 0)
        terminal_line(terminal, STYLE_PLAIN, "Pass %s as the work-group size at %s.",
                      winner->local.sizes[0] ? sizes_text(winner->local.sizes) : "NULL",
                      run->line ?: "the launch, whose line --trace would give");
    else if (trial->is_search && run->line)
        terminal_line(terminal, STYLE_PLAIN,
                      "Set that where the program is built. The launch is at %s.", run->line);
    for (guint i = 0; i < capture->arguments->len; i++) {
        const struct argument *argument = capture_argument(capture, i);
        size_t bytes = local_bytes_for(capture, argument, winner->local);
        if (argument->kind == ARGUMENT_LOCAL && bytes != argument->bytes &&
            argument->bytes != sizeof(cl_mem))
            terminal_line(terminal, STYLE_PLAIN,
                          "Argument %u then needs %zu bytes of local memory, not %zu.", i, bytes,
                          argument->bytes);
    }
    if (run->what_if)
        terminal_line(terminal, STYLE_PLAIN,
                      "The whole run would take %s in place of %s%s, by clprof-report --what-if %s",
                      DURATION(run->predicted_ns), DURATION(run->measured_ns),
                      run->has_other_sizes ? " if its other work sizes gain as much" : "",
                      run->what_if);
}

static void print_verdict(const struct trial *trial, const struct whole_run *run,
                          const struct terminal *terminal) {
    const struct variant *first = trial->variants->len > 1 ? trial->variants->pdata[1] : NULL;
    if (trial_winner(trial)) return print_winner(trial, trial_winner(trial), run, terminal);
    if (trial->is_search)
        return terminal_line(terminal, STYLE_BOLD,
                             "No variant with matching outputs is shown to be faster.");
    if (!first && !trial_original(trial)->message)
        terminal_line(terminal, STYLE_PLAIN, "Next: --tune, or --source with an edited copy of %s.",
                      trial->job->capture.program->options ? CAPTURE_SOURCE : "its source");
    if (!first || first->outcome != OUTCOME_GOOD) return;
    struct relative_change change = pairs_change(&first->pairs);
    if (change.low > 0)
        terminal_line(terminal, STYLE_BOLD, "%s takes %.1f%% more time.", first->label,
                      100 * change.estimate);
    else
        terminal_line(terminal, STYLE_BOLD, "No difference is shown%s.",
                      pairs_are_enough(&first->pairs) ? "" : " within this --budget");
}

void replay_print_text(const struct trial *trial, const struct whole_run *run, FILE *out) {
    const struct capture *capture = &trial->job->capture;
    struct terminal terminal = terminal_of(out);
    terminal_line(&terminal, STYLE_BOLD, "%s, launch %zu: %s work items, local %s", capture->kernel,
                  capture->launch, sizes_text(capture->global), sizes_text(capture->local.sizes));
    terminal_line(&terminal, STYLE_PLAIN, "Device: %s", trial->device.name);
    if (strcmp(trial->device.name, capture->device) != 0)
        terminal_line(&terminal, STYLE_PLAIN, "Captured on: %s", capture->device);
    if (run->mean_ns)
        terminal_line(&terminal, STYLE_PLAIN,
                      "In the run: %s launch%s of this size, with a mean of %s%s%s",
                      COUNT(run->launches), run->launches == 1 ? "" : "es", DURATION(run->mean_ns),
                      run->line ? ", at " : "", run->line ?: "");
    for (const char **caveat = caveats_of(trial, (const char * [MAX_CAVEATS + 1]){0}); *caveat;
         caveat++)
        terminal_line(&terminal, STYLE_PLAIN, "%s", *caveat);
    print_variants(trial, &terminal);
    print_faults(trial, &terminal);
    print_verdict(trial, run, &terminal);
}
