/* Joins the clocks, the order and the sweep to the reducer's two passes. */
#include "analyzer/explain/order.h"
#include "analyzer/explain/sweep.h"
#include "analyzer/text/text.h"

struct scan {
    struct clocks *clocks;
    struct horizon horizon;
    struct order *order;
    struct sweep *sweep;
};

static void *begin(const struct trace *trace) {
    struct scan *scan = g_new(struct scan, 1);
    scan->clocks = clocks_new(trace);
    scan->sweep = sweep_new(trace);
    horizon_init(&scan->horizon);
    return scan;
}

G_GNUC_NO_INLINE static void survey_any(struct scan *scan, const struct event *event) {
    struct sweep *sweep = scan->sweep;
    const struct command_record *command = &event->record.command;
    const struct call_record *call = &event->record.call;
    uint64_t host_ns = 0;
    if (event->record.kind == RECORD_COMMAND) {
        host_ns = command->return_ns;
        if (command->state != COMMAND_REFUSED && event->site->op != OP_MARKER)
            loop_survey(&sweep->loop, command->site, scan->horizon.ordinal,
                        event->timed ? command->stamps.end_ns - command->stamps.start_ns : 0);
    } else if (event->record.kind == RECORD_CALL) {
        host_ns = call->enter_ns + call->duration_ns;
        if (op_is_mpi(event->site->op))
            loop_survey(&sweep->loop, call->site, scan->horizon.ordinal, call->duration_ns);
    } else if (event->record.kind == RECORD_CHECKPOINT) {
        host_ns = event->record.checkpoint.time_ns;
    }
    sweep->ledger.end_ns = MAX(sweep->ledger.end_ns, host_ns);
    clocks_survey(scan->clocks, event);
    horizon_add(&scan->horizon, event);
}

/* The same, with shortcuts for what nearly every event is: a timed command, or a queue's wait. */
static void survey(void *state, struct events events) {
    struct scan *scan = state;
    struct sweep *sweep = scan->sweep;
    uint64_t end_ns = 0;
    for (const struct event *event = events.first; event < events.end; event++) {
        const struct command_record *command = &event->record.command;
        const struct call_record *call = &event->record.call;
        struct clock_fit *fit = clocks_if_usual(scan->clocks, event);
        if (G_LIKELY(fit)) {
            loop_survey(&sweep->loop, command->site, scan->horizon.ordinal,
                        command->stamps.end_ns - command->stamps.start_ns);
            end_ns = MAX(end_ns, command->return_ns);
            clock_fit_add_command(fit, command, false);
            horizon_add_timed(&scan->horizon, event);
        } else if (event->record.kind == RECORD_CALL && op_is_wait(event->site->op) &&
                   call->queue) {
            end_ns = MAX(end_ns, call->enter_ns + call->duration_ns);
            clock_fit_add_wait(clocks_of_queue(scan->clocks, call->queue), call);
            horizon_add_call(&scan->horizon, event);
        } else {
            survey_any(scan, event);
        }
    }
    sweep->ledger.end_ns = MAX(sweep->ledger.end_ns, end_ns);
}

static void surveyed(void *state) {
    struct scan *scan = state;
    clocks_finish(scan->clocks);
    loop_choose_marker(&scan->sweep->loop, scan->sweep->trace);
    horizon_finish(&scan->horizon);
    scan->order = order_new(scan->clocks, &scan->horizon, sweep_take, scan->sweep);
}

static void take(void *state, struct events events) {
    const struct scan *scan = state;
    order_add(scan->order, events);
}

static void *end(void *state, struct profile *profile) {
    g_autofree struct scan *scan = state;
    order_finish(scan->order);
    struct explanation *explanation = sweep_finish(scan->sweep, profile);
    order_free(scan->order);
    horizon_clear(&scan->horizon);
    clocks_free(scan->clocks);
    return explanation;
}

/* A sample cannot show rare long launches that it has missed, but the program's waits can. */
static void check_estimates(const struct explanation *explanation, struct profile *profile) {
    struct figures sum = rows_sum(profile->rows, ROWS_COMMANDS);
    uint64_t wait_ns = explanation->run.untimed_wait_ns;
    if (sum.estimated && wait_ns / 2 > sum.estimated_ns + figures_margin_ns(&sum))
        profile_warn(profile,
                     "Untimed commands are estimated at %s, but the program waited %s for them: "
                     "the timed ones may have missed rare long launches, and totals be too low.",
                     DURATION(sum.estimated_ns), DURATION(wait_ns));
}

static bool conclude(void *result, struct profile *profile, const struct options *options,
                     G_GNUC_UNUSED GError **error) {
    if (!options_filtered(options)) check_estimates(result, profile);
    explanation_sort(result);
    return true;
}

const struct analysis explain_analysis = {
    .name = "explain",
    .begin = begin,
    .survey = survey,
    .surveyed = surveyed,
    .take = take,
    .end = end,
    .merge = explanation_merge,
    .free = explanation_free,
    .save = explanation_save,
    .load = explanation_load,
    .from_document = explain_from_document,
    .conclude = conclude,
    .sections = explain_sections,
    .json = explain_json,
};

const struct explanation *explanation_of(const struct profile *profile) {
    return profile_result(profile, &explain_analysis);
}
