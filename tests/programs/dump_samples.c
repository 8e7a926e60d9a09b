/* Prints a trace's host samples and what goes with them, as one list of JSON for each record. */
#include "format/chunk.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static void print(const struct record *record) {
    const struct host_sample_record *sample = &record->host_sample;
    const struct sampling_record *sampling = &record->sampling;
    const struct thread_record *thread = &record->thread;
    switch (record->kind) {
    case RECORD_PROCESS: printf("[\"start\", %" PRIu64 "]\n", record->process.start_ns); break;
    case RECORD_SAMPLING:
        printf("[\"sampling\", %u, %u, %" PRIu64 ", %u]\n", sampling->mode, sampling->rate,
               sampling->start_ns, sampling->refusal);
        break;
    case RECORD_THREAD:
        printf("[\"thread\", %u, %u, \"%.*s\", %u]\n", thread->id, thread->tid,
               (int)thread->name.size, thread->name.data, thread->owner);
        break;
    case RECORD_HOST_SAMPLE:
        printf("[\"sample\", %u, %" PRIu64 ", %" PRIu64 ", %u, %u, %u, %" PRIu64 "]\n",
               sample->thread, sample->time_ns, sample->duration_ns, sample->state, sample->stack,
               sample->in_call, host_sample_end_ns(sample));
        break;
    case RECORD_STACK:
        printf("[\"stack\", %u, %u, %u]\n", record->id, record->stack.cut, record->stack.callers);
        break;
    case RECORD_CHECKPOINT:
        printf("[\"checkpoint\", %" PRIu64 ", %" PRIu64 "]\n", record->checkpoint.time_ns,
               record->checkpoint.lost_samples);
        break;
    default: break;
    }
}

int main(int argc, char **argv) {
    static uint8_t bytes[64 << 20];
    FILE *file = argc == 2 ? fopen(argv[1], "rb") : NULL;
    size_t size = file ? fread(bytes, 1, sizeof bytes, file) : 0;
    if (trace_header_read(bytes, size) <= 0) return 1;
    struct chunk_view chunk;
    for (size_t at = TRACE_HEADER_SIZE; at < size; at += chunk.size) {
        if (chunk_open(bytes + at, size - at, &chunk) != 0) return 1;
        struct codec_state state = {0};
        for (struct record record; record_decode(&chunk.records, &state, &record) > 0;)
            print(&record);
    }
    return 0;
}
