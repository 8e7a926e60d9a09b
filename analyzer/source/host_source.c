#include "analyzer/source/host_source.h"

#include "analyzer/base/error.h"
#include "analyzer/base/units.h"

#include <errno.h>
#include <sys/stat.h>

enum { MAX_MIB = 16, MAX_LINES = 500000, TAB_STOP = 8 };

/* A trace may name any path. Reading a pipe or a device would hang, and so can the files of /proc,
 * which claim to be empty. */
static bool is_ordinary(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0;
}

char *host_source_find(const char *file, const struct options *options) {
    for (const char *end = file; options->sysroot && *end; end += 1 + strcspn(end + 1, "/")) {
        g_autofree char *path = g_build_filename(options->sysroot, end, NULL);
        if (is_ordinary(path)) return g_steal_pointer(&path);
    }
    return is_ordinary(file) ? g_strdup(file) : NULL;
}

size_t source_line_length(const char *line, const char **next) {
    size_t length = strcspn(line, "\r\n");
    *next = line + length + (g_str_has_prefix(line + length, "\r\n") ? 2 : line[length] != '\0');
    return length;
}

/* Without a byte-order mark, and no longer in UTF-16. NULL for what is not text. */
static char *decode(const char *bytes, gsize size) {
    bool wide = g_str_has_prefix(bytes, "\xff\xfe") || g_str_has_prefix(bytes, "\xfe\xff");
    g_autofree char *converted =
        wide ? g_convert(bytes, (gssize)size, "UTF-8", "UTF-16", NULL, &size, NULL) : NULL;
    const char *text = wide ? converted : bytes;
    if (!text || strlen(text) != size) return NULL;
    return g_strdup(text + (g_str_has_prefix(text, "\xef\xbb\xbf") ? 3 : 0));
}

static bool load(struct host_source *source, GError **error) {
    const char *path = source->path;
    struct stat status;
    if (stat(path, &status) < 0) return fail(error, "%s: %s", path, g_strerror(errno));
    if (status.st_size > MAX_MIB << 20) return fail(error, "%s is over %d MiB", path, MAX_MIB);
    source->modified_unix_ns =
        status.st_mtim.tv_sec * UINT64_C(1000000000) + status.st_mtim.tv_nsec;
    g_autofree char *bytes = NULL;
    gsize size;
    if (!g_file_get_contents(path, &bytes, &size, error)) return false;
    if (!(source->text = decode(bytes, size))) return fail(error, "%s is not text", path);
    for (const char *at = source->text; *at; source_line_length(at, &at)) {
        if (source->starts->len == MAX_LINES)
            return fail(error, "%s has over %s lines", path, COUNT(MAX_LINES));
        g_array_append_vals(source->starts, &(guint){at - source->text}, 1);
    }
    return true;
}

struct host_source *host_source_read(const char *path, GError **error) {
    struct host_source *source = g_new0(struct host_source, 1);
    source->path = g_strdup(path);
    source->starts = g_array_new(FALSE, FALSE, sizeof(guint));
    if (!load(source, error)) g_clear_pointer(&source, host_source_free);
    return source;
}

void host_source_free(struct host_source *source) {
    g_free(source->path);
    g_free(source->text);
    g_array_unref(source->starts);
    g_free(source);
}

char *host_source_line(const struct host_source *source, uint32_t number) {
    if (!number || number > source->starts->len) return NULL;
    const char *at = source->text + g_array_index(source->starts, guint, number - 1), *next;
    const char *end = at + source_line_length(at, &next);
    /* Nothing tells one older encoding from another, and Latin-1 is the most common. */
    bool is_utf8 = g_utf8_validate(at, end - at, NULL);
    GString *line = g_string_new("");
    for (unsigned column = 0; at < end; at = is_utf8 ? g_utf8_next_char(at) : at + 1) {
        gunichar character = is_utf8 ? g_utf8_get_char(at) : (guchar)*at;
        do g_string_append_unichar(line, character == '\t' ? ' ' : character);
        while (++column % TAB_STOP && character == '\t');
    }
    return g_strchomp(g_string_free(line, FALSE));
}
