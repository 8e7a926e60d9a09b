/* The call tree of a profile: threads, then host functions, then what they enqueued or called. */
#pragma once

#include "analyzer/profile/profile.h"

struct node {
    /* What tells it from its siblings. */
    const char *name;           /* interned: of the thread, function or site_label() */
    const void *scope;          /* its thread, a function's module or script, or a leaf's kernel */
    const struct frame *caller; /* the frame of the parent that leads here, or NULL */
    const struct node *parent;
    uintptr_t is_leaf;

    const struct thread *thread; /* of a child of the root, else NULL */
    const struct frame *frame;   /* of a function: one of its frames; else NULL */
    bool several_lines;          /* of a function: its frames differ in their line */
    const struct site *site;     /* of a leaf: one of its sites; else NULL */
    struct figures figures;      /* children included; no histogram */
    uint64_t self_ns;            /* of the leaves directly below */
    GPtrArray *children;         /* struct node, largest total first */
};

enum tree_shape {
    TREE_BY_FUNCTION,    /* `caller` is NULL */
    TREE_BY_LINE,        /* calls from different lines of one function are separate nodes */
    TREE_BOTTOM_UP,      /* leaves first, then their callers outwards, by line; no threads */
    TREE_FOLDED = 4,     /* added to one of those: below the user's line, only a library's entry */
    TREE_NO_THREADS = 8, /* likewise: functions stand directly under the root */
    TREE_TITLES = 16,    /* likewise: kernels have their titles in place of their labels */
};

/* Over the rows in `set`, without the frames that only start a process or thread. The profile gives
 * the labels. */
struct node *tree_build(const struct profile *profile, const GPtrArray *rows, unsigned set,
                        unsigned shape);
void tree_free(struct node *root);
