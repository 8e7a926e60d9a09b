#include "analyzer/compare/collect.h"

#include "analyzer/base/each.h"
#include "analyzer/base/error.h"
#include "analyzer/compare/callers.h"
#include "analyzer/compare/values.h"
#include "analyzer/json/values.h"
#include "analyzer/model/names.h"
#include "analyzer/profile/profile.h"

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

/* Adds to a row's caller's share of the series, if it names a caller. */
static void add_share(struct collector *collector, struct series like, const json_t *row,
                      double value) {
    like.caller = (char *)text_at(row, "caller");
    if (*like.caller) add_value(collector, like, value);
}

/* ---- Kernels ---- */

/* Finds the kernel that a row continues. A label may hold a number that differs between runs, so a
 * shared stack counts for more; options may hold a temporary path, so the label counts too. */
static struct kernel_figures *kernel_of(struct collector *collector, const json_t *row,
                                        const GArray *callers) {
    const char *name = text_at(row, "name");
    const char *options = text_at(row, "options");
    const char *label = *text_at(row, "label") ? text_at(row, "label") : name;
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    FOR_EACH_IN (const struct caller, caller, callers)
        g_ptr_array_add(keys, g_strjoin("\n", name, options, caller->path, caller->lines, NULL));
    g_ptr_array_add(keys, g_strjoin("\n", name, label, NULL));

    struct kernel_figures *kernel = NULL;
    for (guint i = 0; i < keys->len && !kernel; i++)
        kernel = g_hash_table_lookup(collector->kernels, keys->pdata[i]);
    if (!kernel) {
        kernel = run_set_add_kernel(collector->set);
        kernel->name = g_strdup(name);
        kernel->label = g_strdup(label);
        kernel->options = g_strdup(options);
        kernel->source = get_text(row, "source");
    }
    for (guint i = 0; i < keys->len; i++)
        g_hash_table_insert(collector->kernels, keys->pdata[i], kernel);

    const char *other = g_hash_table_lookup(collector->labels, kernel);
    if (other && strcmp(other, label) != 0) kernel->ambiguous = true;
    g_hash_table_insert(collector->labels, kernel, (void *)label);
    return kernel;
}

static struct launch_group *group_of(struct collector *collector, struct kernel_figures *kernel,
                                     const struct caller *caller) {
    g_autofree char *key = g_strdup_printf("%p %s %s %s\n%s", (void *)kernel, caller->global,
                                           caller->local, caller->lines, caller->path);
    struct launch_group *group = g_hash_table_lookup(collector->groups, key);
    if (group) return group;

    group = run_set_add_group(collector->set, kernel);
    group->global = g_strdup(caller->global);
    group->local = g_strdup(caller->local);
    group->path = g_strdup(caller->path);
    group->lines = g_strdup(caller->lines);
    group->caller = g_strdup(text_at(caller->row, "caller"));
    g_hash_table_insert(collector->groups, g_steal_pointer(&key), group);
    return group;
}

/* A sample's steady time can be further off than its mean, as when durations are of two kinds. */
static double error_of(const json_t *row, double steady_ns) {
    return fmax(number_at(row, "total_error_ns") / fmax(1, number_at(row, "total_ns")),
                number_at(row, "steady_error_ns") / fmax(1, steady_ns));
}

static void add_time(struct collector *collector, struct launch_group *group, const json_t *row) {
    const json_t *steady = json_object_get(row, "steady_ns");
    if (!steady) steady = json_object_get(row, "median_ns");
    double count = number_at(row, "count");
    if (!json_is_number(steady) || count == 0) return;

    size_t run = collector->run;
    double *timed = g_hash_table_lookup(collector->timed, group);
    if (!timed) {
        timed = g_new0(double, 1);
        g_hash_table_insert(collector->timed, group, timed);
        group->steady_ns[run] = 0;
    }
    double share = count / (*timed + count);
    double steady_ns = fmax(0, json_number_value(steady)), error = error_of(row, steady_ns);
    *timed += count;
    group->steady_ns[run] += (steady_ns - group->steady_ns[run]) * share;
    group->error[run] = hypot(group->error[run] * (1 - share), error * share);
}

/* What the steady time leaves out. A kernel on several devices has a row for each, which add up. */
static void collect_extremes(struct collector *collector, const struct kernel_figures *kernel,
                             const json_t *row, const GArray *callers) {
    struct series mean = {METRIC_MEAN_TIME, kernel->label, "", NULL},
                  first = {METRIC_FIRST_TIME, kernel->label, "", NULL};
    double later = number_at(row, "count") - number_at(row, "first_count");
    if (!number_at(row, "first_count") || number_at(row, "invalid_times")) return;
    add_value(collector, first,
              round(number_at(row, "first_ns") / number_at(row, "first_count")) +
                  number_at(row, "stall_ns"));
    if (later > 0)
        add_value(collector, mean,
                  round(fmax(0, number_at(row, "total_ns") - number_at(row, "first_ns")) / later));
    FOR_EACH_IN (const struct caller, caller, callers)
        if (callers->len > 1 &&
            number_at(caller->row, "count") > number_at(caller->row, "first_count"))
            add_share(
                collector, mean, caller->row,
                fmax(0, number_at(caller->row, "total_ns") - number_at(caller->row, "first_ns")));
}

static void collect_kernel(struct collector *collector, const json_t *row) {
    g_autoptr(GArray) callers = callers_of(row);
    struct kernel_figures *kernel = kernel_of(collector, row, callers);
    kernel->invalid |= number_at(row, "invalid_times") > 0;
    kernel->inferred |= number_at(row, "inferred") > 0;
    FOR_EACH_IN (const struct caller, caller, callers) {
        struct launch_group *group = group_of(collector, kernel, caller);
        group->count[collector->run] += number_at(caller->row, "count");
        if (!caller->is_warm_up) add_time(collector, group, caller->row);
    }
    collect_extremes(collector, kernel, row, callers);
}

/* ---- Regions, transfers, builds, memory and host code ---- */

static void collect_transfers(struct collector *collector, const json_t *profile) {
    g_autoptr(GHashTable) kinds = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH_JSON (row, json_object_get(profile, "transfers")) {
        char *kind = (char *)text_at(row, "kind");
        g_hash_table_add(kinds, kind);
        add_value(collector, (struct series){METRIC_BYTES, kind, "", NULL},
                  number_at(row, "bytes"));
        if (!number_at(row, "invalid_times"))
            add_value(collector, (struct series){METRIC_TRANSFER_TIME, kind, "", NULL},
                      number_at(row, "total_ns"));
    }
    FOR_EACH_JSON (row, json_object_get(profile, "call_paths")) {
        char *kind = (char *)text_at(row, "name");
        if (!g_hash_table_contains(kinds, kind)) continue;
        add_share(collector, (struct series){METRIC_BYTES, kind, "", NULL}, row,
                  number_at(row, "bytes"));
        add_share(collector, (struct series){METRIC_TRANSFER_TIME, kind, "", NULL}, row,
                  number_at(row, "total_ns"));
    }
}

static void collect_builds(struct collector *collector, const json_t *profile) {
    struct series like = {METRIC_BUILD_TIME, "builds", "", NULL};
    const json_t *builds = json_object_get(profile, "builds");
    FOR_EACH_JSON (row, builds) {
        add_value(collector, like, number_at(row, "total_ns"));
        if (json_array_size(builds) > 1)
            add_share(collector, like, row, number_at(row, "total_ns"));
    }
}

static void collect_memory(struct collector *collector, const json_t *memory) {
    struct series peak = {METRIC_PEAK_BYTES, "memory", "", NULL};
    struct series leaked = {METRIC_LEAKED_BYTES, "memory", "", NULL};
    add_value(collector, peak, number_at(memory, "peak_bytes"));
    add_value(collector, leaked, number_at(memory, "leaked_bytes"));
    FOR_EACH_JSON (row, json_object_get(memory, "sites"))
        add_share(collector, peak, row, number_at(row, "peak_bytes"));
    FOR_EACH_JSON (row, json_object_get(memory, "leaks"))
        add_share(collector, leaked, row, number_at(row, "bytes"));
}

static void collect_region(struct collector *collector, const json_t *row) {
    enum { VISITS_TO_SPARE_ONE = 3 };
    g_autofree char *name = joined_at(row, "path", "/");
    double visits = number_at(row, "count");
    double wall_ns = number_at(row, "wall_ns");
    double longest_ns = number_at(row, "max_ns");
    /* The longest visit is the one that built programs and warmed caches: count it as the rest. */
    if (visits >= VISITS_TO_SPARE_ONE && longest_ns > 0 && longest_ns < wall_ns)
        wall_ns = round((wall_ns - longest_ns) * visits / (visits - 1));
    add_value(collector, (struct series){METRIC_REGION_TIME, name, "", NULL}, wall_ns);
    add_share(collector, (struct series){METRIC_REGION_TIME, name, "", NULL}, row, wall_ns);
}

/* By the user's function, since lines and addresses change with every edit. A wait for a core is
 * the machine's doing, and a pool's wait for work lasts as long as the run. */
static void collect_host(struct collector *collector, const json_t *row) {
    const struct stack *stack = stack_to_callee(stack_from_json(json_object_get(row, "frames")));
    const char *name = NULL, *path = NULL;
    for (uint32_t i = stack_runtime_depth(stack), depth = stack_user_depth(stack); i < stack->depth;
         i++) {
        const struct frame *frame = stack->frames[i];
        if (!frame->function || (frame->in_library && i + 1 < depth) || frame_name(frame) == name)
            continue;
        path = path ? intern_printf("%s > %s", path, frame_name(frame)) : frame_name(frame);
        if (i < depth) name = frame_name(frame);
    }
    double time_ns = number_at(row, "running_ns") - number_at(row, "preempted_ns") +
                     number_at(row, "blocked_ns") - number_at(row, "standby_ns");
    if (time_ns <= 0 || !stack->depth) return;
    const struct frame *user = stack_user_frame(stack);
    name = name ?: user->module ?: frame_name(user);
    struct series like = {METRIC_HOST_TIME, (char *)name, "", NULL};
    add_value(collector, like, time_ns);
    like.caller = (char *)path;
    if (path) add_value(collector, like, time_ns);
}

/* ---- Whole runs ---- */

static const char *fault_of(const struct collector *collector, const json_t *profile) {
    FOR_EACH_JSON (process, json_object_get(profile, "processes")) {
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

/* Sorted, and each kind once. */
static char *devices_of(const json_t *profile) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    FOR_EACH_JSON (device, json_object_get(profile, "devices")) {
        const char *name =
            intern_printf("%s (driver %s)", text_at(device, "name"), text_at(device, "driver"));
        if (!g_ptr_array_find(names, name, NULL)) g_ptr_array_add(names, (void *)name);
    }
    g_ptr_array_sort(names, text_order);
    g_ptr_array_add(names, NULL);
    return g_strjoinv(", ", (char **)names->pdata);
}

/* Format 1 counted bytes that did not move, gave no direction to copies between pointers, and did
 * not know every allocator. */
static char *corrected_series(const json_t *profile) {
    static const char *const corrections[][2] = {
        {"clEnqueue*Map*", " map unmap "},
        {"clEnqueue*Migrate*", " migrate "},
        {"clEnqueue*Memcpy*", " write read copy "},
        {"clEnqueueSVM*ARM", " fill "},
        {"clCreateBufferWithPropertiesINTEL", " memory "},
        {"clSVMAlloc?*", " memory "},
    };
    GString *names = g_string_new("");
    FOR_EACH_JSON (call, json_object_get(profile, "calls"))
        for (size_t i = 0; i < G_N_ELEMENTS(corrections); i++)
            if (g_pattern_match_simple(corrections[i][0], text_at(call, "name")) &&
                !strstr(names->str, corrections[i][1]))
                g_string_append(names, corrections[i][1]);
    return g_string_free(names, FALSE);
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
    FOR_EACH_JSON (row, json_object_get(profile, "regions")) collect_region(collector, row);
    FOR_EACH_JSON (row, json_object_get(profile, "host")) collect_host(collector, row);
    collect_transfers(collector, profile);
    collect_builds(collector, profile);
    collect_memory(collector, json_object_get(profile, "memory"));
    const char *fault = fault_of(collector, profile);
    if (fault) return fail(error, "%s", fault);

    collector->set->runs[collector->run++] = (struct run_facts){
        .devices = devices_of(profile),
        .corrected = corrected_series(profile),
        .missing_ranks = (int)fmin(number_at(profile, "missing_ranks"), G_MAXINT),
        .trace_format = (int)fmin(
            number_at(json_array_get(json_object_get(profile, "processes"), 0), "trace_format"),
            G_MAXINT),
        .host_rate =
            (int)fmin(number_at(json_object_get(profile, "host_sampling"), "rate"), G_MAXINT),
    };
    g_hash_table_remove_all(collector->labels);
    g_hash_table_remove_all(collector->timed);
    return true;
}

static int kernels_by_label(const void *left, const void *right) {
    return strcmp((*(struct kernel_figures *const *)left)->label,
                  (*(struct kernel_figures *const *)right)->label);
}

static int series_by_name(const void *left, const void *right) {
    const struct series *a = *(struct series *const *)left;
    const struct series *b = *(struct series *const *)right;
    int order = COMPARE(a->metric, b->metric) ?: strcmp(a->name, b->name);
    return order ?: strcmp(a->caller, b->caller);
}

struct run_set *collect_end(struct collector *collector) {
    struct run_set *set = collector->set;
    /* Profiles are in order of time, which would shuffle each new baseline. */
    g_ptr_array_sort(set->kernels, kernels_by_label);
    g_ptr_array_sort(set->series, series_by_name);
    /* Rounded here and not when a baseline is written, so that it holds the very same numbers. */
    FOR_EACH (const struct kernel_figures, kernel, set->kernels) {
        FOR_EACH (struct launch_group, group, kernel->groups) {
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
