#include "analyzer/read/inputs.h"

#include "analyzer/base/error.h"
#include "format/chunk.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

/* Reads only regular files: a pipe would lose its bytes, or never answer. */
static size_t read_start(const char *path, uint8_t *start, size_t size) {
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "rbe") : NULL;
    if (!file) return 0;
    size = fread(start, 1, size, file);
    fclose(file);
    return size;
}

bool input_is_json(const char *path) {
    /* White space, and the bytes of byte-order marks and UTF-16. */
    static const char padding[] = " \t\r\n\xef\xbb\xbf\xfe\xff";
    uint8_t start[256];
    size_t size = read_start(path, start, sizeof start), at = 0;
    while (at < size && memchr(padding, start[at], sizeof padding)) at++;
    return at < size && start[at] == '{';
}

bool input_is_trace(const char *path) {
    uint8_t start[TRACE_HEADER_SIZE];
    size_t size = read_start(path, start, sizeof start);
    return size && trace_header_read(start, size) != -EINVAL;
}

/* Of a regular file; else -1. */
static off_t file_size(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) ? status.st_size : -1;
}

/* A file with a trace's name counts even if it is unusable, so that it is not passed over in
 * silence. */
static bool belongs_to_folder(const char *path) {
    if (g_str_has_suffix(path, ".old")) return false;
    return input_is_trace(path) ||
           (g_pattern_match_simple("trace*.bin", base_name(path)) && file_size(path) > 0);
}

/* What a process leaves that met a full disk, or was killed before its first write. */
static bool is_empty_trace(const char *path) {
    return g_str_has_suffix(path, ".bin") && file_size(path) == 0;
}

static GPtrArray *list_folder(const char *folder, bool (*wanted)(const char *path),
                              GError **error) {
    g_autoptr(GDir) entries = g_dir_open(folder, 0, error);
    if (!entries) return NULL;
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (wanted(path)) g_ptr_array_add(paths, g_steal_pointer(&path));
    }
    g_ptr_array_sort(paths, text_order);
    return paths;
}

GPtrArray *inputs_in_folder(const char *folder, GError **error) {
    return list_folder(folder, belongs_to_folder, error);
}

void inputs_warn_of_empty(char *const *paths, struct profile *profile) {
    for (; *paths; paths++) {
        g_autoptr(GPtrArray) empty = list_folder(*paths, is_empty_trace, NULL);
        for (guint i = 0; empty && i < empty->len; i++)
            profile_warn(profile, "%s is empty, and is left out.", (const char *)empty->pdata[i]);
    }
}

static bool refuse_folder(const char *folder, GError **error) {
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_autoptr(GPtrArray) inside = inputs_in_folder(path, NULL);
        if (inside && inside->len)
            return fail(error,
                        "%s: no traces here, but in folders below, such as %s; name one of those",
                        folder, path);
    }
    g_autoptr(GPtrArray) empty = list_folder(folder, is_empty_trace, NULL);
    if (empty && empty->len)
        return fail(error, "%s: no traces in this folder; %s is empty", folder,
                    (const char *)empty->pdata[0]);
    return fail(error, "%s: no traces in this folder", folder);
}

/* An MPI job that was asked for NAME.bin writes NAME.RANK.bin. */
static bool check_missing(const char *path, GError **error) {
    if (g_file_test(path, G_FILE_TEST_EXISTS)) return true;
    const char *name = base_name(path), *suffix = strrchr(name, '.') ?: "";
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *pattern =
        g_strdup_printf("%.*s.*%s", (int)(strlen(name) - strlen(suffix)), name, suffix);
    g_autoptr(GPtrArray) beside = inputs_in_folder(folder, NULL);
    for (guint i = 0; beside && i < beside->len; i++)
        if (g_pattern_match_simple(pattern, base_name(beside->pdata[i])))
            return fail(error, "%s: %s, but there is %s; for an MPI job: clprof-report %s", path,
                        g_strerror(ENOENT), (const char *)beside->pdata[i], folder);
    return true;
}

GPtrArray *inputs_expand(char *const *paths, GError **error) {
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    for (; *paths; paths++) {
        if (!g_file_test(*paths, G_FILE_TEST_IS_DIR)) {
            if (!check_missing(*paths, error)) return NULL;
            g_ptr_array_add(files, g_strdup(*paths));
            continue;
        }
        g_autoptr(GPtrArray) inside = inputs_in_folder(*paths, error);
        if (!inside || (!inside->len && !refuse_folder(*paths, error))) return NULL;
        g_ptr_array_extend_and_steal(files, g_steal_pointer(&inside));
    }
    g_ptr_array_sort(files, text_order);
    return g_steal_pointer(&files);
}
