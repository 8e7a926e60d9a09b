#include "preload/mpi/batch.h"

#include <stdlib.h>

static enum mpi_argument status_letter(const struct arguments *a) {
    return has(a, ARG_STATUSES) ? ARG_STATUSES : ARG_STATUS;
}

/* Any receive can be cancelled by another thread while this one waits. That alone is no reason
 * beside a persistent request, whose error Open MPI's Waitall can overlook when given statuses. */
static bool needs_statuses(const struct batch *batch) {
    bool has_receive = false, has_persistent = false;
    for (int i = 0; i < batch->count; i++) {
        const struct request *request = batch->taken[i];
        if (!request || !request->active) continue;
        const struct operation *operation = &request->operation;
        if (operation->cancelled || operation_has_wildcard(operation)) return true;
        has_receive |= operation->in.present;
        has_persistent |= request->persistent;
    }
    return has_receive && !has_persistent;
}

void batch_take(struct batch *batch, const struct arguments *a) {
    const void *handles = pointer_of(a, ARG_REQUESTS);
    int count = !handles ? 0 : has(a, ARG_REQUEST_COUNT) ? int_of(a, ARG_REQUEST_COUNT) : 1;
    struct mpi_status *statuses = batch->small_statuses;
    batch->count = 0;
    batch->taken = batch->small_taken;
    batch->completed = NULL;
    if (count > SMALL_BATCH) {
        if (!(batch->taken = malloc(count * (sizeof(void *) + sizeof *statuses)))) {
            tracer_count_loss();
            return;
        }
        statuses = (struct mpi_status *)(batch->taken + count);
    }
    requests_take(a->abi, handles, batch->count = count, batch->taken);
    enum mpi_argument letter = status_letter(a);
    if (has(a, letter) && *word_at(a, letter) == a->abi->status_ignore && needs_statuses(batch))
        *word_at(a, letter) = (word)statuses;
}

/* Adds the request to the list that ends at `*end`. */
static void complete(struct batch *batch, const struct arguments *a, int index, int status_index,
                     struct request ***end) {
    struct request *request = index >= 0 && index < batch->count ? batch->taken[index] : NULL;
    if (!request || !request->active) return;
    request->active = false;
    struct operation *operation = &request->operation;
    if (operation_is_empty(operation)) return;
    /* MPICH 4.0 does not fill the status of MPI_Isendrecv. */
    bool has_status = *word_at(a, status_letter(a)) != a->abi->status_ignore &&
                      !(operation->in.present && operation->out.present);
    const char *status =
        has_status ? (char *)pointer_of(a, status_letter(a)) + status_index * a->abi->status_size
                   : NULL;
    if (status && (operation->in.present || operation->cancelled) && mpi_abi_cancelled(status))
        return;
    if (status ? !operation_resolve(operation, a->abi, status)
               : operation_has_wildcard(operation)) {
        tracer_count_loss();
        return;
    }
    request->next = NULL;
    **end = request;
    *end = &request->next;
}

static void complete_all(struct batch *batch, const struct arguments *a) {
    struct request **end = &batch->completed;
    if (has(a, ARG_FLAG) && !*(int *)pointer_of(a, ARG_FLAG)) return;
    if (has(a, ARG_INDEX)) {
        complete(batch, a, *(int *)pointer_of(a, ARG_INDEX), 0, &end);
    } else if (has(a, ARG_INDICES)) {
        const int *indices = pointer_of(a, ARG_INDICES), *count = pointer_of(a, ARG_INDEX_COUNT);
        for (int i = 0; i < *count; i++) complete(batch, a, indices[i], i, &end);
    } else {
        for (int i = 0; i < batch->count; i++) complete(batch, a, i, i, &end);
    }
}

/* A request that has ended in a failed call may have had its partner, or not. */
static void forget_if_gone(struct request *request, mpi_handle now) {
    if (now == request->handle) return;
    if (request->active && !operation_is_empty(&request->operation)) tracer_count_loss();
    request->active = request->persistent = false;
}

static uint64_t start(struct request *request, const struct call *call) {
    if (request->active) tracer_count_loss(); /* its last end was not seen */
    request->active = true;
    request->operation.cancelled = false;
    operation_post(&request->operation, call);
    return request->operation.bytes;
}

uint64_t batch_settle(struct batch *batch, const struct arguments *a, const struct call *call,
                      int error) {
    enum mpi_role role = a->function->role;
    uint64_t bytes = 0;
    if (!error && (role == ROLE_WAIT || role == ROLE_TEST)) {
        if (batch->count > 0) complete_all(batch, a);
        return 0;
    }
    for (int i = 0; i < batch->count; i++) {
        struct request *request = batch->taken[i];
        if (!request) continue;
        if (error) {
            forget_if_gone(request, mpi_abi_handle_in(a->abi, pointer_of(a, ARG_REQUESTS), i));
        } else if (role == ROLE_START) {
            bytes += start(request, call);
        } else {
            request_abandon(request);
            request->persistent = false;
        }
    }
    return bytes;
}

void batch_finish(struct batch *batch, const struct call *call) {
    for (const struct request *request = batch->completed; request; request = request->next)
        operation_record(&request->operation, call);
    requests_give_back(batch->taken, batch->count);
    if (batch->taken != batch->small_taken) free(batch->taken);
}
