#include "analyzer/path/scenario.h"

#include "analyzer/trace/filter.h"

struct scenario *scenario_new(void) {
    struct scenario scenario = {.cuts = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    return g_memdup2(&scenario, sizeof scenario);
}

void scenario_free(struct scenario *scenario) {
    g_hash_table_unref(scenario->cuts);
    g_free(scenario);
}

struct cut scenario_cut_of(const struct scenario *scenario, const struct site *site) {
    const struct cut *cut = g_hash_table_lookup(scenario->cuts, site);
    return cut ? *cut : (struct cut){0};
}

static double both(double a, double b) {
    return a + b - a * b;
}

void scenario_cut(struct scenario *scenario, const struct site *site, struct cut cut) {
    struct cut old = scenario_cut_of(scenario, site);
    struct cut sum = {both(old.work, cut.work),
                      both(old.call, cut.call),
                      both(old.latency, cut.latency),
                      both(old.stall, cut.stall),
                      both(old.lead, cut.lead),
                      both(old.hidden_lead, cut.hidden_lead),
                      MAX(old.lead_below_ns, cut.lead_below_ns),
                      both(old.hidden, cut.hidden),
                      old.no_wait || cut.no_wait};
    g_hash_table_insert(scenario->cuts, (void *)site, g_memdup2(&sum, sizeof sum));
}

static void add_cut(void *site, void *data, void *into) {
    struct cut cut = *(const struct cut *)data;
    double left = 1 - scenario_cut_of(into, site).call;
    cut.call = cut.call < left ? cut.call / left : 1;
    scenario_cut(into, site, cut);
}

void scenario_add(struct scenario *into, const struct scenario *from) {
    g_hash_table_foreach(from->cuts, add_cut, into);
}

bool change_covers(const struct change *change, const struct stack *stack,
                   const struct region *region) {
    for (; change->kind == CHANGE_REGION && region; region = region->parent)
        if (region_matches(region, change->patterns)) return true;
    return change->kind == CHANGE_HOST && stack && stack_matches(stack, change->patterns);
}
