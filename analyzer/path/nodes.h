/* The dependencies among a process's commands, waits and user events, and the order in which they
 * are resolved. */
#pragma once

#include "analyzer/path/process.h"

/* With one reference, and a moment of NEVER. */
struct node *node_new(struct model_process *process, enum node_kind kind);

/* Both take NULL. */
static inline struct node *node_ref(struct node *node) {
    if (node) node->references++;
    return node;
}

void node_free(struct model_process *process, struct node *node);

static inline void node_unref(struct model_process *process, struct node *node) {
    if (node && !--node->references) node_free(process, node);
}

static inline void node_set(struct model_process *process, struct node **place, struct node *node) {
    node_ref(node);
    node_unref(process, *place);
    *place = node;
}

void nodes_unref(struct model_process *process, GSList *nodes);

/* Takes over the reference, until the node is resolved. It comes due at its `start_ns`, or when all
 * that it needs is resolved. */
void node_schedule(struct model_process *process, struct node *node);

/* The latest end among those that it needs, which it then lets go of. */
void node_fold_needs(struct model_process *process, struct node *node, struct moment *into);

/* Its moment is final. */
void node_resolve(struct model_process *process, struct node *node);

/* Puts a command or barrier, which has its list, after those that its queue makes it follow. */
void queue_append(struct model_process *process, struct node *node);

/* What ends when all that the queue has had so far is over; or NULL. Not a new reference. */
struct node *queue_tail(struct model_process *process, uint32_t queue);

/* NULL if it is not known. Not a new reference. */
struct node *event_named(struct model_process *process, uint32_t queue, uint64_t number);

void queues_open(struct model_process *process);
void queues_close(struct model_process *process);
