#include "timers/input/text_file.h"

#include "timers/output/files.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_FILE = 64 << 20 };

/* Returns what is wrong with the file, or NULL. */
static const char *copy_text(FILE *from, FILE *to) {
    static const char mark[] = "\xef\xbb\xbf";
    char block[4096];
    for (size_t total = 0, size; (size = fread(block, 1, sizeof block, from)); total += size) {
        if (memchr(block, 0, size)) return "it is not plain text; save it as UTF-8, not UTF-16";
        if (total > LARGEST_FILE) return "it is larger than 64 MB";
        size_t skip = total == 0 && size >= 3 && !memcmp(block, mark, 3) ? 3 : 0;
        fwrite(block + skip, 1, size - skip, to);
    }
    return ferror(from) || fflush(to) ? strerror(errno) : NULL;
}

/* A carriage return that stands alone ends a line too. */
static void normalize_line_ends(char *text) {
    for (char *at = text; (at = strchr(at, '\r'));) *at = at[1] == '\n' ? ' ' : '\n';
}

bool text_file_load(const char *path, char **text) {
    *text = NULL;
    size_t size = 0;
    FILE *from = fopen(path, "re");
    if (!from && errno == ENOENT) return true;
    FILE *to = from ? open_memstream(text, &size) : NULL;
    const char *fault = to ? copy_text(from, to) : strerror(errno);
    if (to) fclose(to);
    if (from) fclose(from);
    if (to && !fault) {
        normalize_line_ends(*text);
        return true;
    }
    output_warn("cannot read %s: %s", path, fault);
    free(*text);
    *text = NULL;
    return false;
}
