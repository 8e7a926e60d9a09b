#include "analyzer/ranks/calls.h"

#include "analyzer/base/each.h"
#include "format/varint.h"

#include <inttypes.h>

/* Such as "0-3,8,16-62 by 2". NULL when the list makes no sense. */
static char *members_text(struct list members, uint64_t *size) {
    g_autoptr(GString) text = g_string_new("");
    for (struct cursor in = cursor_over(members.data, members.size); in.at < in.end;) {
        uint64_t first = varint_get(&in), count = varint_get(&in), stride = varint_get(&in);
        if (in.bad || !count || first > INT_MAX || count > INT_MAX || stride > INT_MAX) return NULL;
        uint64_t last = first + (count - 1) * stride;
        *size += count;
        g_string_append_printf(text, "%s%" PRIu64, text->len ? "," : "", first);
        if (count == 1) continue;
        g_string_append_printf(text, "%c%" PRIu64, count == 2 && stride != 1 ? ',' : '-', last);
        if (count > 2 && stride != 1) g_string_append_printf(text, " by %" PRIu64, stride);
    }
    return g_strdup(text->str);
}

static const struct communicator *communicator_of(const struct communicator_record *record) {
    uint64_t size = 0;
    g_autofree char *own = members_text(record->members, &size);
    g_autofree char *remote = members_text(record->remote_members, &size);
    if (!own || !remote || !*own) return NULL;
    /* Each side of an intercommunicator calls the other one remote. */
    bool own_first = strverscmp(own, remote) < 0;
    g_autofree char *both =
        g_strdup_printf("%s with %s", own_first ? own : remote, own_first ? remote : own);
    return INTERN(struct communicator, intern_text(*remote ? both : own), record->ordinal, size);
}

struct barrier_calls *barrier_calls_new(const struct trace *trace) {
    struct barrier_calls log = {trace,
                                g_new0(const struct communicator *, trace->communicator_count),
                                g_array_new(false, false, sizeof(struct barrier_call)),
                                g_array_new(false, false, sizeof(uint64_t))};
    for (uint32_t id = 1; id < trace->communicator_count; id++)
        if (trace->communicators[id].members.size)
            log.communicators[id] = communicator_of(&trace->communicators[id]);
    return g_memdup2(&log, sizeof log);
}

void barrier_calls_free(struct barrier_calls *log) {
    g_free(log->communicators);
    g_array_unref(log->calls);
    g_array_unref(log->starts);
    g_free(log);
}

bool site_starts_mpi(const struct site *site) {
    return site->op == OP_MPI && g_str_has_prefix(site->function, "MPI_Init");
}

bool site_communicates(const struct site *site) {
    return op_is_mpi(site->op) && !site_starts_mpi(site) &&
           strcmp(site->function, "MPI_Finalize") != 0;
}

void barrier_calls_survey(void *data, const struct event *event) {
    struct barrier_calls *log = data;
    const struct record *record = &event->record;
    if (record->kind == RECORD_TIMELINE && record->timeline.state == TIMELINE_ON)
        g_array_append_val(log->starts, event->start_ns);
    if (record->kind != RECORD_CALL || record->call.error) return;
    if (site_starts_mpi(event->site)) g_array_append_val(log->starts, event->end_ns);
    if (event->site->op != OP_MPI_BARRIER) return;
    struct barrier_call call = {
        log->communicators[log->trace->sites[event->site_id].communicator_id],
        NULL,
        record->call.value,
        event->start_ns,
        event->end_ns,
        event->site_id,
        event->thread,
        event->selected};
    g_array_append_val(log->calls, call);
}

static int by_entry(const void *a, const void *b) {
    return COMPARE(((const struct barrier_call *)a)->enter_ns,
                   ((const struct barrier_call *)b)->enter_ns);
}

static int by_time(const void *a, const void *b) {
    return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

void barrier_calls_match(struct barrier_calls *log, const struct job_data *known) {
    guint kept = 0;
    FOR_EACH_IN (struct barrier_call, call, log->calls) {
        call->barrier = job_data_barrier(known, call->communicator, call->sequence);
        if (call->barrier && call->barrier->recorded > 1)
            g_array_index(log->calls, struct barrier_call, kept++) = *call;
    }
    g_array_set_size(log->calls, kept);
    g_array_sort(log->calls, by_entry);
    g_array_sort(log->starts, by_time);
}
