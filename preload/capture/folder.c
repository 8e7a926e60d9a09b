#include "preload/capture/folder.h"

#include "format/capture.h"
#include "format/hash.h"
#include "preload/capture/manifest.h"
#include "preload/output/naming.h"
#include "preload/output/run.h"

#include <ctype.h>
#include <ftw.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

enum { MAX_NAME = 200, MAX_BACKUPS = 1000 };

/* A name that is no plain word, or too long, is told from others by its hash. */
static char *path_for(const char *kernel) {
    char word[MAX_NAME + 1], hash[20] = "";
    snprintf(word, sizeof word, "%s", kernel);
    for (char *at = word; *at; at++)
        if (!isascii(*at) || !isalnum(*at)) *at = '_';
    if (strcmp(word, kernel) != 0)
        snprintf(hash, sizeof hash, "-%016" PRIx64, hash_bytes(0, kernel, strlen(kernel)));
    struct trace_name *trace = malloc(sizeof *trace);
    char *path = NULL;
    if (trace && naming_choose(trace) == 0)
        path = trace->is_stream
                   ? text_of("%s/captures/%s%s", run.folder, word, hash)
                   : text_of("%.*scaptures/%s%s", (int)trace->folder_size, trace->path, word, hash);
    free(trace);
    return path;
}

static bool is_of_run(const char *folder) {
    OWNED char *path = folder ? text_of("%s/" CAPTURE_MANIFEST, folder) : NULL;
    return path && manifest_is_of_run(path);
}

bool folder_is_taken(const char *kernel) {
    OWNED char *path = path_for(kernel);
    return is_of_run(path);
}

/* Past the limit a write would end the program by SIGXFSZ. */
static int write_file(const char *folder, const struct file *file) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && file->size > limit.rlim_cur) return -EFBIG;
    OWNED char *path = text_of("%s/%s", folder, file->name);
    if (!path) return -ENOMEM;
    naming_make_folders(path);
    FILE *out = fopen(path, "wxe");
    if (!out) return -errno;
    int error = fwrite(file->bytes, 1, file->size, out) == file->size ? 0 : -errno;
    return fclose(out) == 0 ? error : -errno;
}

/* A rename replaces no folder that holds anything. Returns -EALREADY if this run has the name. */
static int move_into_place(const char *from, const char *path) {
    for (unsigned number = 1; rename(from, path) != 0; number++) {
        if ((errno != ENOTEMPTY && errno != EEXIST) || number > MAX_BACKUPS) return -errno;
        if (is_of_run(path)) return -EALREADY;
        OWNED char *old = number == 1 ? text_of("%s.old", path) : text_of("%s.old%u", path, number);
        if (old) rename(path, old);
    }
    return 0;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static const char *as_typed(const char *path) {
    size_t size = strlen(run.folder);
    return strncmp(path, run.folder, size) == 0 && path[size] == '/' ? path + size + 1 : path;
}

bool folder_save(struct capture *capture) {
    manifest_add(capture);
    OWNED char *path = path_for(capture->name);
    OWNED char *scratch = path ? text_of("%s.%016" PRIx64, path, run.process.process.nonce) : NULL;
    if (!scratch || capture->files.lacks_memory) return refuse(capture, "out of memory");
    int error = 0;
    for (const struct file *file = capture->files.first; file && !error; file = file->next)
        error = write_file(scratch, file);
    if (!error) error = move_into_place(scratch, path);
    if (error)
        nftw(scratch, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    else
        tracer_warn("captured %.200s for clprof-replay in %.400s", capture->name, as_typed(path));
    return !error || error == -EALREADY ||
           refuse(capture, "%.180s: %s", as_typed(path), strerror(-error));
}
