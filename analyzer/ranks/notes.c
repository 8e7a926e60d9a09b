#include "analyzer/ranks/notes.h"

#include <stdatomic.h>

enum { BUDGET_BYTES = 64 << 20 };
static atomic_size_t all_kept_bytes;

struct notes *notes_new(void) {
    struct notes *notes = g_new0(struct notes, 1);
    notes->barriers = g_array_new(false, false, sizeof(struct noted_barrier));
    notes->starts = g_array_new(false, false, sizeof(uint64_t));
    return notes;
}

void notes_free(struct notes *notes) {
    if (!notes) return;
    all_kept_bytes -= notes->kept_bytes;
    g_array_unref(notes->barriers);
    g_array_unref(notes->starts);
    g_free(notes);
}

bool site_starts_mpi(const struct site *site) {
    return site->op == OP_MPI && g_str_has_prefix(site->function, "MPI_Init");
}

void notes_add(struct notes *notes, const struct event *event) {
    const struct record *record = &event->record;
    if (record->kind == RECORD_TIMELINE && record->timeline.state == TIMELINE_ON)
        g_array_append_vals(notes->starts, &record->timeline.time_ns, 1);
    if (record->kind != RECORD_CALL || record->call.error) return;
    const struct call_record *call = &record->call;
    struct noted_barrier barrier = {call->value, call->enter_ns, call->enter_ns + call->duration_ns,
                                    call->site,  call->thread,   event->selected};
    if (event->site->op == OP_MPI_BARRIER) g_array_append_val(notes->barriers, barrier);
    if (site_starts_mpi(event->site)) g_array_append_val(notes->starts, barrier.exit_ns);
}

struct notes *notes_keep(struct notes *notes) {
    /* An array's space is a power of two, so it is counted as twice its contents. */
    notes->kept_bytes = 2 * (notes->barriers->len * sizeof(struct noted_barrier) +
                             notes->starts->len * sizeof(uint64_t));
    all_kept_bytes += notes->kept_bytes;
    if (atomic_load(&all_kept_bytes) <= BUDGET_BYTES) return notes;
    notes_free(notes);
    return NULL;
}

struct notes *notes_read(const struct trace *trace) {
    struct notes *notes = notes_new();
    struct stream *stream = stream_open(trace);
    for (const struct event *event; (event = stream_next(stream));)
        if (event->record.kind != RECORD_COMMAND) notes_add(notes, event);
    stream_close(stream);
    return notes;
}
