#include "format/identity.h"

#include <limits.h>
#include <stdlib.h>

bool trace_is_of_run(const uint8_t *start, size_t size, const char *run_id) {
    struct chunk_view chunk;
    struct record record;
    return trace_header_read(start, size) > 0 &&
           chunk_open(start + TRACE_HEADER_SIZE, size - TRACE_HEADER_SIZE, &chunk) == 0 &&
           record_decode(&chunk.records, &(struct codec_state){0}, &record) == 1 &&
           record.kind == RECORD_PROCESS && record.process.run_id.size == strlen(run_id) &&
           memcmp(record.process.run_id.data, run_id, strlen(run_id)) == 0;
}

const char *environment_first(const char *const *names) {
    for (; *names; names++) {
        const char *value = getenv(*names);
        if (value && *value) return value;
    }
    return NULL;
}

/* A scheduler numbers a lone task too, which is no rank. */
static const char *task_among_several(const char *task, const char *count) {
    const char *tasks = FIRST_SET(count);
    return tasks && strcmp(tasks, "1") != 0 ? FIRST_SET(task) : NULL;
}

int rank_from_environment(void) {
    const char *rank = FIRST_SET("OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK");
    if (!rank) rank = task_among_several("FLUX_TASK_RANK", "FLUX_JOB_SIZE");
    if (!rank) rank = task_among_several("SLURM_PROCID", "SLURM_STEP_NUM_TASKS");
    if (!rank) rank = FIRST_SET("PALS_RANKID");
    if (!rank) return -1;
    char *end;
    long number = strtol(rank, &end, 10);
    return *end || number < 0 || number > INT_MAX ? -1 : (int)number;
}
