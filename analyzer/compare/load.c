#include "analyzer/compare/load.h"

#include "analyzer/base/error.h"
#include "analyzer/compare/baseline.h"
#include "analyzer/compare/collect.h"
#include "analyzer/json/read.h"
#include "analyzer/json/values.h"
#include "analyzer/read/inputs.h"
#include "analyzer/read/run.h"

#include <string.h>

static int naturally(const void *left, const void *right) {
    return strverscmp(*(char *const *)left, *(char *const *)right);
}

/* The folders in one that has no traces of its own. An empty one is a run too, which left nothing:
 * leaving it out would let a build pass whose program sometimes fails. */
static GPtrArray *run_folders(const char *path) {
    GPtrArray *folders = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) dir = g_dir_open(path, 0, NULL);
    g_autoptr(GPtrArray) traces = dir ? inputs_in_folder(path, NULL) : NULL;
    if (!traces || traces->len > 0) return folders;
    for (const char *name = g_dir_read_name(dir); name; name = g_dir_read_name(dir)) {
        g_autofree char *folder = g_build_filename(path, name, NULL);
        if (name[0] != '.' && !g_str_has_suffix(name, ".old") &&
            g_file_test(folder, G_FILE_TEST_IS_DIR))
            g_ptr_array_add(folders, g_steal_pointer(&folder));
    }
    g_ptr_array_sort(folders, naturally);
    return folders;
}

/* Whether one of the paths is a folder whose folders are runs. */
static bool has_runs(char *const *paths) {
    for (; *paths; paths++) {
        g_autoptr(GPtrArray) folders = run_folders(*paths);
        if (folders->len > 0) return true;
    }
    return false;
}

/* Each sentence once, though every run may have it. */
static void print_warnings(const json_t *profile) {
    FOR_EACH_JSON (warning, json_object_get(profile, "warnings")) {
        const char *text = json_string_value(warning);
        if (!text || g_quark_try_string(text)) continue;
        g_quark_from_string(text);
        warning_print(text);
    }
}

json_t *load_run(char *const *paths, const struct options *options, GError **error) {
    struct options own = *options;
    own.without_model = own.for_compare = true;
    json_t *profile = run_document(paths, &own, error);
    print_warnings(profile);
    return profile;
}

/* Takes over the profile, which is NULL after an error. */
static bool add_run(struct collector *collector, json_t *profile, const char *path,
                    GError **error) {
    if (!profile) return false;
    bool ok = collect_run(collector, profile, error);
    if (!ok) g_prefix_error(error, "%s: ", path);
    json_decref(profile);
    return ok;
}

static struct run_set *finish(struct collector *collector, bool ok) {
    struct run_set *set = collect_end(collector);
    if (ok) return set;
    run_set_free(set);
    return NULL;
}

static bool is_empty_folder(const char *path) {
    g_autoptr(GDir) dir = g_dir_open(path, 0, NULL);
    return dir && !g_dir_read_name(dir);
}

static struct run_set *load_runs(char *const *paths, const struct options *options,
                                 GError **error) {
    g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func(g_free);
    for (; *paths; paths++) {
        GPtrArray *folders = run_folders(*paths);
        if (folders->len == 0) g_ptr_array_add(folders, g_strdup(*paths));
        g_ptr_array_extend_and_steal(runs, folders);
        if (runs->len > MAX_RUNS) {
            fail(error, "%s: more than %d runs", *paths, MAX_RUNS);
            return NULL;
        }
    }
    struct collector *collector = collect_begin(runs->len);
    bool ok = true;
    for (guint i = 0; ok && i < runs->len; i++) {
        char *run[] = {runs->pdata[i], NULL};
        ok = is_empty_folder(run[0])
                 ? fail(error, "%s: this run left no trace, so the set of runs is incomplete",
                        run[0])
                 : add_run(collector, load_run(run, options, error), run[0], error);
    }
    return finish(collector, ok);
}

static struct run_set *load_baseline(json_t *document, const char *path,
                                     const struct options *options, GError **error) {
    struct run_set *set = NULL;
    if (options_filtered(options))
        fail(error, "a baseline cannot be filtered: filter the runs when writing it");
    else
        set = baseline_read(document, error);
    if (!set) g_prefix_error(error, "%s: ", path);
    return set;
}

struct run_set *load_run_set(char *const *paths, const struct options *options, GError **error) {
    if (has_runs(paths)) return load_runs(paths, options, error);

    if (!paths[1] && input_is_json(paths[0])) {
        json_auto_t *document = document_read(paths[0], error);
        if (!document) return NULL;
        if (baseline_is(document)) return load_baseline(document, paths[0], options, error);
    }
    struct collector *collector = collect_begin(1);
    return finish(collector, add_run(collector, load_run(paths, options, error), paths[0], error));
}

int baseline_write(const struct options *options, FILE *out, GError **error) {
    if (!has_runs(options->inputs)) return 0;
    struct run_set *set = load_runs(options->inputs, options, error);
    if (!set) return -1;
    baseline_print(set, out);
    run_set_free(set);
    return 1;
}
