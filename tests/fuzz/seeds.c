/* seeds FOLDER: writes the fuzzer's first inputs, which are sample traces and a JSON profile. */
#include "analyzer/read/run.h"
#include "tests/support/builder.h"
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

static void write_sampled(const char *path) {
    struct builder *b = builder_open(path, NULL);
    uint32_t stack = builder_stack(b, "main app.c:1 > step app.c:2");
    uint32_t launch = builder_kernel_site(b, "add", stack);
    builder_start_sampling(b);
    for (enum host_state state = HOST_RUNNING; state <= HOST_BLOCKED; state++) {
        builder_spend(b, stack, state, 3000000);
        builder_spend(b, 0, state, 1000000);
        builder_run(b, launch, 1000);
    }
    builder_close(b, END_EXIT);
}

int main(int argc, char **argv) {
    if (argc != 2) errx(2, "usage: seeds FOLDER");
    g_autofree char *path = g_build_filename(argv[1], "sample", NULL);
    for (uint32_t size = 0; size < 4; size++) {
        if (size == 3)
            write_sampled(path);
        else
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
