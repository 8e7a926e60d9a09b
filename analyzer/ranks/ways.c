#include "analyzer/ranks/ways.h"

static struct group *group_of(struct ways *ways, const char *members) {
    for (unsigned i = 0; i < ways->group_count; i++)
        if (ways->groups[i].members == members) return &ways->groups[i];
    if (ways->group_count == MAX_GROUPS) return NULL;
    struct group *group = &ways->groups[ways->group_count++];
    *group = (struct group){members, .ways = g_array_new(false, false, sizeof(struct way))};
    return group;
}

void ways_lay(struct ways *ways, const GArray *visits, const GArray *starts, uint64_t start_ns) {
    ways->group_count = 0;
    for (unsigned i = 0, next = 0; i < visits->len; i++) {
        const struct visit *visit = &g_array_index(visits, struct visit, i);
        for (; next < starts->len && g_array_index(starts, uint64_t, next) <= visit->enter_ns;
             next++)
            start_ns = g_array_index(starts, uint64_t, next);
        struct group *group = group_of(ways, visit->communicator->members);
        if (!group) continue;
        struct way way = {visit, .from_ns = MIN(MAX(start_ns, group->level_ns), visit->enter_ns)};
        g_array_append_val(group->ways, way);
        group->level_ns = MAX(group->level_ns, visit->exit_ns);
    }
}

void ways_clear(struct ways *ways) {
    for (unsigned i = 0; i < ways->group_count; i++) g_array_unref(ways->groups[i].ways);
}

static bool holds(const struct way *way, uint64_t ns) {
    return way->from_ns <= ns && ns < way->visit->enter_ns;
}

/* Events are nearly in order, so the hint mostly hits. */
struct way *way_at(struct group *group, uint64_t ns) {
    struct way *ways = (struct way *)group->ways->data;
    if (holds(&ways[group->hint], ns)) return &ways[group->hint];
    unsigned low = 0, high = group->ways->len - 1;
    while (low < high) {
        unsigned middle = low + (high - low) / 2;
        if (ways[middle].visit->enter_ns <= ns)
            low = middle + 1;
        else
            high = middle;
    }
    group->hint = low;
    return holds(&ways[low], ns) ? &ways[low] : NULL;
}
