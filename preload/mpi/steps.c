#include "preload/mpi/steps.h"

#include "format/hash.h"
#include "preload/core/collector.h"
#include "preload/mpi/polls.h"

static bool takes_requests(const struct arguments *a) {
    return has(a, ARG_REQUESTS) && a->function->role != ROLE_CANCEL;
}

static bool ignores_wildcard(const struct arguments *a) {
    return has(a, ARG_SOURCE) && has(a, ARG_STATUS) &&
           *word_at(a, ARG_STATUS) == a->abi->status_ignore &&
           (int_of(a, ARG_SOURCE) == a->abi->any_source ||
            int_of(a, ARG_IN_TAG) == a->abi->any_tag);
}

bool steps_before(struct mpi_call *c) {
    const struct arguments *a = &c->arguments;
    enum mpi_role role = a->function->role;
    enum op op = role == ROLE_BARRIER ? OP_MPI_BARRIER : OP_MPI;
    if (!call_begin(&c->call, op)) return false;
    if (a->function->polls)
        polls_before(&c->call);
    else
        polls_interrupt();
    if (takes_requests(a)) batch_take(&c->batch, a);
    if (ignores_wildcard(a)) *word_at(a, ARG_STATUS) = (word)&c->status;
    if (a->function->polls) {
        call_forward(&c->call);
        return true;
    }

    bool ends = role == ROLE_FINALIZE || role == ROLE_ABORT;
    if (role == ROLE_CANCEL && pointer_of(a, ARG_REQUESTS))
        requests_cancel(mpi_abi_load(pointer_of(a, ARG_REQUESTS)));
    if (ends) requests_abandon_sends();
    call_locate(&c->call, &a->function->function, op);
    call_forward_blocking(&c->call);
    /* mpirun may kill this process from now on, before any exit handler runs. */
    if (ends) collector_flush(END_NOT_YET);
    return true;
}

static void record_call(struct mpi_call *c, int error, uint64_t value, bool found) {
    struct mpi_function *function = c->arguments.function;
    if (function->polls) {
        call_count(&c->call, &function->function, error);
        polls_after(&c->call, &function->function, found);
    } else {
        call_record(&c->call, 0, error, value);
    }
}

/* One with nothing to write is stored too, or the wait for it could take another's place. */
static void after_new_request(struct mpi_call *c) {
    const struct arguments *a = &c->arguments;
    struct request request;
    request.operation = (struct operation){0};
    request.variable = pointer_of(a, ARG_NEW_REQUEST);
    request.handle = mpi_abi_handle_in(a->abi, request.variable, 0);
    request.persistent = a->function->role == ROLE_PERSISTENT;
    request.active = !request.persistent;
    operation_describe(&request.operation, a);
    operation_post(&request.operation, &c->call);
    record_call(c, 0, request.active ? request.operation.bytes : 0, false);
    if (request.active || !operation_is_empty(&request.operation)) requests_add(&request);
}

/* A matched probe takes its message, after which a probe of the same envelope finds a new one. */
static bool is_news(const struct operation *operation) {
    const struct half *in = &operation->in;
    uint64_t envelope = hash_word(hash_word(operation->communicator, in->number << 32), in->peer);
    if (in->kind == MESSAGE_PROBE) return polls_probe_is_new(envelope);
    polls_probe_is_new(0);
    return true;
}

static void after_whole_operation(struct mpi_call *c) {
    const struct arguments *a = &c->arguments;
    struct operation operation = {0};
    if (!has(a, ARG_FLAG) || *(int *)pointer_of(a, ARG_FLAG)) operation_describe(&operation, a);
    if (operation.in.present && !operation_resolve(&operation, a->abi, pointer_of(a, ARG_STATUS))) {
        operation.in.present = false;
        tracer_count_loss();
    }
    if (a->function->polls && operation.in.present) operation.in.present = is_news(&operation);
    bool is_barrier = a->function->role == ROLE_BARRIER;
    if (is_barrier) c->call.site.communicator = operation.communicator;
    record_call(c, 0, is_barrier ? operation.out.number : operation.bytes, operation.in.present);
    if (!operation_is_empty(&operation)) {
        operation_post(&operation, &c->call);
        operation_record(&operation, &c->call);
    }
    operation_clear(&operation);
}

void steps_after(struct mpi_call *c, int error) {
    const struct arguments *a = &c->arguments;
    call_returned(&c->call);
    if (takes_requests(a)) {
        uint64_t bytes = batch_settle(&c->batch, a, &c->call, error);
        record_call(c, error, bytes, c->batch.completed);
        batch_finish(&c->batch, &c->call);
    } else if (error) {
        /* Such a receive has taken its message, so later ones would be out of step. */
        if (has(a, ARG_SOURCE) && mpi_abi_is_truncation(error)) tracer_count_loss();
        record_call(c, error, 0, false);
    } else if (has(a, ARG_NEW_REQUEST)) {
        after_new_request(c);
    } else {
        after_whole_operation(c);
    }
    call_end(&c->call);
}
