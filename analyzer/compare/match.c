#include "analyzer/compare/match.h"

#include "analyzer/base/each.h"
#include "analyzer/compare/run_set.h"
#include "analyzer/profile/profile.h"

#include <string.h>

const char *const side_names[SIDES] = {"base", "new"};

/* Items are matched in passes, from the strictest key to the loosest. */
struct pass {
    char *(*key)(const void *item);
    /* In the strictest pass, equally many items under one key are paired off in this order. */
    GCompareFunc order;
    bool lumps; /* any other number of items under one key makes one match */
};

static void match_free(void *data) {
    struct match *match = data;
    for (enum side side = BASE; side < SIDES; side++) g_ptr_array_unref(match->items[side]);
    g_free(match);
}

static struct match *add_match(GPtrArray *matches) {
    struct match *match = g_new0(struct match, 1);
    for (enum side side = BASE; side < SIDES; side++) match->items[side] = g_ptr_array_new();
    g_ptr_array_add(matches, match);
    return match;
}

/* Empties `left` into one bucket for each key, in order of appearance. */
static GPtrArray *buckets_of(const struct pass *pass, GPtrArray *left[SIDES]) {
    GPtrArray *buckets = g_ptr_array_new_with_free_func(match_free);
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (enum side side = BASE; side < SIDES; side++) {
        for (guint i = 0; i < left[side]->len; i++) {
            char *key = pass->key(left[side]->pdata[i]);
            struct match *bucket = g_hash_table_lookup(by_key, key);
            if (!bucket) bucket = add_match(buckets);
            g_hash_table_insert(by_key, key, bucket);
            g_ptr_array_add(bucket->items[side], left[side]->pdata[i]);
        }
        g_ptr_array_set_size(left[side], 0);
    }
    return buckets;
}

static void pair_off(struct match *bucket, GCompareFunc order, GPtrArray *matches) {
    for (enum side side = BASE; order && side < SIDES; side++)
        g_ptr_array_sort(bucket->items[side], order);
    for (guint i = 0; i < bucket->items[BASE]->len; i++) {
        struct match *match = add_match(matches);
        match->strict = order && bucket->items[BASE]->len == 1;
        for (enum side side = BASE; side < SIDES; side++)
            g_ptr_array_add(match->items[side], bucket->items[side]->pdata[i]);
    }
}

static void run_pass(const struct pass *pass, GPtrArray *left[SIDES], GPtrArray *matches) {
    g_autoptr(GPtrArray) buckets = buckets_of(pass, left);
    FOR_EACH (struct match, bucket, buckets) {
        guint base = bucket->items[BASE]->len;
        guint new = bucket->items[NEW]->len;
        if (base == new && (base == 1 || pass->order)) {
            pair_off(bucket, pass->order, matches);
            continue;
        }
        GPtrArray **target = pass->lumps && base > 0 && new > 0 ? add_match(matches)->items : left;
        for (enum side side = BASE; side < SIDES; side++)
            g_ptr_array_extend(target[side], bucket->items[side], NULL, NULL);
    }
}

static GPtrArray *run_passes(const struct pass *passes, const GPtrArray *base,
                             const GPtrArray *new) {
    GPtrArray *matches = g_ptr_array_new_with_free_func(match_free);
    GPtrArray *left[SIDES] = {g_ptr_array_new(), g_ptr_array_new()};
    g_ptr_array_extend(left[BASE], (GPtrArray *)base, NULL, NULL);
    g_ptr_array_extend(left[NEW], (GPtrArray *)new, NULL, NULL);
    for (; passes->key; passes++) run_pass(passes, left, matches);
    for (enum side side = BASE; side < SIDES; side++) {
        for (guint i = 0; i < left[side]->len; i++)
            g_ptr_array_add(add_match(matches)->items[side], left[side]->pdata[i]);
        g_ptr_array_unref(left[side]);
    }
    return matches;
}

/* ---- Launch groups ---- */

static char *size_and_path(const void *item) {
    const struct launch_group *group = item;
    return g_strjoin("\n", group->global, group->local, group->path, NULL);
}

static char *global_and_path(const void *item) {
    const struct launch_group *group = item;
    return g_strjoin("\n", group->global, group->path, NULL);
}

static char *size_and_count(const void *item) {
    const struct launch_group *group = item;
    return g_strdup_printf("%s\n%s\n%.0f", group->global, group->local, group->count[0]);
}

static char *size_alone(const void *item) {
    const struct launch_group *group = item;
    return g_strjoin("\n", group->global, group->local, NULL);
}

static char *path_alone(const void *item) {
    return g_strdup(((const struct launch_group *)item)->path);
}

/* An edit moves lines, but mostly keeps their order. */
static int groups_by_lines(const void *left, const void *right) {
    return strverscmp((*(struct launch_group *const *)left)->lines,
                      (*(struct launch_group *const *)right)->lines);
}

GPtrArray *match_groups(const GPtrArray *base, const GPtrArray *new) {
    static const struct pass passes[] = {
        {size_and_path, groups_by_lines, true},
        {global_and_path, NULL, true}, /* another work-group size */
        {size_and_count, NULL, true},  /* a renamed or inlined caller, or one with no symbols */
        {size_alone, NULL, true},
        {path_alone, NULL, false}, /* another global size */
        {NULL, NULL, false},
    };
    return run_passes(passes, base, new);
}

/* ---- Kernels ---- */

static char *name_and_paths(const void *item) {
    const struct kernel_figures *kernel = item;
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    for (guint i = 0; i < kernel->groups->len; i++)
        g_ptr_array_add(paths, ((struct launch_group *)kernel->groups->pdata[i])->path);
    g_ptr_array_sort(paths, text_order);
    GString *key = g_string_new(kernel->name);
    for (guint i = 0; i < paths->len; i++) {
        if (i == 0 || strcmp(paths->pdata[i], paths->pdata[i - 1]) != 0)
            g_string_append_printf(key, "\n%s", (char *)paths->pdata[i]);
    }
    return g_string_free(key, FALSE);
}

static char *name_and_options(const void *item) {
    const struct kernel_figures *kernel = item;
    return g_strjoin("\n", kernel->name, kernel->options, NULL);
}

static char *everything(const void *item) {
    g_autofree char *paths = name_and_paths(item);
    return g_strjoin("\n", ((const struct kernel_figures *)item)->options, paths, NULL);
}

static int kernels_by_lines(const void *left, const void *right) {
    const GPtrArray *a = (*(struct kernel_figures *const *)left)->groups;
    const GPtrArray *b = (*(struct kernel_figures *const *)right)->groups;
    if (a->len == 0 || b->len == 0) return (a->len > 0) - (b->len > 0);
    return groups_by_lines(a->pdata, b->pdata);
}

/* Namesakes with equal options are told apart for certain only by their call paths. */
static void mark_ambiguous(GPtrArray *matches) {
    for (enum side side = BASE; side < SIDES; side++) {
        g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        FOR_EACH (struct match, match, matches) {
            if (match->items[side]->len == 0) continue;
            const struct kernel_figures *kernel = match->items[side]->pdata[0];
            match->ambiguous |= kernel->ambiguous || match->items[side]->len > 1;
            char *key = name_and_options(kernel);
            struct match *namesake = g_hash_table_lookup(seen, key);
            g_hash_table_insert(seen, key, match);
            if (!namesake) continue;
            namesake->ambiguous |= !namesake->strict;
            match->ambiguous |= !match->strict;
        }
    }
}

GPtrArray *match_kernels(const GPtrArray *base, const GPtrArray *new) {
    static const struct pass passes[] = {
        {everything, kernels_by_lines, true},
        {name_and_options, NULL, true}, /* launched from elsewhere */
        {name_and_paths, NULL, true},   /* built with other options */
        {NULL, NULL, false},
    };
    GPtrArray *matches = run_passes(passes, base, new);
    mark_ambiguous(matches);
    return matches;
}

/* ---- Series ---- */

static char *series_key(const void *item) {
    const struct series *series = item;
    return g_strjoin("\n", metric_names[series->metric], series->name, series->caller, NULL);
}

GPtrArray *match_series(const GPtrArray *base, const GPtrArray *new) {
    static const struct pass passes[] = {{series_key, NULL, false}, {NULL, NULL, false}};
    return run_passes(passes, base, new);
}
