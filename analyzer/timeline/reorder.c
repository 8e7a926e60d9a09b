#include "analyzer/timeline/reorder.h"

/* Slots are numbered from 1, so that 0 can end a list. */
struct slot {
    uint32_t next;
    uint8_t lane;
    bool held;
    struct event event;
};

struct list_head {
    uint64_t start_ns;
    uint32_t slot;
};

struct reorder {
    struct slot *slots;
    uint32_t capacity, count;
    uint32_t newest; /* the slot that was filled last */
    struct list_head *heap;
    uint32_t heap_size;
    uint32_t tails[REORDER_LANES]; /* of each lane's latest list, while that is held */
};

struct reorder *reorder_new(void) {
    return g_new0(struct reorder, 1);
}

void reorder_free(struct reorder *reorder) {
    g_free(reorder->slots);
    g_free(reorder->heap);
    g_free(reorder);
}

/* Slots are reused in the order of their addresses, which keeps each list in a row for the
 * processor's cache. A quarter stays free, which keeps the search short. */
static uint32_t free_slot(struct reorder *reorder) {
    if (reorder->count >= reorder->capacity / 4 * 3) {
        uint32_t more = 256 + reorder->capacity / 8;
        reorder->slots = g_renew(struct slot, reorder->slots, reorder->capacity + more);
        reorder->heap = g_renew(struct list_head, reorder->heap, reorder->capacity + more);
        memset(reorder->slots + reorder->capacity, 0, more * sizeof(struct slot));
        reorder->capacity += more;
    }
    do reorder->newest = reorder->newest + 1 < reorder->capacity ? reorder->newest + 1 : 1;
    while (reorder->slots[reorder->newest].held);
    return reorder->newest;
}

static void heap_push(struct reorder *reorder, struct list_head head) {
    uint32_t at = reorder->heap_size++;
    for (; at && reorder->heap[(at - 1) / 2].start_ns > head.start_ns; at = (at - 1) / 2)
        reorder->heap[at] = reorder->heap[(at - 1) / 2];
    reorder->heap[at] = head;
}

static void heap_replace_top(struct reorder *reorder, struct list_head head) {
    struct list_head *heap = reorder->heap;
    uint32_t at = 0;
    for (uint32_t child; (child = 2 * at + 1) < reorder->heap_size; at = child) {
        child += child + 1 < reorder->heap_size && heap[child + 1].start_ns < heap[child].start_ns;
        if (head.start_ns <= heap[child].start_ns) break;
        heap[at] = heap[child];
    }
    heap[at] = head;
}

struct event *reorder_hold(struct reorder *reorder, unsigned lane, const struct event *event,
                           uint64_t start_ns) {
    uint32_t number = free_slot(reorder), tail = reorder->tails[lane];
    struct slot *slot = &reorder->slots[number];
    slot->event = *event;
    slot->event.start_ns = start_ns;
    slot->next = 0;
    slot->lane = (uint8_t)lane;
    slot->held = true;
    reorder->count++;
    reorder->tails[lane] = number;
    if (tail && reorder->slots[tail].event.start_ns <= start_ns)
        reorder->slots[tail].next = number;
    else
        heap_push(reorder, (struct list_head){start_ns, number});
    return &slot->event;
}

const struct event *reorder_next(struct reorder *reorder, uint64_t until_ns) {
    if (!reorder->count ||
        (reorder->heap[0].start_ns > until_ns && reorder->count < REORDER_WINDOW))
        return NULL;
    struct slot *slot = &reorder->slots[reorder->heap[0].slot];
    if (reorder->tails[slot->lane] == reorder->heap[0].slot) reorder->tails[slot->lane] = 0;
    slot->held = false;
    reorder->count--;
    heap_replace_top(reorder,
                     slot->next
                         ? (struct list_head){reorder->slots[slot->next].event.start_ns, slot->next}
                         : reorder->heap[--reorder->heap_size]);
    return &slot->event;
}
