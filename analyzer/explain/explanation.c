/* The tables of an explanation: filling, merging and grouping. */
#include "analyzer/explain/explanation.h"

#include "analyzer/base/each.h"
#include "analyzer/base/index.h"
#include "analyzer/base/units.h"

#include <string.h>

#define ADD(into, from)                                                                            \
    add_words((uint64_t *)&(into), (const uint64_t *)&(from), FIGURE_WORDS(into))

static void add_words(uint64_t *into, const uint64_t *from, size_t count) {
    for (size_t i = 0; i < count; i++) into[i] += from[i];
}

uint64_t figures_idle_ns(const struct site_figures *figures) {
    uint64_t sum_ns = 0;
    for (int cause = 0; cause < CAUSE_COUNT; cause++) sum_ns += figures->idle_ns[cause];
    return sum_ns;
}

uint64_t device_span_ns(const struct device_figures *figures) {
    return figures->busy_ns + figures->idle_ns + figures->stall_ns + figures->unknown_ns;
}

uint64_t parts_sum_ns(const uint64_t part_ns[PART_COUNT]) {
    uint64_t sum_ns = 0;
    for (int part = 0; part < PART_COUNT; part++) sum_ns += part_ns[part];
    return sum_ns;
}

struct explanation *explanation_new(void) {
    struct explanation *explanation = g_new0(struct explanation, 1);
    explanation->sites = g_ptr_array_new_with_free_func(g_free);
    explanation->waits = g_ptr_array_new_with_free_func(g_free);
    explanation->devices = g_ptr_array_new_with_free_func(g_free);
    explanation->site_index = index_new();
    explanation->wait_index = index_new();
    explanation->device_index = index_new();
    return explanation;
}

void explanation_free(void *result) {
    struct explanation *explanation = result;
    g_hash_table_unref(explanation->site_index);
    g_hash_table_unref(explanation->wait_index);
    g_hash_table_unref(explanation->device_index);
    g_ptr_array_unref(explanation->sites);
    g_ptr_array_unref(explanation->waits);
    g_ptr_array_unref(explanation->devices);
    g_free(explanation);
}

void site_blame_add(struct site_blame *into, const struct site_blame *from) {
    ADD(into->figures, from->figures);
    if (site_compare(from->download, into->download) > 0) into->download = from->download;
}

void explanation_add_site(struct explanation *into, const struct site_blame *blame) {
    site_blame_add(INDEX_ROW(into->site_index, into->sites, struct site_blame, blame->site), blame);
}

void explanation_add_device(struct explanation *into, const struct device_blame *blame) {
    ADD(INDEX_ROW(into->device_index, into->devices, struct device_blame, blame->device)->figures,
        blame->figures);
}

struct wait_blame *explanation_wait(struct explanation *into, const struct site *wait,
                                    const struct site *command) {
    return INDEX_ROW(into->wait_index, into->waits, struct wait_blame, wait, command);
}

/* A tie is broken by content, so that the order of merging does not show. */
static int phases_compare(const struct phases *a, const struct phases *b) {
    return COMPARE(a->part_ns[PART_KERNELS], b->part_ns[PART_KERNELS])
               ?: COMPARE(a->steady_ns, b->steady_ns) ?: COMPARE(a->nonce, b->nonce);
}

void explanation_merge(void *into_result, void *from_result) {
    struct explanation *into = into_result, *from = from_result;
    ADD(into->run, from->run);
    if (phases_compare(&from->phases, &into->phases) > 0) into->phases = from->phases;
    for (guint i = 0; i < from->sites->len; i++) explanation_add_site(into, from->sites->pdata[i]);
    for (guint i = 0; i < from->devices->len; i++)
        explanation_add_device(into, from->devices->pdata[i]);
    explanation_free(from);
}

/* ---- Order and groups ---- */

static int by_idle_time(const void *left, const void *right) {
    const struct site_blame *a = *(void *const *)left, *b = *(void *const *)right;
    return COMPARE(figures_idle_ns(&b->figures), figures_idle_ns(&a->figures))
               ?: site_compare(a->site, b->site);
}

static int by_wait_time(const void *left, const void *right) {
    const struct wait_blame *a = *(void *const *)left, *b = *(void *const *)right;
    return COMPARE(b->total_ns, a->total_ns)
               ?: site_compare(a->wait, b->wait) ?: site_compare(a->command, b->command);
}

static int by_device(const void *left, const void *right) {
    const struct device_blame *a = *(void *const *)left, *b = *(void *const *)right;
    return device_compare(a->device, b->device);
}

void explanation_sort(struct explanation *explanation) {
    g_ptr_array_sort(explanation->sites, by_idle_time);
    g_ptr_array_sort(explanation->waits, by_wait_time);
    g_ptr_array_sort(explanation->devices, by_device);
}

static const struct site *place_of(const struct site *site, const char *function) {
    return INTERN(struct site, .function = function, .stack = site->stack);
}

static const struct site *name_of(const struct site *site) {
    if (!site) return NULL;
    bool by_function = !site->kernel && !op_is_transfer(site->op);
    return INTERN(struct site, .function = by_function ? site->function : intern_text(""),
                  .stack = intern_stack(NULL, 0, false), .kernel = site->kernel, .op = site->op);
}

/* Frees the rest of the explanation. */
static GPtrArray *take_sorted(struct explanation *groups, GPtrArray *table) {
    explanation_sort(groups);
    g_ptr_array_ref(table);
    explanation_free(groups);
    return table;
}

GPtrArray *idle_by_stack(const struct explanation *explanation) {
    struct explanation *groups = explanation_new();
    const char *no_function = intern_text("");
    for (guint i = 0; i < explanation->sites->len; i++) {
        struct site_blame blame = *(struct site_blame *)explanation->sites->pdata[i];
        if (!figures_idle_ns(&blame.figures)) continue;
        blame.site = place_of(blame.site, no_function);
        explanation_add_site(groups, &blame);
    }
    return take_sorted(groups, groups->sites);
}

GPtrArray *waits_by_stack(const struct explanation *explanation) {
    struct explanation *groups = explanation_new();
    FOR_EACH (const struct wait_blame, blame, explanation->waits) {
        if (!blame->total_ns) continue;
        const struct site *wait = place_of(blame->wait, blame->wait->function);
        explanation_wait(groups, wait, name_of(blame->command))->total_ns += blame->total_ns;
    }
    return take_sorted(groups, groups->waits);
}

GPtrArray *explanation_caveats(const struct explanation *explanation) {
    const struct run_figures *run = &explanation->run;
    const char *caveats[] = {
        !run->untimed
            ? NULL
            : intern_printf("%s command%s had no usable times: that work is not counted as "
                            "busy, nor the gaps around it as idle.",
                            COUNT(run->untimed), PLURAL(run->untimed)),
        !run->untimed || explanation->devices->len
            ? NULL
            : intern_text("Most advice needs device times, and cannot be given."),
        !run->part_ns[PART_UNRECORDED]
            ? NULL
            : intern_printf("Busy and idle time, waits, iterations and most savings cover only the "
                            "part of the run "
                            "that is in the timeline."),
        !run->late
            ? NULL
            : intern_printf("%s event%s stood too far from their time in the trace to be put in "
                            "order: busy time may be too low, and idle time too high.",
                            COUNT(run->late), PLURAL(run->late)),
        !run->clock_jumps
            ? NULL
            : intern_printf("A device's clock jumped %s time%s: the gaps there are measured "
                            "by the host's clock.",
                            COUNT(run->clock_jumps), PLURAL(run->clock_jumps)),
    };
    GPtrArray *found = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(caveats); i++)
        if (caveats[i]) g_ptr_array_add(found, (void *)caveats[i]);
    return found;
}
