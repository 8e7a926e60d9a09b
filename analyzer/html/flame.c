/* Flame graphs: device, idle, wait and host time by host stack. */
#include "analyzer/base/each.h"
#include "analyzer/html/page.h"
#include "analyzer/json/values.h"
#include "analyzer/model/names.h"
#include "analyzer/report/stacks.h"

enum { MAX_BOXES = 10000 };
enum { HOST_FUNCTION = -2 }; /* in place of a kernel's number; see FlameRow in page/types.d.ts */

struct box {
    const struct node *node;
    const struct box *parent;
    guint place;
};

static void list_boxes(GPtrArray *boxes, const struct node *node, const struct box *parent) {
    if (!figures_total_ns(&node->figures) || (parent && !*node->name)) return;
    struct box *box = g_memdup2(&(struct box){node, parent, 0}, sizeof *box);
    g_ptr_array_add(boxes, box);
    FOR_EACH (const struct node, child, node->children) list_boxes(boxes, child, box);
}

/* No box is wider than its parent and the sort is stable, so any start of this order is a tree. */
static int by_width(const void *left, const void *right) {
    const struct box *a = *(void *const *)left, *b = *(void *const *)right;
    return COMPARE(figures_total_ns(&b->node->figures), figures_total_ns(&a->node->figures));
}

static json_t *box_json(struct page *page, const struct box *box, bool is_sampled) {
    const struct node *node = box->node;
    bool is_command = node->site && op_is_command(node->site->op);
    return json_pack(
        "[iIIIIII]", box->parent ? (int)box->parent->place : -1,
        page_name(page, box->parent ? node->name : "all"),
        page_name(page, node->several_lines ? NULL : frame_position(node->frame)),
        (json_int_t)figures_total_ns(&node->figures),
        (json_int_t)(is_sampled ? figures_total_ns : figures_estimated_part_ns)(&node->figures),
        is_command ? page_kernel(page, node->site) : HOST_FUNCTION, page_line(page, node->frame));
}

static void add_flame(struct page *page, const char *title, enum time_kind time) {
    struct node *root = time_tree(page->report->profile, time);
    g_autoptr(GPtrArray) boxes = g_ptr_array_new_with_free_func(g_free);
    list_boxes(boxes, root, NULL);
    g_ptr_array_sort(boxes, by_width);
    if (boxes->len) {
        json_t *flame = add_row(json_object_get(page->data, "flames"));
        json_t *list = add_list(flame, "nodes");
        for (guint i = 0; i < MIN(boxes->len, MAX_BOXES); i++) {
            struct box *box = boxes->pdata[i];
            box->place = i;
            json_array_append_new(list, box_json(page, box, time >= TIME_HOST));
        }
        set_text(flame, "title", title);
        set_number(flame, "left_out", boxes->len - json_array_size(list));
    }
    tree_free(root);
}

void page_add_flames(struct page *page) {
    add_list(page->data, "flames");
    add_flame(page, "Device time", TIME_DEVICE);
    add_flame(page, "Idle time", TIME_IDLE);
    add_flame(page, "Host waits", TIME_WAIT);
    add_flame(page, "MPI time", TIME_MPI);
    add_flame(page, "Host code", TIME_HOST);
    add_flame(page, "Host code, running", TIME_HOST_RUNNING);
}
