#include "analyzer/ranks/job_data.h"

#include "analyzer/base/each.h"
#include "analyzer/json/values.h"

#include <stdlib.h>

#define ARRAY_OF(type) g_array_new(false, false, sizeof(type))

struct job_data *job_data_new(void) {
    struct job_data *data = g_new0(struct job_data, 1);
    data->tallies = tallies_new();
    data->barriers = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    data->links = ARRAY_OF(struct clock_link);
    data->traces = ARRAY_OF(struct rank_trace);
    return data;
}

void job_data_free(void *result) {
    struct job_data *data = result;
    g_clear_pointer(&data->job, job_free);
    tallies_free(data->tallies);
    g_hash_table_unref(data->barriers);
    g_array_unref(data->links);
    g_array_unref(data->traces);
    g_free(data);
}

static GArray *barriers_of(struct job_data *data, const struct communicator *communicator) {
    GArray *barriers = g_hash_table_lookup(data->barriers, communicator);
    if (barriers) return barriers;
    barriers = ARRAY_OF(struct barrier);
    g_hash_table_insert(data->barriers, (void *)communicator, barriers);
    return barriers;
}

void job_data_add_barrier(struct job_data *data, const struct communicator *communicator,
                          struct barrier barrier) {
    g_array_append_val(barriers_of(data, communicator), barrier);
}

static int by_sequence(const void *a, const void *b) {
    return COMPARE(((const struct barrier *)a)->sequence, ((const struct barrier *)b)->sequence);
}

/* Only a damaged trace names a barrier twice. The first mention counts. */
static void sort_barriers(GArray *barriers) {
    struct barrier *all = (struct barrier *)barriers->data;
    unsigned rising = 1, kept = 1;
    while (rising < barriers->len && all[rising - 1].sequence < all[rising].sequence) rising++;
    if (rising >= barriers->len) return;
    g_array_sort(barriers, by_sequence);
    for (unsigned i = 1; i < barriers->len; i++)
        if (all[i].sequence != all[kept - 1].sequence) all[kept++] = all[i];
    g_array_set_size(barriers, kept);
}

void job_data_close(struct job_data *data, int64_t rank) {
    tallies_close(data->tallies, rank);
    FOR_EACH_VALUE (GArray, barriers, data->barriers) sort_barriers(barriers);
}

const struct barrier *job_data_barrier(const struct job_data *data,
                                       const struct communicator *communicator, uint64_t sequence) {
    const GArray *barriers = g_hash_table_lookup(data->barriers, communicator);
    /* With no gap in the record, a barrier's number is its place. */
    if (barriers && sequence < barriers->len &&
        g_array_index(barriers, struct barrier, sequence).sequence == sequence)
        return &g_array_index(barriers, struct barrier, sequence);
    return array_search(barriers, &(struct barrier){.sequence = sequence}, by_sequence);
}

static void barrier_merge(struct barrier *into, const struct barrier *from) {
    if (from->recorded && (!into->recorded || from->reference < into->reference)) {
        into->reference = from->reference;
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

static void barriers_merge(GArray *into, const GArray *from) {
    unsigned known = into->len, at = 0;
    FOR_EACH_IN (const struct barrier, barrier, from) {
        struct barrier *all = (struct barrier *)into->data;
        while (at < known && all[at].sequence < barrier->sequence) at++;
        if (at < known && all[at].sequence == barrier->sequence)
            barrier_merge(&all[at], barrier);
        else
            g_array_append_vals(into, barrier, 1);
    }
    if (into->len > known) sort_barriers(into);
}

void job_data_merge(void *into, void *from) {
    struct job_data *all = into, *part = from;
    tallies_merge(all->tallies, part->tallies);
    GHashTableIter each;
    g_hash_table_iter_init(&each, part->barriers);
    for (void *communicator, *barriers; g_hash_table_iter_next(&each, &communicator, &barriers);)
        barriers_merge(barriers_of(all, communicator), barriers);
    g_array_append_vals(all->links, part->links->data, part->links->len);
    g_array_append_vals(all->traces, part->traces->data, part->traces->len);
    job_data_free(part);
}

static void *empty_job_data(void) {
    return job_data_new();
}

const struct merger job_data_merger = {empty_job_data, job_data_merge, job_data_free};

static int by_rank(const void *a, const void *b) {
    return COMPARE(((const struct rank_trace *)a)->rank, ((const struct rank_trace *)b)->rank);
}

void job_data_sort_traces(struct job_data *data) {
    g_array_sort(data->traces, by_rank);
}

const struct rank_trace *job_data_trace(const struct job_data *data, int64_t rank) {
    return array_search(data->traces, &(struct rank_trace){.rank = rank}, by_rank);
}

static json_t *array_save(GArray *array) {
    json_t *saved =
        struct_save(array->data, (size_t)array->len * g_array_get_element_size(array), NULL, NULL);
    set_number(saved, "length", array->len);
    return saved;
}

static void array_load(const json_t *saved, GArray *array) {
    g_array_set_size(array, get_number(saved, "length"));
    struct_load(saved, array->data, (size_t)array->len * g_array_get_element_size(array), NULL,
                NULL);
}

static const struct member communicator_members[] = {
    MEMBER(communicator, members), MEMBER(communicator, ordinal), MEMBER(communicator, size), {0}};
static const struct member trace_pointers[] = {MEMBER(rank_trace, host), {0}};

json_t *job_data_save(const void *result, struct catalog *catalog) {
    const struct job_data *data = result;
    json_t *saved = json_pack("{so so}", "tallies", tallies_save(data->tallies, catalog), "links",
                              array_save(data->links));
    json_t *communicators = add_list(saved, "communicators"), *traces = add_list(saved, "traces");
    GHashTableIter each;
    g_hash_table_iter_init(&each, data->barriers);
    for (void *key, *barriers; g_hash_table_iter_next(&each, &key, &barriers);)
        json_array_append_new(communicators,
                              members_write(array_save(barriers), communicator_members, key, NULL));
    FOR_EACH_IN (const struct rank_trace, one, data->traces) {
        g_autofree char *path = g_uri_escape_string(one->path, "/", false); /* need not be UTF-8 */
        json_t *object = struct_save(one, sizeof *one, trace_pointers, NULL);
        set_text(object, "path", path);
        json_array_append_new(traces, object);
    }
    return saved;
}

void *job_data_load(const json_t *saved, const struct catalog *catalog) {
    struct job_data *data = job_data_new();
    tallies_load(data->tallies, json_object_get(saved, "tallies"), catalog);
    array_load(json_object_get(saved, "links"), data->links);
    FOR_EACH_JSON (object, json_object_get(saved, "communicators")) {
        struct communicator key;
        members_read(object, communicator_members, &key, NULL);
        array_load(object, barriers_of(data, intern(&key, sizeof key)));
    }
    FOR_EACH_JSON (object, json_object_get(saved, "traces")) {
        g_autofree char *path = g_uri_unescape_string(get_text(object, "path"), NULL);
        struct rank_trace one;
        struct_load(object, &one, sizeof one, trace_pointers, NULL);
        one.path = intern(path, strlen(path));
        g_array_append_val(data->traces, one);
    }
    return data;
}
