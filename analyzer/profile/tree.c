#include "analyzer/profile/tree.h"

#include "analyzer/base/each.h"
#include "analyzer/base/index.h"
#include "analyzer/model/names.h"
#include "analyzer/profile/group.h"
#include "analyzer/profile/labels.h"

void tree_free(struct node *root) {
    g_ptr_array_unref(root->children);
    g_free(root);
}

static struct node *descend(GHashTable *index, struct node *parent, struct node model,
                            const struct row *row) {
    model.scope = model.site ? (const void *)model.site->kernel : model.thread;
    if (model.frame) model.scope = model.frame->is_script ? model.frame->file : model.frame->module;
    model.parent = parent;
    model.is_leaf = model.site != NULL;
    struct node *node =
        index_row(index, parent->children, &model, offsetof(struct node, thread), sizeof model);
    if (!node->children) {
        *node = model;
        node->children = g_ptr_array_new_with_free_func((GDestroyNotify)tree_free);
    }
    node->several_lines |= node->frame != model.frame;
    figures_add(&node->figures, &row->figures);
    return node;
}

static const struct stack *folded(const struct stack *stack) {
    const struct stack *line = stack_user_line(stack);
    if (line->depth < 2) return stack;
    const struct frame *frames[TRACE_MAX_FRAMES];
    uint32_t depth = stack_user_depth(stack);
    for (uint32_t i = 0; i < depth; i++) frames[i] = stack->frames[i];
    frames[depth] = line->frames[1];
    return intern_stack(frames, depth + 1, stack->cut);
}

static void add_top_down(GHashTable *index, struct node *node, const struct row *row,
                         struct node leaf, unsigned shape) {
    const struct stack *stack = row->site->stack;
    const char *missing = stack->cut ? "(cut)" : NULL;
    if (!(shape & TREE_NO_THREADS))
        node = descend(index, node, (struct node){row->thread->name, .thread = row->thread}, row);
    else if (!stack->depth)
        missing = frame_name(NULL);
    if (missing) {
        const struct frame *frame = INTERN(struct frame, .function = intern_text(missing));
        node = descend(index, node, (struct node){frame->function, .frame = frame}, row);
    }
    for (uint32_t i = stack_runtime_depth(stack); i < stack->depth; i++) {
        const struct frame *frame = stack->frames[i];
        struct node model = {frame_name(frame), .frame = frame, .caller = leaf.caller};
        node = descend(index, node, model, row);
        if (shape & TREE_BY_LINE) leaf.caller = frame;
    }
    node->self_ns += figures_total_ns(&row->figures);
    descend(index, node, leaf, row)->self_ns += figures_total_ns(&row->figures);
}

static void add_bottom_up(GHashTable *index, struct node *node, const struct row *row,
                          struct node leaf) {
    const struct stack *stack = row->site->stack;
    node = descend(index, node, leaf, row);
    for (uint32_t i = stack->depth, first = stack_runtime_depth(stack); i-- > first;) {
        const struct frame *frame = stack->frames[i];
        struct node model = {frame_name(frame), .frame = frame, .caller = frame};
        node = descend(index, node, model, row);
    }
    node->self_ns += figures_total_ns(&row->figures);
}

static int by_total(const void *left, const void *right) {
    const struct node *a = *(void *const *)left, *b = *(void *const *)right;
    return COMPARE(figures_total_ns(&b->figures), figures_total_ns(&a->figures));
}

/* The sort is stable, so ties stay in the order of the profile's rows. */
static void sort_children(struct node *node) {
    g_ptr_array_sort(node->children, by_total);
    for (guint i = 0; i < node->children->len; i++) sort_children(node->children->pdata[i]);
}

struct node *tree_build(const struct profile *profile, const GPtrArray *rows, unsigned set,
                        unsigned shape) {
    g_autoptr(GHashTable) index = index_new();
    struct node *root = g_new0(struct node, 1);
    root->name = intern_text("");
    root->children = g_ptr_array_new_with_free_func((GDestroyNotify)tree_free);
    FOR_EACH (const struct row, row, rows) {
        if (!(op_row_set(row->site->op) & set) || !row->figures.count) continue;
        struct node leaf = {
            intern_text((shape & TREE_TITLES ? site_title : site_label)(profile, row->site)),
            .site = row->site};
        figures_add(&root->figures, &row->figures);
        struct site site = *row->site;
        if (shape & TREE_FOLDED) site.stack = folded(row->line ?: site.stack);
        struct row shown = {&site, row->thread, row->figures, .members = NULL};
        if (shape & TREE_BOTTOM_UP)
            add_bottom_up(index, root, &shown, leaf);
        else
            add_top_down(index, root, &shown, leaf, shape);
    }
    sort_children(root);
    return root;
}
