/* What a process spends time on, in terms that hold for all ranks. */
#pragma once

#include "analyzer/model/model.h"

/* X(KIND, name in JSON, prefix in words) */
#define ACTIVITY_KINDS(X)                                                                          \
    X(KERNEL, "kernel", "kernel ")                                                                 \
    X(TRANSFER, "transfer", "transfer ")                                                           \
    X(REGION, "region", "region ")                                                                 \
    X(CALL, "call", "")                                                                            \
    X(WAIT, "wait", "")                         /* a call that only waits for the device */        \
    X(HOST, "host", "its own code on the host") /* between the calls that are recorded */          \
    X(FUNCTION, "function", "")                 /* of that, by the host's samples */               \
    X(PREEMPTED, "preempted", "waiting for a core")

#define X(kind, name, prefix) ACTIVITY_##kind,
enum activity_kind { ACTIVITY_KINDS(X) ACTIVITY_KIND_COUNT };
#undef X

/* All zero for nothing. Kernels go by name alone, because ranks often build the same kernel with
 * options of their own. */
struct activity {
    const char *name; /* interned; of a region, its whole path */
    uint64_t kind;
};

bool site_starts_mpi(const struct site *site);
/* What counts as "in MPI": any MPI call but those that start and end it. */
bool site_communicates(const struct site *site);

struct activity activity_of(enum activity_kind kind, const char *name);
/* What a site's commands or calls count as; nothing for markers and the like. */
struct activity site_activity(const struct site *site);
int activity_compare(struct activity a, struct activity b);
const char *activity_kind_name(enum activity_kind kind);
/* "kernel advect", "MPI_Recv". Interned, and not yet safe for a terminal. */
const char *activity_text(struct activity activity);
