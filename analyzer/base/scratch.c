#include "analyzer/base/scratch.h"

#include "analyzer/base/error.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>

char *scratch_folder_new(const char *parent, GError **error) {
    g_autofree char *path = g_build_filename(parent, "clprof-XXXXXX", NULL);
    if (g_mkdtemp(path)) return g_steal_pointer(&path);
    fail(error, "no folder can be made in %s: %s", parent, g_strerror(errno));
    return NULL;
}

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
                        int kind G_GNUC_UNUSED, struct FTW *place G_GNUC_UNUSED) {
    return remove(path);
}

void scratch_folder_remove(const char *folder) {
    if (folder) nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}
