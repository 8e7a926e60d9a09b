/* The call tree, from threads down to kernels; with --bottom-up, from kernels to their callers. */
#include "analyzer/profile/shown.h"
#include "analyzer/profile/tree.h"
#include "analyzer/report/sections.h"

enum { TREE_ROWS = 30, NAME_WIDTH = 52, MAX_INDENT = 20 };

/* One row: a function, and the chain below it that does not branch. */
struct entry {
    const struct node *first, *last;
    unsigned depth;
};

static const struct node *next_in_chain(const struct node *node) {
    const struct node *child = node->children->len == 1 ? node->children->pdata[0] : NULL;
    return node->frame && child && child->figures.count == node->figures.count ? child : NULL;
}

static void list_entries(GArray *entries, const struct node *parent, unsigned depth) {
    for (guint i = 0; i < parent->children->len; i++) {
        struct entry entry = {parent->children->pdata[i], parent->children->pdata[i], depth};
        for (const struct node *next; (next = next_in_chain(entry.last));) entry.last = next;
        g_array_append_val(entries, entry);
        list_entries(entries, entry.last, depth + 1);
    }
}

static bool is_unnamed(const struct node *node) {
    return node && node->frame && !node->frame->function;
}

/* A function comes with the line at which it calls `next`, or bottom up the node before it. */
static const char *node_text(const struct node *node, const struct node *next, bool bottom_up) {
    if (node->thread) return intern_printf("thread %s", node->name);
    if (node->site) return intern_printf("* %s", node->name);
    if (bottom_up) return frame_text(node->frame);
    bool has_line = next && next->caller && next->caller->line;
    return has_line ? intern_printf("%s:%u", node->name, next->caller->line) : node->name;
}

/* The words of an entry, in which a run of unnamed frames keeps only its innermost address. */
static GPtrArray *words_of(const struct entry *entry, bool bottom_up) {
    GPtrArray *words = g_ptr_array_new();
    const struct frame *caller = entry->first->caller;
    if (!bottom_up && caller && caller->function && *frame_position(caller))
        g_ptr_array_add(words, (void *)frame_position(caller));
    unsigned unnamed = 0;
    for (const struct node *node = entry->first, *next; node; node = next) {
        next = next_in_chain(node);
        bool innermost = bottom_up ? node == entry->first : !next || next->site;
        bool kept = !is_unnamed(node) || innermost;
        unnamed += !kept;
        if (unnamed && (kept || !next))
            g_ptr_array_add(words, (void *)intern_printf("(%u unnamed)", unnamed));
        if (!kept) continue;
        unnamed = 0;
        g_ptr_array_add(words, (void *)node_text(node, next, bottom_up));
    }
    return words;
}

/* A recursion shows once, with its depth. Words are interned. */
static void fold_repeats(GPtrArray *words) {
    guint kept = 0;
    for (guint first = 0, end = 0; first < words->len; first = end) {
        const char *word = words->pdata[first];
        while (end < words->len && words->pdata[end] == word) end++;
        if (end - first > 1) word = intern_printf("%s (x%u)", word, end - first);
        words->pdata[kept++] = (void *)word;
    }
    g_ptr_array_set_size(words, (int)kept);
}

/* A long chain takes several lines, with its figures on the last. */
static void name_cell(struct table *table, const struct entry *entry, bool bottom_up) {
    g_autoptr(GPtrArray) words = words_of(entry, bottom_up);
    fold_repeats(words);
    int indent = (int)MIN(2 * entry->depth, MAX_INDENT);
    g_autoptr(GString) line = g_string_new("");
    for (guint i = 0; i < words->len; i++) {
        const char *word = words->pdata[i];
        if (line->len && indent + text_width(line->str) + 3 + text_width(word) > NAME_WIDTH) {
            table_cellf(table, "%*s%s", indent, "", line->str);
            table_end_row(table);
            g_string_truncate(line, 0);
        }
        if (i) g_string_append_printf(line, " %c ", bottom_up ? '<' : '>');
        g_string_append(line, word);
    }
    table_cellf(table, "%*s%s", indent, "", line->str);
}

static void add_entry(struct table *table, const struct entry *entry, bool bottom_up) {
    const struct figures *figures = &entry->last->figures;
    uint64_t self_ns = bottom_up ? 0 : entry->last->self_ns;
    name_cell(table, entry, bottom_up);
    table_cell(table, COUNT(figures->count));
    table_cell(table, TOTAL(figures));
    if (self_ns)
        table_cell(table, estimate_text(self_ns, figures->estimated).text);
    else
        table_cell(table, bottom_up ? "" : "-");
    table_timed(table, figures, figures->time.max_ns);
    table_timed(table, figures, figures->time.min_ns);
}

static int by_total(const void *left, const void *right) {
    const struct entry *a = *(void *const *)left, *b = *(void *const *)right;
    return COMPARE(figures_total_ns(&b->first->figures), figures_total_ns(&a->first->figures));
}

static int by_place(const void *left, const void *right) {
    return COMPARE(*(void *const *)left, *(void *const *)right);
}

void print_tree(const struct report *report) {
    bool bottom_up = report->options->bottom_up;
    unsigned shape = bottom_up ? TREE_BOTTOM_UP : TREE_BY_LINE;
    if (!report->options->all) shape |= TREE_FOLDED;
    struct node *root = tree_build(report->profile, ROWS_WORK, shape);
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(struct entry));
    list_entries(entries, root, 0);

    /* A parent is at least as large as its children and comes before them, so the largest entries
     * under a stable sort still form a tree. */
    g_autoptr(GPtrArray) shown = g_ptr_array_new();
    for (guint i = 0; i < entries->len; i++)
        g_ptr_array_add(shown, &g_array_index(entries, struct entry, i));
    g_ptr_array_sort(shown, by_total);
    g_ptr_array_set_size(shown, (int)report_shown(report, shown, TREE_ROWS));
    g_ptr_array_sort(shown, by_place);

    if (shown->len)
        text_heading(report->out, bottom_up
                                      ? "CALLERS of each kernel and transfer (*), by device time"
                                      : "CALL TREE: device time of the kernels and transfers (*) "
                                        "below each function");
    struct table *table = table_new("<|called|total|self|max|min");
    for (guint i = 0; i < shown->len; i++) add_entry(table, shown->pdata[i], bottom_up);
    table_print(table, report->out, entries->len - shown->len);
    tree_free(root);
}
