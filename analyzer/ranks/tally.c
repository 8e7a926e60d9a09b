#include "analyzer/ranks/tally.h"

#include "analyzer/base/each.h"
#include "analyzer/base/index.h"
#include "analyzer/json/values.h"

struct tallies *tallies_new(void) {
    return g_memdup2(&(struct tallies){g_ptr_array_new_with_free_func(g_free), index_new()},
                     sizeof(struct tallies));
}

void tallies_free(struct tallies *tallies) {
    g_ptr_array_unref(tallies->rows);
    g_hash_table_unref(tallies->index);
    g_free(tallies);
}

static struct spread *spread_of(struct tallies *tallies, const struct tally_key *key) {
    return &((struct tally *)index_row(tallies->index, tallies->rows, key, sizeof *key,
                                       sizeof(struct tally)))
                ->spread;
}

void tallies_add(struct tallies *tallies, struct tally_key key, struct sum sum) {
    if (!sum.count && !sum.ns) return;
    struct spread *spread = spread_of(tallies, &key);
    spread->count += sum.count;
    spread->total_ns += sum.ns;
    spread->estimated |= sum.estimated;
}

void tallies_close(struct tallies *tallies, int64_t rank) {
    FOR_EACH (struct tally, tally, tallies->rows) {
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

void tallies_merge(struct tallies *into, const struct tallies *from) {
    FOR_EACH (const struct tally, tally, from->rows)
        spread_merge(spread_of(into, &tally->key), &tally->spread);
}

struct spread tallies_get(struct tallies *tallies, struct tally_key key) {
    const struct tally *tally = index_find(tallies->index, &key, sizeof key);
    return tally ? tally->spread : (struct spread){0};
}

static const struct member pointers[] = {
    MEMBER(tally, key.members), MEMBER(tally, key.stack), MEMBER(tally, key.activity.name), {0}};

json_t *tallies_save(struct tallies *tallies, struct catalog *catalog) {
    json_t *saved = json_array();
    FOR_EACH (const struct tally, tally, tallies->rows)
        json_array_append_new(saved, struct_save(tally, sizeof *tally, pointers, catalog));
    return saved;
}

void tallies_load(struct tallies *into, const json_t *saved, const struct catalog *catalog) {
    FOR_EACH_JSON (row, saved) {
        struct tally tally;
        struct_load(row, &tally, sizeof tally, pointers, catalog);
        *spread_of(into, &tally.key) = tally.spread;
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

const GPtrArray *tallies_sort(struct tallies *tallies) {
    g_ptr_array_sort(tallies->rows, tally_compare);
    return tallies->rows;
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
