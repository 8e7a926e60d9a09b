#include "analyzer/ranks/epochs.h"

#include "analyzer/base/each.h"

static struct group *group_of(struct epochs *epochs, const char *members) {
    for (unsigned i = 0; i < epochs->group_count; i++)
        if (epochs->groups[i].members == members) return &epochs->groups[i];
    if (epochs->group_count == MAX_GROUPS) return NULL;
    struct group *group = &epochs->groups[epochs->group_count++];
    *group = (struct group){members, .epochs = g_array_new(false, false, sizeof(struct epoch))};
    return group;
}

void epochs_find(struct epochs *epochs, const struct barrier_calls *log) {
    const GArray *starts = log->starts;
    uint64_t start_ns = log->trace->identity.start_ns;
    unsigned next = 0;
    FOR_EACH_IN (const struct barrier_call, call, log->calls) {
        for (; next < starts->len && g_array_index(starts, uint64_t, next) <= call->enter_ns;
             next++)
            start_ns = g_array_index(starts, uint64_t, next);
        struct group *group = group_of(epochs, call->communicator->members);
        if (!group) continue;
        struct epoch epoch = {call, .from_ns =
                                        MIN(MAX(start_ns, group->synchronised_ns), call->enter_ns)};
        g_array_append_val(group->epochs, epoch);
        group->synchronised_ns = MAX(group->synchronised_ns, call->exit_ns);
    }
}

void epochs_clear(struct epochs *epochs) {
    for (unsigned i = 0; i < epochs->group_count; i++) g_array_unref(epochs->groups[i].epochs);
}

static bool holds(const struct epoch *epoch, uint64_t ns) {
    return epoch->from_ns <= ns && ns < epoch->call->enter_ns;
}

/* Events come in order, so the hint mostly hits. */
struct epoch *epoch_at(struct group *group, uint64_t ns) {
    struct epoch *epochs = (struct epoch *)group->epochs->data;
    if (holds(&epochs[group->hint], ns)) return &epochs[group->hint];
    unsigned low = 0, high = group->epochs->len - 1;
    while (low < high) {
        unsigned middle = low + (high - low) / 2;
        if (epochs[middle].call->enter_ns <= ns)
            low = middle + 1;
        else
            high = middle;
    }
    group->hint = low;
    return holds(&epochs[low], ns) ? &epochs[low] : NULL;
}
