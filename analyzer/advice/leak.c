/* Memory objects that a process still held when it ended in order. */
#include "analyzer/advice/rule.h"
#include "analyzer/base/each.h"

/* A few objects that a library keeps are its pool, and not the caller's to release. */
static bool is_cache(const struct memory_row *row) {
    return row->leaked < LEAST_REPEATS && stack_entry_frame(row->buffer->stack);
}

void advise_leak(struct advisor *advisor) {
    const struct memory_row *worst = NULL;
    uint64_t count = 0, bytes = 0;
    FOR_EACH (const struct memory_row, row, advisor->profile->memory) {
        if (!row->leaked || is_cache(row)) continue;
        count += row->leaked;
        bytes += row->leaked_bytes;
        if (!worst || row->leaked_bytes > worst->leaked_bytes) worst = row;
    }
    if (!worst) return;
    const char *others =
        count == worst->leaked
            ? ""
            : intern_printf(", nor %s more with %s from elsewhere", COUNT(count - worst->leaked),
                            BYTES(bytes - worst->leaked_bytes));
    struct finding *finding =
        advise_at(advisor, worst->buffer->stack, 0, "Release the memory that is allocated here.",
                  intern_printf("%s object%s with %s %s never released%s", COUNT(worst->leaked),
                                PLURAL(worst->leaked), BYTES(worst->leaked_bytes),
                                worst->leaked == 1 ? "was" : "were", others));
    finding->not_about_time = true;
}
