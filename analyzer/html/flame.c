/* Flame graphs: device, idle and wait time by host stack. */
#include "analyzer/explain/explain.h"
#include "analyzer/html/page.h"

enum { MAX_NODES = 10000 };

struct node {
    struct node *parent;
    const char *name;           /* interned */
    const char *position;       /* interned; NULL when its callees are called from several lines */
    const struct site *command; /* of a leaf that is one; else NULL */
    uint64_t time_ns, estimated_ns;
    guint order, place;
};

struct flame {
    GPtrArray *nodes; /* the root first */
    GHashTable *index;
};

static guint node_hash(const void *key) {
    const struct node *node = key;
    return g_direct_hash(node->parent) * 31 + g_direct_hash(node->name);
}

static gboolean node_equal(const void *left, const void *right) {
    const struct node *a = left, *b = right;
    return a->parent == b->parent && a->name == b->name && !a->command == !b->command;
}

/* Adds `sample`, whose name and times are set, under its parent. */
static struct node *charge(struct flame *flame, struct node sample) {
    struct node *node = g_hash_table_lookup(flame->index, &sample);
    if (node) {
        node->time_ns += sample.time_ns;
        node->estimated_ns += sample.estimated_ns;
        if (node->position != sample.position) node->position = NULL;
        return node;
    }
    sample.order = flame->nodes->len;
    node = g_memdup2(&sample, sizeof sample);
    g_ptr_array_add(flame->nodes, node);
    g_hash_table_add(flame->index, node);
    return node;
}

/* `leaf` has the times, and a name unless the stack's innermost frame is the leaf. */
static void add_path(struct flame *flame, const struct stack *stack, struct node leaf) {
    if (!leaf.time_ns) return;
    struct node at = {.name = "all", .time_ns = leaf.time_ns, .estimated_ns = leaf.estimated_ns};
    at.parent = charge(flame, at);
    uint32_t first = stack_runtime_depth(stack);
    if (stack->cut || first >= stack->depth) {
        at.name = first < stack->depth ? intern_text("(cut)") : frame_name(NULL);
        at.parent = charge(flame, at);
    }
    for (uint32_t i = first; i < stack->depth; i++) {
        at.name = frame_name(stack->frames[i]);
        at.position = frame_position(stack->frames[i]);
        at.parent = charge(flame, at);
    }
    leaf.parent = at.parent;
    if (leaf.name) charge(flame, leaf);
}

static void add_device_paths(struct flame *flame, const struct profile *profile) {
    g_autoptr(GPtrArray) rows = rows_group(profile->rows, ROWS_WORK, BY_STACK | BY_NAME);
    for (guint i = 0; i < rows->len; i++) {
        const struct row *row = rows->pdata[i];
        add_path(flame, row->site->stack,
                 (struct node){.name = intern_text(site_label(profile, row->site)),
                               .command = row->site,
                               .time_ns = figures_total_ns(&row->figures),
                               .estimated_ns = row->figures.estimated_ns});
    }
}

static void add_idle_paths(struct flame *flame, const struct profile *profile) {
    g_autoptr(GPtrArray) rows = idle_by_stack(explanation_of(profile), NULL);
    for (guint i = 0; i < rows->len; i++) {
        const struct site_blame *row = rows->pdata[i];
        add_path(flame, row->site->stack, (struct node){.time_ns = figures_idle_ns(&row->figures)});
    }
}

static void add_wait_paths(struct flame *flame, const struct profile *profile) {
    g_autoptr(GPtrArray) rows = waits_by_stack(explanation_of(profile), NULL);
    for (guint i = 0; i < rows->len; i++) {
        const struct wait_blame *row = rows->pdata[i];
        const char *label = row->command ? site_label(profile, row->command) : NO_COMMAND;
        add_path(flame, row->wait->stack,
                 (struct node){.name = intern_text(label),
                               .command = row->command,
                               .time_ns = row->total_ns});
    }
}

/* No node is wider than its parent or was made before it, so any start of this order is a tree. */
static int by_width(const void *left, const void *right) {
    const struct node *a = *(void *const *)left, *b = *(void *const *)right;
    return COMPARE(b->time_ns, a->time_ns) ?: COMPARE(a->order, b->order);
}

static void add_flame(struct page *page, const char *title,
                      void (*add_paths)(struct flame *flame, const struct profile *profile)) {
    g_autoptr(GPtrArray) nodes = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) index = g_hash_table_new(node_hash, node_equal);
    add_paths(&(struct flame){nodes, index}, page->report->profile);
    if (!nodes->len) return;
    g_ptr_array_sort(nodes, by_width);

    json_t *flame = add_row(json_object_get(page->data, "flames")),
           *list = add_list(flame, "nodes");
    for (guint i = 0; i < MIN(nodes->len, MAX_NODES); i++) {
        struct node *node = nodes->pdata[i];
        node->place = i;
        json_array_append_new(
            list, json_pack("[iIIIII]", node->parent ? (int)node->parent->place : -1,
                            page_name(page, node->name), page_name(page, node->position),
                            (json_int_t)node->time_ns, (json_int_t)node->estimated_ns,
                            node->command ? page_kernel(page, node->command) : -2));
    }
    set_text(flame, "title", title);
    set_number(flame, "left_out", nodes->len - json_array_size(list));
}

void page_add_flames(struct page *page) {
    add_list(page->data, "flames");
    add_flame(page, "Device time", add_device_paths);
    if (!explanation_of(page->report->profile)) return;
    add_flame(page, "Idle time", add_idle_paths);
    add_flame(page, "Host waits", add_wait_paths);
}
