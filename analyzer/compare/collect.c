#include "analyzer/compare/collect.h"

#include <math.h>
#include <string.h>

/* The runs of a set come from one build, so equal stacks have equal lines. */
struct collector {
    struct run_set *set;
    size_t run;
    GHashTable *kernels; /* by a launching stack, and by label */
    GHashTable *labels;  /* kernel -> its label in this run */
    GHashTable *groups;
    GHashTable *timed; /* group -> its launches with a steady time in this run, a double */
    GHashTable *series;
};

static const char *text_at(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static double number_at(const json_t *object, const char *key) {
    return fmax(0, json_number_value(json_object_get(object, key)));
}

/* The strings or numbers of an array, joined. */
static char *join(const json_t *array, const char *separator) {
    GString *text = g_string_new("");
    for (size_t i = 0; i < json_array_size(array); i++) {
        const json_t *item = json_array_get(array, i);
        if (i > 0) g_string_append(text, separator);
        if (json_is_string(item))
            g_string_append(text, json_string_value(item));
        else
            g_string_append_printf(text, "%.0f", json_number_value(item));
    }
    return g_string_free(text, FALSE);
}

static char *path_of(const json_t *site) {
    const json_t *frames = json_object_get(site, "frames");
    GString *path = g_string_new("");
    for (size_t i = 0; i < json_array_size(frames); i++) {
        const json_t *frame = json_array_get(frames, i);
        const char *function = text_at(frame, "function");
        g_autofree char *module = g_path_get_basename(text_at(frame, "module"));
        g_string_append_printf(path, "%s%s", i ? " > " : "", *function ? function : module);
    }
    return g_string_free(path, FALSE);
}

static char *lines_of(const json_t *site) {
    const json_t *frames = json_object_get(site, "frames");
    GString *lines = g_string_new("");
    for (size_t i = 0; i < json_array_size(frames); i++) {
        const json_t *frame = json_array_get(frames, i);
        double line = number_at(frame, "line");
        g_string_append_printf(lines, "%s%.0f", i ? " " : "",
                               line > 0 ? line : number_at(frame, "offset"));
    }
    return g_string_free(lines, FALSE);
}

static char *size_of(const json_t *site, const char *which) {
    return join(json_object_get(site, which), "x");
}

/* ---- Kernels ---- */

/* Finds the kernel that a row continues. A label may hold a number that differs between runs, so a
 * shared stack counts for more; options may hold a temporary path, so the label counts too. */
static struct kernel_figures *kernel_of(struct collector *collector, const json_t *row,
                                        const json_t *sites) {
    const char *name = text_at(row, "name");
    const char *options = text_at(row, "options");
    const char *label = *text_at(row, "label") ? text_at(row, "label") : name;
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    for (size_t i = 0; i < json_array_size(sites); i++) {
        g_autofree char *path = path_of(json_array_get(sites, i));
        g_autofree char *lines = lines_of(json_array_get(sites, i));
        g_ptr_array_add(keys, g_strjoin("\n", name, options, path, lines, NULL));
    }
    g_ptr_array_add(keys, g_strjoin("\n", name, label, NULL));

    struct kernel_figures *kernel = NULL;
    for (guint i = 0; i < keys->len && !kernel; i++)
        kernel = g_hash_table_lookup(collector->kernels, keys->pdata[i]);
    if (!kernel) {
        kernel = run_set_add_kernel(collector->set);
        kernel->name = g_strdup(name);
        kernel->label = g_strdup(label);
        kernel->options = g_strdup(options);
    }
    for (guint i = 0; i < keys->len; i++)
        g_hash_table_insert(collector->kernels, keys->pdata[i], kernel);

    const char *other = g_hash_table_lookup(collector->labels, kernel);
    if (other && strcmp(other, label) != 0) kernel->ambiguous = true;
    g_hash_table_insert(collector->labels, kernel, (void *)label);
    return kernel;
}

static struct launch_group *group_of(struct collector *collector, struct kernel_figures *kernel,
                                     const json_t *site) {
    g_autofree char *global = size_of(site, "global");
    g_autofree char *local = size_of(site, "local");
    g_autofree char *path = path_of(site);
    g_autofree char *lines = lines_of(site);
    g_autofree char *key =
        g_strdup_printf("%p %s %s %s\n%s", (void *)kernel, global, local, lines, path);
    struct launch_group *group = g_hash_table_lookup(collector->groups, key);
    if (group) return group;

    group = run_set_add_group(collector->set, kernel);
    group->global = g_steal_pointer(&global);
    group->local = g_steal_pointer(&local);
    group->path = g_steal_pointer(&path);
    group->lines = g_steal_pointer(&lines);
    group->caller = g_strdup(text_at(site, "caller"));
    g_hash_table_insert(collector->groups, g_steal_pointer(&key), group);
    return group;
}

static void add_time(struct collector *collector, struct launch_group *group, const json_t *site) {
    /* The row of a profile without "callers" stands in for them. */
    const json_t *steady = json_object_get(site, "steady_ns");
    if (!steady) steady = json_object_get(site, "median_ns");
    double count = number_at(site, "count");
    if (!json_is_number(steady) || count == 0) return;

    size_t run = collector->run;
    double *timed = g_hash_table_lookup(collector->timed, group);
    if (!timed) {
        timed = g_new0(double, 1);
        g_hash_table_insert(collector->timed, group, timed);
        group->steady_ns[run] = 0;
    }
    double share = count / (*timed + count);
    double error = number_at(site, "margin_ns") / fmax(1, number_at(site, "total_ns"));
    *timed += count;
    group->steady_ns[run] += (fmax(0, json_number_value(steady)) - group->steady_ns[run]) * share;
    group->error[run] = hypot(group->error[run] * (1 - share), error * share);
}

struct opener {
    char *lines;
    bool loops;
};

static void opener_free(void *data) {
    g_free(((struct opener *)data)->lines);
    g_free(data);
}

/* Notes a site under a key, keeping the lines of the one that stands first in the source. */
static struct opener *note_site(GHashTable *openers, const char *key, const char *lines,
                                bool loops) {
    struct opener *opener = g_hash_table_lookup(openers, key);
    if (!opener) {
        opener = g_new0(struct opener, 1);
        g_hash_table_insert(openers, g_strdup(key), opener);
    }
    if (!opener->lines || strverscmp(lines, opener->lines) < 0) {
        g_free(opener->lines);
        opener->lines = g_strdup(lines);
    }
    opener->loops |= loops;
    return opener;
}

/* A site's steady time leaves out its first launch, unless it has no other. Such a lone launch is a
 * warm-up if it opens its work size, and a loop goes on from there. A profile does not keep the
 * order of launches, so that of the source lines stands in for it. */
static bool *find_warm_ups(const json_t *sites) {
    size_t count = json_array_size(sites);
    bool *warm_up = g_new0(bool, count + 1);
    g_autoptr(GHashTable) openers =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, opener_free);
    /* The first round only takes notes, so the second sees all sites. */
    for (size_t i = 0; i < 2 * count; i++) {
        const json_t *site = json_array_get(sites, i % count);
        g_autofree char *size = size_of(site, "global");
        g_autofree char *lines = lines_of(site);
        bool loops = number_at(site, "count") > fmax(1, number_at(site, "first_count"));
        const struct opener *opener = note_site(openers, size, lines, loops);
        warm_up[i % count] = !loops && opener->loops && strcmp(lines, opener->lines) == 0;
    }
    return warm_up;
}

static void collect_kernel(struct collector *collector, json_t *row) {
    json_auto_t *sites = json_incref(json_object_get(row, "callers"));
    if (!sites) sites = json_pack("[O]", row);
    struct kernel_figures *kernel = kernel_of(collector, row, sites);
    g_autofree bool *warm_up = find_warm_ups(sites);
    for (size_t i = 0; i < json_array_size(sites); i++) {
        const json_t *site = json_array_get(sites, i);
        struct launch_group *group = group_of(collector, kernel, site);
        group->count[collector->run] += number_at(site, "count");
        if (!warm_up[i]) add_time(collector, group, site);
    }
}

/* ---- Everything else ---- */

static void add_value(struct collector *collector, struct series like, double value) {
    g_autofree char *key = g_strjoin("\n", metric_names[like.metric], like.name, like.caller, NULL);
    struct series *series = g_hash_table_lookup(collector->series, key);
    if (!series) {
        series = run_set_add_series(collector->set, like.metric);
        series->name = g_strdup(like.name);
        series->caller = g_strdup(like.caller);
        g_hash_table_insert(collector->series, g_steal_pointer(&key), series);
    }
    double *sum = &series->values[collector->run];
    *sum = isnan(*sum) ? value : *sum + value;
}

/* Adds a row's bytes to the series, and to its caller's share if it names one. */
static void add_share(struct collector *collector, struct series like, const json_t *row) {
    like.caller = (char *)text_at(row, "caller");
    if (*like.caller) add_value(collector, like, number_at(row, "bytes"));
}

static void collect_bytes(struct collector *collector, const json_t *profile) {
    size_t i = 0;
    const json_t *row = NULL;
    g_autoptr(GHashTable) kinds = g_hash_table_new(g_str_hash, g_str_equal);
    json_array_foreach(json_object_get(profile, "transfers"), i, row) {
        char *kind = (char *)text_at(row, "kind");
        g_hash_table_add(kinds, kind);
        add_value(collector, (struct series){METRIC_BYTES, kind, "", NULL},
                  number_at(row, "bytes"));
    }
    json_array_foreach(json_object_get(profile, "call_paths"), i, row) {
        char *kind = (char *)text_at(row, "name");
        if (g_hash_table_contains(kinds, kind))
            add_share(collector, (struct series){METRIC_BYTES, kind, "", NULL}, row);
    }

    const json_t *memory = json_object_get(profile, "memory");
    struct series peak = {METRIC_PEAK_BYTES, "memory", "", NULL};
    struct series leaked = {METRIC_LEAKED_BYTES, "memory", "", NULL};
    add_value(collector, peak, number_at(memory, "peak_bytes"));
    add_value(collector, leaked, number_at(memory, "leaked_bytes"));
    json_array_foreach(json_object_get(memory, "leaks"), i, row) add_share(collector, leaked, row);
}

static void collect_region(struct collector *collector, const json_t *row) {
    enum { VISITS_TO_SPARE_ONE = 3 };
    g_autofree char *name = join(json_object_get(row, "path"), "/");
    double visits = number_at(row, "count");
    double wall_ns = number_at(row, "wall_ns");
    double longest_ns = number_at(row, "max_ns");
    /* The longest visit is the one that built programs and warmed caches: count it as the rest. */
    if (visits >= VISITS_TO_SPARE_ONE && longest_ns > 0 && longest_ns < wall_ns)
        wall_ns = round((wall_ns - longest_ns) * visits / (visits - 1));
    add_value(collector, (struct series){METRIC_REGION_TIME, name, "", NULL}, wall_ns);
}

static const char *fault_of(const struct collector *collector, const json_t *profile) {
    size_t i = 0;
    const json_t *process = NULL;
    json_array_foreach(json_object_get(profile, "processes"), i, process) {
        if (!json_is_true(json_object_get(process, "complete")))
            return "the run is incomplete: it did not end in order, or its trace is cut short";
    }
    /* CLPROF_RANKS leaves out the same ranks in every run; a rank that died does not. */
    if (collector->run > 0 &&
        number_at(profile, "missing_ranks") != collector->set->runs[0].missing_ranks)
        return "this run or the first is incomplete: they lack different numbers of ranks";
    const json_t *lost = json_object_get(profile, "lost");
    if (number_at(lost, "damaged_chunks") > 0) return "the run is incomplete: its trace is damaged";
    if (number_at(lost, "records") > 0) return "the run is incomplete: records were lost";
    if (g_hash_table_size(collector->labels) == 0)
        return "the run is empty: no kernel was launched";
    if (g_hash_table_size(collector->timed) == 0)
        return "none of the run's launches has a device time";
    return NULL;
}

static char *devices_of(const json_t *profile) {
    json_auto_t *names = json_object();
    size_t i = 0;
    const json_t *device = NULL;
    json_array_foreach(json_object_get(profile, "devices"), i, device) {
        g_autofree char *name =
            g_strdup_printf("%s (driver %s)", text_at(device, "name"), text_at(device, "driver"));
        json_object_set_new(names, name, json_null());
    }
    g_autoptr(GList) sorted = NULL;
    for (void *at = json_object_iter(names); at; at = json_object_iter_next(names, at))
        sorted =
            g_list_insert_sorted(sorted, (void *)json_object_iter_key(at), (GCompareFunc)strcmp);
    GString *text = g_string_new("");
    for (const GList *item = sorted; item; item = item->next)
        g_string_append_printf(text, "%s%s", item->prev ? ", " : "", (const char *)item->data);
    return g_string_free(text, FALSE);
}

struct collector *collect_begin(size_t run_count) {
    struct collector *collector = g_new0(struct collector, 1);
    collector->set = run_set_new(run_count);
    collector->kernels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    collector->groups = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    collector->series = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    collector->labels = g_hash_table_new(NULL, NULL);
    collector->timed = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    return collector;
}

bool collect_run(struct collector *collector, const json_t *profile, GError **error) {
    const json_t *kernels = json_object_get(profile, "kernels");
    size_t processes = json_array_size(json_object_get(profile, "processes"));
    if (!json_is_array(kernels) || processes == 0)
        return fail(error, "not a clprof profile: it lacks \"kernels\" or \"processes\"");

    size_t i = 0;
    json_t *row = NULL;
    json_array_foreach(kernels, i, row) {
        if (!*text_at(row, "name") || !json_is_number(json_object_get(row, "count")))
            return fail(error, "kernels[%zu] lacks a \"name\" or a \"count\"", i);
        collect_kernel(collector, row);
    }
    json_array_foreach(json_object_get(profile, "regions"), i, row) collect_region(collector, row);
    collect_bytes(collector, profile);
    const char *fault = fault_of(collector, profile);
    if (fault) return fail(error, "%s", fault);

    collector->set->runs[collector->run++] = (struct run_facts){
        .devices = devices_of(profile),
        .missing_ranks = (int)fmin(number_at(profile, "missing_ranks"), G_MAXINT),
    };
    g_hash_table_remove_all(collector->labels);
    g_hash_table_remove_all(collector->timed);
    return true;
}

struct run_set *collect_end(struct collector *collector) {
    struct run_set *set = collector->set;
    /* Rounded here and not when a baseline is written, so that it holds the very same numbers. */
    for (guint k = 0; k < set->kernels->len; k++) {
        const struct kernel_figures *kernel = set->kernels->pdata[k];
        for (guint g = 0; g < kernel->groups->len; g++) {
            struct launch_group *group = kernel->groups->pdata[g];
            for (size_t run = 0; run < set->run_count; run++) {
                group->steady_ns[run] = round(group->steady_ns[run]);
                group->error[run] = round(group->error[run] * 1e4) / 1e4;
            }
        }
    }
    g_hash_table_unref(collector->kernels);
    g_hash_table_unref(collector->labels);
    g_hash_table_unref(collector->groups);
    g_hash_table_unref(collector->timed);
    g_hash_table_unref(collector->series);
    g_free(collector);
    return set;
}
