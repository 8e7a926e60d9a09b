#include "analyzer/trace/open.h"

#include "analyzer/base/error.h"
#include "analyzer/trace/chunks.h"
#include "analyzer/trace/definitions.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static bool check_file(struct trace *trace, const char *path, GError **error) {
    struct stat status;
    if (trace->fd < 0 || fstat(trace->fd, &status) < 0)
        return fail(error, "%s: %s", path, g_strerror(errno));
    if (!S_ISREG(status.st_mode))
        return fail(error, "%s: not a regular file; a trace is read more than once", path);
    uint8_t header[TRACE_HEADER_SIZE];
    ssize_t size = pread(trace->fd, header, sizeof header, 0);
    if (size < 0) return fail(error, "%s: %s", path, g_strerror(errno));
    if (size == 0) return fail(error, "%s: the file is empty", path);
    trace->size_bytes = status.st_size;

    int version = trace_header_read(header, size);
    if (version == -EINVAL && size > 2 && header[0] == 0x1f && header[1] == 0x8b)
        return fail(error, "%s: compressed with gzip; unpack it first", path);
    if (version == -EINVAL) return fail(error, "%s: not a clprof trace or JSON profile", path);
    if (version == -EBADMSG) return fail(error, "%s: the trace's header is damaged", path);
    trace->identity.trace_format = (uint32_t)version;
    if (version > TRACE_VERSION)
        return fail(error,
                    "%s: trace format version %d is newer than version %d, which clprof %s reads",
                    path, version, TRACE_VERSION, CLPROF_VERSION);
    return true;
}

static void take_process(struct identity *identity, const struct process_record *record) {
    identity->host = intern_string(record->host);
    identity->command = intern_string(record->command);
    identity->run_id = intern_string(record->run_id);
    identity->tracer_version = intern_string(record->tracer_version);
    identity->window = intern_string(record->window);
    identity->nonce = record->nonce;
    identity->start_ns = record->start_ns;
    identity->start_unix_ns = record->start_unix_ns;
    identity->pid = record->pid;
    identity->parent_pid = record->parent_pid;
    identity->stack_depth = record->stack_depth;
    identity->host_only = record->host_only;
    identity->overhead_permille = record->overhead_permille;
    identity->cpu_count = record->cpu_count;
}

static bool take_rank(struct identity *identity, const struct rank_record *record) {
    if (record->rank >= record->size || record->size > TRACE_MAX_ID) return false;
    identity->rank = record->rank;
    identity->size = record->size;
    identity->mpi_library = intern_string(record->library);
    return true;
}

static void read_chunk(struct trace *trace, struct definitions *definitions, struct cursor in) {
    struct codec_state state = {0};
    struct record record;
    int status;
    while ((status = record_decode(&in, &state, &record)) > 0) {
        if (record.kind == RECORD_PROCESS)
            take_process(&trace->identity, &record.process);
        else if (record.kind == RECORD_RANK)
            trace->bad_definitions += !take_rank(&trace->identity, &record.rank);
        else if (definitions && record.kind < RECORD_FIRST_EVENT)
            trace->bad_definitions += !definitions_add(definitions, &record);
    }
    trace->damaged_chunks += status < 0;
}

/* With no `definitions`, reads for the identity alone. */
static void read_definitions(struct trace *trace, struct definitions *definitions) {
    g_autofree struct chunks *chunks = g_new(struct chunks, 1);
    chunks_start(chunks, trace->fd, trace->size_bytes);
    struct chunk_view view;
    while (chunks_next(chunks, &view)) {
        if (view.kind == CHUNK_DEFINITIONS) read_chunk(trace, definitions, view.records);
        if (!definitions && trace->identity.pid && trace->identity.rank != NO_RANK) break;
    }
    trace->damaged_chunks += chunks->damaged;
    trace->cut = chunks->cut;
    trace->followed = chunks->followed;
}

static struct trace *open_file(const char *path, GError **error) {
    struct trace *trace = g_new0(struct trace, 1);
    trace->warnings = g_hash_table_new(NULL, NULL);
    /* Opening a FIFO must not wait for a writer. */
    trace->fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (!check_file(trace, path, error)) {
        trace_close(trace);
        return NULL;
    }
    take_process(&trace->identity, &(struct process_record){0});
    trace->identity.path = intern(path, strlen(path));
    trace->identity.mpi_library = intern_text("");
    trace->identity.rank = NO_RANK;
    return trace;
}

struct trace *trace_open(const char *path, const struct options *options, GError **error) {
    struct trace *trace = open_file(path, error);
    if (!trace) return NULL;
    trace->options = options;
    struct definitions definitions;
    definitions_start(&definitions, trace->size_bytes);
    read_definitions(trace, &definitions);
    definitions_resolve(&definitions, trace);
    definitions_clear(&definitions);
    return trace;
}

bool trace_identify(const char *path, struct identity *identity, GError **error) {
    struct trace *trace = open_file(path, error);
    if (!trace) return false;
    read_definitions(trace, NULL);
    *identity = trace->identity;
    trace_close(trace);
    return true;
}

void trace_close(struct trace *trace) {
    if (!trace) return;
    corrections_free(trace->corrections, trace->device_count);
    if (trace->fd >= 0) close(trace->fd);
    void *arrays[] = {trace->threads, trace->queues,        trace->sites,        trace->functions,
                      trace->stacks,  trace->devices,       trace->calibrations, trace->buffers,
                      trace->regions, trace->communicators, trace->build_logs};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++) g_free(arrays[i]);
    g_hash_table_unref(trace->warnings);
    g_free(trace);
}
