#include "analyzer/ranks/job.h"

#include "analyzer/base/units.h"

#include <math.h>

struct activity activity_of(enum activity_kind kind, const char *name) {
    return (struct activity){intern_text(name), kind};
}

const char *activity_kind_name(enum activity_kind kind) {
    static const char *const names[] = {
#define X(kind, name) name,
        ACTIVITY_KINDS(X)
#undef X
    };
    return names[kind];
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

const char *activity_text(struct activity activity) {
    static const char *const prefixes[ACTIVITY_KIND_COUNT] = {
        [ACTIVITY_KERNEL] = "kernel ", [ACTIVITY_TRANSFER] = "transfer ",
        [ACTIVITY_REGION] = "region ", [ACTIVITY_CALL] = "",
        [ACTIVITY_WAIT] = "",          [ACTIVITY_HOST] = "its own code on the host",
    };
    return intern_printf("%s%s", prefixes[activity.kind], activity.name);
}

const char *excess_text(const struct excess *excess) {
    g_autoptr(GString) text = g_string_new(activity_text(excess->activity));
    g_string_append_printf(
        text, ": %s against %s", estimate_text(excess->own_ns, excess->estimated).text,
        excess->others_ns ? estimate_text(excess->others_ns, excess->estimated).text : "none");
    if (excess->others_count > 0 && excess->own_count > excess->others_count * 1.1)
        g_string_append_printf(text, ", %g times against %g", round(excess->own_count * 10) / 10,
                               round(excess->others_count * 10) / 10);
    return intern_text(text->str);
}

struct job *job_new(void) {
    struct job *job = g_new0(struct job, 1);
    job->library = job->missing = "";
    job->ranks = g_array_new(false, false, sizeof(struct rank_summary));
    job->statistics = g_array_new(false, false, sizeof(struct rank_statistic));
    job->barriers = g_array_new(false, false, sizeof(struct barrier_site));
    return job;
}

void job_free(struct job *job) {
    g_array_unref(job->ranks);
    g_array_unref(job->statistics);
    g_array_unref(job->barriers);
    g_free(job);
}

void *array_search(const GArray *array, const void *key, GCompareFunc compare) {
    if (!array || !array->len) return NULL;
    return bsearch(key, array->data, array->len, g_array_get_element_size((GArray *)array),
                   compare);
}

static int by_rank(const void *a, const void *b) {
    return COMPARE(((const struct rank_summary *)a)->rank, ((const struct rank_summary *)b)->rank);
}

struct rank_summary *job_rank(const struct job *job, int64_t rank) {
    return array_search(job->ranks, &(struct rank_summary){.rank = rank}, by_rank);
}
