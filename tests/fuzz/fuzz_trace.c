/* A libFuzzer harness over the decoder, the reducer, the analyses and the outputs.
 *
 * The first byte picks how the rest is read. A mutated file hardly ever keeps its checksums, so in
 * most modes they are mended first, which lets the mutation reach the records. */
#include "analyzer/cli/registry.h"
#include "analyzer/json/load.h"
#include "analyzer/json/store.h"
#include "analyzer/read/reduce.h"
#include "analyzer/symbols/symbols.h"
#include "format/chunk.h"

#include <sys/mman.h>
#include <unistd.h>

enum { MODE_MENDED = 1, MODE_FILTERED = 2, MODE_MERGED = 4, MODE_BOTTOM_UP = 8, MODE_OUTPUT = 16 };

/* Writes each stretch between sync marks as an intact chunk, of the kind that its header gives. */
static void write_mended(FILE *file, const uint8_t *data, size_t size) {
    enum { AT_KIND = 14 };
    static struct chunk chunk;
    uint8_t header[TRACE_HEADER_SIZE];
    trace_header_write(header);
    fwrite(header, 1, sizeof header, file);
    const uint8_t *end = data + size, *at = memmem(data, size, CHUNK_SYNC, CHUNK_SYNC_SIZE);
    for (uint32_t sequence = 0; at && end - at >= CHUNK_HEADER_SIZE; sequence++) {
        const uint8_t *body = at + CHUNK_HEADER_SIZE;
        const uint8_t *next = memmem(body, end - body, CHUNK_SYNC, CHUNK_SYNC_SIZE);
        chunk.size = MIN((next ?: end) - at, CHUNK_MAX_SIZE);
        memcpy(chunk.bytes, at, chunk.size);
        chunk_seal(&chunk, at[AT_KIND], sequence);
        fwrite(chunk.bytes, 1, chunk.size, file);
        at = next;
    }
}

/* What clprof-report-mpi does with each share of the files. */
static struct profile *reduce_twice(const GPtrArray *paths, const struct options *options,
                                    GError **error) {
    struct profile *profile = reduce_files(paths, options, error);
    if (!profile) return NULL;
    json_auto_t *saved = profile_save(profile);
    GError *fault = NULL;
    struct profile *copy = profile_load(saved, analyses, &fault);
    if (!copy) g_error("a saved profile must load: %s", fault->message);
    profile_merge(profile, copy);
    return profile;
}

/* The text report, and one of the other formats. Those that open a file get one in $TMPDIR. */
static void write_outputs(const struct profile *profile, struct options *options, FILE *out,
                          unsigned choice) {
    size_t count = 1;
    while (outputs[count]) count++;
    const struct output *output = outputs[choice % count];
    if (!output->write || (output->needs_traces && profile->from_json))
        output = output_named("json", NULL);
    const struct report report = {profile, options, out};
    output_named("text", NULL)->write(&report, NULL);
    options->output_path = g_strdup_printf("%s/fuzzed.%s", g_get_tmp_dir(), output->name);
    output->write(&report, NULL);
    g_clear_pointer(&options->output_path, g_free);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static FILE *input, *out;
    static char *path;
    if (!input) {
        input = fdopen(memfd_create("trace", 0), "w");
        out = fopen("/dev/null", "w");
        path = g_strdup_printf("/proc/self/fd/%d", fileno(input));
        symbols_start(&(struct options){0}, NULL);
    }
    if (size < 1) return 0;
    unsigned mode = *data++;
    rewind(input);
    if (mode & MODE_MENDED)
        write_mended(input, data, size - 1);
    else
        fwrite(data, 1, size - 1, input);
    if (fflush(input) != 0 || ftruncate(fileno(input), ftell(input)) != 0) abort();

    struct options options = {.jobs = 1, .bottom_up = (mode & MODE_BOTTOM_UP) != 0};
    char *patterns[] = {"*a*", NULL};
    if (mode & MODE_FILTERED) options.hidden = options.filters.threads = patterns;
    if (mode & MODE_MERGED) options.cluster.reduce = reduce_twice;
    struct profile *profile = profile_read((char *[]){path, NULL}, &options, NULL);
    if (profile) write_outputs(profile, &options, out, mode / MODE_OUTPUT);
    profile_free(profile);
    symbols_reset();
    intern_reset();
    return 0;
}
