#include "format/total.h"

#include "format/varint.h"

#include <errno.h>
#include <stdlib.h>

uint64_t total_bucket_ns(const struct total *total, uint32_t index) {
    unsigned shift = index < TOTAL_STEPS ? 0 : index / TOTAL_STEPS - 1;
    uint64_t ns = ((uint64_t)(index - shift * TOTAL_STEPS) << shift) + (UINT64_C(1) << shift) / 2;
    if (ns < total->min_ns) return total->min_ns;
    return ns > total->max_ns ? total->max_ns : ns;
}

static struct total_bucket *slot_for(const struct total *total, uint32_t index) {
    uint32_t mask = total->capacity - 1, at = total_first_slot(total, index);
    while (total->slots[at].count && total->slots[at].index != index) at = (at + 1) & mask;
    return &total->slots[at];
}

static int grow(struct total *total) {
    struct total old = *total;
    uint32_t capacity = old.capacity ? old.capacity * 2 : 4;
    struct total_bucket *slots = calloc(capacity, sizeof *slots);
    if (!slots) return -ENOMEM;
    total->slots = slots;
    total->capacity = capacity;
    for (uint32_t i = 0; i < old.capacity; i++)
        if (old.slots[i].count) *slot_for(total, old.slots[i].index) = old.slots[i];
    free(old.slots);
    return 0;
}

static inline int count_in_bucket(struct total *total, uint32_t index, uint64_t count) {
    if (total->used * 4 >= total->capacity * 3 && grow(total) < 0) return -ENOMEM;
    struct total_bucket *slot = slot_for(total, index);
    total->used += !slot->count;
    slot->index = index;
    /* Saturates, since a count that wrapped to 0 would free the slot. */
    if (__builtin_add_overflow(slot->count, count, &slot->count)) slot->count = UINT64_MAX;
    return 0;
}

static inline void add_figures(struct total *into, const struct total *from) {
    if (!from->count) return;
    if (!into->count || from->min_ns < into->min_ns) into->min_ns = from->min_ns;
    if (from->max_ns > into->max_ns) into->max_ns = from->max_ns;
    into->count += from->count;
    into->sum_ns += from->sum_ns;
}

int total_add_searching(struct total *total, uint64_t duration_ns) {
    struct total one = {
        .count = 1, .sum_ns = duration_ns, .min_ns = duration_ns, .max_ns = duration_ns};
    add_figures(total, &one);
    return count_in_bucket(total, total_bucket_of(duration_ns), 1);
}

int total_merge(struct total *into, const struct total *from) {
    add_figures(into, from);
    for (uint32_t i = 0; i < from->capacity; i++) {
        const struct total_bucket *bucket = &from->slots[i];
        if (bucket->count && count_in_bucket(into, bucket->index, bucket->count) < 0)
            return -ENOMEM;
    }
    return 0;
}

void total_clear(struct total *total) {
    free(total->slots);
    *total = (struct total){0};
}

static int by_index(const void *a, const void *b) {
    const struct total_bucket *left = a, *right = b;
    return (int)left->index - (int)right->index;
}

struct total_bucket *total_buckets(const struct total *total) {
    struct total_bucket *buckets = total->used ? calloc(total->used, sizeof *buckets) : NULL;
    if (!buckets) return NULL;
    size_t count = 0;
    for (uint32_t i = 0; i < total->capacity; i++)
        if (total->slots[i].count) buckets[count++] = total->slots[i];
    qsort(buckets, count, sizeof *buckets, by_index);
    return buckets;
}

/* The duration with `rank` shorter ones before it. */
static uint64_t ranked_ns(const struct total *total, const struct total_bucket *buckets,
                          uint64_t rank) {
    if (rank == 0) return total->min_ns;
    if (rank == total->count - 1) return total->max_ns;
    uint32_t i = 0;
    for (; i + 1 < total->used && rank >= buckets[i].count; i++) rank -= buckets[i].count;
    return total_bucket_ns(total, buckets[i].index);
}

uint64_t total_median_ns(const struct total *total) {
    struct total_bucket *buckets = total_buckets(total);
    if (!buckets) return 0;
    uint64_t low = ranked_ns(total, buckets, (total->count - 1) / 2);
    uint64_t high = ranked_ns(total, buckets, total->count / 2);
    free(buckets);
    return low + (high - low) / 2;
}

int total_pack(const struct total *total, struct site_total_record *record,
               uint8_t space[TRACE_MAX_LIST]) {
    if (total->used > TOTAL_MAX_PACKED) return -E2BIG;
    struct total_bucket *buckets = total_buckets(total);
    if (!buckets && total->used) return -ENOMEM;
    uint8_t *out = space;
    for (uint32_t i = 0; i < total->used; i++) {
        out = varint_put(out, buckets[i].index - (i ? buckets[i - 1].index : 0));
        out = varint_put(out, buckets[i].count);
    }
    free(buckets);
    record->count = total->count;
    record->sum_ns = total->sum_ns;
    record->min_ns = total->min_ns;
    record->max_ns = total->max_ns;
    record->histogram = (struct list){space, out - space};
    return 0;
}

static bool histogram_valid(const struct site_total_record *record) {
    struct cursor in = cursor_over(record->histogram.data, record->histogram.size);
    uint64_t index = 0, left = record->count;
    while (in.at < in.end) {
        uint64_t distance = varint_get(&in), count = varint_get(&in);
        if (in.bad || distance >= TOTAL_BUCKETS - index || !count || count > left) return false;
        index += distance;
        left -= count;
    }
    return record->min_ns <= record->max_ns;
}

int total_unpack(struct total *into, const struct site_total_record *record) {
    if (!histogram_valid(record)) return -EBADMSG;
    add_figures(into, &(struct total){.count = record->count,
                                      .sum_ns = record->sum_ns,
                                      .min_ns = record->min_ns,
                                      .max_ns = record->max_ns});
    struct cursor in = cursor_over(record->histogram.data, record->histogram.size);
    for (uint32_t index = 0; in.at < in.end;) {
        index += (uint32_t)varint_get(&in);
        if (count_in_bucket(into, index, varint_get(&in)) < 0) return -ENOMEM;
    }
    return 0;
}
