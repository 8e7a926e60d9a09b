/* The summarising of the HTML page's timeline. */
#include "analyzer/html/spans.h"
#include "tests/support/suite.h"

enum { LIMIT = 100, TRACKS = 3 };
static const char tick, tock;

static const struct span *span_at(const GArray *track, guint index) {
    return &g_array_index(track, struct span, index);
}

START_TEST(events_that_fit_stay_as_they_are) {
    struct spans spans;
    spans_start(&spans, LIMIT);
    GArray *track = spans_add_track(&spans);
    for (uint64_t i = LIMIT; i-- > 0;) spans_add(&spans, track, &tick, 2 * i, 2 * i + 1, i);
    spans_finish(&spans);
    ck_assert(!spans.summarised);
    ck_assert_uint_eq(track->len, LIMIT);
    for (guint i = 0; i < LIMIT; i++) {
        ck_assert_uint_eq(span_at(track, i)->start_ns, 2 * i);
        ck_assert_uint_eq(span_at(track, i)->lead_ns, i);
    }
    spans_clear(&spans);
}

START_TEST(a_long_event_stays_itself_among_many_short_ones) {
    struct spans spans;
    spans_start(&spans, LIMIT);
    GArray *track = spans_add_track(&spans);
    for (uint64_t i = 0, now_ns = 0; i < 100000; i++) {
        uint64_t duration_ns = i == 50000 ? 300000 : 5;
        spans_add(&spans, track, i == 50000 ? &tock : &tick, now_ns, now_ns + duration_ns, 7);
        now_ns += duration_ns + 5;
    }
    spans_finish(&spans);
    unsigned found = 0;
    for (guint i = 0; i < track->len; i++) {
        const struct span *span = span_at(track, i);
        ck_assert(!span->mixed);
        ck_assert(i == 0 || span_at(track, i - 1)->end_ns <= span->start_ns);
        found += span->longest == &tock && span->count == 1 && span->start_ns == 500000 &&
                 span->end_ns == 800000 && span->lead_ns == 7;
    }
    ck_assert_uint_eq(found, 1);
    ck_assert_uint_gt(track->len, LIMIT / 3);
    spans_clear(&spans);
}

/* Times of any size, in no order. */
static void check_random_events(GRand *random, unsigned bits) {
    struct spans spans;
    spans_start(&spans, LIMIT);
    struct span wanted[TRACKS] = {0};
    for (unsigned i = 0; i < TRACKS; i++) spans_add_track(&spans);
    for (unsigned i = 0; i < 2000; i++) {
        uint64_t word = (uint64_t)g_rand_int(random) << 32 | g_rand_int(random);
        uint64_t start_ns = word >> (64 - bits), duration_ns = (~word >> (64 - bits)) >> (i % 40);
        unsigned track = g_rand_int_range(random, 0, TRACKS);
        spans_add(&spans, spans.tracks->pdata[track], i % 2 ? &tick : &tock, start_ns,
                  start_ns + duration_ns, 0);
        ck_assert_uint_lt(spans.count, 2 * LIMIT);
        wanted[track].count++;
        wanted[track].total_ns += duration_ns;
        wanted[track].end_ns = MAX(wanted[track].end_ns, start_ns + duration_ns);
    }
    spans_finish(&spans);
    unsigned kept = 0;
    for (unsigned i = 0; i < TRACKS; i++) {
        const GArray *track = spans.tracks->pdata[i];
        struct span sum = {0};
        for (guint k = 0; k < track->len; k++, kept++) {
            const struct span *span = span_at(track, k);
            ck_assert_uint_ge(span->start_ns, sum.start_ns);
            sum = (struct span){span->start_ns, MAX(sum.end_ns, span->end_ns),
                                sum.count + span->count, .total_ns = sum.total_ns + span->total_ns};
        }
        ck_assert_uint_eq(sum.count, wanted[i].count);
        ck_assert_uint_eq(sum.total_ns, wanted[i].total_ns);
        ck_assert_uint_eq(sum.end_ns, wanted[i].end_ns);
    }
    ck_assert_uint_le(kept, LIMIT);
    spans_clear(&spans);
}

START_TEST(summaries_keep_every_count_and_nanosecond_within_the_limit) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (unsigned bits = 1; bits <= 64; bits += 7) check_random_events(random, bits);
}

SUITE_MAIN("html spans", events_that_fit_stay_as_they_are,
           a_long_event_stays_itself_among_many_short_ones,
           summaries_keep_every_count_and_nanosecond_within_the_limit)
