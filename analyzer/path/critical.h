/* A critical path, summed by what is on it. */
#pragma once

#include "analyzer/path/model.h"

/* X(KIND, name in JSON) */
#define PATH_KINDS(X)                                                                              \
    X(KERNEL, "kernel") X(TRANSFER, "transfer") X(HOST, "host") X(DRIVER, "driver") X(MPI, "mpi")

#define X(kind, name) PATH_##kind,
enum path_kind { PATH_KINDS(X) PATH_KIND_COUNT };
#undef X

/* Texts are interned. */
struct path_row {
    const char *name;   /* the kernel's, the kind of transfer, or the function */
    const char *label;  /* of a command, also in the driver's time before it starts; else NULL */
    const char *device; /* the same */
    const struct stack *stack; /* of the call; of host time, the samples' or else the next call's */
    uint32_t kind;
    bool sampled, blocked;
    bool estimated; /* it is of untimed commands, among others */
    uint64_t total_ns;
    uint64_t timing_ns; /* of that, the driver's work for the tracer's events and flags */
};

/* The kind of a part of a segment, whose site is given. */
enum path_kind piece_kind(const struct segment *segment, bool is_first_part,
                          const struct site *site);

/* The path of a replay that had a trail: struct path_row, the longest first. It also charges the
 * waits to `explanation`, unless that is NULL. */
struct explanation;
GPtrArray *critical_rows(const struct model *model, struct explanation *explanation);

json_t *critical_json(const GPtrArray *rows);
GPtrArray *critical_from_json(const json_t *list);
