/* Flame graphs: device, idle and wait time by host stack. */
#include "analyzer/export/paths.h"
#include "analyzer/html/page.h"

enum { MAX_NODES = 10000 };
enum { HOST_FUNCTION = -2 }; /* in place of a kernel's number; see FlameRow in page/types.d.ts */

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

static void add_path(struct flame *flame, const struct path *path) {
    if (!path->time_ns) return;
    struct node at = {.name = "all", .time_ns = path->time_ns, .estimated_ns = path->estimated_ns};
    at.parent = charge(flame, at);
    at.name = path_root(path);
    if (at.name) at.parent = charge(flame, at);
    for (uint32_t i = stack_runtime_depth(path->stack); i < path->stack->depth; i++) {
        at.name = frame_name(path->stack->frames[i]);
        at.position = frame_position(path->stack->frames[i]);
        at.parent = charge(flame, at);
    }
    at.name = path->leaf;
    at.position = NULL;
    at.command = path->command;
    if (at.name) charge(flame, at);
}

/* No node is wider than its parent or was made before it, so any start of this order is a tree. */
static int by_width(const void *left, const void *right) {
    const struct node *a = *(void *const *)left, *b = *(void *const *)right;
    return COMPARE(b->time_ns, a->time_ns) ?: COMPARE(a->order, b->order);
}

static void add_flame(struct page *page, const char *title, enum time_kind time) {
    g_autoptr(GPtrArray) nodes = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) index = g_hash_table_new(node_hash, node_equal);
    g_autoptr(GArray) paths = profile_paths(page->report->profile, time);
    for (guint i = 0; i < paths->len; i++)
        add_path(&(struct flame){nodes, index}, &g_array_index(paths, struct path, i));
    if (!nodes->len) return;
    g_ptr_array_sort(nodes, by_width);

    json_t *flame = add_row(json_object_get(page->data, "flames"));
    json_t *list = add_list(flame, "nodes");
    for (guint i = 0; i < MIN(nodes->len, MAX_NODES); i++) {
        struct node *node = nodes->pdata[i];
        node->place = i;
        json_array_append_new(
            list, json_pack("[iIIIII]", node->parent ? (int)node->parent->place : -1,
                            page_name(page, node->name), page_name(page, node->position),
                            (json_int_t)node->time_ns, (json_int_t)node->estimated_ns,
                            node->command ? page_kernel(page, node->command) : HOST_FUNCTION));
    }
    set_text(flame, "title", title);
    set_number(flame, "left_out", nodes->len - json_array_size(list));
}

void page_add_flames(struct page *page) {
    add_list(page->data, "flames");
    add_flame(page, "Device time", TIME_DEVICE);
    add_flame(page, "Idle time", TIME_IDLE);
    add_flame(page, "Host waits", TIME_WAIT);
}
