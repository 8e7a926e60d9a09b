#include "replay/variants.h"

#include "analyzer/base/each.h"
#include "analyzer/model/model.h"

#include <math.h>

enum { SEED_ITEMS = 64, MAX_STEPS = 21 };

static void variant_free(void *variant) {
    pairs_clear(&((struct variant *)variant)->pairs);
    g_free(variant);
}

static struct variant *add(GPtrArray *variants, const char *label, struct order order) {
    struct variant *variant =
        g_memdup2(&(struct variant){label, order, .local = order.local}, sizeof *variant);
    g_ptr_array_add(variants, variant);
    return variant;
}

/* The largest divisor up to each power of two, without repeats. Returns how many. */
static size_t divisors_of(size_t global, size_t most, size_t sizes[MAX_STEPS]) {
    size_t count = 0;
    for (size_t power = 1; power >> MAX_STEPS == 0 && power / 2 < MIN(global, most); power *= 2) {
        size_t size = MIN(power, most);
        while (global % size) size--;
        if (!count || size != sizes[count - 1]) sizes[count++] = size;
    }
    return count;
}

/* How many doublings and halvings lie between them. */
static double distance(struct group a, struct group b) {
    double steps = 0;
    for (int i = 0; i < 3; i++)
        steps += fabs(log2((double)MAX(a.sizes[i], 1) / (double)MAX(b.sizes[i], 1)));
    return steps;
}

static GArray *groups_for(const struct capture *capture, const struct device_facts *device) {
    GArray *groups = g_array_new(false, true, sizeof(struct group));
    g_array_set_size(groups, 1);
    size_t sizes[3][MAX_STEPS] = {0}, counts[3] = {1, 1, 1};
    for (cl_uint i = 0; i < capture->dimensions; i++)
        counts[i] = divisors_of(capture->global[i], MAX(device->max_group_sizes[i], 1), sizes[i]);
    for (size_t i = 0; i < counts[0] * counts[1] * counts[2]; i++) {
        struct group group = {{sizes[0][i % counts[0]], sizes[1][i / counts[0] % counts[1]],
                               sizes[2][i / counts[0] / counts[1]]}};
        if (group_items(group) <= device->max_group_items) g_array_append_val(groups, group);
    }
    return groups;
}

/* The untried variant with the fewest steps from there, where another build is one step. */
static struct variant *nearest(const GPtrArray *variants, guint build, struct group local) {
    struct variant *found = NULL;
    double least = INFINITY;
    FOR_EACH (struct variant, variant, variants) {
        double steps = distance(variant->local, local) + (variant->order.build != build);
        if (variant->outcome != OUTCOME_UNTRIED || !variant->local.sizes[0] || steps >= least)
            continue;
        found = variant;
        least = steps;
    }
    return found;
}

/* Groups of a usual number of work items: along each dimension, and square. */
static void choose_seeds(GPtrArray *variants, cl_uint dimensions) {
    for (cl_uint i = 0; i < dimensions + (dimensions > 1); i++) {
        struct group shape = {{8, 8}};
        if (i < dimensions) (shape = (struct group){0}).sizes[i] = SEED_ITEMS;
        struct variant *seed = nearest(variants, 1, shape);
        if (seed) seed->is_seed = true;
    }
}

GPtrArray *variants_for(const struct job *job, const struct device_facts *device) {
    const struct capture *capture = &job->capture;
    GPtrArray *variants = g_ptr_array_new_with_free_func(variant_free);
    g_autoptr(GArray) groups = groups_for(capture, device);
    add(variants, "original", (struct order){0});
    for (guint i = 1; i < job->builds->len; i++) {
        const struct build *build = &g_array_index(job->builds, struct build, i);
        if (*build->label)
            add(variants, build->label, (struct order){.build = i, build->has_local, build->local})
                ->is_seed = true;
        FOR_EACH_IN (const struct group, group, groups) {
            if (!job->request.tune || memcmp(group, &capture->local, sizeof *group) == 0) continue;
            const char *label = intern_printf("%s%slocal %s", build->label,
                                              *build->label ? ", " : "", sizes_text(group->sizes));
            add(variants, label, (struct order){.build = i, true, *group})->is_seed =
                i == 1 && !group->sizes[0];
        }
    }
    if (job->request.tune) choose_seeds(variants, capture->dimensions);
    return variants;
}

static int by_result(const void *left, const void *right, void *original) {
    const struct variant *a = *(struct variant *const *)left, *b = *(struct variant *const *)right;
    bool a_is_timed = pairs_count(&a->pairs), b_is_timed = pairs_count(&b->pairs);
    if (a == original || b == original) return (b == original) - (a == original);
    if (a_is_timed && b_is_timed)
        return COMPARE(pairs_change(&a->pairs).estimate, pairs_change(&b->pairs).estimate);
    return COMPARE(b_is_timed, a_is_timed) ?: COMPARE(!a->outcome, !b->outcome) ?: COMPARE(a->outcome, b->outcome);
}

void variants_sort(GPtrArray *variants) {
    g_ptr_array_sort_with_data(variants, by_result, variants->pdata[0]);
}

struct variant *variants_next(const GPtrArray *variants, const struct variant *best) {
    struct variant *any = NULL;
    FOR_EACH (struct variant, variant, variants) {
        if (variant->outcome != OUTCOME_UNTRIED) continue;
        if (variant->is_seed) return variant;
        any = any ?: variant;
    }
    return nearest(variants, best->order.build,
                   best->local.sizes[0] ? best->local : (struct group){{SEED_ITEMS}})
               ?: any;
}
