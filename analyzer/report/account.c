/* Where the run's wall time went, and its steady state. */
#include "analyzer/base/each.h"
#include "analyzer/explain/explain.h"
#include "analyzer/host/host.h"
#include "analyzer/host/parts.h"
#include "analyzer/model/names.h"
#include "analyzer/profile/group.h"
#include "analyzer/profile/labels.h"
#include "analyzer/report/host.h"
#include "analyzer/report/rows.h"

enum { USUAL_HOST_PARTS = 4, MAX_HOST_PARTS = 12 };

static const char *transfers_label(const struct profile *profile, uint64_t processes) {
    uint64_t bytes = 0;
    FOR_EACH (const struct row, row, profile->rows) {
        /* A map and its unmap are of the same bytes. */
        if (op_is_transfer(row->site->op) && row->site->op != OP_UNMAP) bytes += row->figures.bytes;
    }
    return bytes ? intern_printf("Transfers (%s)", BYTES(bytes / processes))
                 : intern_text("Transfers");
}

static const char *builds_label(const struct profile *profile, uint64_t processes) {
    uint64_t count = rows_sum(profile->rows, ROWS_BUILDS).count / processes;
    return count ? intern_printf("Building %s program%s", COUNT(count), PLURAL(count))
                 : intern_text("Building programs");
}

static const char *label_of(enum part part, const struct profile *profile,
                            const struct run_figures *run) {
    static const char *const labels[PART_COUNT] = {
        [PART_KERNELS] = "Kernels running",
        [PART_UNRECORDED] = "Not in the timeline",
        [PART_MPI] = "MPI calls",
        [PART_CREATE] = "Creating contexts, queues, programs",
        [PART_DESTROY] = "Releasing contexts and queues",
        [PART_MEMORY] = "Creating and releasing buffers",
        [PART_STALL] = "Driver preparing first launches",
        [PART_LAUNCH] = "Launching and waking, device idle",
        [PART_UNFINISHED] = "In a call that has not returned",
        [PART_REST] = "Outside OpenCL, and the rest",
    };
    if (part == PART_TRANSFERS) return transfers_label(profile, run->processes);
    if (part == PART_BUILD) return builds_label(profile, run->processes);
    if (part == PART_UNRECORDED && run->part_ns[part] <= profile_process_sum(profile).capture_ns)
        return intern_text("Saving captures");
    if (part == PART_LAUNCH && run->untimed)
        return intern_text("Launching and waiting, some untimed");
    return intern_text(labels[part]);
}

/* Calls that are only counted have no place on the time axis, but one of them may be much of the
 * rest. Returns a note on it, or NULL. */
static const char *costly_call_note(const struct profile *profile, const struct run_figures *run) {
    /* MPI_Init may look for devices itself, and that time is in its line already. */
    uint64_t mpi_ns = run->part_ns[PART_MPI];
    uint64_t least_ns =
        MAX(run->part_ns[PART_REST] / 3, mpi_ns - MIN(mpi_ns, run->steady_part_ns[PART_MPI]));
    const struct function_row *most = profile_costliest_counted(profile, least_ns);
    return most ? intern_printf("%s: %s in all", most->name,
                                DURATION(most->total_ns / run->processes))
                : NULL;
}

static const char *note_of(enum part part, const struct profile *profile,
                           const struct explanation *explanation) {
    const struct run_figures *run = &explanation->run;
    uint64_t time_ns = run->part_ns[part], steady_ns = run->steady_part_ns[part];
    uint64_t iterations = explanation->phases.iterations;
    struct figures work =
        rows_sum(profile->rows, part == PART_KERNELS ? ROWS_KERNELS : ROWS_TRANSFERS);
    if (part <= PART_TRANSFERS && work.invalid)
        return intern_printf("and %s with invalid times", COUNT(work.invalid));
    if (part <= PART_TRANSFERS && work.inferred) return "an estimate";
    uint64_t untimed_ns = part == PART_KERNELS ? work.estimated_ns : 0;
    if (untimed_ns) return intern_printf("and ~%s untimed", DURATION(untimed_ns / run->processes));
    if (time_ns < parts_sum_ns(run->part_ns) / 100 || part == PART_UNRECORDED ||
        part == PART_UNFINISHED)
        return "";
    const struct host_time *host = host_time_of(profile);
    bool has_parts = host && host->sampling.rest_in_calls_ns; /* which name the call */
    const char *call = part == PART_REST && !has_parts ? costly_call_note(profile, run) : NULL;
    if (call) return call;
    if (iterations > 1) steady_ns += steady_ns / (iterations - 1); /* for the last one */
    bool once = steady_ns <= time_ns / 10;
    if (part == PART_STALL) return once ? "once, probably compiling" : "probably compiling";
    if (!iterations) return "";
    return once ? "once" : steady_ns >= time_ns / 2 ? "per iteration" : "partly per iteration";
}

static const char *phases_text(const struct explanation *explanation) {
    const struct phases *phases = &explanation->phases;
    uint64_t periods = MAX(phases->iterations * MAX(phases->threads, 1), 2) - 1,
             commands = (phases->commands + periods / 2) / periods;
    const char *threads =
        phases->threads > 1 ? intern_printf(" on each of %s threads", COUNT(phases->threads)) : "";
    uint64_t busy_ns = phases->part_ns[PART_KERNELS] + phases->part_ns[PART_TRANSFERS];
    if (!commands)
        return intern_printf("%s iterations%s, %s each", COUNT(phases->iterations), threads,
                             DURATION(phases->iteration_ns));
    const char *busy =
        !busy_ns && explanation->run.untimed
            ? ""
            : intern_printf(", device %s%s busy", explanation->run.untimed ? "at least " : "",
                            SHARE(busy_ns, parts_sum_ns(phases->part_ns)));
    return intern_printf("%s iterations of %s command%s%s, %s each%s", COUNT(phases->iterations),
                         COUNT(commands), PLURAL(commands), threads, DURATION(phases->iteration_ns),
                         busy);
}

/* Small parts are left out, but for the device's work. */
static bool is_shown(const struct report *report, enum part part, uint64_t time_ns,
                     uint64_t wall_ns) {
    return report->options->all || part <= PART_TRANSFERS || time_ns >= wall_ns / 200;
}

static int by_time(const void *left, const void *right, void *data) {
    const struct run_figures *run = data;
    enum part a = *(const enum part *)left, b = *(const enum part *)right;
    return COMPARE(a == PART_REST, b == PART_REST)
               ?: COMPARE(run->part_ns[b] / run->processes, run->part_ns[a] / run->processes);
}

/* The mean of the processes; 0 when there is no account. */
static uint64_t wall_time_ns(const struct explanation *explanation) {
    if (!explanation || !explanation->run.processes) return 0;
    return parts_sum_ns(explanation->run.part_ns) / explanation->run.processes;
}

/* Under the rest, which comes last. */
static void add_host_parts(struct table *table, const struct report *report,
                           const struct run_figures *run, uint64_t wall_ns) {
    g_autoptr(GArray) parts = host_parts_of_rest(report->profile, run->part_ns[PART_REST]);
    guint most = MIN(options_row_limit(report->options, USUAL_HOST_PARTS), MAX_HOST_PARTS);
    bool runs = false;
    for (guint i = 0; i < MIN(parts->len, most); i++) {
        const struct host_part *part = &g_array_index(parts, struct host_part, i);
        uint64_t time_ns = part->time_ns / run->processes;
        if (time_ns < wall_ns / 100) break;
        struct cell share = QUOTIENT(time_ns, wall_ns);
        share.state = CELL_ESTIMATE;
        table_add(table, 1, CELLS(place_cell(part->place), sampled_cell(time_ns), share, share));
        runs |= part->place.frame && !part->blocked;
    }
    if (runs) host_note_preemption(table, report->profile);
    host_note_gaps(table, report->profile, wall_ns / 100);
}

struct table *account_table(const struct report *report) {
    const struct explanation *explanation = explanation_of(report->profile);
    uint64_t wall_ns = wall_time_ns(explanation);
    if (!wall_ns) return NULL;
    const struct run_figures *run = &explanation->run;
    const char *detail =
        run->processes > 1 ? intern_printf(", mean of %s processes", COUNT(run->processes)) : "";
    struct table *table =
        table_new("Where the time went", detail, "part:word|time:time|share:share|:bar|when:name?");
    table->layout = LAYOUT_UNTITLED;

    g_autoptr(GArray) parts = g_array_new(FALSE, FALSE, sizeof(enum part));
    for (enum part part = 0; part < PART_COUNT; part++)
        if (run->part_ns[part] &&
            is_shown(report, part, run->part_ns[part] / run->processes, wall_ns))
            g_array_append_val(parts, part);
    g_array_sort_with_data(parts, by_time, (void *)run);
    FOR_EACH_IN (const enum part, part, parts) {
        uint64_t time_ns = run->part_ns[*part] / run->processes;
        struct cell bar = QUOTIENT(time_ns, wall_ns);
        bar.strong = *part <= PART_TRANSFERS;
        ROW(table, TEXT(label_of(*part, report->profile, run)), NUMBER(time_ns),
            QUOTIENT(time_ns, wall_ns), bar, TEXT(note_of(*part, report->profile, explanation)));
    }
    add_host_parts(table, report, run, wall_ns);
    g_autoptr(GPtrArray) caveats = explanation_caveats(explanation);
    FOR_EACH (const char, caveat, caveats) table_note(table, "%s", caveat);
    return table;
}

static const char *head_text(const struct profile *profile, const struct site *head, bool whole) {
    if (!*head->function) return intern_printf("the region %s", region_text(head->region));
    struct place place = place_of_path(profile, head->stack, NULL);
    return intern_printf("%s at %s", whole ? site_title(profile, head) : site_brief_title(profile, head) ?: site_name(head), whole ? place.text : place.brief);
}

struct table *steady_state_table(const struct report *report) {
    const struct explanation *explanation = explanation_of(report->profile);
    if (!wall_time_ns(explanation) || explanation->phases.iterations < 2) return NULL;
    const struct phases *phases = &explanation->phases;
    struct table *table =
        table_new("Steady state", intern_printf(": %s", phases_text(explanation)), "");
    if (phases->head)
        table_note(table, "Marked by %s (see --iteration)",
                   head_text(report->profile, phases->head, report->options->all));
    const char *whose = explanation->run.processes < 2 ? ""
                        : phases->part_ns[PART_KERNELS]
                            ? ", in the process with the most kernel time"
                            : ", in the process whose loop took longest";
    table_note(table, "Start-up %s, iterations %s, teardown %s%s", DURATION(phases->startup_ns),
               DURATION(phases->steady_ns), DURATION(phases->teardown_ns), whose);
    return table;
}

/* Plain totals, for a profile that has no account. */
struct table *totals_table(const struct report *report) {
    static const struct {
        const char *title;
        enum row_set set;
    } parts[] = {{"Kernels", ROWS_KERNELS}, {"Transfers", ROWS_TRANSFERS}, {"Builds", ROWS_BUILDS}};
    const struct profile *profile = report->profile;
    if (explanation_of(profile) || !rows_sum(profile->rows, ROWS_WORK | ROWS_BUILDS).count)
        return NULL;
    struct table *table = table_new("Totals", " (these may overlap in time)",
                                    "of:word|count:count|total:time|of wall time:share");
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        struct figures sum = rows_sum(profile->rows, parts[i].set);
        if (sum.count)
            ROW(table, TEXT(parts[i].title), NUMBER(sum.count), total_cell(&sum),
                QUOTIENT(figures_total_ns(&sum), profile_process_sum(profile).wall_ns));
    }
    return table;
}
