/* The wall time with the changes of --what-if, and how far it can be trusted. */
#pragma once

#include "analyzer/path/critical.h"

/* What a change stands for. */
struct change_subject {
    const char *text;
    uint64_t time_ns; /* the mean over processes */
    bool estimated;
};

struct prediction {
    uint64_t measured_ns, predicted_ns;
    uint64_t low_ns, high_ns; /* what the model cannot know leaves it between these */
    GArray *subjects;         /* struct change_subject, by change */
    GPtrArray *rows;          /* struct path_row: the critical path then */
    GPtrArray *caveats;       /* interned sentences */
};

/* It adds to the caveats of the measured path. NULL with an error when a change matches nothing. */
struct prediction *what_if(const GPtrArray *histories, const GPtrArray *caveats,
                           const struct profile *profile, const GArray *changes, GError **error);
void prediction_free(struct prediction *prediction);
