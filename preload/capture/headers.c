#include "preload/capture/headers.h"

#include <stdio.h>
#include <string.h>

enum { MAX_HEADERS = 4096 };

/* The file at the same place in the list. */
struct origin {
    struct file *file;
    char *path; /* where it was read from; NULL for the source and for an embedded header */
    const struct file *embedded;
    struct stat identity;
};

struct gathering {
    struct files *files;
    const struct files *embedded;
    size_t count;
    struct origin origins[MAX_HEADERS];
};

/* The next word of build options, without its quotes, to be freed. NULL after the last. */
static char *take_word(const char **options) {
    const char *at = *options + strspn(*options, " \t\r\n");
    char *word = *at ? calloc(strlen(at) + 1, 1) : NULL, *end = word;
    for (bool quoted = false; word && *at && (quoted || !strchr(" \t\r\n", *at)); at++) {
        if (*at == '"')
            quoted = !quoted;
        else
            *end++ = *at;
    }
    *options = at;
    return word;
}

/* Takes over the path. */
static bool is_at(struct origin *found, char *path) {
    if (path && stat(path, &found->identity) == 0 && S_ISREG(found->identity.st_mode))
        found->path = path;
    else
        free(path);
    return found->path;
}

static bool find(const struct gathering *gathering, const char *includer, const char *name,
                 struct origin *found) {
    if (*name == '/') return is_at(found, strdup(name));
    if (includer &&
        is_at(found, text_of("%.*s%s", (int)(basename(includer) - includer), includer, name)))
        return true;
    if ((found->embedded = files_find(gathering->embedded, name))) return true;
    /* PoCL and Intel's runtime look in the current folder before those of -I. */
    if (is_at(found, strdup(name))) return true;
    const char *options = gathering->files->first->options;
    for (char *word; !found->path && (word = take_word(&options)); free(word)) {
        char *next = strcmp(word, "-I") == 0 ? take_word(&options) : NULL;
        if (strncmp(word, "-I", 2) == 0) is_at(found, text_of("%s/%s", next ?: word + 2, name));
        free(next);
    }
    return found->path;
}

static char *read_text(const struct origin *origin) {
    if (origin->embedded) return strdup(origin->embedded->bytes);
    char *text = NULL;
    size_t capacity = 0;
    FILE *file = fopen(origin->path, "re");
    if (!file) return NULL;
    if (getdelim(&text, &capacity, '\0', file) < 0 && text) *text = '\0';
    fclose(file);
    return text;
}

static bool is_plain(const char *name) {
    return *name != '/' && *name != '.' && !strstr(name, "/.") && !strstr(name, "//");
}

/* The header's name in the capture, or NULL. */
static const char *gather(struct gathering *gathering, const char *includer, const char *name) {
    struct origin found = {0};
    if (!find(gathering, includer, name, &found)) return NULL;
    for (size_t i = 1; !found.file && i < gathering->count; i++)
        if (gathering->origins[i].embedded == found.embedded &&
            is_same_file(&gathering->origins[i].identity, &found.identity))
            found.file = gathering->origins[i].file;
    char *text = found.file || gathering->count == MAX_HEADERS ? NULL : read_text(&found);
    if (text) {
        bool keeps_name = is_plain(name) && !files_find(gathering->files, name);
        found.file = files_add(gathering->files,
                               keeps_name ? strdup(name)
                                          : text_of("%zu-%s", gathering->count, basename(name)),
                               text, strlen(text));
    }
    if (text && found.file)
        gathering->origins[gathering->count++] = found;
    else
        free(found.path);
    return found.file ? found.file->name : NULL;
}

/* The quote or bracket after "#include", if that is how the line starts. */
static const char *include_in(const char *line) {
    line += strspn(line, " \t\xef\xbb\xbf"); /* a file can start with a byte-order mark */
    if (*line != '#') return NULL;
    line += 1 + strspn(line + 1, " \t");
    if (strncmp(line, "include", strlen("include")) != 0) return NULL;
    line += strlen("include");
    line += strspn(line, " \t");
    return *line == '"' || *line == '<' ? line : NULL;
}

static void follow_includes(struct gathering *gathering, const struct origin *origin) {
    struct file *file = origin->file;
    OWNED char *text = file->bytes;
    file->bytes = NULL;
    FILE *out = open_memstream(&file->bytes, &file->size);
    for (const char *line = text, *end; out && *line; line = end) {
        end = line + strcspn(line, "\r\n");
        end += strspn(end, "\r\n");
        const char *quote = include_in(line);
        size_t size = quote ? strcspn(quote + 1, "\">\r\n") : 0;
        char *name = size ? strndup(quote + 1, size) : NULL;
        const char *saved =
            name ? gather(gathering, *quote == '"' ? origin->path : NULL, name) : NULL;
        free(name);
        if (saved) {
            fprintf(out, "%.*s%s", (int)(quote + 1 - line), line, saved);
            line = quote + 1 + size;
        }
        fwrite(line, 1, end - line, out);
    }
    if (!out || fclose(out) != 0 || !file->bytes) gathering->files->lacks_memory = true;
}

void headers_gather(struct files *files, const struct files *embedded) {
    struct gathering *gathering = calloc(1, sizeof *gathering);
    if (!gathering) {
        files->lacks_memory = true;
        return;
    }
    gathering->files = files;
    gathering->embedded = embedded;
    gathering->origins[gathering->count++].file = files->first;
    for (size_t i = 0; i < gathering->count; i++) {
        follow_includes(gathering, &gathering->origins[i]);
        free(gathering->origins[i].path);
    }
    free(gathering);
}
