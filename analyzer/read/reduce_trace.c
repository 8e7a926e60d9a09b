/* Takes the reducer and the analyses through the two passes over one trace. */
#include "analyzer/extension.h"
#include "analyzer/profile/reducer.h"
#include "analyzer/read/reduce.h"

static void survey(const struct trace *trace, void *const *scans) {
    const struct analysis *const *analyses = all_analyses();
    struct stream *stream = stream_open(trace);
    for (struct events events; (events = stream_read(stream)).first;)
        for (size_t i = 0; analyses[i]; i++)
            if (scans[i] && analyses[i]->survey) analyses[i]->survey(scans[i], events);
    stream_close(stream);
    for (size_t i = 0; analyses[i]; i++)
        if (scans[i] && analyses[i]->surveyed) analyses[i]->surveyed(scans[i]);
}

static struct profile *take(const struct trace *trace, void *const *scans) {
    const struct analysis *const *analyses = all_analyses();
    struct reducer *reducer = reducer_new(trace);
    struct stream *stream = stream_open(trace);
    for (struct events events; (events = stream_read(stream)).first;) {
        reducer_take(reducer, events);
        for (size_t i = 0; analyses[i]; i++)
            if (scans[i] && analyses[i]->take) analyses[i]->take(scans[i], events);
    }
    struct profile *profile = reducer_finish(reducer, stream_skipped(stream));
    stream_close(stream);
    return profile;
}

struct profile *reduce_trace(const struct trace *trace) {
    const struct analysis *const *analyses = all_analyses();
    void *scans[MAX_ANALYSES] = {0};
    for (size_t i = 0; analyses[i]; i++)
        if (analyses[i]->begin) scans[i] = analyses[i]->begin(trace);
    survey(trace, scans);
    struct profile *profile = take(trace, scans);
    profile_sort(profile);
    for (size_t i = 0; analyses[i]; i++)
        if (scans[i] && analyses[i]->end) profile->results[i] = analyses[i]->end(scans[i], profile);
    return profile;
}
