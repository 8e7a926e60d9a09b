/* A kernel that needs far longer than one pass over its buffers would.
 *
 * A trace cannot tell how much arithmetic a kernel does, so the rule speaks only where that is no
 * excuse: the source has no loop, or each work item has so much data that the loop is over it. */
#include "analyzer/advice/rule.h"
#include "analyzer/base/each.h"
#include "analyzer/profile/group.h"
#include "analyzer/profile/labels.h"
#include "analyzer/source/source.h"
#include "format/codec.h"

enum {
    LEAST_BYTES = 1 << 20,
    LEAST_SLOWDOWN = 10,
    LEAST_SLOWDOWN_OF_FEW_ITEMS = 3, /* where the work size is evidence too */
    MANY_BYTES_PER_ITEM = 1024,
    /* Modest rates, for a run whose transfers show no better one. */
    CPU_BYTES_PER_US = 4000,
    GPU_BYTES_PER_US = 20000,
};

/* The best rate of a large transfer on the device; a kernel can do at least as well. */
static uint64_t bytes_per_us(const struct profile *profile, const struct device *device) {
    uint64_t best = 0;
    FOR_EACH (const struct row, row, profile->rows) {
        const struct figures *figures = &row->figures;
        uint32_t op = row->site->op;
        if (row->site->device != device || (op != OP_READ && op != OP_WRITE && op != OP_COPY) ||
            !figures->time.count || figures->bytes / MAX(figures->count, 1) < LEAST_BYTES)
            continue;
        best = MAX(best, scaled(figures->bytes, 1000, figures_total_ns(figures)));
    }
    uint64_t usual = device_is_cpu(device) ? CPU_BYTES_PER_US : GPU_BYTES_PER_US;
    /* A first transfer is slowed by page faults, and a driver that shares memory may not copy. */
    return best > usual && best < 10 * usual ? best : usual;
}

static bool has_no_loop(const struct kernel *kernel) {
    struct source_kernel found;
    if (!kernel->program ||
        !source_find_kernel(string_of(kernel->program->source), kernel->name, &found))
        return false;
    g_free(found.file);
    return !found.has_loop;
}

static void check(struct advisor *advisor, const struct subject *subject) {
    const struct site *site = subject->site;
    uint64_t bytes = site->argument_bytes, items = 1;
    uint64_t total_ns = figures_total_ns(subject->figures);
    /* The quickest launch, since a first one also pays for touching new memory. */
    uint64_t launch_ns = subject->figures->time.min_ns;
    if (bytes < LEAST_BYTES || !site->dimensions || !subject->figures->time.count ||
        total_ns < advisor->explanation->run.part_ns[PART_KERNELS] / 100)
        return;
    uint64_t pass_ns = scaled(bytes, 1000, bytes_per_us(advisor->profile, site->device));
    for (int i = 0; i < MIN(site->dimensions, 3); i++) items *= site->global[i];
    bool few_items = items && bytes / items >= MANY_BYTES_PER_ITEM;
    if (launch_ns / (few_items ? LEAST_SLOWDOWN_OF_FEW_ITEMS : LEAST_SLOWDOWN) < pass_ns) return;
    if (!few_items && !has_no_loop(site->kernel)) return;

    double share = 1 - share_of(pass_ns, launch_ns);
    const char *name = site_title(advisor->profile, site);
    advise(advisor, subject, (uint64_t)(share * (double)total_ns), (struct cut){.work = share},
           few_items ? intern_printf("Launch %s with one work item for each element.", name)
                     : intern_printf("Make neighbouring work items of %s use neighbouring memory, "
                                     "and look for costly functions in it.",
                                     name),
           intern_printf("%s work items took at least %s for %s of buffers (%s), where one pass "
                         "over them takes about %s",
                         COUNT(items), DURATION(launch_ns), BYTES(bytes), RATE(bytes, launch_ns),
                         DURATION(pass_ns)));
}

void advise_slow_kernel(struct advisor *advisor) {
    for_each_subject(advisor, ROWS_KERNELS, BY_KERNEL | BY_SIZE, check);
}
