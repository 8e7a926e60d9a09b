#include "analyzer/path/critical.h"

#include "analyzer/base/each.h"
#include "analyzer/base/index.h"
#include "analyzer/explain/explanation.h"
#include "analyzer/json/values.h"
#include "analyzer/model/names.h"
#include "analyzer/path/history.h"
#include "analyzer/profile/labels.h"

/* A site's time on the path. */
struct site_sums {
    uint64_t stretches_ns, call_ns, latency_ns, work_ns;
    uint64_t call_timing_ns, latency_timing_ns;
    uint64_t short_ns;         /* of the stretches */
    struct wait_blame *waited; /* the latest entry of its commands in the explanation */
};

/* Of stretches that are not short. */
struct class_sum {
    struct class_key {
        uint32_t process, site, class;
    } key;
    uint64_t time_ns;
};

struct walk {
    const struct model *model;
    struct explanation *explanation;
    struct site_sums ***sums; /* by process and site; both may be NULL */
    uint64_t before_ns, unrecorded_ns;
    uint64_t taken_ns; /* by take_timing(), for the command whose pieces are coming */
    bool after_return;
    GPtrArray *rows, *classes;
    GHashTable *index, *class_index;
};

enum path_kind piece_kind(const struct segment *segment, bool is_first_part,
                          const struct site *site) {
    if (segment->kind == SEGMENT_CALL && is_first_part) return PATH_HOST;
    if (segment->kind == SEGMENT_COMMAND && !is_first_part && site->op != OP_OTHER_COMMAND)
        return site->kernel ? PATH_KERNEL : PATH_TRANSFER;
    return op_is_mpi(site->op) ? PATH_MPI : PATH_DRIVER;
}

static const struct history *history_at(const struct walk *walk, uint32_t process) {
    return walk->model->histories->pdata[process];
}

static struct site_sums *sums_of(struct walk *walk, uint32_t process, uint32_t site) {
    if (!walk->sums[process])
        walk->sums[process] = g_new0(struct site_sums *, history_at(walk, process)->sites->len);
    struct site_sums **sums = &walk->sums[process][site];
    return *sums ?: (*sums = g_new0(struct site_sums, 1));
}

/* What timing a command has cost the driver can lie in its enqueue, its latency, or the return of a
 * wait for it. It has lengthened the run as far as those are on the path. Returns this piece's part
 * of it. */
static uint64_t take_timing(struct walk *walk, const struct segment *segment, bool is_first_part,
                            uint64_t time_ns) {
    const struct site *site = history_site(history_at(walk, segment->process), segment->site)->site;
    const struct process *process = walk->model->profile->processes->pdata[segment->process];
    enum path_kind kind = piece_kind(segment, is_first_part, site);
    bool is_timed =
        kind == PATH_DRIVER &&
        (op_is_command(site->op) || (op_is_wait(site->op) && segment->kind == SEGMENT_RETURN));
    /* One command's pieces end at the host's code before its enqueue, or at the work of another. */
    if (!is_timed && op_is_command(site->op) && (kind == PATH_HOST || !walk->after_return))
        walk->taken_ns = 0;
    walk->after_return = segment->kind == SEGMENT_RETURN;
    uint64_t cost_ns = is_timed ? process_timing_ns(process) / MAX(process->commands, 1) : 0;
    uint64_t part_ns = MIN(time_ns, cost_ns - MIN(cost_ns, walk->taken_ns));
    walk->taken_ns += part_ns;
    return part_ns;
}

static void take_piece(void *data, const struct segment *segment, bool is_first_part,
                       int64_t from_ns, int64_t to_ns) {
    struct walk *walk = data;
    uint64_t time_ns = (uint64_t)(to_ns - from_ns);
    bool is_stretch = segment && segment->kind == SEGMENT_CALL && is_first_part;
    if (!segment || (is_stretch && segment->detail == STRETCH_UNRECORDED)) {
        *(segment ? &walk->unrecorded_ns : &walk->before_ns) += time_ns;
        return;
    }
    struct site_sums *sums = sums_of(walk, segment->process, segment->site);
    *(is_stretch                         ? &sums->stretches_ns
      : segment->kind != SEGMENT_COMMAND ? &sums->call_ns
      : is_first_part                    ? &sums->latency_ns
                                         : &sums->work_ns) += time_ns;
    *(segment->kind == SEGMENT_COMMAND ? &sums->latency_timing_ns : &sums->call_timing_ns) +=
        take_timing(walk, segment, is_first_part, time_ns);
    if (!is_stretch) return;
    struct class_key key = {segment->process, segment->site, segment->detail};
    *(key.class == STRETCH_SHORT
          ? &sums->short_ns
          : &((struct class_sum *)index_row(walk->class_index, walk->classes, &key, sizeof key,
                                            sizeof(struct class_sum)))
                 ->time_ns) += time_ns;
}

static void take_wait(void *data, uint32_t process, uint32_t wait_id, uint32_t command_id,
                      int64_t time_ns) {
    struct walk *walk = data;
    const struct history *history = history_at(walk, process);
    const struct site *wait = history_site(history, wait_id)->site;
    struct wait_blame **blame = &sums_of(walk, process, command_id)->waited;
    if (!*blame || (*blame)->wait != wait)
        *blame = explanation_wait(walk->explanation, wait,
                                  command_id ? history_site(history, command_id)->site : NULL);
    (*blame)->total_ns += (uint64_t)time_ns;
}

static void add_time(struct walk *walk, struct path_row row, uint64_t time_ns) {
    if (!time_ns) return;
    struct path_row *sum =
        index_row(walk->index, walk->rows, &row,
                  offsetof(struct path_row, estimated) + sizeof row.estimated, sizeof row);
    sum->total_ns += time_ns;
    sum->timing_ns += row.timing_ns;
}

static void add_host_time(struct walk *walk, const char *name, const struct stack *stack,
                          uint64_t time_ns) {
    add_time(walk,
             (struct path_row){intern_text(name), .stack = stack ?: intern_stack(NULL, 0, false),
                               .kind = PATH_HOST},
             time_ns);
}

/* Shares the time out among the samples of such stretches. Returns what is left if they have none.
 */
static uint64_t add_stretches(struct walk *walk, const struct site *site, const struct tally *first,
                              const struct tally *end, uint64_t time_ns) {
    uint64_t sampled_ns = 0;
    for (const struct tally *tally = first; tally < end; tally++)
        sampled_ns += tally->kind == TALLY_REGION ? 0 : tally->time_ns;
    for (const struct tally *tally = first; tally < end && sampled_ns; tally++) {
        if (tally->kind == TALLY_REGION) continue;
        uint64_t part_ns = (uint64_t)((unsigned __int128)time_ns * tally->time_ns / sampled_ns);
        sampled_ns -= tally->time_ns;
        time_ns -= part_ns;
        if (tally->kind == TALLY_IN_CALL) {
            add_host_time(walk, "(other calls)", site->stack, part_ns);
            continue;
        }
        const struct stack *stack = stack_sampled(tally->stack);
        add_time(walk,
                 (struct path_row){frame_name(stack_user_frame(stack)), .stack = stack,
                                   .kind = PATH_HOST, .sampled = true,
                                   .blocked = tally->kind == TALLY_BLOCKED},
                 part_ns);
    }
    return time_ns;
}

static void add_site(struct walk *walk, const struct history_site *of,
                     const struct site_sums *sums) {
    const struct site *site = of->site;
    const struct profile *profile = profile_whole(walk->model->profile);
    struct path_row row = {site->function, .stack = site->stack,
                           .kind = op_is_mpi(site->op) ? PATH_MPI : PATH_DRIVER,
                           .timing_ns = sums->call_timing_ns};
    add_time(walk, row, sums->call_ns);
    add_host_time(walk,
                  strcmp(site->function, "exit") != 0 ? "(own code)" : "(after the last call)",
                  site->stack, sums->stretches_ns);
    if (!op_is_command(site->op)) return;
    row.label = site_label(profile, site);
    row.device = device_label(profile, site->device);
    row.timing_ns = sums->latency_timing_ns;
    add_time(walk, row, sums->latency_ns);
    row.timing_ns = 0;
    row.name = site_name(site);
    row.kind = piece_kind(&(struct segment){.kind = SEGMENT_COMMAND}, false, site);
    row.estimated = of->untimed_ns;
    add_time(walk, row, sums->work_ns);
}

static void add_process(struct walk *walk, uint32_t process, struct site_sums **sums) {
    const struct history *history = history_at(walk, process);
    FOR_EACH_IN (const struct tally, tally, history->tallies) {
        const struct tally *end = tallies_end(history, tally);
        const struct class_sum *sum =
            index_find(walk->class_index, &(struct class_key){process, tally->site, tally->class},
                       sizeof sum->key);
        struct site_sums *site = sums[tally->site];
        uint64_t time_ns = sum                                     ? sum->time_ns
                           : site && tally->class == STRETCH_SHORT ? site->short_ns
                                                                   : 0;
        if (time_ns)
            site->stretches_ns -=
                time_ns -
                add_stretches(walk, history_site(history, tally->site)->site, tally, end, time_ns);
        tally = end - 1;
    }
    for (guint id = 0; id < history->sites->len; id++) {
        if (sums[id]) add_site(walk, history_site(history, id), sums[id]);
        g_free(sums[id]);
    }
}

static int by_time(const void *left, const void *right) {
    return COMPARE((*(struct path_row *const *)right)->total_ns,
                   (*(struct path_row *const *)left)->total_ns);
}

GPtrArray *critical_rows(const struct model *model, struct explanation *explanation) {
    g_autoptr(GHashTable) index = index_new();
    g_autoptr(GHashTable) class_index = index_new();
    g_autoptr(GPtrArray) classes = g_ptr_array_new_with_free_func(g_free);
    struct walk walk = {model,
                        explanation,
                        g_new0(struct site_sums **, model->histories->len),
                        .rows = g_ptr_array_new_with_free_func(g_free),
                        .classes = classes,
                        .index = index,
                        .class_index = class_index};
    trail_walk(model->trail,
               &(struct trail_visitor){&walk, take_piece, explanation ? take_wait : NULL});
    for (guint i = 0; i < model->histories->len; i++) {
        if (walk.sums[i]) add_process(&walk, i, walk.sums[i]);
        g_free(walk.sums[i]);
    }
    g_free(walk.sums);
    add_host_time(&walk, "(not in the timeline)", NULL, walk.unrecorded_ns);
    add_host_time(&walk, "(starting the processes)", NULL, walk.before_ns);
    g_ptr_array_sort(walk.rows, by_time);
    return walk.rows;
}

#define X(kind, name) name,
static const char *const kind_names[] = {PATH_KINDS(X)};
#undef X

/* clang-format off */
static const struct member members[] = {
    MEMBER_WITH(OR_EMPTY, path_row, name), MEMBER_WITH(IF_SET, path_row, label),
    MEMBER_WITH(IF_SET, path_row, device), MEMBER_AS("frames", path_row, stack, 0),
    MEMBER_WITH(IF_SET, path_row, sampled), MEMBER_WITH(IF_SET, path_row, blocked),
    MEMBER_WITH(IF_SET, path_row, estimated), MEMBER(path_row, total_ns),
    MEMBER_WITH(IF_SET, path_row, timing_ns), {0}};
/* clang-format on */

json_t *critical_json(const GPtrArray *rows) {
    json_t *list = json_array();
    FOR_EACH (const struct path_row, row, rows) {
        json_t *object = add_row(list);
        set_text(object, "kind", kind_names[row->kind]);
        members_write(object, members, row, NULL);
        if (row->stack->cut) json_object_set_new(object, "cut", json_true());
    }
    return list;
}

GPtrArray *critical_from_json(const json_t *list) {
    GPtrArray *rows = g_ptr_array_new_with_free_func(g_free);
    FOR_EACH_JSON (object, list) {
        struct path_row row = {0};
        members_read(object, members, &row, NULL);
        row.stack = intern_stack(row.stack->frames, row.stack->depth,
                                 json_is_true(json_object_get(object, "cut")));
        while (row.kind < PATH_MPI &&
               g_strcmp0(kind_names[row.kind], get_text(object, "kind")) != 0)
            row.kind++;
        g_ptr_array_add(rows, g_memdup2(&row, sizeof row));
    }
    return rows;
}
