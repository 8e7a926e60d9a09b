#include "analyzer/ranks/tally.h"

#include "analyzer/json/values.h"
#include "format/hash.h"

static guint key_hash(const void *key) {
    return (guint)hash_bytes(0, key, sizeof(struct tally_key));
}

static gboolean key_equal(const void *a, const void *b) {
    return memcmp(a, b, sizeof(struct tally_key)) == 0;
}

GHashTable *tallies_new(void) {
    return g_hash_table_new_full(key_hash, key_equal, g_free, NULL);
}

static struct tally *entry(GHashTable *tallies, const struct tally_key *key) {
    struct tally *tally = g_hash_table_lookup(tallies, key);
    if (tally) return tally;
    tally = g_new0(struct tally, 1);
    tally->key = *key;
    g_hash_table_add(tallies, tally);
    return tally;
}

void tallies_add(GHashTable *tallies, struct tally_key key, struct sum sum) {
    if (!sum.count && !sum.ns) return;
    struct spread *spread = &entry(tallies, &key)->spread;
    spread->count += sum.count;
    spread->total_ns += sum.ns;
    spread->estimated |= sum.estimated;
}

void tallies_close(GHashTable *tallies, int64_t rank) {
    GHashTableIter each;
    g_hash_table_iter_init(&each, tallies);
    for (struct tally *tally; g_hash_table_iter_next(&each, (void **)&tally, NULL);) {
        struct spread *spread = &tally->spread;
        spread->ranks = 1;
        spread->min_ns = spread->max_ns = spread->total_ns;
        spread->min_rank = spread->max_rank = rank;
    }
}

static void spread_merge(struct spread *into, const struct spread *from) {
    if (!into->ranks ||
        (COMPARE(from->min_ns, into->min_ns) ?: COMPARE(from->min_rank, into->min_rank)) < 0) {
        into->min_ns = from->min_ns;
        into->min_rank = from->min_rank;
    }
    if (!into->ranks ||
        (COMPARE(into->max_ns, from->max_ns) ?: COMPARE(from->max_rank, into->max_rank)) < 0) {
        into->max_ns = from->max_ns;
        into->max_rank = from->max_rank;
    }
    into->ranks += from->ranks;
    into->count += from->count;
    into->total_ns += from->total_ns;
    into->estimated |= from->estimated;
}

void tallies_merge(GHashTable *into, GHashTable *from) {
    GHashTableIter each;
    g_hash_table_iter_init(&each, from);
    for (struct tally *tally; g_hash_table_iter_next(&each, (void **)&tally, NULL);)
        spread_merge(&entry(into, &tally->key)->spread, &tally->spread);
    g_hash_table_remove_all(from);
}

struct spread tallies_get(GHashTable *tallies, struct tally_key key) {
    const struct tally *tally = g_hash_table_lookup(tallies, &key);
    return tally ? tally->spread : (struct spread){0};
}

#define SPREAD_FIGURES(X) X(ranks) X(count) X(total_ns) X(min_ns) X(min_rank) X(max_ns) X(max_rank)

void estimate_mark(json_t *object, bool estimated) {
    if (estimated) json_object_set_new(object, "estimated", json_true());
}

bool estimate_is_marked(const json_t *object) {
    return json_is_true(json_object_get(object, "estimated"));
}

json_t *spread_json(const struct spread *spread) {
    json_t *object = json_object();
#define X(name) set_number(object, #name, spread->name);
    SPREAD_FIGURES(X)
#undef X
    estimate_mark(object, spread->estimated);
    return object;
}

struct spread spread_from_json(const json_t *object) {
    struct spread spread = {.estimated = estimate_is_marked(object)};
#define X(name) spread.name = (typeof(spread.name))get_number(object, #name);
    SPREAD_FIGURES(X)
#undef X
    return spread;
}

json_t *tallies_save(GHashTable *tallies, struct catalog *catalog) {
    json_t *saved = json_array();
    GHashTableIter each;
    g_hash_table_iter_init(&each, tallies);
    for (struct tally *tally; g_hash_table_iter_next(&each, (void **)&tally, NULL);) {
        const struct tally_key *key = &tally->key;
        json_t *object = spread_json(&tally->spread);
        set_number(object, "kind", key->kind);
        set_number(object, "site", key->site);
        set_number(object, "rank", key->rank);
        set_text(object, "members", key->members);
        json_object_set_new(object, "stack", catalog_put(catalog, THING_STACK, key->stack));
        set_text(object, "activity", key->activity ? key->activity->name : NULL);
        set_number(object, "activity_kind", key->activity ? key->activity->kind : 0);
        json_array_append_new(saved, object);
    }
    return saved;
}

void tallies_load(GHashTable *into, const json_t *saved, const struct catalog *catalog) {
    for (size_t i = 0; i < json_array_size(saved); i++) {
        const json_t *object = json_array_get(saved, i);
        const char *activity = get_text(object, "activity");
        struct tally_key key = {
            .kind = get_number(object, "kind"),
            .site = get_number(object, "site"),
            .rank = (int64_t)get_number(object, "rank"),
            .members = get_text(object, "members"),
            .stack = catalog_get(catalog, THING_STACK, json_object_get(object, "stack")),
            .activity =
                activity ? activity_of(get_number(object, "activity_kind"), activity) : NULL,
        };
        entry(into, &key)->spread = spread_from_json(object);
    }
}

static int key_compare(const struct tally_key *a, const struct tally_key *b) {
    return COMPARE(a->kind, b->kind)            ?: g_strcmp0(a->members, b->members)
           ?: stack_compare(a->stack, b->stack) ?: COMPARE(a->rank, b->rank)
           ?: COMPARE(a->site, b->site)         ?: activity_compare(a->activity, b->activity);
}

static int tally_compare(const void *a, const void *b) {
    return key_compare(&(*(struct tally *const *)a)->key, &(*(struct tally *const *)b)->key);
}

GPtrArray *tallies_sorted(GHashTable *tallies) {
    GPtrArray *sorted = g_ptr_array_sized_new(g_hash_table_size(tallies));
    GHashTableIter each;
    g_hash_table_iter_init(&each, tallies);
    for (void *tally; g_hash_table_iter_next(&each, &tally, NULL);) g_ptr_array_add(sorted, tally);
    g_ptr_array_sort(sorted, tally_compare);
    return sorted;
}

unsigned tallies_from(const GPtrArray *sorted, struct tally_key key) {
    unsigned low = 0, high = sorted->len;
    while (low < high) {
        unsigned middle = low + (high - low) / 2;
        const struct tally *tally = sorted->pdata[middle];
        if (key_compare(&tally->key, &key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
