#include "analyzer/graph/digest.h"

#include "analyzer/base/each.h"
#include "analyzer/model/names.h"
#include "analyzer/profile/estimate.h"

/* An activity since the previous step. */
struct sum {
    uint64_t count, ns;
    bool estimated, listed;
};

struct digest_site {
    uint32_t term;
    uint64_t untimed_ns; /* the estimate for each untimed command */
};

struct digest_thread {
    uint32_t number;   /* plus 1, once it has a step */
    uint64_t from_ns;  /* its time before this is in earlier steps */
    uint64_t calls_ns; /* since then, in recorded calls */
};

struct open_region {
    uint32_t term, thread;
    uint64_t from_ns, end_ns;
};

/* Term 0 is nothing, so 0 also stands for one that has yet to be looked up. */
struct digest {
    const struct trace *trace;
    struct steps *steps;
    GHashTable *term_index;
    struct digest_site *sites; /* these five by id */
    struct digest_thread *threads;
    uint32_t *stack_terms, *region_terms, *communicator_terms;
    uint32_t host_term, preempted_term;
    GArray *sums;    /* struct sum, by term */
    GArray *listed;  /* uint32_t: the terms whose sums are in use */
    GArray *regions; /* struct open_region */
    struct step_cursor out;
};

/* ---- Terms ---- */

static uint32_t term_of(struct digest *digest, struct term term) {
    void *key = (void *)intern(&term, sizeof term), *number;
    if (g_hash_table_lookup_extended(digest->term_index, key, NULL, &number))
        return GPOINTER_TO_UINT(number);
    GArray *terms = digest->steps->terms;
    g_hash_table_insert(digest->term_index, key, GUINT_TO_POINTER(terms->len));
    g_array_append_val(terms, term);
    g_array_set_size(digest->sums, terms->len);
    return terms->len - 1;
}

static uint32_t activity_term(struct digest *digest, enum activity_kind kind, const char *name) {
    return term_of(digest, (struct term){.activity = activity_of(kind, name)});
}

static uint32_t site_term(struct digest *digest, const struct event *event) {
    uint32_t *term = &digest->sites[event->site_id].term;
    if (!*term)
        *term = term_of(digest, (struct term){site_communicates(event->site) ? event->site : NULL,
                                              .activity = site_activity(event->site)});
    return *term;
}

static uint32_t communicator_term(struct digest *digest, uint32_t id) {
    uint32_t *term = &digest->communicator_terms[id];
    if (id && !*term)
        *term = term_of(digest, (struct term){.communicator = communicator_of(
                                                  &digest->trace->communicators[id])});
    return *term;
}

static uint32_t thread_number(struct digest *digest, uint32_t id) {
    uint32_t *number = &digest->threads[id].number;
    if (!*number) *number = g_array_append_val(digest->steps->threads, id)->len;
    return *number - 1;
}

/* ---- Work ---- */

static void add_work(struct digest *digest, uint32_t term, struct sum part) {
    struct sum *sum = &g_array_index(digest->sums, struct sum, term);
    if (!term || (!part.count && !part.ns)) return;
    if (!sum->listed) g_array_append_val(digest->listed, term);
    *sum = (struct sum){sum->count + part.count, sum->ns + part.ns,
                        sum->estimated || part.estimated, true};
}

/* A region's time counts as it passes, outside MPI. */
static void advance_regions(struct digest *digest, uint64_t time_ns) {
    guint kept = 0;
    FOR_EACH_IN (struct open_region, region, digest->regions) {
        uint64_t from_ns = MAX(region->from_ns, digest->threads[region->thread].from_ns);
        uint64_t to_ns = MAX(MIN(region->end_ns, time_ns), from_ns);
        add_work(digest, region->term, (struct sum){.ns = to_ns - from_ns});
        region->from_ns = to_ns;
        if (region->end_ns > time_ns)
            g_array_index(digest->regions, struct open_region, kept++) = *region;
    }
    g_array_set_size(digest->regions, kept);
}

static void take_region(struct digest *digest, const struct event *event) {
    uint32_t id = event->record.region_span.region, *term = &digest->region_terms[id];
    if (!*term)
        *term = activity_term(digest, ACTIVITY_REGION, region_text(digest->trace->regions[id]));
    advance_regions(digest, event->start_ns);
    add_work(digest, *term, (struct sum){.count = 1});
    struct open_region region = {*term, event->thread, event->start_ns, event->end_ns};
    if (digest->regions->len < TRACE_MAX_REGION_DEPTH) g_array_append_val(digest->regions, region);
}

static void take_command(struct digest *digest, const struct event *event) {
    const struct command_record *command = &event->record.command;
    if (!event_is_work(event) || event->timed != event->on_device) return;
    digest->threads[event->thread].calls_ns += command->return_ns - command->enter_ns;
    uint64_t ns = event->timed ? event_device_ns(event) : digest->sites[event->site_id].untimed_ns;
    add_work(digest, site_term(digest, event),
             (struct sum){1, ns, .estimated = event->inferred || !event->timed});
}

/* Of the main thread and those that call MPI. A team's others would count the same code again. */
static void take_sample(struct digest *digest, const struct event *event) {
    const struct host_sample_record *sample = &event->record.host_sample;
    const struct digest_thread *thread = &digest->threads[event->thread];
    bool counts = thread->number || digest->trace->threads[event->thread].thread->is_main;
    if (sample->in_call || !counts || sample->time_ns <= thread->from_ns) return;
    uint32_t *term = sample->state == HOST_PREEMPTED ? &digest->preempted_term
                                                     : &digest->stack_terms[sample->stack];
    const struct frame *frame =
        *term ? NULL : stack_user_frame(stack_sampled(digest->trace->stacks[sample->stack]));
    if (frame) {
        /* A compiled loop is at another of its lines in each sample. */
        const char *name = frame->is_script || !frame->function || !frame->file
                               ? frame_text(frame)
                               : intern_printf("%s (%s)", frame->function, base_name(frame->file));
        *term = activity_term(digest, ACTIVITY_FUNCTION, name);
    }
    add_work(digest, *term, (struct sum){.ns = sample->duration_ns, .estimated = true});
}

/* ---- Steps ---- */

static void drop_work(struct digest *digest) {
    FOR_EACH_IN (const uint32_t, term, digest->listed)
        g_array_index(digest->sums, struct sum, *term) = (struct sum){0};
    g_array_set_size(digest->listed, 0);
}

/* Writes the work that came before it, too. */
static void write_step(struct digest *digest, const struct event *event, struct step step) {
    struct digest_thread *thread = &digest->threads[event->thread];
    advance_regions(digest, step.time_ns);
    uint64_t length_ns = step.time_ns - MIN(thread->from_ns ?: step.time_ns, step.time_ns);
    add_work(digest, digest->host_term,
             (struct sum){.ns = length_ns - MIN(thread->calls_ns, length_ns)});
    thread->from_ns = MAX(thread->from_ns, step.time_ns);
    thread->calls_ns = 0;
    FOR_EACH_IN (const uint32_t, term, digest->listed) {
        const struct sum *sum = &g_array_index(digest->sums, struct sum, *term);
        step_write(&digest->out, &(struct step){STEP_WORK, step.time_ns, .term = *term,
                                                .work = {sum->count, sum->ns, sum->estimated}});
    }
    drop_work(digest);
    step.thread = thread_number(digest, event->thread);
    step.selected = event->selected;
    step_write(&digest->out, &step);
}

static void take_message(struct digest *digest, const struct event *event,
                         const struct message_record *message) {
    bool is_done = message->done_ns && message->done_ns >= message->posted_ns;
    write_step(digest, event,
               (struct step){STEP_POST, message->posted_ns,
                             .term = communicator_term(digest, message->communicator),
                             .post = {message->kind, message->peer, message->number, message->bytes,
                                      message->skipped,
                                      is_done ? thread_number(digest, message->done_thread) : 0,
                                      is_done ? message->done_ns - message->posted_ns + 1 : 0}});
}

static void resume(struct digest *digest, uint64_t time_ns) {
    advance_regions(digest, time_ns);
    drop_work(digest);
    for (uint32_t id = 0; id < digest->trace->thread_count; id++) {
        digest->threads[id].from_ns = time_ns;
        digest->threads[id].calls_ns = 0;
    }
    step_write(&digest->out, &(struct step){STEP_RESUME, .time_ns = time_ns});
}

static void take_call(struct digest *digest, const struct event *event) {
    const struct call_record *call = &event->record.call;
    uint32_t term = site_term(digest, event);
    uint64_t duration_ns = event->end_ns - event->start_ns;
    if (g_array_index(digest->steps->terms, struct term, term).site) {
        uint32_t communicator = digest->trace->sites[event->site_id].communicator_id;
        if (event->site->op == OP_MPI_BARRIER && !call->error)
            take_message(digest, event,
                         &(struct message_record){MESSAGE_ALL, communicator, .number = call->value,
                                                  .done_thread = event->thread,
                                                  .posted_ns = event->start_ns,
                                                  .done_ns = event->start_ns});
        write_step(digest, event,
                   (struct step){STEP_CALL, event->start_ns, .term = term, .call = {duration_ns}});
        digest->threads[event->thread].from_ns = event->end_ns;
    } else if (site_starts_mpi(event->site)) {
        resume(digest, digest->steps->ready_ns = event->end_ns);
    } else {
        digest->threads[event->thread].calls_ns += duration_ns;
        add_work(digest, term, (struct sum){1, .ns = duration_ns});
    }
}

void digest_take(struct digest *digest, const struct event *event) {
    switch (event->record.kind) {
    case RECORD_COMMAND: return take_command(digest, event);
    case RECORD_CALL: return take_call(digest, event);
    case RECORD_MESSAGE: return take_message(digest, event, &event->record.message);
    case RECORD_REGION_SPAN: return take_region(digest, event);
    case RECORD_HOST_SAMPLE: return take_sample(digest, event);
    case RECORD_TIMELINE:
        if (event->record.timeline.state == TIMELINE_ON) resume(digest, event->start_ns);
        return;
    default: return;
    }
}

struct digest *digest_begin(const struct trace *trace, const struct profile *profile) {
    const struct identity *identity = &trace->identity;
    const struct process *process = profile->processes->pdata[0];
    struct steps steps = {.rank = identity->rank,
                          .host = identity->host,
                          .calendar_ns = identity->start_unix_ns - identity->start_ns,
                          .ready_ns = identity->start_ns,
                          .has_messages = identity->trace_format > 1,
                          .has_losses = process->lost_records || trace->damaged_chunks,
                          .threads = g_array_new(false, false, sizeof(uint32_t)),
                          .terms = g_array_new(false, false, sizeof(struct term)),
                          .spool = spool_new()};
    struct digest *digest = g_new(struct digest, 1);
    *digest = (struct digest){.trace = trace,
                              .steps = g_memdup2(&steps, sizeof steps),
                              .term_index = g_hash_table_new(NULL, NULL),
                              .sites = g_new0(struct digest_site, trace->site_count),
                              .threads = g_new0(struct digest_thread, trace->thread_count),
                              .stack_terms = g_new0(uint32_t, trace->stack_count),
                              .region_terms = g_new0(uint32_t, trace->region_count),
                              .communicator_terms = g_new0(uint32_t, trace->communicator_count),
                              .sums = g_array_new(false, true, sizeof(struct sum)),
                              .listed = g_array_new(false, false, sizeof(uint32_t)),
                              .regions = g_array_new(false, false, sizeof(struct open_region)),
                              .out.bytes.spool = steps.spool};
    term_of(digest, (struct term){0});
    digest->host_term = activity_term(digest, ACTIVITY_HOST, "");
    digest->preempted_term = activity_term(digest, ACTIVITY_PREEMPTED, "");
    g_autoptr(GHashTable) means = untimed_means(profile);
    for (uint32_t id = 0; id < trace->site_count; id++)
        digest->sites[id].untimed_ns =
            GPOINTER_TO_SIZE(g_hash_table_lookup(means, trace->sites[id].site));
    resume(digest, identity->start_ns);
    return digest;
}

struct steps *digest_end(struct digest *digest) {
    struct steps *steps = digest->steps;
    spool_flush(&digest->out.bytes);
    g_hash_table_unref(digest->term_index);
    g_array_unref(digest->sums);
    g_array_unref(digest->listed);
    g_array_unref(digest->regions);
    void *blocks[] = {digest->sites,
                      digest->threads,
                      digest->stack_terms,
                      digest->region_terms,
                      digest->communicator_terms,
                      digest};
    for (size_t i = 0; i < G_N_ELEMENTS(blocks); i++) g_free(blocks[i]);
    return steps;
}
