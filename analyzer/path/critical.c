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
    uint64_t stretch_ns[STRETCH_SIZES], call_ns, latency_ns, work_ns;
    struct wait_blame *waited; /* the latest entry of its commands in the explanation */
};

struct walk {
    const struct model *model;
    struct explanation *explanation;
    struct site_sums ***sums; /* by process and site; both may be NULL */
    uint64_t before_ns;
    GPtrArray *rows;
    GHashTable *index;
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

static void take_piece(void *data, const struct segment *segment, bool is_first_part,
                       int64_t from_ns, int64_t to_ns) {
    struct walk *walk = data;
    uint64_t *sum_ns = &walk->before_ns;
    if (segment) {
        struct site_sums *sums = sums_of(walk, segment->process, segment->site);
        sum_ns = &sums->call_ns;
        if (segment->kind == SEGMENT_CALL && is_first_part)
            sum_ns = &sums->stretch_ns[segment->detail];
        if (segment->kind == SEGMENT_COMMAND)
            sum_ns = is_first_part ? &sums->latency_ns : &sums->work_ns;
    }
    *sum_ns += (uint64_t)(to_ns - from_ns);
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
    if (time_ns)
        ((struct path_row *)index_row(walk->index, walk->rows, &row,
                                      offsetof(struct path_row, estimated) + sizeof row.estimated,
                                      sizeof row))
            ->total_ns += time_ns;
}

static void add_host_time(struct walk *walk, const char *name, const struct stack *stack,
                          uint64_t time_ns) {
    add_time(walk,
             (struct path_row){intern_text(name), .stack = stack ?: intern_stack(NULL, 0, false),
                               .kind = PATH_HOST},
             time_ns);
}

/* Shares the time out among the samples of such stretches. */
static void add_stretches(struct walk *walk, const struct site *site, const struct tally *first,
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
    add_host_time(walk, "(own code)", site->stack, time_ns);
}

static void add_site(struct walk *walk, const struct history_site *of,
                     const struct site_sums *sums) {
    const struct site *site = of->site;
    const struct profile *profile = profile_whole(walk->model->profile);
    struct path_row row = {site->function, .stack = site->stack,
                           .kind = op_is_mpi(site->op) ? PATH_MPI : PATH_DRIVER};
    add_time(walk, row, sums->call_ns);
    add_host_time(walk, "(not in the timeline)", NULL, sums->stretch_ns[STRETCH_UNRECORDED]);
    if (!op_is_command(site->op)) return;
    row.label = site_label(profile, site);
    row.device = device_label(profile, site->device);
    add_time(walk, row, sums->latency_ns);
    row.name = site_name(site);
    row.kind = piece_kind(&(struct segment){.kind = SEGMENT_COMMAND}, false, site);
    row.estimated = of->untimed_ns;
    add_time(walk, row, sums->work_ns);
}

static void add_process(struct walk *walk, const struct history *history, struct site_sums **sums) {
    const struct tally *tallies = (const struct tally *)history->tallies->data;
    for (guint id = 0, next = 0; id < history->sites->len; id++) {
        for (uint32_t size = 0; size < STRETCH_UNRECORDED; size++) {
            guint first = next;
            while (next < history->tallies->len && tallies[next].site == id &&
                   tallies[next].size == size)
                next++;
            if (sums[id] && sums[id]->stretch_ns[size])
                add_stretches(walk, history_site(history, id)->site,
                              tallies ? tallies + first : NULL, tallies ? tallies + next : NULL,
                              sums[id]->stretch_ns[size]);
        }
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
    struct walk walk = {model, explanation, g_new0(struct site_sums **, model->histories->len),
                        .rows = g_ptr_array_new_with_free_func(g_free), .index = index};
    trail_walk(model->trail,
               &(struct trail_visitor){&walk, take_piece, explanation ? take_wait : NULL});
    for (guint i = 0; i < model->histories->len; i++) {
        if (walk.sums[i]) add_process(&walk, history_at(&walk, i), walk.sums[i]);
        g_free(walk.sums[i]);
    }
    g_free(walk.sums);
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
    MEMBER_WITH(IF_SET, path_row, estimated), MEMBER(path_row, total_ns), {0}};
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
