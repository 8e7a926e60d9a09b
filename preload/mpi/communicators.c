/* A communicator is its members and an ordinal. All members make the collective calls on a parent
 * in the same order, whatever their threads do, so the ordinal is made from the parent's and from
 * the number of children that it had before.
 *
 * Communicators with equal members and ordinals count as one. That is still right
 * unless they are in use at once, so ordinals can wrap, and one with an unknown parent can be
 * 0.
 *
 * The state is an attribute of the communicator. MPI then reports every duplicate and every
 * release, whichever function or binding made it, and a reused handle starts afresh. */
#include "preload/mpi/communicators.h"

#include "format/hash.h"
#include "preload/base/definitions.h"
#include "preload/base/intern.h"
#include "preload/base/tracer.h"

#include <stdlib.h>

/* Bounds the definitions of a program that makes a communicator in each iteration. */
enum { ORDINALS = 1021, GENERATION_FACTOR = 37 };

/* Stands for all communicators with these members and this ordinal. */
struct identity {
    struct interned entry;
    uint32_t id;
    _Atomic uint64_t collectives;
    uint8_t key[]; /* the ordinal, then the lists of members */
};

/* Asking for an attribute can take a lock for which MPI's waiting threads compete. The first
 * communicator to want a shortcut has it until it is freed. */
enum { SHORTCUTS = 256 };
static struct shortcut {
    _Atomic mpi_handle handle; /* stored last and cleared first, which publishes the other */
    struct communicator *_Atomic communicator;
} shortcuts[SHORTCUTS];

/* Held to make and describe a state. MPI is called meanwhile, and another thread can come here from
 * a callback in which it holds MPI's own lock, so the wait for this one is bounded. */
static struct lock describing;
#define DESCRIBING_TIMEOUT_NS MILLISECONDS(10000)

static struct intern_table identities;
static int attribute_key;
static bool has_key;

/* MPI allows one collective call on a communicator at a time, so this needs no lock. */
static uint32_t next_ordinal(struct communicator *parent) {
    parent->children = (parent->children + 1) % ORDINALS;
    return (parent->ordinal * GENERATION_FACTOR + parent->children) % ORDINALS;
}

static struct communicator *new_state(uint32_t ordinal) {
    struct communicator *state = malloc(sizeof *state);
    if (state) *state = (struct communicator){.ordinal = ordinal, .references = 1};
    return state;
}

void communicator_release(struct communicator *communicator) {
    if (--communicator->references) return;
    free(communicator->world_ranks);
    free(communicator);
}

/* The two callbacks must report success, or the program's own call would fail. */
static int on_duplicate(mpi_handle comm, int key, void *extra, void *value, void **copy,
                        int *keep) {
    (void)comm, (void)key, (void)extra;
    struct communicator *state = new_state(next_ordinal(value));
    *copy = state;
    *keep = state != NULL;
    return 0;
}

static int on_release(mpi_handle comm, int key, void *value, void *extra) {
    (void)comm, (void)key, (void)extra;
    struct communicator *state = value;
    if (state->shortcut) {
        state->shortcut->handle = 0;
        state->shortcut->communicator = NULL;
    }
    communicator_release(state);
    return 0;
}

static struct communicator *state_of(mpi_handle comm) {
    if (!has_key) return NULL;
    struct communicator *state = mpi_abi_attribute(comm, attribute_key);
    if (state) return state;
    state = new_state(0);
    if (state && mpi_abi_set_attribute(comm, attribute_key, state) == 0) return state;
    free(state);
    return NULL;
}

void communicators_start(void) {
    has_key = mpi_abi_create_key(on_duplicate, on_release, &attribute_key) == 0;
    state_of(mpi_abi_world());
}

void communicator_derive(mpi_handle parent, mpi_handle child) {
    struct communicator *from = has_key ? mpi_abi_attribute(parent, attribute_key) : NULL;
    uint32_t ordinal = from ? next_ordinal(from) : 0;
    struct communicator *state = mpi_abi_is_null(child) ? NULL : state_of(child);
    if (state) state->ordinal = ordinal;
}

static int by_value(const void *a, const void *b) {
    return *(const int *)a - *(const int *)b;
}

/* Writes (first, count, stride) triples in rising order, as many as fit TRACE_MAX_LIST. All members
 * cut a longer list at the same place, so they still agree. */
static struct list pack_members(int *ranks, int count, uint8_t *space) {
    if (!ranks) return (struct list){space, 0};
    qsort(ranks, count, sizeof *ranks, by_value);
    uint8_t *out = space;
    for (int first = 0, end; first < count && out - space <= TRACE_MAX_LIST - 3 * VARINT_MAX_SIZE;
         first = end) {
        int stride = first + 1 < count ? ranks[first + 1] - ranks[first] : 1;
        for (end = first + 1; end < count && ranks[end] - ranks[end - 1] == stride;) end++;
        out = varint_put(varint_put(varint_put(out, ranks[first]), end - first), stride);
    }
    return (struct list){space, out - space};
}

static struct identity *identity_for(const struct intern_key *key, struct record record,
                                     mpi_handle comm) {
    struct identity *identity = intern_find(&identities, key);
    if (identity) return identity;
    char name[MPI_ABI_NAME_SIZE];
    mpi_abi_name(comm, name);
    record.communicator.name = string_of(name);
    return intern_add(&identities, key, &(struct identity){.id = define(&record)});
}

/* Takes the ranks of the peers from `ranks`, before that is sorted. */
static bool note_peers(struct communicator *state, const int *ranks, int count) {
    int same = 0;
    while (same < count && ranks[same] == same) same++;
    state->shape.peers = count;
    if (same == count) return true;
    state->world_ranks = malloc(count * sizeof *ranks);
    if (state->world_ranks) memcpy(state->world_ranks, ranks, count * sizeof *ranks);
    return state->world_ranks;
}

/* Asking for the members takes long in a large job, so it waits for the first use. */
static void describe(struct communicator *state, mpi_handle comm) {
    uint32_t ordinal = state->ordinal;
    uint8_t *bytes = malloc(sizeof ordinal + 2 * (size_t)TRACE_MAX_LIST);
    int *own = NULL, *remote = NULL, own_count, remote_count;
    if (bytes && mpi_abi_shape(comm, &state->shape) == 0 &&
        mpi_abi_members(comm, false, &own, &own_count) == 0 &&
        mpi_abi_members(comm, true, &remote, &remote_count) == 0 &&
        note_peers(state, remote ? remote : own, remote ? remote_count : own_count)) {
        state->own_world_rank = (uint32_t)own[state->shape.rank];
        memcpy(bytes, &ordinal, sizeof ordinal);
        struct list members = pack_members(own, own_count, bytes + sizeof ordinal);
        size_t size = sizeof ordinal + members.size;
        struct list remote_members = pack_members(remote, remote_count, bytes + size);
        size += remote_members.size;
        struct intern_key key = {bytes, size, offsetof(struct identity, key),
                                 (uint32_t)hash_bytes(members.size, bytes, size)};
        struct record record = {RECORD_COMMUNICATOR,
                                .communicator = {0, ordinal, members, remote_members}};
        struct identity *identity = identity_for(&key, record, comm);
        state->id = identity ? identity->id : 0;
        state->collectives = identity ? &identity->collectives : NULL;
    }
    free(own);
    free(remote);
    free(bytes);
    state->described = true; /* publishes the rest to communicator_find() */
}

static struct communicator *find_slowly(mpi_handle comm, struct shortcut *shortcut) {
    struct communicator *state = has_key ? mpi_abi_attribute(comm, attribute_key) : NULL;
    if (state && state->described) return state;
    if (!lock_acquire_within(&describing, DESCRIBING_TIMEOUT_NS)) return NULL;
    struct communicator *none = NULL;
    if ((state = state_of(comm)) && !state->described) {
        describe(state, comm);
        if (atomic_compare_exchange_strong(&shortcut->communicator, &none, state)) {
            state->shortcut = shortcut;
            shortcut->handle = comm;
        }
    }
    lock_release(&describing);
    return state;
}

struct communicator *communicator_find(mpi_handle comm) {
    struct shortcut *shortcut = &shortcuts[hash_word(0, comm) % SHORTCUTS];
    struct communicator *state =
        shortcut->handle == comm ? shortcut->communicator : find_slowly(comm, shortcut);
    if (!state) tracer_count_loss();
    return state && state->id ? state : NULL;
}
