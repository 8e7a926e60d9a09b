#include "analyzer/compare/baseline.h"

#include "analyzer/base/each.h"
#include "analyzer/base/error.h"
#include "analyzer/compare/values.h"
#include "analyzer/json/values.h"

#include <math.h>
#include <string.h>

bool baseline_is(const json_t *document) {
    return json_object_get(document, "runs") != NULL;
}

/* ---- Writing ---- */

static json_t *pack_values(const struct run_set *set, const double *values) {
    json_t *array = json_array();
    for (size_t run = 0; run < set->run_count; run++)
        json_array_append_new(array, value_json(values[run]));
    return array;
}

/* Writes and releases an element of a list. */
static void write_line(json_t *row, size_t index, const char *indent, FILE *out) {
    fprintf(out, "%s\n%s", index ? "," : "", indent);
    json_dumpf(row, out, JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15));
    json_decref(row);
}

static json_t *pack_group(const struct run_set *set, const struct launch_group *group) {
    bool estimated = false;
    for (size_t run = 0; run < set->run_count; run++) estimated |= group->error[run] > 0;
    return json_pack("{ss ss ss so so so* ss ss}", "global", group->global, "local", group->local,
                     "caller", group->caller, "count", pack_values(set, group->count), "steady_ns",
                     pack_values(set, group->steady_ns), "error",
                     estimated ? pack_values(set, group->error) : NULL, "path", group->path,
                     "lines", group->lines);
}

/* A source stands with the first kernel that has it, and the others give that one's index. */
static void set_source(json_t *head, const struct run_set *set,
                       const struct kernel_figures *kernel) {
    guint first = 0;
    while (((const struct kernel_figures *)set->kernels->pdata[first])->source != kernel->source)
        first++;
    json_object_set_new(head, "source",
                        set->kernels->pdata[first] == kernel ? json_string(kernel->source)
                                                             : json_integer(first));
}

static void write_kernel(const struct run_set *set, const struct kernel_figures *kernel,
                         FILE *out) {
    json_auto_t *head = json_pack("{ss ss ss sb}", "name", kernel->name, "label", kernel->label,
                                  "options", kernel->options, "ambiguous", kernel->ambiguous);
    if (kernel->invalid) json_object_set_new(head, "invalid", json_true());
    if (kernel->inferred) json_object_set_new(head, "inferred", json_true());
    if (kernel->source) set_source(head, set, kernel);
    fputs("\n  {", out);
    json_dumpf(head, out, JSON_EMBED | JSON_ENSURE_ASCII);
    fputs(", \"groups\": [", out);
    for (guint i = 0; i < kernel->groups->len; i++)
        write_line(pack_group(set, kernel->groups->pdata[i]), i, "   ", out);
    fputs("]}", out);
}

/* A reader refuses a metric that it does not know, so later ones have a key of their own. */
static void write_series(const struct run_set *set, const char *key, bool optional, FILE *out) {
    fprintf(out, "\n ],\n \"%s\": [", key);
    size_t count = 0;
    FOR_EACH (const struct series, series, set->series) {
        if (metric_is_optional(series->metric) != optional) continue;
        write_line(json_pack("{ss ss ss* so}", "metric", metric_names[series->metric], "name",
                             series->name, "caller",
                             optional && !*series->caller ? NULL : series->caller, "values",
                             pack_values(set, series->values)),
                   count++, "  ", out);
    }
}

void baseline_print(const struct run_set *set, FILE *out) {
    fprintf(out, "{\n \"schema\": %d,\n \"runs\": [", JSON_SCHEMA);
    for (size_t i = 0; i < set->run_count; i++) {
        const struct run_facts *run = &set->runs[i];
        json_t *row = json_pack("{ss si si ss*}", "devices", run->devices, "missing_ranks",
                                run->missing_ranks, "trace_format", run->trace_format, "corrected",
                                *run->corrected ? run->corrected : NULL);
        if (run->host_rate) set_number(row, "host_rate", run->host_rate);
        write_line(row, i, "  ", out);
    }
    fputs("\n ],\n \"kernel_series\": [", out);
    for (guint i = 0; i < set->kernels->len; i++) {
        if (i > 0) fputc(',', out);
        write_kernel(set, set->kernels->pdata[i], out);
    }
    write_series(set, "series", false, out);
    write_series(set, "optional_series", true, out);
    fputs("\n ]\n}\n", out);
}

/* ---- Reading ---- */

static bool read_text(const json_t *row, const char *key, char **text, GError **error) {
    *text = g_strdup(json_string_value(json_object_get(row, key)));
    return *text || fail(error, "\"%s\" must be a string", key);
}

static bool read_list(const json_t *row, const char *key, const json_t **list, GError **error) {
    *list = json_object_get(row, key);
    return json_is_array(*list) || fail(error, "\"%s\" must be a list", key);
}

/* A null keeps the value that a new element has: no time, or a count of 0. */
static bool read_values(const struct run_set *set, const json_t *row, const char *key,
                        double *values, GError **error) {
    const json_t *list = json_object_get(row, key);
    if (json_array_size(list) != set->run_count)
        return fail(error, "\"%s\" must list one value for each of the %zu runs", key,
                    set->run_count);
    for (size_t run = 0; run < set->run_count; run++) {
        const json_t *item = json_array_get(list, run);
        if (json_is_null(item)) continue;
        values[run] = json_number_value(item);
        if (!json_is_number(item) || values[run] < 0 || values[run] > MAX_VALUE)
            return fail(error, "%s[%zu] must be null or a number from 0 to 2^63", key, run);
    }
    return true;
}

static bool read_group(const struct run_set *set, const json_t *row, struct launch_group *group,
                       GError **error) {
    return read_text(row, "global", &group->global, error) &&
           read_text(row, "local", &group->local, error) &&
           read_text(row, "caller", &group->caller, error) &&
           read_text(row, "path", &group->path, error) &&
           read_text(row, "lines", &group->lines, error) &&
           read_values(set, row, "count", group->count, error) &&
           read_values(set, row, "steady_ns", group->steady_ns, error) &&
           (!json_object_get(row, "error") || read_values(set, row, "error", group->error, error));
}

static bool read_kernel(struct run_set *set, const json_t *row, size_t index, GError **error) {
    struct kernel_figures *kernel = run_set_add_kernel(set);
    const json_t *source = json_object_get(row, "source");
    kernel->source =
        json_is_integer(source) && number_of(source) < index
            ? ((const struct kernel_figures *)set->kernels->pdata[number_of(source)])->source
            : get_text(row, "source");
    kernel->ambiguous = json_is_true(json_object_get(row, "ambiguous"));
    kernel->invalid = json_is_true(json_object_get(row, "invalid"));
    kernel->inferred = json_is_true(json_object_get(row, "inferred"));
    const json_t *groups = NULL;
    bool ok = read_text(row, "name", &kernel->name, error) &&
              read_text(row, "label", &kernel->label, error) &&
              read_text(row, "options", &kernel->options, error) &&
              read_list(row, "groups", &groups, error);
    for (size_t i = 0; ok && i < json_array_size(groups); i++)
        ok = read_group(set, json_array_get(groups, i), run_set_add_group(set, kernel), error);
    return ok;
}

static bool read_series(struct run_set *set, const json_t *row, size_t index G_GNUC_UNUSED,
                        GError **error) {
    g_autofree char *name = NULL;
    if (!read_text(row, "metric", &name, error)) return false;
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        if (strcmp(name, metric_names[metric]) != 0) continue;
        struct series *series = run_set_add_series(set, metric);
        series->caller = g_strdup(text_at(row, "caller"));
        return read_text(row, "name", &series->name, error) &&
               read_values(set, row, "values", series->values, error);
    }
    return fail(error, "this version of clprof does not know the metric \"%s\"", name);
}

static bool read_run(struct run_set *set, const json_t *row, size_t index, GError **error) {
    struct run_facts *run = &set->runs[index];
    run->missing_ranks = (int)fmin(number_at(row, "missing_ranks"), G_MAXINT);
    run->trace_format = (int)fmin(number_at(row, "trace_format"), G_MAXINT);
    run->corrected = g_strdup(text_at(row, "corrected"));
    run->host_rate = (int)fmin(number_at(row, "host_rate"), G_MAXINT);
    return read_text(row, "devices", &run->devices, error);
}

typedef bool row_reader(struct run_set *set, const json_t *row, size_t index, GError **error);

static bool read_rows(struct run_set *set, const json_t *document, const char *key,
                      row_reader *read_row, GError **error) {
    const json_t *rows = NULL;
    if (!read_list(document, key, &rows, error)) return false;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        if (read_row(set, json_array_get(rows, i), i, error)) continue;
        g_prefix_error(error, "%s[%zu]: ", key, i);
        return false;
    }
    return true;
}

struct run_set *baseline_read(json_t *document, GError **error) {
    if (json_number_value(json_object_get(document, "schema")) != JSON_SCHEMA) {
        fail(error, "\"schema\" is not %d, the only one that this version reads", JSON_SCHEMA);
        return NULL;
    }
    size_t run_count = json_array_size(json_object_get(document, "runs"));
    if (run_count == 0 || run_count > MAX_RUNS) {
        fail(error, "\"runs\" must list 1 to %d runs", MAX_RUNS);
        return NULL;
    }
    struct run_set *set = run_set_new(run_count);
    if (read_rows(set, document, "runs", read_run, error) &&
        read_rows(set, document, "kernel_series", read_kernel, error) &&
        read_rows(set, document, "series", read_series, error) &&
        (!json_object_get(document, "optional_series") ||
         read_rows(set, document, "optional_series", read_series, error)))
        return set;
    run_set_free(set);
    return NULL;
}
