/* Memory objects that a process still held when it ended in order. */
#include "analyzer/advice/rule.h"

void advise_leak(struct advisor *advisor) {
    const struct memory_row *worst = NULL;
    uint64_t count = 0, bytes = 0;
    for (guint i = 0; i < advisor->profile->memory->len; i++) {
        const struct memory_row *row = advisor->profile->memory->pdata[i];
        if (!row->leaked) continue;
        count += row->leaked;
        bytes += row->leaked_bytes;
        if (!worst || row->leaked_bytes > worst->leaked_bytes) worst = row;
    }
    if (!worst) return;
    g_autofree char *others =
        count == worst->leaked
            ? g_strdup("")
            : g_strdup_printf(", nor %s more with %s from elsewhere", COUNT(count - worst->leaked),
                              BYTES(bytes - worst->leaked_bytes));
    struct finding *finding = advise_at(
        advisor, worst->buffer->stack, 0, g_strdup("Release the memory that is allocated here."),
        g_strdup_printf("%s object%s with %s %s never released%s", COUNT(worst->leaked),
                        PLURAL(worst->leaked), BYTES(worst->leaked_bytes),
                        worst->leaked == 1 ? "was" : "were", others));
    finding->not_about_time = true;
}
