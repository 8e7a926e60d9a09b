/* Messages that cost more than they need to: many small ones, and those that a device waits for. */
#include "analyzer/advice/rule.h"
#include "analyzer/base/each.h"
#include "analyzer/ranks/ranks.h"
#include "analyzer/ranks/traffic.h"

enum { LEAST_CHAINED = 16 }; /* on each rank */

static void advise_on(struct advisor *advisor, const struct mpi_site *site, uint64_t saving_ns,
                      const char *text, const char *evidence) {
    struct finding *finding = advise_at(advisor, site->place.stack, saving_ns, text, evidence);
    finding->paths = 1;
    spread_over_iterations(advisor, finding);
}

/* The time of their receives and waits goes to the lines that send them. */
void advise_small_messages(struct advisor *advisor) {
    const struct job *job = profile_job(advisor->profile);
    if (!job) return;
    uint64_t count = 0, time_ns = 0;
    FOR_EACH (const struct mpi_site, site, job->sites) {
        count += site->small_count;
        time_ns += site->small_ns;
    }
    FOR_EACH (const struct mpi_site, site, job->sites) {
        if (site->small_count / job->ranks->len < LEAST_CHAINED) continue;
        advise_on(advisor, site, scaled(time_ns, site->small_count, count),
                  "Pack these small messages into one for each rank, or use a derived datatype.",
                  intern_printf("%s messages of up to %d KiB came right after another to the same "
                                "rank, and cost %s each to send and receive",
                                COUNT(site->small_count), SMALL_MESSAGE_BYTES / 1024,
                                DURATION(time_ns / count)));
    }
}

/* Waiting for a slower rank would remain, so only the time that moves data counts. */
void advise_exposed_exchange(struct advisor *advisor) {
    const struct job *job = profile_job(advisor->profile);
    const struct explanation *explanation = advisor->explanation;
    if (!job || !job->sites->len || !explanation->devices->len || !explanation->phases.iterations)
        return;
    const struct mpi_site *longest = job->sites->pdata[0];
    uint64_t exchange_ns = 0, mpi_ns = 0, idle_ns = 0;
    FOR_EACH (const struct mpi_site, site, job->sites) {
        exchange_ns += site->exchange_ns;
        mpi_ns += site->total_ns;
        if (site->exchange_ns > longest->exchange_ns) longest = site;
    }
    FOR_EACH (const struct site_blame, blame, explanation->sites)
        if (blame->figures.gaps >= LEAST_REPEATS) idle_ns += blame->figures.idle_ns[CAUSE_MPI];
    /* MPI time beside a busy device is taken to be that of exchanges first. */
    uint64_t exposed_ns = exchange_ns - MIN(exchange_ns, mpi_ns - MIN(idle_ns, mpi_ns));
    const struct device_blame *device = explanation->devices->pdata[0];
    uint64_t saving_ns = overlap_gain_ns(advisor, device->device, exposed_ns,
                                         explanation->run.part_ns[PART_KERNELS]);
    if (saving_ns)
        advise_on(advisor, longest, saving_ns,
                  "Launch the work that needs no halo before waiting for this exchange.",
                  intern_printf("each rank's device was idle for %s while messages moved",
                                DURATION(exposed_ns / job->ranks->len)));
}
