#include "preload/opencl/releases.h"

#include "preload/core/poller.h"

_Atomic uint32_t releases_backlog;
static struct spent *_Atomic handed_over;

void releases_spill(struct spent *spent) {
    size_t size = offsetof(struct spent, events) + spent->count * sizeof(cl_event);
    struct spent *copy = malloc(size);
    if (copy)
        spent->earlier = memcpy(copy, spent, size);
    else
        releases_make_of(spent, 0, spent->count);
    spent->count = 0;
}

void releases_make_spilled(struct spent *spilled) {
    for (struct spent *earlier; spilled; spilled = earlier) {
        releases_make_of(spilled, 0, spilled->count);
        earlier = spilled->earlier;
        free(spilled);
    }
}

void releases_hand_over(struct spent *spent) {
    if (spent->count) releases_spill(spent);
    for (struct spent *each = spent->earlier, *earlier; each; each = earlier) {
        earlier = each->earlier;
        releases_backlog += each->count;
        each->earlier = handed_over;
        while (!atomic_compare_exchange_weak(&handed_over, &each->earlier, each)) continue;
    }
}

/* What is left at the exit stays in the list, or a leak checker would report it. Only this thread
 * takes any out. */
void releases_make_handed_over(void) {
    for (struct spent *spent; (spent = handed_over) && !poller_stopped;) {
        if (!atomic_compare_exchange_weak(&handed_over, &spent, spent->earlier)) continue;
        for (uint32_t i = 0; i < spent->count && !poller_stopped; i++)
            releases_make_of(spent, i, i + 1);
        releases_backlog -= spent->count;
        free(spent);
    }
}

void releases_after_fork(void) {
    handed_over = NULL;
    releases_backlog = 0;
}
