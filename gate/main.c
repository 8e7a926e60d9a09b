/* clprof --against, after the launcher has read its own options:
 *     clprof-gate --launcher PATH --folder DIR --against COMMAND [OPTION...] -- COMMAND... */
#include "analyzer/base/each.h"
#include "analyzer/base/error.h"
#include "analyzer/base/units.h"
#include "analyzer/compare/comparison.h"
#include "analyzer/compare/flags.h"
#include "analyzer/compare/pairs.h"
#include "analyzer/symbols/symbols.h"
#include "gate/replays.h"

#include <locale.h>
#include <math.h>
#include <signal.h>

/* The share of the budget after which replays take over from runs. */
static const double RUNS_FIRST = 0.25;

static struct {
    struct compare_flags flags;
    struct runner runner;
    uint64_t start_ns, budget_ns;
    GHashTable *replays;
    struct run_set *sides[SIDES];
    struct comparison *comparison; /* of all that is known so far */
} gate = {.budget_ns = 60000000000};

/* Plain words go to the launcher as they are, which then knows an mpirun among them. */
static bool split_command(const char *text, char ***words, GError **error) {
    if (!g_regex_match_simple("[|&;<>()$`*?[~#\\n]|\\A\\s*(\\w+=|(exec|time)\\s)", text,
                              G_REGEX_RAW, 0))
        return g_shell_parse_argv(text, NULL, words, NULL) ||
               fail(error, "--against: '%s' is not a command", text);
    *words = g_strdupv((char *[]){"/bin/sh", "-c", (char *)text, NULL});
    return true;
}

static bool parse_arguments(char **argv, GError **error) {
    struct runner *runner = &gate.runner;
    g_autofree char *base = NULL, *budget = NULL;
    const GOptionEntry entries[] = {
        {"launcher", 0, 0, G_OPTION_ARG_FILENAME, &runner->launcher, NULL, NULL},
        {"folder", 0, 0, G_OPTION_ARG_FILENAME, &runner->folder, NULL, NULL},
        {"against", 0, 0, G_OPTION_ARG_FILENAME, &base, NULL, NULL},
        {"budget", 0, 0, G_OPTION_ARG_FILENAME, &budget, NULL, NULL},
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &runner->commands[NEW], NULL, NULL},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    if (!compare_flags_parse(&gate.flags, context, entries, argv, error)) return false;
    if (!runner->launcher || !runner->folder || !base || !runner->commands[NEW])
        return fail(error, "this is for clprof --against to run");
    return duration_parse("--budget", budget, &gate.budget_ns, error) &&
           split_command(base, &runner->commands[BASE], error);
}

static bool look(GError **error) {
    struct run_set *sides[SIDES] = {runner_figures(&gate.runner, BASE, error)};
    if (sides[BASE]) sides[NEW] = runner_figures(&gate.runner, NEW, error);
    struct comparison *comparison =
        sides[NEW] ? comparison_new(sides, &gate.flags.settings, gate.replays, error) : NULL;
    if (!comparison) return false;
    comparison_free(gate.comparison);
    gate.comparison = comparison;
    for (enum side side = BASE; side < SIDES; side++) {
        run_set_free(gate.sides[side]);
        gate.sides[side] = sides[side];
    }
    return true;
}

static bool wants_runs(const struct comparison_row *row) {
    const struct evidence *evidence = &row->evidence;
    if (row->incomparable || evidence->exact || isnan(evidence->detectable)) return false;
    if (evidence->source == BY_REPLAY && gate.comparison->runs[NEW] < PAIRS_TO_CHECK_REPLAY)
        return true;
    return !evidence->is_decided ||
           (row->verdict == VERDICT_SAME && evidence->source != BY_REPLAY &&
            !change_is_final(evidence->change, row->threshold));
}

static size_t undecided(void) {
    size_t count = 0;
    g_assert(gate.comparison);
    FOR_EACH (const struct comparison_row, row, gate.comparison->rows) count += wants_runs(row);
    return count;
}

/* Whether so many more pairs of runs would be over by this share of the budget. */
static bool fits(double pairs, double share) {
    return (double)(now_ns() - gate.start_ns) + pairs * (double)gate.runner.pair_ns <=
           share * (double)gate.budget_ns;
}

/* A look takes longer the more runs there are, and so comes more seldom. */
static bool run_until(double share, GError **error) {
    const GPtrArray *runs = gate.runner.profiles[NEW];
    while (!gate.comparison || (undecided() && runs->len < MAX_RUNS - 1 && fits(1, share))) {
        guint last = MIN(runs->len + 1 + runs->len / 8, MAX_RUNS - 1);
        do
            if (!runner_add_pair(&gate.runner, error)) return false;
        while (runs->len < last && fits(1, share));
        if (!look(error)) return false;
        show_progress("%u pair%s of runs after %s, %zu figure%s undecided", runs->len,
                      PLURAL(runs->len), DURATION(now_ns() - gate.start_ns), undecided(),
                      PLURAL(undecided()));
    }
    return true;
}

static bool decide(GError **error) {
    if (!runner_open(&gate.runner, error) || !run_until(RUNS_FIRST, error)) return false;
    g_assert(gate.comparison);
    while (gate.comparison->to_replay->len && fits(1.5, 1)) {
        replays_add(&gate.runner, gate.comparison, gate.start_ns + gate.budget_ns / 20 * 19);
        if (!look(error)) return false;
    }
    return run_until(1, error);
}

int main(int argc G_GNUC_UNUSED, char **argv) {
    program_name = "clprof";
    setlocale(LC_CTYPE, "");
    signal(SIGCHLD, SIG_DFL);
    gate.start_ns = now_ns();
    gate.replays = replays_new();
    symbols_start(&(struct options){0}, NULL);
    GError *error = NULL;
    int status = parse_arguments(argv, &error) && decide(&error)
                     ? compare_conclude(&gate.flags, gate.comparison, &error)
                     : STATUS_UNUSABLE;
    return error ? error_report(error) : status;
}
