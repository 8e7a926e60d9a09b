/* A program is built again, or much of the run goes to compiling. */
#include "analyzer/advice/rule.h"
#include "analyzer/base/each.h"
#include "analyzer/profile/group.h"

#include <string.h>

/* PoCL takes about half of this to find a program in its cache. */
enum { LEAST_COMPILING_NS = 150000000 };

static void check_rebuilds(struct advisor *advisor, const struct subject *subject) {
    const struct site_figures *blame = &subject->blame.figures;
    if (!blame->rebuilds) return;
    advise(advisor, subject, blame->rebuild_ns,
           (struct cut){.call = share_of(blame->rebuild_ns, subject->figures->host_ns)},
           "Build this program once, and keep it and its kernels.",
           intern_printf("%s of %s builds had the source and options of an earlier one",
                         COUNT(blame->rebuilds), COUNT(subject->figures->count)));
}

static bool is_pocl(const struct explanation *explanation) {
    FOR_EACH (const struct device_blame, blame, explanation->devices)
        if (strstr(blame->device->platform, "Portable Computing Language")) return true;
    return false;
}

/* PoCL compiles every kernel of a program when it is asked for the binary, as caches do. */
static uint64_t binaries_ns(const struct profile *profile) {
    FOR_EACH (const struct function_row, function, profile->functions)
        if (strcmp(function->name, "clGetProgramInfo") == 0) return function->total_ns;
    return 0;
}

static const char *part_text(const char *name, uint64_t time_ns, uint64_t all_ns) {
    return time_ns > all_ns / 100 ? intern_printf(", %s %s", name, DURATION(time_ns)) : "";
}

static bool compiles(const struct site *site) {
    return site->op == OP_BUILD && (!site->program || site->program->origin != PROGRAM_BINARY);
}

/* Rebuilds stay. */
static void cut_first_builds(struct advisor *advisor, struct finding *finding) {
    g_autoptr(GPtrArray) sites =
        rows_group(advisor->profile->rows, ROWS_BUILDS, BY_STACK | BY_PROGRAM);
    FOR_EACH (const struct row, group, sites) {
        const struct site *site = ((const struct row *)group->members->pdata[0])->site;
        double rebuilt =
            share_of(subject_of(advisor, group).blame.figures.rebuild_ns, group->figures.host_ns);
        finding_cut(advisor, finding, group->members, NULL,
                    (struct cut){.call = compiles(site) ? 1 - rebuilt : 0});
    }
    g_autoptr(GPtrArray) stalled = g_ptr_array_new();
    FOR_EACH (const struct row, row, advisor->profile->rows)
        if (row->figures.stall_ns) g_ptr_array_add(stalled, (void *)row);
    finding_cut(advisor, finding, stalled, NULL, (struct cut){.stall = 1});
}

static void check_first_builds(struct advisor *advisor) {
    const struct explanation *explanation = advisor->explanation;
    uint64_t build_ns = 0, rebuild_ns = 0, stall_ns = 0, most_ns = 0;
    const struct stack *stack = NULL;
    FOR_EACH (const struct row, row, advisor->profile->rows) {
        uint64_t time_ns = compiles(row->site) ? row->figures.host_ns : 0;
        build_ns += time_ns;
        stall_ns += row->figures.stall_ns;
        if (time_ns + row->figures.stall_ns > most_ns) {
            most_ns = time_ns + row->figures.stall_ns;
            stack = row->site->stack;
        }
    }
    for (guint i = 0; i < explanation->sites->len; i++)
        rebuild_ns += ((const struct site_blame *)explanation->sites->pdata[i])->figures.rebuild_ns;
    build_ns -= MIN(build_ns, rebuild_ns);
    uint64_t query_ns = MIN(binaries_ns(advisor->profile), explanation->run.part_ns[PART_REST]);
    uint64_t stake_ns = build_ns + stall_ns + query_ns, each = MAX(explanation->run.processes, 1);
    if (!stack || stake_ns / each < LEAST_COMPILING_NS) return;

    bool cache_is_cold = stall_ns + query_ns > build_ns / 10;
    const char *text =
        !cache_is_cold ? "Save the built programs, and load them with clCreateProgramWithBinary."
        : is_pocl(explanation) ? "Keep the driver's kernel cache between runs (POCL_CACHE_DIR)."
                               : "Keep the driver's kernel cache between runs.";
    struct finding *finding = advise_at(
        advisor, stack, stake_ns, text,
        intern_printf("builds took %s%s%s", DURATION(build_ns / each),
                      part_text("stalls before first launches", stall_ns / each, stake_ns / each),
                      part_text("clGetProgramInfo", query_ns / each, stake_ns / each)));
    finding->beyond_model_ns = query_ns;
    cut_first_builds(advisor, finding);
}

void advise_compiling(struct advisor *advisor) {
    for_each_subject(advisor, ROWS_BUILDS, 0, check_rebuilds);
    check_first_builds(advisor);
}
