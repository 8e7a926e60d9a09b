#include "analyzer/graph/activity.h"

#include <glib.h>

static const struct {
    const char *name, *prefix;
} kinds[] = {
#define X(kind, name, prefix) {name, prefix},
    ACTIVITY_KINDS(X)
#undef X
};

bool site_starts_mpi(const struct site *site) {
    return site->op == OP_MPI && g_str_has_prefix(site->function, "MPI_Init");
}

bool site_communicates(const struct site *site) {
    return op_is_mpi(site->op) && !site_starts_mpi(site) &&
           strcmp(site->function, "MPI_Finalize") != 0;
}

struct activity activity_of(enum activity_kind kind, const char *name) {
    return (struct activity){intern_text(name), kind};
}

struct activity site_activity(const struct site *site) {
    if (site->op == OP_KERNEL) return activity_of(ACTIVITY_KERNEL, site_name(site));
    if (op_is_transfer(site->op)) return activity_of(ACTIVITY_TRANSFER, site_name(site));
    if (op_is_command(site->op)) return (struct activity){0};
    return activity_of(op_is_wait(site->op) ? ACTIVITY_WAIT : ACTIVITY_CALL, site->function);
}

int activity_compare(struct activity a, struct activity b) {
    return COMPARE(a.kind, b.kind) ?: g_strcmp0(a.name, b.name);
}

const char *activity_kind_name(enum activity_kind kind) {
    return kinds[kind].name;
}

const char *activity_text(struct activity activity) {
    return intern_printf("%s%s", kinds[activity.kind].prefix, activity.name);
}
