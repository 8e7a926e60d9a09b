/* Holds steps back, and hands them on in the order of their start.
 *
 * The steps of one lane, such as a queue or a thread, mostly come in order. They are linked into
 * sorted runs, and only the runs' heads are in a heap. */
#ifndef CLPROF_ANALYZER_EXPLAIN_RUNS_H
#define CLPROF_ANALYZER_EXPLAIN_RUNS_H

#include "analyzer/explain/step.h"

#include <glib.h>

enum {
    RUNS_LANES = 128, /* a step with no lane below this is free */
    /* Steps held at once. With more, the earliest go on, and later ones may come out of order. */
    RUNS_WINDOW = 1 << 18,
};

struct runs {
    struct step *unused;            /* a list of free steps of one slab */
    struct step *tails[RUNS_LANES]; /* of each lane's latest run, while that is held */
    struct run *heap;
    uint32_t heap_size;
    GPtrArray *slabs;
    uint32_t next_slab; /* to look for free steps in */
    uint32_t taken;     /* steps that are held or in `unused` */
    steps_function *take;
    void *context;
};

void runs_init(struct runs *runs, steps_function *take, void *context);
void runs_clear(struct runs *runs);

/* Hands on all that start by then. */
void runs_release(struct runs *runs, uint64_t until_ns);

/* The unusual parts of runs_hold(). */
void runs_make_room(struct runs *runs);
void runs_start(struct runs *runs, struct step *first);

/* The caller fills in the rest of the step. */
static inline struct step *runs_hold(struct runs *runs, uint32_t lane, uint64_t start_ns) {
    if (G_UNLIKELY(!runs->unused)) runs_make_room(runs);
    struct step *step = runs->unused, *tail = runs->tails[lane];
    runs->unused = step->next;
    runs->tails[lane] = step;
    step->next = NULL;
    step->start_ns = start_ns;
    step->lane = (uint8_t)lane;
    if (G_LIKELY(tail && tail->start_ns <= start_ns))
        tail->next = step;
    else
        runs_start(runs, step);
    return step;
}

#endif
