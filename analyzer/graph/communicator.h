/* Communicators, in the terms on which their ranks agree. */
#pragma once

#include "analyzer/model/model.h"

struct communicator {
    const char *members; /* world ranks, such as "0-3,8,16-62 by 2"; NULL if they are not known */
    uint64_t ordinal, size;
};

struct communicator communicator_of(const struct communicator_record *record);

/* Calls `visit` for each run of ranks in such a text. */
void members_each(const char *members,
                  void (*visit)(void *data, int64_t first, int64_t last, int64_t stride),
                  void *data);
