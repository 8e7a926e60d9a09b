#include "preload/mpi/intercept.h"

#include "format/hash.h"
#include "preload/base/backend.h"
#include "preload/core/call.h"
#include "preload/core/collector.h"
#include "preload/core/process.h"
#include "preload/mpi/communicators.h"
#include "timers/symbols.h"

#include <dlfcn.h>
#include <stdlib.h>

enum {
    LARGE_JOB = 256,   /* ranks */
    ERROR_NO_MPI = 16, /* MPI_ERR_OTHER in Open MPI, MPI_ERR_INTERN in MPICH */
};

enum phase { PHASE_BEFORE, PHASE_STARTING, PHASE_RUNNING, PHASE_OVER };

/* join_job() stores PHASE_RUNNING last, which publishes its set-up to intercept_mpi(). */
static _Atomic enum phase phase;

/* Of intercept_mpi(), in the traced MPI call that this thread is in. One binding calls another, and
 * a library calls itself: only the outermost call counts. */
static THREAD_LOCAL struct caller outer;

static void advise_large_job(int rank, int size) {
    if (rank != 0 || size < LARGE_JOB || getenv("CLPROF_MAX_SIZE") || tracer.settings.rank_ranges)
        return;
    tracer_warn("each of %d ranks writes a timeline; to spare a shared file system, set "
                "CLPROF_MAX_SIZE=0 for totals only, CLPROF_RANKS for some ranks, or CLPROF_OUTPUT "
                "to node-local storage",
                size);
}

/* Makes this process a rank, if a known MPI is running in it. */
static void join_job(void) {
    PRESERVE_ERRNO;
    enum phase before = PHASE_BEFORE;
    if (phase == PHASE_BEFORE && mpi_abi_running() &&
        atomic_compare_exchange_strong(&phase, &before, PHASE_STARTING)) {
        int rank = mpi_abi_rank(mpi_abi_world()), size = mpi_abi_size(mpi_abi_world());
        process_set_rank(rank, size, mpi_abi_library());
        advise_large_job(rank, size);
        if (!tracer.off) communicators_start();
        phase = PHASE_RUNNING;
    }
}

/* A tool that stands before us takes a public name and calls the profiling one, which is then our
 * only view of the call: Fortran's profiling names lead to C's. Otherwise a call by that name is
 * meant to be hidden. */
static bool is_shadowed(const struct mpi_symbol *symbol) {
    Dl_info first, own;
    if (!dladdr((void *)is_shadowed, &own)) return false;
    for (const char *name = symbol->public_names; *name; name += strlen(name) + 1)
        if (dladdr(symbols_find(name), &first) && first.dli_fbase != own.dli_fbase) return true;
    return false;
}

static bool resolve(struct mpi_symbol *symbol, bool nested) {
    PRESERVE_ERRNO;
    void *next = symbols_find_next(symbol->name);
    if (next) {
        symbol->only_forwards = symbol->binding == BINDING_PROFILING && !is_shadowed(symbol);
        if (!nested && !symbol->only_forwards) join_job(); /* in case MPI was started unseen */
        symbol->next = next;
    } else {
        tracer_warn("%s was called, but no loaded library defines it", symbol->name);
    }
    return next;
}

/* NOLINTBEGIN(performance-no-int-to-ptr): words carry pointers */
static word forward(const struct mpi_symbol *symbol, const word *w) {
    word (*next)(word, word, word, word, word, word, word, word, word, word, word, word, word) =
        atomic_load_explicit(&symbol->next, memory_order_relaxed);
    return next(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11], w[12]);
}

static int error_of(const struct mpi_symbol *symbol, const word *arguments, word result) {
    return symbol->binding == BINDING_FORTRAN ? *(int *)arguments[symbol->arguments - 1]
                                              : (int)result;
}

static mpi_handle communicator_in(const struct mpi_symbol *symbol, const word *arguments) {
    if (symbol->binding != BINDING_FORTRAN) return arguments[0];
    return mpi_abi_from_fortran(*(int *)arguments[0]); /* mpi_f08's handle type is one integer */
}

static mpi_handle communicator_out(const struct mpi_symbol *symbol, const word *arguments) {
    if (symbol->binding != BINDING_FORTRAN)
        return mpi_abi_load((void *)arguments[symbol->arguments - 1]);
    return mpi_abi_from_fortran(*(int *)arguments[symbol->arguments - 2]);
}
/* NOLINTEND(performance-no-int-to-ptr) */

/* Nothing is started before the rank is known, so a rank that CLPROF_RANKS leaves out gets neither
 * a file nor a thread. */
static word start_mpi(struct mpi_symbol *symbol, const word *arguments, struct call *call) {
    process_prepare();
    uint64_t enter_ticks = clock_ticks();
    this_thread.starts = OWNER_MPI;
    word result = forward(symbol, arguments);
    this_thread.starts = this_thread.owner;
    join_job();
    if (phase == PHASE_BEFORE) {
        symbol->only_forwards = true;
        if (symbols_find("PMPI_Initialized"))
            tracer_warn("MPI calls are not traced: the library is neither Open MPI nor like MPICH");
    }
    if (phase != PHASE_RUNNING || !call_begin(call, OP_MPI)) return result;
    call_locate(call, &symbol->function, OP_MPI);
    call_forward(call);
    call_returned(call);
    call->enter_ticks = enter_ticks;
    call_record(call, 0, 0, 0);
    call_end(call);
    return result;
}

static word trace_call(struct mpi_symbol *symbol, word *arguments, struct call *call) {
    enum op op = symbol->role == ROLE_BARRIER ? OP_MPI_BARRIER : OP_MPI;
    if (!call_begin(call, op)) return forward(symbol, arguments);
    /* In mpi_f08 the error argument may be absent, but the outcome must be known here. */
    int own_error = 0;
    word *error_at = &arguments[MAX(symbol->arguments, 1) - 1];
    if (symbol->binding == BINDING_FORTRAN && !*error_at) *error_at = (word)&own_error;
    call_locate(call, &symbol->function, op);
    call_forward_blocking(call);
    /* mpirun may kill this process from now on, before any exit handler runs. */
    if (symbol->role == ROLE_ABORT || symbol->role == ROLE_FINALIZE) collector_flush(END_NOT_YET);
    word result = forward(symbol, arguments);
    call_returned(call);

    int error = error_of(symbol, arguments, result);
    uint64_t earlier = 0;
    if (!error && symbol->role == ROLE_BARRIER)
        call->site.communicator =
            communicator_count_barrier(communicator_in(symbol, arguments), &earlier);
    if (!error && symbol->role == ROLE_DERIVE)
        communicator_derive(communicator_in(symbol, arguments),
                            communicator_out(symbol, arguments));
    if (!error && symbol->role == ROLE_FINALIZE) phase = PHASE_OVER;
    call_record(call, 0, error, earlier);
    call_end(call);
    return result;
}

/* An error handler that throws or jumps out of a call leaves `outer` behind, so only the stack can
 * tell. A call from the same place as a nested one, and as far below `outer`, needs no look. */
static bool is_nested(struct mpi_symbol *symbol, const struct caller *caller) {
    if (!outer.frame) return false;
    intptr_t distance = (intptr_t)outer.frame - (intptr_t)caller->frame;
    uint64_t place = hash_word(hash_word(0, (uintptr_t)caller->address), (uint64_t)distance);
    if (place == RELAXED_LOAD(symbol->nested_place)) return true;
    if (distance > 0 && !stack_lacks(outer.address, caller)) {
        RELAXED_STORE(symbol->nested_place, place);
        return true;
    }
    outer.frame = NULL;
    tracer_count_loss(); /* the call that never returned */
    return false;
}

__attribute__((noinline)) word intercept_mpi(struct mpi_symbol *symbol, word arguments[MAX_WORDS],
                                             struct caller caller) {
    if (symbol->only_forwards && symbol->next) return forward(symbol, arguments);
    bool nested = is_nested(symbol, &caller);
    if (!symbol->next && !resolve(symbol, nested)) return ERROR_NO_MPI;
    bool starts = symbol->role == ROLE_INIT;
    if (nested || symbol->only_forwards || phase != (starts ? PHASE_BEFORE : PHASE_RUNNING))
        return forward(symbol, arguments);

    struct call call;
    call.caller = caller;
    outer = CALLER;
    word result =
        starts ? start_mpi(symbol, arguments, &call) : trace_call(symbol, arguments, &call);
    outer.frame = NULL;
    return result;
}

/* A forked child is no rank. */
static void after_fork(void) {
    if (phase != PHASE_BEFORE) phase = PHASE_OVER;
}

BACKEND(.after_fork = after_fork);
