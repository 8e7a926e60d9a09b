#include "analyzer/read/select.h"

#include "analyzer/base/each.h"
#include "analyzer/trace/open.h"

#include <sys/stat.h>

enum { NAMED_PATHS = 3, NAMED_RUNS = 8 };

struct input {
    struct identity identity;
    const char *path;
    unsigned index;
    unsigned repeat; /* later traces of the same run, job size and rank */
    bool dropped;
};

/* Consecutive inputs that belong together. */
struct job_inputs {
    struct input *first;
    unsigned count;
    uint64_t start_unix_ns;
};

static bool has_rank(const struct input *input) {
    return input->identity.rank != NO_RANK;
}

static int by_process(const void *first, const void *second) {
    const struct identity *a = &((const struct input *)first)->identity;
    const struct identity *b = &((const struct input *)second)->identity;
    return COMPARE(a->nonce, b->nonce) ?: COMPARE(a->pid, b->pid)
           ?: COMPARE(a->start_unix_ns, b->start_unix_ns) ?: strcmp(a->host, b->host);
}

static int by_job(const void *first, const void *second) {
    const struct input *a = first, *b = second;
    return strcmp(a->identity.run_id, b->identity.run_id) ?: COMPARE(has_rank(b), has_rank(a))
           ?: COMPARE(a->identity.size, b->identity.size) ?: COMPARE(a->repeat, b->repeat);
}

static int by_job_then_rank(const void *first, const void *second) {
    const struct input *a = first, *b = second;
    return by_job(a, b) ?: COMPARE(a->identity.rank, b->identity.rank)
           ?: COMPARE(b->identity.start_unix_ns, a->identity.start_unix_ns);
}

static off_t size_of(const char *path) {
    struct stat file;
    return stat(path, &file) == 0 ? file.st_size : 0;
}

/* A copy that was taken while the program ran is shorter, so the longest stays. */
static void drop_copies(GArray *inputs, struct profile *warnings) {
    g_array_sort(inputs, by_process);
    struct input *all = (struct input *)inputs->data;
    unsigned kept = 1;
    for (unsigned i = 1; i < inputs->len; i++) {
        struct input *earlier = &all[kept - 1], copy = all[i];
        if (by_process(earlier, &copy) != 0) {
            all[kept++] = copy;
            continue;
        }
        if (size_of(copy.path) > size_of(earlier->path)) {
            copy = *earlier;
            *earlier = all[i];
        }
        if (strcmp(copy.path, earlier->path) == 0)
            profile_warn(warnings, "%s was given twice, and counts once.", copy.path);
        else
            profile_warn(warnings, "%s is a duplicate of %s, and is left out.", copy.path,
                         earlier->path);
    }
    g_array_set_size(inputs, kept);
}

/* One script or batch job can start several MPI jobs, which then share a run id. Each rank's latest
 * trace belongs to the latest of them, and so on. */
static GArray *jobs_of(GArray *inputs) {
    g_array_sort(inputs, by_job_then_rank);
    struct input *all = (struct input *)inputs->data;
    for (unsigned i = 1; i < inputs->len; i++) {
        const struct identity *a = &all[i - 1].identity, *b = &all[i].identity;
        if (has_rank(&all[i]) && a->run_id == b->run_id && a->size == b->size && a->rank == b->rank)
            all[i].repeat = all[i - 1].repeat + 1;
    }
    g_array_sort(inputs, by_job_then_rank);
    GArray *jobs = g_array_new(false, false, sizeof(struct job_inputs));
    for (unsigned i = 0; i < inputs->len; i++) {
        if (i == 0 || by_job(&all[i - 1], &all[i]) != 0)
            g_array_append_vals(jobs, &(struct job_inputs){&all[i], 0, UINT64_MAX}, 1);
        struct job_inputs *job = &g_array_index(jobs, struct job_inputs, jobs->len - 1);
        job->count++;
        job->start_unix_ns = MIN(job->start_unix_ns, all[i].identity.start_unix_ns);
    }
    return jobs;
}

/* Jobs before other processes; then the most complete; then the latest. */
static int by_preference(const void *first, const void *second) {
    const struct job_inputs *a = first, *b = second;
    return COMPARE(has_rank(b->first), has_rank(a->first))
           ?: COMPARE((uint64_t)b->count * a->first->identity.size,
                      (uint64_t)a->count * b->first->identity.size)
           ?: COMPARE(b->start_unix_ns, a->start_unix_ns);
}

/* Such as "a.bin, b.bin, c.bin and 5 more (./app, started 2024-05-01 10:00:00 UTC)". */
static char *job_text(const struct job_inputs *job) {
    GString *text = g_string_new("");
    unsigned named = job->count <= NAMED_PATHS + 1 ? job->count : NAMED_PATHS;
    for (unsigned i = 0; i < named; i++)
        g_string_append_printf(text, "%s%s", i ? ", " : "", job->first[i].path);
    if (named < job->count) g_string_append_printf(text, " and %u more", job->count - named);
    g_autoptr(GDateTime) start =
        g_date_time_new_from_unix_utc((int64_t)(job->start_unix_ns / 1000000000));
    g_autofree char *when = g_date_time_format(start, "%F %T UTC");
    g_string_append_printf(text, " (%.60s, started %s)", job->first->identity.command, when);
    return g_string_free(text, false);
}

static void keep_one_job(GArray *jobs, struct profile *warnings) {
    g_array_sort(jobs, by_preference);
    const struct job_inputs *chosen = (struct job_inputs *)jobs->data;
    bool is_job = has_rank(chosen->first);
    g_autofree char *chosen_text = job_text(chosen);
    unsigned others = 0;
    for (const struct job_inputs *job = chosen + 1; job < chosen + jobs->len; job++) {
        bool same_run = job->first->identity.run_id == chosen->first->identity.run_id;
        if (same_run && !has_rank(job->first)) continue; /* started by the ranks, or beside them */
        for (unsigned i = 0; i < job->count; i++) job->first[i].dropped = is_job;
        if (++others > NAMED_RUNS) continue;
        g_autofree char *text = job_text(job);
        profile_warn(warnings, "Traces of different runs: %s %s %s.", text,
                     is_job ? "left out; the report is of" : "added up with", chosen_text);
    }
    if (others > NAMED_RUNS)
        profile_warn(warnings, "Traces of different runs: those of %u more runs are %s too.",
                     others - NAMED_RUNS, is_job ? "left out" : "added");
}

void select_traces(GPtrArray *paths, struct profile *warnings) {
    if (paths->len < 2) return;
    g_autoptr(GArray) inputs = g_array_new(false, false, sizeof(struct input));
    bool *keep = g_new0(bool, paths->len);
    for (unsigned i = 0; i < paths->len; i++) {
        struct input input = {.path = paths->pdata[i], .index = i};
        /* What is no trace stays, for the reader to take or to refuse. */
        keep[i] = !trace_identify(input.path, &input.identity, NULL) || !input.identity.nonce;
        if (!keep[i]) g_array_append_val(inputs, input);
    }
    if (inputs->len) {
        drop_copies(inputs, warnings);
        g_autoptr(GArray) jobs = jobs_of(inputs);
        keep_one_job(jobs, warnings);
    }
    FOR_EACH_IN (const struct input, input, inputs) keep[input->index] = !input->dropped;
    for (unsigned i = paths->len; i-- > 0;)
        if (!keep[i]) g_ptr_array_remove_index(paths, i);
    g_free(keep);
}
