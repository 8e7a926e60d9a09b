/* A communicator is its members and an ordinal. All members make the collective calls on a parent
 * in the same order, whatever their threads do, so the ordinal is made from the parent's and from
 * the number of children that it had before.
 *
 * Communicators with equal members and ordinals share one count of barriers. That is still right
 * unless two threads use them at once, so ordinals can wrap, and one with an unknown parent can be
 * 0.
 *
 * The state is an attribute of the communicator. MPI then reports every duplicate and every
 * release, whichever function or binding made it, and a reused handle starts afresh. */
#include "preload/mpi/communicators.h"

#include "format/hash.h"
#include "preload/base/definitions.h"
#include "preload/base/intern.h"

#include <stdlib.h>

/* Bounds the definitions of a program that makes a communicator in each iteration. */
enum { ORDINALS = 1021, GENERATION_FACTOR = 37 };

/* Stands for all communicators with these members and this ordinal. */
struct identity {
    struct interned entry;
    uint32_t id;
    _Atomic uint64_t barriers;
    uint8_t key[]; /* the ordinal, then the lists of members */
};

/* MPI allows one collective call on a communicator at a time, so this needs no lock. */
struct state {
    uint32_t ordinal, children;
    bool described;
    struct identity *identity;
};

static struct intern_table identities;
static int attribute_key;
static bool has_key;

static uint32_t next_ordinal(struct state *parent) {
    parent->children = (parent->children + 1) % ORDINALS;
    return (parent->ordinal * GENERATION_FACTOR + parent->children) % ORDINALS;
}

/* The two callbacks must report success, or the program's own call would fail. */
static int on_duplicate(mpi_handle comm, int key, void *extra, void *value, void **copy,
                        int *keep) {
    (void)comm, (void)key, (void)extra;
    uint32_t ordinal = next_ordinal(value);
    struct state *state = calloc(1, sizeof *state);
    if (state) state->ordinal = ordinal;
    *copy = state;
    *keep = state != NULL;
    return 0;
}

static int on_release(mpi_handle comm, int key, void *value, void *extra) {
    (void)comm, (void)key, (void)extra;
    free(value);
    return 0;
}

static struct state *state_of(mpi_handle comm) {
    if (!has_key) return NULL;
    struct state *state = mpi_abi_attribute(comm, attribute_key);
    if (state) return state;
    state = calloc(1, sizeof *state);
    if (state && mpi_abi_set_attribute(comm, attribute_key, state) == 0) return state;
    free(state);
    return NULL;
}

void communicators_start(void) {
    has_key = mpi_abi_create_key(on_duplicate, on_release, &attribute_key) == 0;
    state_of(mpi_abi_world());
}

void communicator_derive(mpi_handle parent, mpi_handle child) {
    struct state *from = state_of(parent);
    uint32_t ordinal = from ? next_ordinal(from) : 0;
    struct state *state = mpi_abi_is_null(child) ? NULL : state_of(child);
    if (state) state->ordinal = ordinal;
}

static int by_value(const void *a, const void *b) {
    return *(const int *)a - *(const int *)b;
}

/* Writes (first, count, stride) triples in rising order, as many as fit TRACE_MAX_LIST. All members
 * cut a longer list at the same place, so they still agree. */
static bool pack_members(mpi_handle comm, bool remote, uint8_t *space, struct list *list) {
    int *ranks, count;
    if (mpi_abi_members(comm, remote, &ranks, &count) != 0) return false;
    if (count) qsort(ranks, count, sizeof *ranks, by_value);
    uint8_t *out = space;
    for (int first = 0, end; first < count && out - space <= TRACE_MAX_LIST - 3 * VARINT_MAX_SIZE;
         first = end) {
        int stride = first + 1 < count ? ranks[first + 1] - ranks[first] : 1;
        for (end = first + 1; end < count && ranks[end] - ranks[end - 1] == stride;) end++;
        out = varint_put(varint_put(varint_put(out, ranks[first]), end - first), stride);
    }
    free(ranks);
    *list = (struct list){space, out - space};
    return true;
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

/* Asking for the members takes long in a large job, so it waits for the first barrier. */
static struct identity *describe(mpi_handle comm, uint32_t ordinal) {
    uint8_t *bytes = malloc(sizeof ordinal + 2 * (size_t)TRACE_MAX_LIST);
    if (!bytes) return NULL;
    memcpy(bytes, &ordinal, sizeof ordinal);
    struct record record = {.kind = RECORD_COMMUNICATOR, .communicator.ordinal = ordinal};
    struct list *own = &record.communicator.members, *remote = &record.communicator.remote_members;
    struct identity *identity = NULL;
    if (pack_members(comm, false, bytes + sizeof ordinal, own) &&
        pack_members(comm, true, bytes + sizeof ordinal + own->size, remote)) {
        size_t size = sizeof ordinal + own->size + remote->size;
        struct intern_key key = {bytes, size, offsetof(struct identity, key),
                                 (uint32_t)hash_bytes(own->size, bytes, size)};
        identity = identity_for(&key, record, comm);
    }
    free(bytes);
    return identity;
}

uint32_t communicator_count_barrier(mpi_handle comm, uint64_t *earlier) {
    struct state *state = state_of(comm);
    if (!state) return 0;
    if (!state->described) state->identity = describe(comm, state->ordinal);
    state->described = true;
    if (!state->identity) return 0;
    *earlier = atomic_fetch_add_explicit(&state->identity->barriers, 1, memory_order_relaxed);
    return state->identity->id;
}
