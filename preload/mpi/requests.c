#include "preload/mpi/requests.h"

#include <stdlib.h>

enum {
    BUCKET_BITS = 13,
    /* A program can drop the handles of its sends at no cost in MPI's memory. */
    MAX_SHAREABLE = 1 << 15,
    MAX_REQUESTS = 1 << 20,
    SEARCHED = 16, /* of the requests with one handle */
};

/* Oldest first. */
struct bucket {
    struct request *first, *last;
};

static struct {
    struct lock lock;
    uint32_t count, shareable; /* in the buckets */
    struct request *unused;
    struct bucket buckets[1 << BUCKET_BITS];
} table;

static struct bucket *bucket_of(mpi_handle handle) {
    return &table.buckets[(uint64_t)handle * 0x9e3779b97f4a7c15U >> (64 - BUCKET_BITS)];
}

/* A receive has a status to keep, and so a handle of its own. */
static bool is_shareable(const struct request *request) {
    return !request->persistent && !request->operation.in.present;
}

/* These three take the request's predecessor, or NULL for the start of the bucket. */
static struct request **link_after(struct bucket *bucket, struct request *previous) {
    return previous ? &previous->next : &bucket->first;
}

static void insert(struct bucket *bucket, struct request *previous, struct request *request) {
    struct request **link = link_after(bucket, previous);
    if (!(request->next = *link)) bucket->last = request;
    *link = request;
    table.count++;
    table.shareable += is_shareable(request);
}

static struct request *extract(struct bucket *bucket, struct request *previous) {
    struct request **link = link_after(bucket, previous), *request = *link;
    if (!(*link = request->next)) bucket->last = previous;
    table.count--;
    table.shareable -= is_shareable(request);
    return request;
}

static void recycle(struct request *request) {
    operation_clear(&request->operation);
    request->next = table.unused;
    table.unused = request;
}

void request_abandon(struct request *request) {
    struct operation *operation = &request->operation;
    if (!request->active) return;
    request->active = false;
    /* A receive that is cancelled has as a rule no message. The libraries cancel no send. */
    if (operation->in.present && !operation->cancelled && operation_has_wildcard(operation))
        tracer_count_loss();
    if (operation->cancelled || operation_has_wildcard(operation)) operation->in.present = false;
    operation_record(operation, NULL);
}

static void evict(struct bucket *bucket, struct request *previous) {
    struct request *request = extract(bucket, previous);
    request_abandon(request);
    recycle(request);
}

static void evict_sends(bool persistent_too) {
    for (size_t i = 0; table.count && i < LENGTH(table.buckets); i++) {
        struct bucket *bucket = &table.buckets[i];
        for (struct request *previous = NULL, *request; (request = *link_after(bucket, previous));)
            if (is_shareable(request) || (persistent_too && !request->operation.in.present))
                evict(bucket, previous);
            else
                previous = request;
    }
}

void requests_abandon_sends(void) {
    lock_acquire(&table.lock);
    evict_sends(true);
    lock_release(&table.lock);
}

/* The oldest request with this handle, or NULL. */
static struct request *find(struct bucket *bucket, mpi_handle handle, struct request **previous) {
    struct request *request = bucket->first;
    for (*previous = NULL; request && request->handle != handle; request = request->next)
        *previous = request;
    return request;
}

void requests_add(struct request *request) {
    struct bucket *bucket = bucket_of(request->handle);
    struct request *previous, *earlier;
    lock_acquire(&table.lock);
    /* Those that cannot share it were completed by a call that was not traced. */
    while ((earlier = find(bucket, request->handle, &previous)) &&
           !(is_shareable(earlier) && is_shareable(request)))
        evict(bucket, previous);
    if (table.shareable >= MAX_SHAREABLE) evict_sends(false);
    struct request *copy = table.unused;
    if (copy)
        table.unused = copy->next;
    else if (table.count < MAX_REQUESTS)
        copy = malloc(sizeof *copy);
    if (copy) {
        *copy = *request;
        insert(bucket, bucket->last, copy);
    } else {
        tracer_count_loss();
        operation_clear(&request->operation);
    }
    lock_release(&table.lock);
}

/* Of several with the handle: the one that was made in this variable, else the oldest of this
 * thread, else the oldest. They are all complete, so a wrong choice only moves a message's end. */
static struct request *take(mpi_handle handle, const void *variable) {
    struct bucket *bucket = bucket_of(handle);
    struct request *previous, *request = find(bucket, handle, &previous);
    if (!request) return NULL;
    struct request *before_best = previous;
    bool has_own = false;
    for (int i = 0; request && i < SEARCHED; i++, previous = request, request = request->next) {
        if (request->handle != handle) continue;
        if (request->variable == variable) return extract(bucket, previous);
        if (has_own || request->operation.thread != this_thread.state->id) continue;
        has_own = true;
        before_best = previous;
    }
    return extract(bucket, before_best);
}

void requests_take(const struct mpi_abi *abi, const void *handles, int count,
                   struct request **taken) {
    size_t size = abi->pointers ? sizeof(void *) : sizeof(int);
    lock_acquire(&table.lock);
    for (int i = 0; i < count; i++)
        taken[i] = take(mpi_abi_handle_in(abi, handles, i), (const char *)handles + i * size);
    lock_release(&table.lock);
}

void requests_give_back(struct request **taken, int count) {
    lock_acquire(&table.lock);
    for (int i = count - 1; i >= 0; i--) {
        struct request *request = taken[i];
        if (request && (request->active || request->persistent))
            insert(bucket_of(request->handle), NULL, request);
        else if (request)
            recycle(request);
    }
    lock_release(&table.lock);
}

void requests_cancel(mpi_handle handle) {
    lock_acquire(&table.lock);
    struct request *previous, *request = find(bucket_of(handle), handle, &previous);
    if (request) request->operation.cancelled = true;
    lock_release(&table.lock);
}
