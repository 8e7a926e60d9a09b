#include "analyzer/ranks/findings.h"

#include "analyzer/json/json.h"

#include <stdlib.h>

#define ARRAY_OF(type) g_array_new(false, false, sizeof(type))

struct job *job_new(void) {
    struct job *job = g_new0(struct job, 1);
    job->library = job->missing = "";
    job->ranks = ARRAY_OF(struct rank_summary);
    job->statistics = ARRAY_OF(struct rank_statistic);
    job->barriers = ARRAY_OF(struct barrier_site);
    return job;
}

struct findings *findings_new(void) {
    struct findings *findings = g_new0(struct findings, 1);
    findings->tallies = tallies_new();
    findings->meetings = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    findings->links = ARRAY_OF(struct clock_link);
    findings->participants = ARRAY_OF(struct participant);
    return findings;
}

void findings_free(void *result) {
    struct findings *findings = result;
    if (findings->job) {
        g_array_unref(findings->job->ranks);
        g_array_unref(findings->job->statistics);
        g_array_unref(findings->job->barriers);
        g_free(findings->job);
    }
    g_hash_table_unref(findings->tallies);
    g_hash_table_unref(findings->meetings);
    g_array_unref(findings->links);
    for (unsigned i = 0; i < findings->participants->len; i++)
        notes_free(g_array_index(findings->participants, struct participant, i).notes);
    g_array_unref(findings->participants);
    g_free(findings);
}

void *array_search(const GArray *array, const void *key, GCompareFunc compare) {
    if (!array || !array->len) return NULL;
    return bsearch(key, array->data, array->len, g_array_get_element_size((GArray *)array),
                   compare);
}

static GArray *meetings_of(struct findings *findings, const struct communicator *communicator) {
    GArray *meetings = g_hash_table_lookup(findings->meetings, communicator);
    if (meetings) return meetings;
    meetings = ARRAY_OF(struct meeting);
    g_hash_table_insert(findings->meetings, (void *)communicator, meetings);
    return meetings;
}

void findings_add_meeting(struct findings *findings, const struct communicator *communicator,
                          struct meeting meeting) {
    g_array_append_val(meetings_of(findings, communicator), meeting);
}

static int by_sequence(const void *a, const void *b) {
    return COMPARE(((const struct meeting *)a)->sequence, ((const struct meeting *)b)->sequence);
}

/* Only a damaged trace names a barrier twice. The first mention counts. */
static void sort_meetings(GArray *meetings) {
    struct meeting *all = (struct meeting *)meetings->data;
    unsigned rising = 1, kept = 1;
    while (rising < meetings->len && all[rising - 1].sequence < all[rising].sequence) rising++;
    if (rising >= meetings->len) return;
    g_array_sort(meetings, by_sequence);
    for (unsigned i = 1; i < meetings->len; i++)
        if (all[i].sequence != all[kept - 1].sequence) all[kept++] = all[i];
    g_array_set_size(meetings, kept);
}

void findings_close(struct findings *findings, int64_t rank) {
    tallies_close(findings->tallies, rank);
    GHashTableIter each;
    g_hash_table_iter_init(&each, findings->meetings);
    for (void *meetings; g_hash_table_iter_next(&each, NULL, &meetings);) sort_meetings(meetings);
}

const struct meeting *findings_meeting(const struct findings *findings,
                                       const struct communicator *communicator, uint64_t sequence) {
    const GArray *meetings = g_hash_table_lookup(findings->meetings, communicator);
    /* With no gap in the record, a barrier's number is its place. */
    if (meetings && sequence < meetings->len &&
        g_array_index(meetings, struct meeting, sequence).sequence == sequence)
        return &g_array_index(meetings, struct meeting, sequence);
    return array_search(meetings, &(struct meeting){.sequence = sequence}, by_sequence);
}

static void meeting_merge(struct meeting *into, const struct meeting *from) {
    if (from->recorded && (!into->recorded || from->anchor < into->anchor)) {
        into->anchor = from->anchor;
        into->enter_ns = from->enter_ns;
        into->exit_ns = from->exit_ns;
    }
    into->recorded += from->recorded;
    int later = COMPARE(from->last_after_ns, into->last_after_ns)
                    ?: COMPARE(into->last_rank, from->last_rank);
    if (from->last_site && (!into->last_site || later > 0)) {
        into->last_rank = from->last_rank;
        into->last_site = from->last_site;
        into->last_after_ns = from->last_after_ns;
    }
}

static void meetings_merge(GArray *into, const GArray *from) {
    unsigned known = into->len, at = 0;
    for (unsigned i = 0; i < from->len; i++) {
        const struct meeting *meeting = &g_array_index(from, struct meeting, i);
        struct meeting *all = (struct meeting *)into->data;
        while (at < known && all[at].sequence < meeting->sequence) at++;
        if (at < known && all[at].sequence == meeting->sequence)
            meeting_merge(&all[at], meeting);
        else
            g_array_append_vals(into, meeting, 1);
    }
    if (into->len > known) sort_meetings(into);
}

void findings_merge(void *into, void *from) {
    struct findings *all = into, *part = from;
    tallies_merge(all->tallies, part->tallies);
    GHashTableIter each;
    g_hash_table_iter_init(&each, part->meetings);
    for (void *communicator, *meetings; g_hash_table_iter_next(&each, &communicator, &meetings);)
        meetings_merge(meetings_of(all, communicator), meetings);
    g_array_append_vals(all->links, part->links->data, part->links->len);
    g_array_append_vals(all->participants, part->participants->data, part->participants->len);
    g_array_set_size(part->participants, 0); /* their notes have moved */
    findings_free(part);
}

static void *empty_findings(void) {
    return findings_new();
}

const struct merger findings_merger = {empty_findings, findings_merge, findings_free};

static int by_rank(const void *a, const void *b) {
    return COMPARE(((const struct participant *)a)->rank, ((const struct participant *)b)->rank);
}

void findings_sort_participants(struct findings *findings) {
    g_array_sort(findings->participants, by_rank);
}

const struct participant *findings_participant(const struct findings *findings, int64_t rank) {
    return array_search(findings->participants, &(struct participant){.rank = rank}, by_rank);
}

/* Arrays that hold no pointers travel as their bytes: the reader is the same program. */
static void set_bytes(json_t *object, const char *key, GArray *array) {
    g_autofree char *text = g_base64_encode((const guchar *)array->data,
                                            (size_t)array->len * g_array_get_element_size(array));
    json_object_set_new(object, key, json_string(text));
}

static void get_bytes(const json_t *object, const char *key, GArray *array) {
    gsize size = 0;
    const char *text = json_string_value(json_object_get(object, key));
    g_autofree guchar *bytes = g_base64_decode(text ? text : "", &size);
    g_array_append_vals(array, bytes, size / g_array_get_element_size(array));
}

#define PARTICIPANT_FIGURES(X)                                                                     \
    X(rank) X(epoch_ns) X(trace_bytes) X(device_ns) X(mpi_ns) X(barrier_ns) X(estimated) X(visits)

json_t *findings_save(const void *result, struct catalog *catalog) {
    const struct findings *findings = result;
    json_t *communicators = json_array(), *participants = json_array();
    GHashTableIter each;
    g_hash_table_iter_init(&each, findings->meetings);
    for (void *key, *meetings; g_hash_table_iter_next(&each, &key, &meetings);) {
        const struct communicator *communicator = key;
        json_t *object = json_object();
        set_text(object, "members", communicator->members);
        set_number(object, "ordinal", communicator->ordinal);
        set_number(object, "size", communicator->size);
        set_bytes(object, "meetings", meetings);
        json_array_append_new(communicators, object);
    }
    for (unsigned i = 0; i < findings->participants->len; i++) {
        const struct participant *one =
            &g_array_index(findings->participants, struct participant, i);
        g_autofree char *path = g_uri_escape_string(one->path, "/", false); /* need not be UTF-8 */
        json_t *object = json_object();
        set_text(object, "path", path);
        set_text(object, "host", one->host);
#define X(name) set_number(object, #name, one->name);
        PARTICIPANT_FIGURES(X)
#undef X
        json_array_append_new(participants, object);
    }
    json_t *saved = json_pack("{so so so}", "tallies", tallies_save(findings->tallies, catalog),
                              "communicators", communicators, "participants", participants);
    set_bytes(saved, "links", findings->links);
    return saved;
}

void *findings_load(const json_t *saved, const struct catalog *catalog) {
    struct findings *findings = findings_new();
    tallies_load(findings->tallies, json_object_get(saved, "tallies"), catalog);
    get_bytes(saved, "links", findings->links);
    size_t i;
    json_t *object;
    json_array_foreach(json_object_get(saved, "communicators"), i, object) {
        const struct communicator *communicator =
            INTERN(struct communicator, get_text(object, "members"), get_number(object, "ordinal"),
                   get_number(object, "size"));
        get_bytes(object, "meetings", meetings_of(findings, communicator));
    }
    json_array_foreach(json_object_get(saved, "participants"), i, object) {
        g_autofree char *path = g_uri_unescape_string(get_text(object, "path"), NULL);
        struct participant one = {.path = intern(path, strlen(path)),
                                  .host = get_text(object, "host")};
#define X(name) one.name = (typeof(one.name))get_number(object, #name);
        PARTICIPANT_FIGURES(X)
#undef X
        g_array_append_val(findings->participants, one);
    }
    return findings;
}
