#include "preload/mpi/intercept.h"

#include "preload/call.h"
#include "preload/definitions.h"
#include "preload/mpi/communicators.h"
#include "preload/mpi/mpi.h"
#include "preload/output/collector.h"
#include "timers/symbols.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    LARGE_JOB = 256,   /* ranks */
    ERROR_NO_MPI = 16, /* MPI_ERR_OTHER in Open MPI, MPI_ERR_INTERN in MPICH */
};

enum phase { PHASE_BEFORE, PHASE_STARTING, PHASE_RUNNING, PHASE_OVER };
static _Atomic enum phase phase;

/* The frame of the traced MPI call that this thread is in. One binding calls another, and a library
 * calls itself: only the outermost call counts. An address, unlike a flag, does not stay in force
 * when an error handler throws or jumps out of the call. */
static __thread uintptr_t outer_frame __attribute__((tls_model("initial-exec")));

void mpi_forget(void) {
    if (phase != PHASE_BEFORE) phase = PHASE_OVER;
}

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
    int saved_errno = errno;
    enum phase before = PHASE_BEFORE;
    if (phase == PHASE_BEFORE && mpi_abi_running() &&
        atomic_compare_exchange_strong(&phase, &before, PHASE_STARTING)) {
        int rank = mpi_abi_rank(mpi_abi_world()), size = mpi_abi_size(mpi_abi_world());
        tracer_set_rank(rank, size, mpi_abi_library());
        advise_large_job(rank, size);
        if (!tracer.off) communicators_start();
        phase = PHASE_RUNNING;
    }
    errno = saved_errno;
}

/* A tool that stands before us takes a public name and calls the profiling one, which is then our
 * only view of the call: Fortran's profiling names lead to C's. Otherwise a call by that name is
 * meant to be hidden. */
static bool is_shadowed(const struct entry *entry) {
    Dl_info first, own;
    if (!dladdr((void *)is_shadowed, &own)) return false;
    for (const char *name = entry->public_names; *name; name += strlen(name) + 1)
        if (dladdr(symbols_find(name), &first) && first.dli_fbase != own.dli_fbase) return true;
    return false;
}

static bool resolve(struct entry *entry, bool nested) {
    int saved_errno = errno;
    void *next = symbols_find_next(entry->symbol);
    if (next) {
        entry->passive = entry->binding == BINDING_PROFILING && !is_shadowed(entry);
        if (!nested && !entry->passive) join_job(); /* in case MPI was started unseen */
        entry->next = next;
    } else {
        tracer_warn("%s was called, but no loaded library defines it", entry->symbol);
    }
    errno = saved_errno;
    return next;
}

/* NOLINTBEGIN(performance-no-int-to-ptr): words carry pointers */
static word forward(const struct entry *entry, const word *w) {
    word (*next)(word, word, word, word, word, word, word, word, word, word, word, word, word) =
        atomic_load_explicit(&entry->next, memory_order_relaxed);
    return next(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11], w[12]);
}

static int error_of(const struct entry *entry, const word *arguments, word result) {
    return entry->binding == BINDING_FORTRAN ? *(int *)arguments[entry->arguments - 1]
                                             : (int)result;
}

static mpi_handle communicator_in(const struct entry *entry, const word *arguments) {
    if (entry->binding != BINDING_FORTRAN) return arguments[0];
    return mpi_abi_from_fortran(*(int *)arguments[0]); /* mpi_f08's handle type is one integer */
}

static mpi_handle communicator_out(const struct entry *entry, const word *arguments) {
    if (entry->binding != BINDING_FORTRAN)
        return mpi_abi_load((void *)arguments[entry->arguments - 1]);
    return mpi_abi_from_fortran(*(int *)arguments[entry->arguments - 2]);
}
/* NOLINTEND(performance-no-int-to-ptr) */

static void locate(struct call *call, struct entry *entry) {
    uint32_t id = entry->function_id;
    if (!id) entry->function_id = id = define_function(entry->function);
    call_locate(call, id, entry->role == ROLE_BARRIER ? OP_MPI_BARRIER : OP_MPI);
}

/* Nothing is started before the rank is known, so a rank that CLPROF_RANKS leaves out gets neither
 * a file nor a thread. */
static word start_mpi(struct entry *entry, const word *arguments, struct call *call) {
    int saved_errno = errno;
    tracer_prepare();
    errno = saved_errno;
    uint64_t enter_ticks = clock_ticks();
    word result = forward(entry, arguments);
    join_job();
    if (phase == PHASE_BEFORE) {
        entry->passive = true;
        if (symbols_find("PMPI_Initialized"))
            tracer_warn("MPI calls are not traced: the library is neither Open MPI nor like MPICH");
    }
    if (phase != PHASE_RUNNING || !call_begin(call)) return result;
    locate(call, entry);
    call_forward(call);
    call_returned(call);
    call->enter_ticks = enter_ticks;
    call_record(call, 0, 0, 0);
    call_end(call);
    return result;
}

static word trace_call(struct entry *entry, word *arguments, struct call *call) {
    if (!call_begin(call)) return forward(entry, arguments);
    /* In mpi_f08 the error argument may be absent, but the outcome must be known here. */
    int own_error = 0;
    word *error_at = &arguments[MAX(entry->arguments, 1) - 1];
    if (entry->binding == BINDING_FORTRAN && !*error_at) *error_at = (word)&own_error;
    locate(call, entry);
    call_forward_blocking(call);
    /* The job's starter may kill this process from now on, before any exit handler runs. */
    if (entry->role == ROLE_ABORT || entry->role == ROLE_FINALIZE) collector_flush(END_NOT_YET);
    word result = forward(entry, arguments);
    call_returned(call);

    int error = error_of(entry, arguments, result);
    uint64_t earlier = 0;
    if (!error && entry->role == ROLE_BARRIER)
        call->site.communicator =
            communicator_pass_barrier(communicator_in(entry, arguments), &earlier);
    if (!error && entry->role == ROLE_DERIVE)
        communicator_derive(communicator_in(entry, arguments), communicator_out(entry, arguments));
    if (!error && entry->role == ROLE_FINALIZE) phase = PHASE_OVER;
    call_record(call, 0, error, earlier);
    call_end(call);
    return result;
}

word intercept_mpi(struct entry *entry, word arguments[MAX_WORDS], struct caller caller) {
    uintptr_t frame = (uintptr_t)caller.frame;
    bool nested = frame < outer_frame;
    if (!entry->next && !resolve(entry, nested)) return ERROR_NO_MPI;
    bool starts = entry->role == ROLE_INIT;
    if (nested || entry->passive || phase != (starts ? PHASE_BEFORE : PHASE_RUNNING))
        return forward(entry, arguments);

    struct call call;
    call.caller = caller;
    outer_frame = frame;
    word result = starts ? start_mpi(entry, arguments, &call) : trace_call(entry, arguments, &call);
    outer_frame = 0;
    return result;
}
