/* seeds FOLDER: writes the fuzzer's first inputs, which are sample traces and a JSON profile. */
#include "analyzer/read/run.h"
#include "tests/support/sample.h"

#include <err.h>

static void write_seed(const char *folder, int mode, const char *data, size_t size) {
    static unsigned count;
    g_autofree char *path = g_strdup_printf("%s/seed-%u", folder, count++);
    FILE *file = fopen(path, "w");
    if (!file) err(1, "%s", path);
    fputc(mode, file);
    fwrite(data, 1, size, file);
    fclose(file);
}

int main(int argc, char **argv) {
    if (argc != 2) errx(2, "usage: seeds FOLDER");
    g_autofree char *path = g_build_filename(argv[1], "sample", NULL);
    for (uint32_t size = 0; size < 3; size++) {
        sample_write(path, 0, size, size == 1 ? END_NOT_YET : END_EXIT);
        g_autofree char *trace = NULL;
        gsize length;
        if (!g_file_get_contents(path, &trace, &length, NULL)) err(1, "%s", path);
        for (int mode = (int)size; mode < 256; mode += 7) write_seed(argv[1], mode, trace, length);
    }
    json_auto_t *document = run_document((char *[]){path, NULL}, &(struct options){0}, NULL);
    g_autofree char *text = json_dumps(document, JSON_COMPACT);
    write_seed(argv[1], 0, text, strlen(text));
    return remove(path) != 0;
}
