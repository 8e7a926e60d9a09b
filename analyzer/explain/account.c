/* The opening account in words, for the text report and the page. */
#include "analyzer/explain/explain.h"
#include "analyzer/text/text.h"

static const char *transfers_label(const struct profile *profile, uint64_t processes) {
    uint64_t bytes = 0;
    for (guint i = 0; i < profile->rows->len; i++) {
        const struct row *row = profile->rows->pdata[i];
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
        [PART_REST] = "Outside OpenCL, and the rest",
    };
    if (part == PART_TRANSFERS) return transfers_label(profile, run->processes);
    if (part == PART_BUILD) return builds_label(profile, run->processes);
    if (part == PART_LAUNCH && run->untimed)
        return intern_text("Launching and waiting, some untimed");
    return intern_text(labels[part]);
}

static bool is_polled(const struct profile *profile, const char *function) {
    for (guint i = 0; i < profile->rows->len; i++) {
        const struct site *site = ((const struct row *)profile->rows->pdata[i])->site;
        if (site->op == OP_POLL && site->function == function) return true;
    }
    return false;
}

/* Calls that are only counted have no place on the time axis, but one of them may be much of the
 * rest. Returns a note on it, or NULL. */
static const char *costly_call_note(const struct profile *profile, const struct run_figures *run) {
    /* MPI_Init may look for devices itself, and that time is in its line already. */
    uint64_t mpi_ns = run->part_ns[PART_MPI];
    uint64_t least_ns =
        MAX(run->part_ns[PART_REST] / 3, mpi_ns - MIN(mpi_ns, run->steady_part_ns[PART_MPI]));
    const struct function_row *most = NULL;
    for (guint i = 0; i < profile->functions->len; i++) {
        const struct function_row *function = profile->functions->pdata[i];
        if (function->total_ns > (most ? most->total_ns : least_ns) &&
            !is_polled(profile, function->name))
            most = function;
    }
    return most ? intern_printf("%s: %s in all", most->name,
                                DURATION(most->total_ns / run->processes))
                : NULL;
}

static const char *note_of(enum part part, const struct profile *profile,
                           const struct explanation *explanation) {
    const struct run_figures *run = &explanation->run;
    uint64_t time_ns = run->part_ns[part], steady_ns = run->steady_part_ns[part];
    uint64_t iterations = explanation->phases.iterations;
    uint64_t untimed_ns =
        part == PART_KERNELS ? rows_sum(profile->rows, ROWS_KERNELS).estimated_ns : 0;
    if (untimed_ns) return intern_printf("and ~%s untimed", DURATION(untimed_ns / run->processes));
    if (time_ns < parts_sum_ns(run->part_ns) / 100 || part == PART_UNRECORDED) return "";
    const char *call = part == PART_REST ? costly_call_note(profile, run) : NULL;
    if (call) return call;
    if (iterations > 1) steady_ns += steady_ns / (iterations - 1); /* for the last one */
    bool once = steady_ns <= time_ns / 10;
    if (part == PART_STALL) return once ? "once, probably compiling" : "probably compiling";
    if (!iterations) return "";
    return once ? "once" : steady_ns >= time_ns / 2 ? "per iteration" : "partly per iteration";
}

static int by_time(const void *left, const void *right) {
    const struct account_line *a = left, *b = right;
    return COMPARE(a->part == PART_REST, b->part == PART_REST) ?: COMPARE(b->time_ns, a->time_ns);
}

GArray *account_lines(const struct profile *profile, const struct explanation *explanation) {
    const struct run_figures *run = &explanation->run;
    GArray *lines = g_array_new(FALSE, FALSE, sizeof(struct account_line));
    for (enum part part = 0; part < PART_COUNT && run->processes; part++) {
        if (!run->part_ns[part]) continue;
        struct account_line line = {part, label_of(part, profile, run),
                                    note_of(part, profile, explanation),
                                    run->part_ns[part] / run->processes};
        g_array_append_val(lines, line);
    }
    g_array_sort(lines, by_time);
    return lines;
}

const char *phases_text(const struct explanation *explanation) {
    const struct phases *phases = &explanation->phases;
    if (phases->iterations < 2) return intern_text("none, the run has no repeating phase");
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

const char *phase_times_text(const struct explanation *explanation) {
    const struct phases *phases = &explanation->phases;
    if (!phases->iterations) return NULL;
    const char *whose = explanation->run.processes < 2 ? ""
                        : phases->part_ns[PART_KERNELS]
                            ? ", in the process with the most kernel time"
                            : ", in the process whose loop took longest";
    return intern_printf("Start-up %s, iterations %s, teardown %s%s", DURATION(phases->startup_ns),
                         DURATION(phases->steady_ns), DURATION(phases->teardown_ns), whose);
}

GPtrArray *account_caveats(const struct explanation *explanation) {
    const struct run_figures *run = &explanation->run;
    const char *caveats[] = {
        !run->untimed
            ? NULL
            : intern_printf("%s command%s had no usable times: that work is not counted as "
                            "busy, nor the gaps around it as idle.",
                            COUNT(run->untimed), PLURAL(run->untimed)),
        !run->untimed || explanation->devices->len
            ? NULL
            : intern_text("Most advice needs device times, and cannot be given."),
        !run->part_ns[PART_UNRECORDED]
            ? NULL
            : intern_printf(
                  "Busy and idle time, waits and iterations cover only the part of the run "
                  "that is in the timeline."),
        !run->late
            ? NULL
            : intern_printf("%s event%s stood too far from their time in the trace to be put in "
                            "order: busy time may be too low, and idle time too high.",
                            COUNT(run->late), PLURAL(run->late)),
        !run->clock_jumps
            ? NULL
            : intern_printf("A device's clock jumped %s time%s: the gaps there are measured "
                            "by the host's clock.",
                            COUNT(run->clock_jumps), PLURAL(run->clock_jumps)),
    };
    GPtrArray *found = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(caveats); i++)
        if (caveats[i]) g_ptr_array_add(found, (void *)caveats[i]);
    return found;
}
