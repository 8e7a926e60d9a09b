#include "preload/mpi/operation.h"

/* ---- Collectives. ---- */

struct side {
    char count, counts, type, types;
};

struct amount {
    uint64_t bytes;
    bool has_zero;
};

/* With no elements, the type need not be a valid one. */
static uint64_t size_of(int64_t count, mpi_handle type) {
    return count > 0 ? (uint64_t)count * mpi_abi_type_size(type) : 0;
}

static struct amount amount_of(const struct arguments *a, struct side side, int peers) {
    if (!has(a, side.counts)) {
        uint64_t bytes = size_of(count_of(a, side.count), handle_of(a, side.type));
        return (struct amount){bytes * (has(a, ARG_COUNT_EACH) ? peers : 1), !bytes};
    }
    struct amount amount = {0};
    for (int peer = 0; peer < peers; peer++) {
        mpi_handle type = has(a, side.types)
                              ? mpi_abi_handle_in(a->abi, pointer_of(a, side.types), peer)
                              : handle_of(a, side.type);
        uint64_t bytes = size_of(count_in(a, side.counts, peer), type);
        amount.bytes += bytes;
        amount.has_zero |= !bytes;
    }
    return amount;
}

/* What this rank sends, and whether some member has no data to wait for. Reads only arguments that
 * MPI has read: the others can be anything. */
static struct amount measure(const struct arguments *a, const struct mpi_shape *shape) {
    static const struct side in = {ARG_IN_COUNT, ARG_IN_COUNTS, ARG_IN_TYPE, ARG_IN_TYPES};
    struct side out = {has(a, ARG_COUNT) ? ARG_COUNT : ARG_COUNT_EACH, ARG_COUNTS, ARG_TYPE,
                       ARG_TYPES};
    if (!has(a, ARG_TYPE) && !has(a, ARG_TYPES)) return (struct amount){0};
    enum mpi_role role = a->function->role;
    int peers = peer_count(a, shape, true);
    if (role == ROLE_FROM_ROOT ? !is_root(a, shape) : shape->inter && is_root(a, shape)) {
        struct side only = has(a, ARG_IN_TYPE) ? in : out;
        return (struct amount){0, amount_of(a, only, peers).has_zero};
    }
    bool gathers = has(a, ARG_IN_COUNTS) && !has(a, ARG_COUNTS);
    struct amount amount = amount_of(a, is_in_place(a) ? in : out, peers);
    if (gathers && is_in_place(a))
        amount.bytes = size_of(count_in(a, ARG_IN_COUNTS, shape->rank), handle_of(a, ARG_IN_TYPE));
    else if (gathers && role == ROLE_ALL)
        amount.has_zero = amount_of(a, in, peers).has_zero;
    return amount;
}

/* All members must come to the same kind, and a root's counts are known only to itself. */
static enum message_kind kind_of(const struct arguments *a) {
    bool uneven = has(a, ARG_COUNTS) || has(a, ARG_IN_COUNTS);
    switch (a->function->role) {
    case ROLE_FROM_ROOT: return uneven ? MESSAGE_SOME : MESSAGE_FROM_ROOT;
    case ROLE_TO_ROOT: return uneven ? MESSAGE_SOME : MESSAGE_TO_ROOT;
    case ROLE_SOME:
    case ROLE_NEIGHBOURS: return MESSAGE_SOME;
    default: return MESSAGE_ALL;
    }
}

static void describe_collective(struct operation *operation, const struct arguments *a,
                                const struct communicator *communicator) {
    struct half *out = &operation->out;
    out->number = atomic_fetch_add_explicit(communicator->collectives, 1, memory_order_relaxed);
    if (is_root(a, &communicator->shape)) {
        out->peer = communicator->own_world_rank;
    } else if (has(a, ARG_ROOT)) {
        int root = int_of(a, ARG_ROOT);
        if (root < 0 || root >= communicator->shape.peers) return; /* MPI_PROC_NULL */
        out->peer = communicator_world_rank(communicator, root);
    }
    struct amount amount = measure(a, &communicator->shape);
    out->present = a->function->role != ROLE_BARRIER;
    out->kind = amount.has_zero ? MESSAGE_SOME : kind_of(a);
    operation->bytes = amount.bytes;
}

/* ---- Point to point. ---- */

static bool is_peer(const struct communicator *communicator, int rank) {
    return rank >= 0 && rank < communicator->shape.peers;
}

static void describe_send(struct operation *operation, const struct arguments *a,
                          const struct communicator *communicator) {
    int destination = int_of(a, ARG_DESTINATION);
    if (!is_peer(communicator, destination)) return; /* MPI_PROC_NULL */
    operation->out =
        (struct half){true, MESSAGE_SEND, communicator_world_rank(communicator, destination),
                      (uint32_t)int_of(a, ARG_TAG)};
    operation->bytes = size_of(count_of(a, ARG_COUNT), handle_of(a, ARG_TYPE));
}

static void describe_receive(struct operation *operation, const struct arguments *a,
                             struct communicator *communicator) {
    int source = int_of(a, ARG_SOURCE), tag = int_of(a, ARG_IN_TAG);
    bool any_source = source == a->abi->any_source;
    if (!any_source && !is_peer(communicator, source)) return; /* MPI_PROC_NULL */
    operation->in = (struct half){
        true, a->function->role == ROLE_PROBE ? MESSAGE_PROBE : MESSAGE_RECEIVE,
        any_source ? 0 : communicator_world_rank(communicator, source), (uint32_t)tag};
    operation->any_tag = tag == a->abi->any_tag;
    if (any_source) operation->sources = communicator_hold(communicator);
}

void operation_describe(struct operation *operation, const struct arguments *a) {
    struct communicator *communicator =
        has(a, ARG_COMMUNICATOR) ? communicator_find(handle_of(a, ARG_COMMUNICATOR)) : NULL;
    if (has(a, ARG_CHILD))
        communicator_derive(handle_of(a, ARG_COMMUNICATOR), mpi_abi_load(pointer_of(a, ARG_CHILD)));
    if (!communicator) return;
    operation->communicator = communicator->id;
    if (a->function->role >= ROLE_BARRIER) describe_collective(operation, a, communicator);
    if (has(a, ARG_DESTINATION)) describe_send(operation, a, communicator);
    if (has(a, ARG_SOURCE)) describe_receive(operation, a, communicator);
}

/* ---- From the post to the record. ---- */

void operation_post(struct operation *operation, const struct call *call) {
    /* Goes up whenever a post is recorded and the last was not, or the other way round. */
    static _Atomic uint32_t stretches;
    uint32_t stretch = RELAXED_LOAD(stretches);
    while (stretch % 2 == call->recorded)
        if (atomic_compare_exchange_weak(&stretches, &stretch, stretch + 1)) stretch++;
    operation->gap = call->recorded ? 0 : stretch;
    operation->thread = thread_id(call->thread);
    operation->posted_ticks = call->enter_ticks;
}

bool operation_resolve(struct operation *operation, const struct mpi_abi *abi, const void *status) {
    if (!operation_has_wildcard(operation)) return true;
    int source = ((const int *)status)[abi->source_index];
    int tag = ((const int *)status)[abi->source_index + 1];
    if (tag < 0 || (operation->sources && !is_peer(operation->sources, source))) return false;
    if (operation->sources)
        operation->in.peer = communicator_world_rank(operation->sources, source);
    operation->in.number = (uint32_t)tag;
    return true;
}

static void record_half(const struct operation *operation, const struct half *half, uint64_t bytes,
                        const struct call *done) {
    if (operation->gap && (half->kind > MESSAGE_RECEIVE || window_is_over())) return;
    bool has_end = done && done->recorded;
    struct thread *thread = this_thread.state;
    uint32_t done_thread = has_end ? thread_id(thread) : 0;
    struct ring_slot *slot = thread_reserve(thread);
    slot->kind = RECORD_MESSAGE;
    slot->message = (struct ring_message){{.kind = half->kind,
                                           .communicator = operation->communicator,
                                           .peer = half->peer,
                                           .number = half->number,
                                           .bytes = bytes,
                                           .thread = operation->thread,
                                           .done_thread = done_thread,
                                           .posted_ns = operation->posted_ticks,
                                           .done_ns = has_end ? done->enter_ticks : 0},
                                          operation->gap};
    thread_commit(thread);
}

void operation_record(const struct operation *operation, const struct call *done) {
    if (operation->out.present) record_half(operation, &operation->out, operation->bytes, done);
    if (operation->in.present) record_half(operation, &operation->in, 0, done);
}
