/* The call tree, from threads down to kernels; with --bottom-up, from kernels to their callers. */
#include "analyzer/base/each.h"
#include "analyzer/model/names.h"
#include "analyzer/profile/group.h"
#include "analyzer/profile/tree.h"
#include "analyzer/report/rows.h"

enum { TREE_ROWS = 30 };

/* One row: a function, and the chain below it that does not branch. */
struct chain {
    const struct node *first, *last;
    unsigned depth;
};

static const struct node *next_in_chain(const struct node *node) {
    const struct node *child = node->children->len == 1 ? node->children->pdata[0] : NULL;
    return node->frame && child && child->figures.count == node->figures.count ? child : NULL;
}

static void list_chains(GArray *chains, const struct node *parent, unsigned depth) {
    for (guint i = 0; i < parent->children->len; i++) {
        struct chain chain = {parent->children->pdata[i], parent->children->pdata[i], depth};
        for (const struct node *next; (next = next_in_chain(chain.last));) chain.last = next;
        g_array_append_val(chains, chain);
        list_chains(chains, chain.last, depth + 1);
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

/* The words of a chain, in which a series of unnamed frames keeps only its innermost address. */
static GPtrArray *words_of(const struct chain *chain, bool bottom_up) {
    GPtrArray *words = g_ptr_array_new();
    const struct frame *caller = chain->first->caller;
    if (!bottom_up && caller && caller->function && *frame_position(caller))
        g_ptr_array_add(words, (void *)frame_position(caller));
    unsigned unnamed = 0;
    for (const struct node *node = chain->first, *next; node; node = next) {
        next = next_in_chain(node);
        bool innermost = bottom_up ? node == chain->first : !next || next->site;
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

static struct cell path_cell(const struct chain *chain, bool bottom_up) {
    g_autoptr(GPtrArray) words = words_of(chain, bottom_up);
    fold_repeats(words);
    for (guint i = 1; i < words->len; i++)
        words->pdata[i] =
            (void *)intern_printf(" %c %s", bottom_up ? '<' : '>', (const char *)words->pdata[i]);
    g_ptr_array_add(words, NULL);
    return (struct cell){CELL_TEXT, .path = intern(words->pdata, words->len * sizeof(void *))};
}

static void add_chain(struct table *table, const struct chain *chain, bool bottom_up) {
    const struct figures *figures = &chain->last->figures;
    uint64_t self_ns = chain->last->self_ns;
    struct cell self = self_ns ? total_cell(figures) : KNOWN_IF(false, 0);
    self.value = self_ns;
    table_add(table, chain->depth,
              CELLS(path_cell(chain, bottom_up), NUMBER(figures->count), total_cell(figures),
                    bottom_up ? EMPTY : self, timed_cell(figures, figures->time.max_ns),
                    timed_cell(figures, figures->time.min_ns)));
}

static int by_total(const void *left, const void *right) {
    const struct chain *a = *(void *const *)left, *b = *(void *const *)right;
    return COMPARE(figures_total_ns(&b->first->figures), figures_total_ns(&a->first->figures));
}

static int by_place(const void *left, const void *right) {
    return COMPARE(*(void *const *)left, *(void *const *)right);
}

struct table *call_tree_table(const struct report *report) {
    const GPtrArray *rows = report->profile->rows;
    if (!rows_sum(rows, ROWS_WORK | ROWS_MPI).count) return NULL;
    bool bottom_up = report->options->bottom_up;
    unsigned shape = TREE_TITLES | (bottom_up ? TREE_BOTTOM_UP : TREE_BY_LINE);
    if (!report->options->all) shape |= TREE_FOLDED;
    struct node *root = tree_build(report->profile, rows, ROWS_WORK | ROWS_MPI, shape);
    g_autoptr(GArray) chains = g_array_new(FALSE, FALSE, sizeof(struct chain));
    list_chains(chains, root, 0);

    struct table *table =
        table_new(bottom_up ? "Callers" : "Call tree",
                  bottom_up ? " of each kernel and transfer (*), by device time"
                            : ": device time of the kernels and transfers (*) below each function",
                  "path:path|called:count|total:time|self:time|max:time|min:time");
    if (rows_sum(rows, ROWS_MPI).count)
        table->detail = intern_printf("%s, and time in MPI", table->detail);
    /* A parent is at least as large as its children and comes before them, so the largest chains
     * under a stable sort still form a tree. */
    g_autoptr(GPtrArray) shown = g_ptr_array_new();
    for (guint i = 0; i < chains->len; i++)
        g_ptr_array_add(shown, &g_array_index(chains, struct chain, i));
    g_ptr_array_sort(shown, by_total);
    g_ptr_array_set_size(shown, (int)table_limit(table, shown->len, report->options, TREE_ROWS));
    g_ptr_array_sort(shown, by_place);

    FOR_EACH (const struct chain, chain, shown) add_chain(table, chain, bottom_up);
    tree_free(root);
    return table;
}
