#include "analyzer/ranks/visits.h"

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

const struct communicator **communicators_of(const struct trace *trace) {
    const struct communicator **by_id =
        g_new0(const struct communicator *, (size_t)trace->communicator_count + 1);
    for (uint32_t id = 1; id < trace->communicator_count; id++)
        if (trace->communicators[id].members.size)
            by_id[id] = communicator_of(&trace->communicators[id]);
    return by_id;
}

const struct activity *site_activity(const struct site *site) {
    if (site->op == OP_KERNEL) return activity_of(ACTIVITY_KERNEL, site_name(site));
    if (op_is_transfer(site->op)) return activity_of(ACTIVITY_TRANSFER, site_name(site));
    if (op_is_command(site->op)) return NULL;
    return activity_of(op_is_wait(site->op) ? ACTIVITY_WAIT : ACTIVITY_CALL, site->function);
}

static int by_entry(const void *a, const void *b) {
    return COMPARE(((const struct visit *)a)->enter_ns, ((const struct visit *)b)->enter_ns);
}

static int by_time(const void *a, const void *b) {
    return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

GArray *visits_read(const struct trace *trace, const struct findings *known, GArray *starts) {
    const struct participant *own = findings_participant(known, trace->identity.rank);
    struct notes *read = own->notes ? NULL : notes_read(trace);
    const struct notes *notes = own->notes ?: read;
    const struct communicator **by_id = communicators_of(trace);
    GArray *visits = g_array_sized_new(false, false, sizeof(struct visit), notes->barriers->len);
    for (unsigned i = 0; i < notes->barriers->len; i++) {
        const struct noted_barrier *call = &g_array_index(notes->barriers, struct noted_barrier, i);
        /* The file has been opened again since the notes were taken. */
        if (call->site >= trace->site_count || !trace->sites[call->site].site) continue;
        const struct communicator *communicator = by_id[trace->sites[call->site].communicator_id];
        const struct meeting *meeting = findings_meeting(known, communicator, call->sequence);
        if (!meeting || meeting->recorded < 2) continue;
        struct visit visit = {communicator, meeting,      call->enter_ns, call->exit_ns,
                              call->site,   call->thread, call->selected};
        g_array_append_val(visits, visit);
    }
    g_array_sort(visits, by_entry);
    if (starts) {
        g_array_append_vals(starts, notes->starts->data, notes->starts->len);
        g_array_sort(starts, by_time);
    }
    notes_free(read);
    g_free(by_id);
    return visits;
}
