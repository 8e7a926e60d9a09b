#include "analyzer/json/read.h"

#include "analyzer/base/error.h"

#include <errno.h>
#include <sys/stat.h>

enum { MAX_TEXT_BYTES = 256 * 1000 * 1000 };

char *text_read(const char *path, GError **error) {
    struct stat status;
    const char *fault = NULL;
    if (stat(path, &status) < 0)
        fault = g_strerror(errno);
    else if (!S_ISREG(status.st_mode))
        fault = "not a regular file";
    else if (status.st_size > MAX_TEXT_BYTES)
        fault = "larger than 256 MB";
    g_autofree char *bytes = NULL;
    gsize size = 0;
    if (fault) fail(error, "%s: %s", path, fault);
    if (fault || !g_file_get_contents(path, &bytes, &size, error)) return NULL;

    char *text = NULL;
    if (g_str_has_prefix(bytes, "\xff\xfe") || g_str_has_prefix(bytes, "\xfe\xff"))
        text = g_convert(bytes, (gssize)size, "UTF-8", "UTF-16", NULL, NULL, NULL);
    else if (g_utf8_validate_len(bytes, size, NULL))
        text = g_strdup(bytes + (g_str_has_prefix(bytes, "\xef\xbb\xbf") ? 3 : 0));
    if (!text) fail(error, "%s: not text in UTF-8, or in UTF-16 with a byte-order mark", path);
    return text;
}

json_t *document_read(const char *path, GError **error) {
    g_autofree char *text = text_read(path, error);
    if (!text) return NULL;
    json_error_t fault;
    json_t *document = json_loads(text, 0, &fault);
    if (!document) fail(error, "%s:%d: not valid JSON: %s", path, fault.line, fault.text);
    return document;
}
