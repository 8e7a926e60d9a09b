/* The figures that `compare` judges, for tools that keep their own history:
 * github-action-benchmark, Bencher and benchstat. */
#include "analyzer/base/each.h"
#include "analyzer/base/error.h"
#include "analyzer/base/text.h"
#include "analyzer/compare/load.h"
#include "analyzer/compare/values.h"
#include "analyzer/report/output.h"

#include <string.h>

/* Bencher refuses a name of more than 1,024 bytes. */
enum { MAX_NAME_CHARACTERS = 240 };

static const struct {
    const char *kind;    /* the first part of a name */
    const char *unit;    /* for github-action-benchmark */
    const char *measure; /* for Bencher, whose built-in "latency" is in nanoseconds */
    const char *go_unit;
} metrics[METRIC_COUNT] = {
    [METRIC_TIME] = {"kernel", "ns", "latency", "ns/op"},
    [METRIC_LAUNCHES] = {"kernel", "launches", "launches", "launches/run"},
    [METRIC_REGION_TIME] = {"region", "ns", "latency", "ns/op"},
    [METRIC_BYTES] = {"transfer", "bytes", "bytes", "moved-B/run"},
    [METRIC_PEAK_BYTES] = {"device", "bytes", "peak-bytes", "peak-B/run"},
    [METRIC_LEAKED_BYTES] = {"device", "bytes", "leaked-bytes", "leaked-B/run"},
};

struct track {
    char *name; /* "kernel/blur"; no two tracks have the same name and metric */
    enum metric metric;
    double *values; /* of the runs that have one; never none */
    size_t count;
    bool estimated;
};

static void track_free(void *data) {
    struct track *track = data;
    g_free(track->name);
    g_free(track->values);
    g_free(track);
}

struct tracker {
    bool go_names;
    void (*print)(const struct run_set *set, const GPtrArray *tracks, FILE *out);
};

struct listing {
    const struct run_set *set;
    const struct tracker *tracker;
    GHashTable *taken; /* a metric and a name -> how often they were asked for */
    GPtrArray *tracks;
};

/* A Go benchmark's name ends at a space, and a last "-8" in it would be read as GOMAXPROCS. */
static char *go_name(const char *name) {
    GString *text = g_string_new("");
    for (const char *at = name; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        bool suffix = *at == '-' && strspn(at + 1, "0123456789") == strlen(at + 1);
        g_string_append_unichar(text, g_unichar_isspace(character) || suffix ? '_' : character);
    }
    text->str[0] = g_ascii_toupper(text->str[0]);
    return g_string_free(text, FALSE);
}

static char *unique_name(struct listing *listing, enum metric metric, const char *label) {
    g_autofree char *safe = text_safe(label);
    g_autofree char *cut =
        g_utf8_substring(safe, 0, MIN(g_utf8_strlen(safe, -1), MAX_NAME_CHARACTERS));
    g_autofree char *plain = g_strconcat(metrics[metric].kind, "/", cut, NULL);
    char *name = listing->tracker->go_names ? go_name(plain) : g_steal_pointer(&plain);
    for (;;) {
        char *key = g_strconcat(metric_names[metric], " ", name, NULL);
        guint asked = GPOINTER_TO_UINT(g_hash_table_lookup(listing->taken, key)) + 1;
        g_hash_table_insert(listing->taken, key, GUINT_TO_POINTER(asked));
        if (asked == 1) return name;
        g_autofree char *used = name;
        name = g_strdup_printf("%s#%u", used, asked);
    }
}

static void add_track(struct listing *listing, struct track track, const char *label,
                      const double *values) {
    g_autofree double *space = g_new(double, listing->set->run_count);
    track.count = run_set_sample(listing->set, values, space).count;
    if (track.count == 0) return;
    track.name = unique_name(listing, track.metric, label);
    track.values = g_steal_pointer(&space);
    g_ptr_array_add(listing->tracks, g_memdup2(&track, sizeof track));
}

static void list_tracks(struct listing *listing) {
    const struct run_set *set = listing->set;
    FOR_EACH (const struct kernel_figures, kernel, set->kernels) {
        struct launches launches = run_set_launches(set, kernel->groups);
        add_track(listing,
                  (struct track){.metric = METRIC_TIME,
                                 .estimated = launches.error > 0 || kernel->inferred},
                  kernel->label, launches.each_ns);
        add_track(listing, (struct track){.metric = METRIC_LAUNCHES}, kernel->label,
                  launches.count);
        launches_clear(&launches);
    }
    FOR_EACH (const struct series, series, set->series) {
        if (!*series->caller && series->metric < METRIC_HOST_TIME)
            add_track(listing, (struct track){.metric = series->metric}, series->name,
                      series->values);
    }
}

static int write_tracks(const struct tracker *tracker, const struct options *options, FILE *out,
                        GError **error) {
    struct run_set *set = load_run_set(options->inputs, options, error);
    if (!set) return -1;
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) tracks = g_ptr_array_new_with_free_func(track_free);
    list_tracks(&(struct listing){set, tracker, taken, tracks});
    tracker->print(set, tracks, out);
    run_set_free(set);
    return 1;
}

static struct range range_of(const struct track *track) {
    return stats_range((struct sample){track->values, track->count});
}

/* ---- github-action-benchmark: customSmallerIsBetter ---- */

static void print_action(const struct run_set *set G_GNUC_UNUSED, const GPtrArray *tracks,
                         FILE *out) {
    json_t *list = json_array();
    FOR_EACH (const struct track, track, tracks) {
        struct range range = range_of(track);
        json_t *entry = json_pack(
            "{so ss so so so}", "name",
            json_sprintf("%s %s", track->name, metric_names[track->metric]), "unit",
            metrics[track->metric].unit, "value", value_json(range.median), "range",
            json_sprintf("± %.0f", (range.max - range.min) / 2), "extra",
            json_sprintf("median of %zu run%s%s", track->count, PLURAL(track->count),
                         track->estimated ? ", estimated from a sample of launches" : ""));
        json_array_append_new(list, entry);
    }
    values_print(list, out);
}

static int write_action(const struct options *options, FILE *out, GError **error) {
    return write_tracks(&(struct tracker){.print = print_action}, options, out, error);
}

const struct output output_benchmark_action = {
    .name = "benchmark-action",
    .summary = "customSmallerIsBetter JSON for github-action-benchmark",
    .write_runs = write_action,
};

/* ---- Bencher Metric Format ---- */

/* Version 0: each benchmark's measures. */
static json_t *bencher_benchmarks(const GPtrArray *tracks) {
    json_t *benchmarks = json_object();
    bool estimated = false;
    FOR_EACH (const struct track, track, tracks) {
        struct range range = range_of(track);
        if (!json_object_get(benchmarks, track->name))
            json_object_set_new(benchmarks, track->name, json_object());
        json_object_set_new(json_object_get(benchmarks, track->name),
                            metrics[track->metric].measure,
                            json_pack("{sf sf sf}", "value", range.median, "lower_value", range.min,
                                      "upper_value", range.max));
        estimated |= track->estimated;
    }
    if (estimated)
        warning_print("Some times are estimated from a sample of launches, and this format cannot "
                      "mark them.");
    return benchmarks;
}

static void print_bencher(const struct run_set *set G_GNUC_UNUSED, const GPtrArray *tracks,
                          FILE *out) {
    values_print(bencher_benchmarks(tracks), out);
}

static int write_bencher(const struct options *options, FILE *out, GError **error) {
    return write_tracks(&(struct tracker){.print = print_bencher}, options, out, error);
}

const struct output output_bencher = {
    .name = "bencher",
    .summary = "Bencher Metric Format, version 0",
    .write_runs = write_bencher,
};

/* Version 1 has a list of a benchmark's variants. Ours have one, without parameters. */
static void print_bencher_v1(const struct run_set *set G_GNUC_UNUSED, const GPtrArray *tracks,
                             FILE *out) {
    json_t *benchmarks = bencher_benchmarks(tracks), *measures;
    const char *name;
    json_object_foreach(benchmarks, name, measures)
        json_object_set_new(benchmarks, name, json_pack("[{sO}]", "measures", measures));
    values_print(benchmarks, out);
}

static int write_bencher_v1(const struct options *options, FILE *out, GError **error) {
    return write_tracks(&(struct tracker){.print = print_bencher_v1}, options, out, error);
}

const struct output output_bencher_v1 = {
    .name = "bencher-v1",
    .summary = "Bencher Metric Format, version 1",
    .write_runs = write_bencher_v1,
};

/* ---- Go benchmark data ---- */

/* One line for each run, so that benchstat tests across runs. The device is a comment, for
 * benchstat does not compare files whose configuration lines differ. */
static void print_go(const struct run_set *set, const GPtrArray *tracks, FILE *out) {
    g_autofree char *devices = text_safe(set->runs[0].devices);
    fprintf(out, "# device: %s\n", devices);
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        if (!metric_is_time(metric))
            fprintf(out, "Unit %s better=lower assume=exact\n", metrics[metric].go_unit);
    }
    FOR_EACH (const struct track, track, tracks) {
        if (track->estimated) fputs("# estimated from a sample of launches\n", out);
        for (size_t run = 0; run < track->count; run++) {
            char value[G_ASCII_DTOSTR_BUF_SIZE];
            fprintf(out, "Benchmark%s\t1\t%s %s\n", track->name,
                    g_ascii_formatd(value, sizeof value, "%.15g", track->values[run]),
                    metrics[track->metric].go_unit);
        }
    }
}

static int write_go(const struct options *options, FILE *out, GError **error) {
    return write_tracks(&(struct tracker){true, print_go}, options, out, error);
}

const struct output output_gobench = {
    .name = "gobench",
    .summary = "Go benchmark text, for benchstat",
    .write_runs = write_go,
};
