/* Prints a trace's messages and what goes with them, as one list of JSON for each record.
 * With a second argument, prints only how many messages are written and how many skipped. */
#include "format/chunk.h"

#include <inttypes.h>
#include <stdio.h>

static void print(const struct record *record) {
    const struct call_record *call = &record->call;
    const struct message_record *message = &record->message;
    switch (record->kind) {
    case RECORD_FUNCTION:
        printf("[\"function\", %u, \"%.*s\"]\n", record->id, (int)record->function.name.size,
               record->function.name.data);
        break;
    case RECORD_SITE:
        printf("[\"site\", %u, %u, %u]\n", record->id, record->site.function, record->site.op);
        break;
    case RECORD_CALL:
        printf("[\"call\", %u, %u, %" PRIu64 ", %" PRIu64 ", %" PRIu64 "]\n", call->site,
               call->thread, call->enter_ns, call->duration_ns, call->value);
        break;
    case RECORD_MESSAGE:
        printf("[\"message\", %u, %u, %u, %" PRIu64 ", %" PRIu64 ", %u, %" PRIu64 ", %u, %" PRIu64
               ", %" PRIu64 "]\n",
               message->kind, message->communicator, message->peer, message->number, message->bytes,
               message->thread, message->posted_ns, message->done_thread, message->done_ns,
               message->skipped);
        break;
    case RECORD_CHECKPOINT:
        printf("[\"lost\", %" PRIu64 "]\n", record->checkpoint.lost_records);
        break;
    default: break;
    }
}

int main(int argc, char **argv) {
    static uint8_t bytes[64 << 20];
    FILE *file = argc > 1 ? fopen(argv[1], "rb") : NULL;
    size_t size = file ? fread(bytes, 1, sizeof bytes, file) : 0;
    if (trace_header_read(bytes, size) <= 0) return 1;
    struct chunk_view chunk;
    uint64_t written = 0, skipped = 0;
    for (size_t at = TRACE_HEADER_SIZE; at < size; at += chunk.size) {
        if (chunk_open(bytes + at, size - at, &chunk) != 0) return 1;
        struct codec_state state = {0};
        for (struct record record; record_decode(&chunk.records, &state, &record) > 0;) {
            if (argc == 2) print(&record);
            if (record.kind != RECORD_MESSAGE) continue;
            written += !record.message.skipped;
            skipped += record.message.skipped;
        }
    }
    if (argc > 2) printf("%" PRIu64 " %" PRIu64 "\n", written, skipped);
    return 0;
}
