#include "replay/trial.h"

#include "analyzer/base/each.h"
#include "analyzer/base/error.h"
#include "analyzer/base/text.h"
#include "analyzer/base/units.h"
#include "analyzer/model/model.h"

#include <math.h>
#include <unistd.h>

#define SECONDS(count) ((uint64_t)(count)*1000000000)

enum {
    CHECKED_LAUNCHES = 3,
    FIRST_PAIRS = 3,
    MOST_RACING_PAIRS = 48,
    MOST_RACERS = 12,
    LEAST_LIMIT_S = 5, /* for a launch, in which a driver may also compile */
    SLOWEST_FACTOR = 50,
    BUILD_LIMIT_S = 120,
};

/* The shares of the budget by which a search has tried its variants, and has narrowed them down.
 * What follows is for a fresh measurement. */
static const double TRYING_ENDS = 0.6, RACING_ENDS = 0.7;
static const double LONE_SHARE = 0.1; /* for an original without variants */

static uint64_t share_ns(const struct trial *trial, double share) {
    return (uint64_t)(share * (double)trial->job->request.budget_ns);
}

static uint64_t left_ns(const struct trial *trial, double share) {
    uint64_t end_ns = trial->start_ns + share_ns(trial, share), time_ns = now_ns();
    return end_ns - MIN(end_ns, time_ns);
}

/* ---- One variant ---- */

static uint64_t build_limit_ns(const struct trial *trial) {
    return MAX(SECONDS(BUILD_LIMIT_S), trial->job->request.budget_ns);
}

static uint64_t launch_limit_ns(const struct trial *trial) {
    return SECONDS(LEAST_LIMIT_S) + 3 * trial->open_ns + SLOWEST_FACTOR * trial->launch_ns;
}

static unsigned checked_launches(const struct trial *trial) {
    return trial->launch_ns > share_ns(trial, LONE_SHARE) ? 2 : CHECKED_LAUNCHES;
}

/* Keeps a bad outcome as the variant's. Returns whether it can still be timed. */
static bool take(struct variant *variant, const struct answer *answer) {
    if (answer->outcome != OUTCOME_GOOD) {
        variant->outcome = answer->outcome;
        variant->message = intern_text(answer->message);
    }
    if (answer->outcome > OUTCOME_VARIES) pairs_clear(&variant->pairs);
    return answer->outcome <= OUTCOME_VARIES;
}

/* Returns the launch's time, or 0. */
static uint64_t ask(struct trial *trial, struct variant *variant, int kind, unsigned launches,
                    uint64_t limit_ns) {
    struct worker *worker = &trial->worker;
    struct order order = variant->order;
    if (!worker->pid && !take(variant, worker_ask(worker, (struct order){.kind = ORDER_OPEN},
                                                  build_limit_ns(trial))))
        return 0;
    if (variant->generation != worker->generation) {
        order.kind = ORDER_BUILD;
        if (!take(variant, worker_ask(worker, order, build_limit_ns(trial)))) return 0;
        variant->generation = worker->generation;
        if (kind == ORDER_TIME && !ask(trial, variant, kind, 1, limit_ns)) return 0;
    }
    order.kind = kind;
    order.launches = launches;
    const struct answer *answer = worker_ask(worker, order, limit_ns);
    if (!take(variant, answer)) return 0;
    variant->local = answer->local;
    return answer->time_ns;
}

static bool check(struct trial *trial, struct variant *variant, unsigned launches,
                  uint64_t limit_ns) {
    variant->outcome = OUTCOME_GOOD;
    return ask(trial, variant, ORDER_CHECK, launches, limit_ns);
}

/* If the original fails now, the variant has damaged the process. */
static bool add_pair(struct trial *trial, struct variant *variant) {
    struct variant original = *trial_original(trial), *sides[] = {&original, variant};
    original.pairs = (struct pairs){0};
    double times_ns[2];
    for (int turn = 0, side = g_random_boolean(); turn < 2; turn++, side = !side) {
        times_ns[side] = (double)ask(trial, sides[side], ORDER_TIME, 1, launch_limit_ns(trial));
        if (!times_ns[side]) return take(variant, worker_answer(&trial->worker));
    }
    trial_original(trial)->generation = original.generation;
    g_array_append_val(trial->times_ns, times_ns[0]);
    if (variant->times_ns) g_array_append_val(variant->times_ns, times_ns[1]);
    pairs_add(&variant->pairs, times_ns[0], times_ns[1]);
    return true;
}

/* Starts afresh, so that the luck which made a variant stand out is not in its figure. */
static void measure(struct trial *trial, struct variant *variant, uint64_t time_ns) {
    uint64_t end_ns = now_ns() + time_ns;
    pairs_clear(&variant->pairs);
    variant->is_confirmed = true;
    while (add_pair(trial, variant) && !pairs_are_enough(&variant->pairs) && now_ns() < end_ns)
        continue;
}

static void time_alone(struct trial *trial) {
    struct pairs spread = {0};
    uint64_t end_ns = now_ns() + share_ns(trial, LONE_SHARE);
    double first_ns = 0;
    do {
        double time_ns =
            (double)ask(trial, trial_original(trial), ORDER_TIME, 1, launch_limit_ns(trial));
        if (!time_ns) break;
        g_array_append_val(trial->times_ns, time_ns);
        pairs_add(&spread, first_ns = first_ns ?: time_ns, time_ns);
    } while (!pairs_are_enough(&spread) && now_ns() < end_ns);
    pairs_clear(&spread);
}

/* ---- A search ---- */

G_GNUC_PRINTF(1, 2) static void show_progress(const char *format, ...) {
    static uint64_t next_line_ns; /* a log gets one a second */
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *raw = g_strdup_vprintf(format, arguments), *safe = text_safe(raw);
    va_end(arguments);
    if (isatty(STDERR_FILENO)) {
        fprintf(stderr, "\r\033[K%.*s", (int)(text_fit(safe, 59) - safe), safe);
    } else if (*safe && now_ns() >= next_line_ns) {
        fprintf(stderr, "%s: %s\n", program_name, safe);
        next_line_ns = now_ns() + SECONDS(1);
    }
}

static double change_of(const struct variant *variant) {
    return pairs_count(&variant->pairs) ? pairs_change(&variant->pairs).estimate : INFINITY;
}

static void try_each(struct trial *trial) {
    const struct variant *best = trial_original(trial);
    struct variant *variant;
    for (guint number = 1; (number == 1 || left_ns(trial, TRYING_ENDS)) &&
                           (variant = variants_next(trial->variants, best));
         number++) {
        show_progress("trying %u of %u: %s", number, trial->variants->len - 1, variant->label);
        uint64_t limit_ns =
            MIN(launch_limit_ns(trial), MAX(left_ns(trial, RACING_ENDS), 3 * trial->open_ns));
        check(trial, variant, 1, limit_ns);
        for (int i = 0; variant->outcome == OUTCOME_GOOD && i < FIRST_PAIRS &&
                        (!i || left_ns(trial, RACING_ENDS));
             i++)
            add_pair(trial, variant);
        if (change_of(variant) < (best == trial_original(trial) ? 0 : change_of(best)))
            best = variant;
    }
}

/* Successive halving: the better half goes on, with twice the pairs. */
static void race(struct trial *trial) {
    guint left = 0;
    FOR_EACH (const struct variant, variant, trial->variants)
        left += pairs_count(&variant->pairs) > 0;
    left = MIN(left, MOST_RACERS);
    for (guint pairs = 2 * FIRST_PAIRS; left > 1 && pairs <= MOST_RACING_PAIRS;
         pairs *= 2, left = MAX(left / 2, 2)) {
        variants_sort(trial->variants);
        for (guint i = 1; i <= left; i++) {
            struct variant *variant = trial->variants->pdata[i];
            while (variant->outcome == OUTCOME_GOOD && pairs_count(&variant->pairs) < pairs &&
                   left_ns(trial, RACING_ENDS))
                add_pair(trial, variant);
        }
    }
}

/* Until the first place is held by a fresh figure. Those that lead it after that by a few lucky
 * pairs get more, and mostly fall back. */
static void confirm(struct trial *trial) {
    uint64_t end_ns = now_ns() + MAX(left_ns(trial, 1), share_ns(trial, 1 - RACING_ENDS) / 2),
             took_ns = 0;
    for (uint64_t time_ns; (time_ns = now_ns()) <= end_ns;) {
        variants_sort(trial->variants);
        struct variant *first = trial->variants->pdata[1];
        if (first->is_confirmed || !pairs_count(&first->pairs)) return;
        if (took_ns &&
            (pairs_count(&first->pairs) < MOST_RACING_PAIRS || end_ns - time_ns < took_ns)) {
            add_pair(trial, first);
            continue;
        }
        show_progress("confirming %s", first->label);
        pairs_clear(&first->pairs);
        if (!check(trial, first, checked_launches(trial), launch_limit_ns(trial)) ||
            first->outcome != OUTCOME_GOOD)
            continue;
        measure(trial, first, (end_ns - time_ns) / 2);
        took_ns = now_ns() - time_ns;
    }
}

/* ---- The whole ---- */

static bool open_original(struct trial *trial, GError **error) {
    const struct answer *answer =
        worker_ask(&trial->worker, (struct order){.kind = ORDER_OPEN}, build_limit_ns(trial));
    trial->open_ns = now_ns() - trial->start_ns;
    trial->device = answer->device;
    trial->variants = variants_for(trial->job, &trial->device);
    struct variant *original = trial_original(trial);
    trial->launch_ns = answer->time_ns;
    unsigned launches = checked_launches(trial);
    bool runs = take(original, answer) &&
                check(trial, original, launches, launches * launch_limit_ns(trial));
    trial->launch_ns = (now_ns() - trial->start_ns - trial->open_ns) / launches;
    if (runs) return true;
    return *original->message == '-' || !*trial->device.name
               ? fail(error, "%s", original->message)
               : fail(error, "%s cannot run on %s: %s", trial->job->capture.folder,
                      trial->device.name, original->message);
}

bool trial_run(struct trial *trial, const struct job *job, GError **error) {
    *trial = (struct trial){job,
                            {.job = job},
                            .times_ns = g_array_new(false, false, sizeof(double)),
                            job->request.tune || job->builds->len > 2,
                            now_ns()};
    bool runs = open_original(trial, error);
    if (runs && trial->variants->len > 1) {
        struct variant *variant = trial->variants->pdata[1];
        if (trial->is_search) {
            try_each(trial);
            race(trial);
            confirm(trial);
            show_progress("%s", "");
        } else if (check(trial, variant, checked_launches(trial), launch_limit_ns(trial))) {
            measure(trial, variant, MAX(left_ns(trial, 1), share_ns(trial, 1 - RACING_ENDS)));
        }
    }
    if (runs && !trial->times_ns->len) time_alone(trial);
    if (runs && !trial->times_ns->len)
        runs = fail(error, "%s: %s", job->capture.folder, trial_original(trial)->message);
    worker_stop(&trial->worker);
    variants_sort(trial->variants);
    return runs;
}

bool trial_duel(const struct duel *duel, struct replay *replay, GError **error) {
    struct job job = {.request.budget_ns = duel->budget_ns,
                      *duel->captures[BASE],
                      .rival = duel->captures[NEW],
                      duel->is_cold};
    g_autoptr(GArray) builds = job.builds = g_array_new(false, false, sizeof(struct build));
    for (enum side side = BASE; side < SIDES; side++) {
        struct build build = build_of(duel->captures[side]);
        build.label = "new";
        build.is_as_captured = true;
        g_array_append_val(builds, build);
    }
    for (enum side side = BASE; side < SIDES; side++) g_array_set_size(replay->times_ns[side], 0);
    struct trial trial = {
        &job, {.job = &job}, .times_ns = replay->times_ns[BASE], .start_ns = now_ns()};
    bool runs = open_original(&trial, error);
    struct variant *rival = trial.variants->pdata[1];
    trial.start_ns = now_ns(); /* the builds must not use up the time */
    rival->times_ns = replay->times_ns[NEW];
    rival->pairs.error_rate = duel->error_rate;
    while (runs && (runs = add_pair(&trial, rival))) {
        replay->change = pairs_change(&rival->pairs);
        if (change_is_final(replay->change, duel->threshold) || !left_ns(&trial, 1) ||
            pairs_count(&rival->pairs) == PAIRS_MAX)
            break;
    }
    if (rival->message) fail(error, "%s", rival->message);
    worker_stop(&trial.worker);
    g_ptr_array_unref(trial.variants);
    return runs;
}

const struct variant *trial_winner(const struct trial *trial) {
    FOR_EACH (const struct variant, variant, trial->variants)
        if (variant->outcome == OUTCOME_GOOD && variant->is_confirmed &&
            pairs_change(&variant->pairs).high < 0)
            return variant;
    return NULL;
}
