/* list_contents TRACE: prints the name and contents of each kernel that has no program. */
#include "format/chunk.h"

#include <stdio.h>

int main(int argc, char **argv) {
    static uint8_t trace[1 << 20];
    FILE *file = argc == 2 ? fopen(argv[1], "rb") : NULL;
    size_t size = file ? fread(trace, 1, sizeof trace, file) : 0;
    if (file) fclose(file);

    struct chunk_view chunk;
    for (size_t at = TRACE_HEADER_SIZE; at < size; at += chunk.size) {
        if (chunk_open(trace + at, size - at, &chunk) != 0) return 1;
        struct codec_state state = {0};
        struct record record;
        const struct kernel_record *kernel = &record.kernel;
        while (record_decode(&chunk.records, &state, &record) == 1)
            if (record.kind == RECORD_KERNEL && !kernel->program)
                printf("%.*s: %.*s\n", (int)kernel->name.size, kernel->name.data,
                       (int)kernel->contents.size, kernel->contents.data);
    }
    return 0;
}
