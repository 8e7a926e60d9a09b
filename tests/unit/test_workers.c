/* Sharing items out among threads. */
#include "analyzer/base/workers.h"
#include "tests/support/suite.h"

static void *zero(void) {
    return g_new0(unsigned, 1);
}

static void add(void *into, void *from) {
    *(unsigned *)into += *(unsigned *)from;
    g_free(from);
}

static const struct merger sums = {zero, add, g_free};

/* Items fail from the one that `data` names, and that one is the slowest to do so. */
static void *read_item(const void *data, unsigned item, GError **error) {
    unsigned first_bad = *(const unsigned *)data;
    if (item < first_bad) return g_memdup2(&item, sizeof item);
    if (item == first_bad) g_usleep(20000);
    g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_FAILED, "item %u", item);
    return NULL;
}

START_TEST(every_item_counts_once) {
    static const unsigned counts[] = {0, 1, 3, 1000};
    for (unsigned i = 0; i < G_N_ELEMENTS(counts); i++) {
        for (unsigned threads = 0; threads < 6; threads++) {
            struct work work = {counts[i], threads, read_item, &counts[i], &sums};
            g_autofree unsigned *sum = workers_run(&work, NULL);
            ck_assert_uint_eq(*sum, counts[i] * (counts[i] - 1) / 2);
        }
    }
}
END_TEST

START_TEST(the_first_bad_item_is_named_though_later_ones_fail_sooner) {
    for (unsigned first_bad = 0; first_bad < 6; first_bad += 5) {
        g_autoptr(GError) error = NULL;
        ck_assert_ptr_null(
            workers_run(&(struct work){100, 4, read_item, &first_bad, &sums}, &error));
        g_autofree char *expected = g_strdup_printf("item %u", first_bad);
        ck_assert_str_eq(error->message, expected);
    }
}
END_TEST

SUITE_MAIN("workers", every_item_counts_once,
           the_first_bad_item_is_named_though_later_ones_fail_sooner)
