/* list_commands TRACE: prints the queue, number, state, thread and bytes of each command record. */
#include "format/chunk.h"

#include <inttypes.h>
#include <stdio.h>

int main(int argc, char **argv) {
    static uint8_t trace[16 << 20];
    FILE *file = argc == 2 ? fopen(argv[1], "rb") : NULL;
    size_t size = file ? fread(trace, 1, sizeof trace, file) : 0;
    if (file) fclose(file);
    if (trace_header_read(trace, size) < 2) return 1;

    struct chunk_view chunk;
    for (size_t at = TRACE_HEADER_SIZE; at < size; at += chunk.size) {
        if (chunk_open(trace + at, size - at, &chunk) != 0) return 1;
        struct codec_state state = {0};
        struct record record;
        const struct command_record *command = &record.command;
        int status;
        while ((status = record_decode(&chunk.records, &state, &record)) == 1)
            if (record.kind == RECORD_COMMAND)
                printf("%u %" PRIu64 " %u %u %" PRIu64 "\n", command->queue, command->number,
                       command->state, command->thread, command->bytes);
        if (status != 0) return 1;
    }
    return 0;
}
