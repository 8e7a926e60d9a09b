#include "analyzer/explain/runs.h"

enum { SLAB_STEPS = 128 };

/* Steps that were held long have left the processor's cache. The next ones mostly lie in a row. */
enum { PREFETCH_BYTES = 24 * sizeof(struct step) };

struct run {
    uint64_t start_ns; /* of its first step */
    struct step *first;
};

void runs_init(struct runs *runs, steps_function *take, void *context) {
    *runs = (struct runs){
        .slabs = g_ptr_array_new_with_free_func(g_free), .take = take, .context = context};
}

void runs_clear(struct runs *runs) {
    g_ptr_array_unref(runs->slabs);
    g_free(runs->heap);
}

void runs_start(struct runs *runs, struct step *first) {
    uint32_t at = runs->heap_size++;
    for (; at && runs->heap[(at - 1) / 2].start_ns > first->start_ns; at = (at - 1) / 2)
        runs->heap[at] = runs->heap[(at - 1) / 2];
    runs->heap[at] = (struct run){first->start_ns, first};
}

/* Gives the run at this place of the heap a later first step, or none. */
static inline void shorten(struct runs *runs, uint32_t at, struct step *first) {
    struct run *heap = runs->heap;
    struct run moved = first ? (struct run){first->start_ns, first} : heap[--runs->heap_size];
    for (uint32_t child; (child = 2 * at + 1) < runs->heap_size; at = child) {
        if (child + 1 < runs->heap_size && heap[child + 1].start_ns < heap[child].start_ns) child++;
        if (moved.start_ns <= heap[child].start_ns) break;
        heap[at] = heap[child];
    }
    heap[at] = moved;
}

/* Frees the run's steps that start by then, as its first does, and returns the last of them. They
 * keep their contents until another step is held. */
static inline struct step *free_until(struct runs *runs, struct step *step, uint64_t until_ns) {
    uint32_t count = 1;
    uint8_t lane = step->lane;
    for (; step->next && step->next->start_ns <= until_ns; step = step->next, count++) {
        __builtin_prefetch((const void *)((uintptr_t)step + PREFETCH_BYTES));
        step->lane = RUNS_LANES;
    }
    step->lane = RUNS_LANES;
    if (!step->next && runs->tails[lane] == step) runs->tails[lane] = NULL;
    runs->taken -= count;
    return step;
}

static inline uint64_t start_at(const struct runs *runs, uint32_t at) {
    return at < runs->heap_size ? runs->heap[at].start_ns : UINT64_MAX;
}

/* Appends steps of the two earliest runs after `last`, at least one, until a third run's turn has
 * come. A queue's commands and a thread's waits can so take turns with no work on the heap. */
static inline struct step *merge_earliest(struct runs *runs, struct step *last, uint64_t until_ns) {
    uint32_t second = start_at(runs, 2) < start_at(runs, 1) ? 2 : 1;
    struct step *early = runs->heap[0].first, *late = NULL;
    if (second < runs->heap_size && runs->heap[second].start_ns <= until_ns) {
        late = runs->heap[second].first;
        until_ns = MIN(MIN(until_ns, start_at(runs, 3 - second)),
                       MIN(start_at(runs, 2 * second + 1), start_at(runs, 2 * second + 2)));
    }
    for (;;) {
        last->next = early;
        last = free_until(runs, early, late ? MIN(late->start_ns, until_ns) : until_ns);
        early = last->next;
        if (!early || !late || late->start_ns > until_ns) break;
        struct step *other = late;
        late = early;
        early = other;
    }
    if (late) shorten(runs, second, late);
    shorten(runs, 0, early);
    return last;
}

void runs_release(struct runs *runs, uint64_t until_ns) {
    struct step before, *last = &before;
    while (runs->heap_size && runs->heap[0].start_ns <= until_ns)
        last = merge_earliest(runs, last, until_ns);
    if (last == &before) return;
    last->next = NULL;
    runs->take(runs->context, before.next);
}

static void add_slab(struct runs *runs) {
    struct step *slab = g_new0(struct step, SLAB_STEPS);
    for (size_t i = 0; i < SLAB_STEPS; i++) slab[i].lane = RUNS_LANES;
    g_ptr_array_insert(runs->slabs, (int)runs->next_slab, slab);
    runs->heap = g_renew(struct run, runs->heap, (size_t)runs->slabs->len * SLAB_STEPS);
}

/* Free steps are reused in the order of their addresses, slab by slab. A list of them in the order
 * of their release would soon be so scattered that each step missed the processor's cache. A
 * quarter is kept free, which keeps the search short. */
void runs_make_room(struct runs *runs) {
    while (runs->taken >= RUNS_WINDOW) runs_release(runs, runs->heap[0].start_ns);
    if (runs->taken >= runs->slabs->len * (SLAB_STEPS / 4 * 3)) add_slab(runs);
    struct step *unused = NULL;
    uint32_t count = 0;
    while (!unused) {
        struct step *slab = runs->slabs->pdata[runs->next_slab];
        runs->next_slab = (runs->next_slab + 1) % runs->slabs->len;
        const struct step *following = runs->slabs->pdata[runs->next_slab];
        for (size_t i = SLAB_STEPS; i--;) {
            __builtin_prefetch(&following[i]);
            if (slab[i].lane != RUNS_LANES) continue;
            slab[i].next = unused;
            unused = &slab[i];
            count++;
        }
    }
    runs->unused = unused;
    runs->taken += count;
}
