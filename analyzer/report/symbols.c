/* Notes on missing symbols. */
#include "analyzer/base/each.h"
#include "analyzer/profile/group.h"
#include "analyzer/report/output.h"
#include "analyzer/table/table.h"

enum { NAMED_MODULES = 3 };

struct table *symbols_table(const struct report *report) {
    struct table *table = table_new("", "", "");
    g_autoptr(GPtrArray) paths = rows_group(report->profile->rows, ROWS_WORK, BY_STACK);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GString) names = g_string_new("");
    bool cut = false;
    for (guint i = 0; i < paths->len; i++) {
        const struct stack *stack = ((const struct row *)paths->pdata[i])->site->stack;
        cut |= stack->cut && stack->depth;
        /* Nobody misses the insides of a library below a line of their own. */
        const struct frame *user = stack_user_frame(stack);
        for (uint32_t k = stack_runtime_depth(stack); k < stack->depth && !user->line; k++) {
            const struct frame *frame = stack->frames[k];
            if (frame->line || !frame->module || !g_hash_table_add(seen, (void *)frame->module))
                continue;
            if (g_hash_table_size(seen) <= NAMED_MODULES)
                g_string_append_printf(names, "%s%s", names->len ? ", " : "", frame->module);
        }
    }
    if (g_hash_table_size(seen) > NAMED_MODULES)
        g_string_append_printf(names, " and %u more", g_hash_table_size(seen) - NAMED_MODULES);
    if (names->len)
        table_note(table,
                   "No debug symbols for %s: build with -g, install debug packages, or use "
                   "--debuginfod or --sysroot.",
                   names->str);
    if (cut)
        table_note(table, "(cut) marks stacks that lack their outer frames; "
                          "CLPROF_STACK_DEPTH sets how many are kept.");
    if (!table->notes->len) g_clear_pointer(&table, table_free);
    return table;
}
