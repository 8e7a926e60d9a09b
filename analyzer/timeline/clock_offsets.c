#include "analyzer/timeline/clock_offsets.h"

#include "analyzer/trace/corrections.h"

enum { MAX_OFFSETS = 1 << 16 }; /* after that, the last one holds */

void clock_offsets_add(struct clock_offsets *offsets, const struct execution *command,
                       const struct execution *previous) {
    __int128 low_ns = (__int128)command->enter_ns - command->start_ns;
    __int128 high_ns = (__int128)command->over_ns - command->end_ns;
    if (!offsets->array) offsets->array = g_array_new(FALSE, FALSE, sizeof(struct ordinal_ns));
    GArray *array = offsets->array;
    __int128 apart_ns = MAX(low_ns - offsets->high_ns, offsets->low_ns - high_ns);
    if (array->len && apart_ns <= 0) {
        offsets->high_ns = MIN(offsets->high_ns, high_ns);
        offsets->low_ns = MAX(offsets->low_ns, low_ns);
        g_array_index(array, struct ordinal_ns, array->len - 1).ns = (uint64_t)offsets->low_ns;
        return;
    }
    bool is_far =
        array->len && apart_ns > clock_tolerance_ns(command->enter_ns -
                                                    MIN(command->enter_ns, offsets->since_ns));
    if (high_ns < offsets->low_ns && execution_adjoins(command, previous)) {
        offsets->outruns_host |= is_far;
        return;
    }
    offsets->jumps += is_far;
    /* It may have waited long in its queue, and then its enqueue says little. */
    if (previous && array->len)
        low_ns = CLAMP(previous->end_ns + offsets->low_ns - command->start_ns, low_ns,
                       MAX(low_ns, high_ns));
    *offsets = (struct clock_offsets){array,
                                      low_ns,
                                      MAX(low_ns, high_ns),
                                      command->enter_ns,
                                      offsets->jumps,
                                      offsets->outruns_host};
    if (array->len < MAX_OFFSETS) g_array_set_size(array, array->len + 1);
    g_array_index(array, struct ordinal_ns, array->len - 1) =
        (struct ordinal_ns){command->ordinal, (uint64_t)low_ns};
}
