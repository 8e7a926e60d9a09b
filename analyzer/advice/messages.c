/* Messages that cost more than they need to: many small ones, and those that a device waits for. */
#include "analyzer/advice/rule.h"
#include "analyzer/base/each.h"
#include "analyzer/ranks/ranks.h"
#include "analyzer/ranks/traffic.h"

enum { LEAST_CHAINED = 16 }; /* on each rank */

static struct finding *advise_on(struct advisor *advisor, const struct mpi_site *site,
                                 uint64_t stake_ns, const char *text, const char *evidence) {
    struct finding *finding = advise_at(advisor, site->place.stack, stake_ns, text, evidence);
    finding->paths = 1;
    spread_over_iterations(advisor, finding);
    return finding;
}

/* Of the time in which the site's calls move data. */
static double moving_share(const struct mpi_site *site, uint64_t time_ns) {
    return share_of(time_ns, site->total_ns - MIN(site->wait_ns, site->total_ns));
}

/* Calls on one line can have the same stack. */
static void cut_site(struct advisor *advisor, struct finding *finding, const struct mpi_site *site,
                     struct cut cut) {
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    FOR_EACH (const struct row, row, advisor->profile->rows)
        if (row->site->function == site->place.name) g_ptr_array_add(rows, (void *)row);
    finding_cut(advisor, finding, rows, site->place.stack, cut);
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
        struct finding *finding = advise_on(
            advisor, site, scaled(time_ns, site->small_count, count),
            "Pack these small messages into one for each rank, or use a derived datatype.",
            intern_printf("%s messages of up to %d KiB came right after another to the same "
                          "rank, and cost %s each to send and receive",
                          COUNT(site->small_count), SMALL_MESSAGE_BYTES / 1024,
                          DURATION(time_ns / count)));
        FOR_EACH (const struct mpi_site, other, job->sites)
            if (other->small_ns)
                cut_site(
                    advisor, finding, other,
                    (struct cut){.call = moving_share(
                                     other, scaled(other->small_ns, site->small_count, count))});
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
    struct finding *finding =
        advise_on(advisor, longest, exposed_ns,
                  "Launch the work that needs no halo before waiting for this exchange.",
                  intern_printf("each rank's device was idle for %s while messages moved",
                                DURATION(exposed_ns / job->ranks->len)));
    double spare = spare_share(advisor, device->device);
    FOR_EACH (const struct mpi_site, site, job->sites)
        if (site->exchange_ns)
            cut_site(advisor, finding, site,
                     (struct cut){.hidden = spare * moving_share(site, site->exchange_ns)});
}
