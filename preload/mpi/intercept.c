#include "preload/mpi/intercept.h"

#include "format/hash.h"
#include "preload/base/backend.h"
#include "preload/core/process.h"
#include "preload/mpi/narrow.h"
#include "preload/mpi/polls.h"
#include "preload/mpi/steps.h"
#include "timers/symbols.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    LARGE_JOB = 256,  /* ranks */
    ERROR_OTHER = 16, /* MPI_ERR_OTHER in Open MPI, MPI_ERR_INTERN in MPICH */
};

enum phase { PHASE_BEFORE, PHASE_STARTING, PHASE_RUNNING, PHASE_OVER };

/* join_job() stores PHASE_RUNNING last, which publishes its set-up to intercept_mpi(). */
static _Atomic enum phase phase;
static const struct mpi_abi *abi;

/* Of intercept_mpi(), in the traced MPI call that this thread is in. One binding calls another, and
 * a library calls itself: only the outermost call counts. */
static THREAD_LOCAL struct caller outer;

/* A Fortran routine calls the function of C, and is traced there, with its own caller. That spares
 * knowing how each binding passes handles, statuses, indices and special addresses. */
static THREAD_LOCAL struct {
    const struct mpi_function *function; /* until that has been called */
    const struct caller *caller;
} awaited;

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
        abi = mpi_abi_constants();
        if (!tracer.off) communicators_start();
        if (!tracer.off) polls_start();
        phase = PHASE_RUNNING;
    }
}

/* A tool that stands before us takes a public name and calls the profiling one, which is then our
 * only view of the call: Fortran's profiling names lead to C's. Otherwise a call by that name is
 * meant to be hidden. */
static bool is_shadowed(const struct mpi_symbol *symbol) {
    static const char endings[][8] = {"", "", "", "_", "__", "_f08_", "_f08ts_"};
    Dl_info first, own;
    if (!dladdr((void *)is_shadowed, &own)) return false;
    /* C's name, the same in upper case, and then the spellings in lower case. */
    for (size_t i = 0; i < (symbol->large ? 1 : LENGTH(endings)); i++) {
        char name[MPI_NAME_SIZE + sizeof *endings];
        snprintf(name, sizeof name, "%s%s", symbol->name + 1, endings[i]);
        for (char *at = name; i && *at; at++)
            if (*at != '_') *at = (char)(i == 1 ? *at & ~0x20 : *at | 0x20);
        if (dladdr(symbols_find(name), &first) && first.dli_fbase != own.dli_fbase) return true;
    }
    return false;
}

static bool resolve(struct mpi_symbol *symbol, bool nested) {
    PRESERVE_ERRNO;
    mpi_functions_prepare();
    void *next = symbols_find_next(symbol->name);
    if (!next && symbol->large && mpi_abi_constants()) {
        char name[MPI_NAME_SIZE];
        snprintf(name, sizeof name, "%.*s", (int)strlen(symbol->name) - 2, symbol->name);
        next = symbols_find_next(name);
        symbol->narrows = next != NULL;
    }
    if (next) {
        symbol->only_forwards = symbol->binding == BINDING_PROFILING && !is_shadowed(symbol);
        if (!nested && !symbol->only_forwards) join_job(); /* in case MPI was started unseen */
        symbol->next = next;
    } else {
        tracer_warn("%s was called, but no loaded library defines it", symbol->name);
    }
    return next;
}

static word call_next(const struct mpi_symbol *symbol, const word *w) {
    word (*next)(word, word, word, word, word, word, word, word, word, word, word, word, word) =
        atomic_load_explicit(&symbol->next, memory_order_relaxed);
    return next(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11], w[12]);
}

static word forward_narrowed(const struct mpi_symbol *symbol, word *words) {
    struct arguments large = {&mpi_functions[symbol->row], words, true, mpi_abi_constants()};
    word narrow[MAX_WORDS];
    int *arrays;
    word result =
        narrow_arguments(&large, narrow, &arrays) ? call_next(symbol, narrow) : ERROR_OTHER;
    free(arrays);
    return result;
}

static inline word forward(const struct mpi_symbol *symbol, word *words) {
    return symbol->narrows ? forward_narrowed(symbol, words) : call_next(symbol, words);
}

/* For a call that has been made already, and whose arguments are not looked at. */
static void record_past_call(struct mpi_function *function, struct caller caller,
                             uint64_t enter_ticks) {
    struct call call = {.caller = caller};
    if (!call_begin(&call, OP_MPI)) return;
    if (!function->polls) call_locate(&call, &function->function, OP_MPI);
    call_forward(&call);
    call_returned(&call);
    call.enter_ticks = enter_ticks;
    if (function->polls)
        call_count(&call, &function->function, false);
    else
        call_record(&call, 0, 0, 0);
    call_end(&call);
}

/* Nothing is started before the rank is known, so a rank that CLPROF_RANKS leaves out gets neither
 * a file nor a thread. */
static word start_mpi(struct mpi_symbol *symbol, word *words, struct caller caller) {
    process_prepare();
    uint64_t enter_ticks = clock_ticks();
    this_thread.starts = OWNER_MPI;
    word result = forward(symbol, words);
    this_thread.starts = this_thread.owner;
    join_job();
    if (phase == PHASE_BEFORE) {
        symbol->only_forwards = true;
        if (symbols_find("PMPI_Initialized"))
            tracer_warn("MPI calls are not traced: the library is neither Open MPI nor like MPICH");
    }
    if (phase == PHASE_RUNNING) record_past_call(&mpi_functions[symbol->row], caller, enter_ticks);
    return result;
}

static word trace_c(const struct mpi_symbol *symbol, word *words, struct caller caller) {
    struct mpi_call c;
    c.call.caller = caller;
    c.arguments = (struct arguments){&mpi_functions[symbol->row], words, symbol->large, abi};
    if (!steps_before(&c)) return forward(symbol, words);
    word result = forward(symbol, words);
    steps_after(&c, (int)result);
    if (symbol->row == ROW_Finalize && !(int)result) phase = PHASE_OVER;
    return result;
}

static word trace_fortran(const struct mpi_symbol *symbol, word *words, struct caller caller) {
    struct mpi_function *function = &mpi_functions[symbol->row];
    uint64_t enter_ticks = clock_ticks();
    awaited.function = function;
    awaited.caller = &caller;
    word result = forward(symbol, words);
    awaited.caller = NULL;
    if (!awaited.function) return result;
    /* Open MPI's routines return at once when they are given no requests. */
    awaited.function = NULL;
    if (function->places[ARG_COMMUNICATOR - 'A']) tracer_count_loss();
    record_past_call(function, caller, enter_ticks);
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
    awaited.function = NULL;
    tracer_count_loss(); /* the call that never returned */
    return false;
}

static bool is_awaited(const struct mpi_symbol *symbol, const struct caller *caller) {
    return awaited.function == &mpi_functions[symbol->row] && symbol->binding != BINDING_FORTRAN &&
           (uintptr_t)caller->frame < (uintptr_t)outer.frame;
}

__attribute__((noinline)) word intercept_mpi(struct mpi_symbol *symbol, word words[MAX_WORDS],
                                             struct caller caller) {
    if (is_awaited(symbol, &caller)) {
        awaited.function = NULL;
        if (!symbol->next && !resolve(symbol, true)) return ERROR_OTHER;
        return trace_c(symbol, words, *awaited.caller);
    }
    if (symbol->only_forwards && symbol->next) return forward(symbol, words);
    bool nested = is_nested(symbol, &caller);
    if (!symbol->next && !resolve(symbol, nested)) return ERROR_OTHER;
    bool starts = mpi_functions[symbol->row].role == ROLE_INIT;
    if (nested || symbol->only_forwards || phase != (starts ? PHASE_BEFORE : PHASE_RUNNING))
        return forward(symbol, words);

    outer = CALLER;
    word result = starts                               ? start_mpi(symbol, words, caller)
                  : symbol->binding == BINDING_FORTRAN ? trace_fortran(symbol, words, caller)
                                                       : trace_c(symbol, words, caller);
    outer.frame = NULL;
    return result;
}

/* A forked child is no rank. */
static void after_fork(void) {
    if (phase != PHASE_BEFORE) phase = PHASE_OVER;
    polls_after_fork();
}

BACKEND(.after_fork = after_fork);
