#include "gate/replays.h"

#include "analyzer/base/each.h"
#include "analyzer/base/error.h"
#include "analyzer/base/scratch.h"
#include "analyzer/base/units.h"
#include "analyzer/model/model.h"
#include "format/settings.h"
#include "gate/launches.h"
#include "replay/trial.h"

struct wanted {
    const struct comparison_row *row;
    guint launches[SIDES];
    struct replay *replay;
};

static void replay_free(void *data) {
    struct replay *replay = data;
    for (enum side side = BASE; side < SIDES; side++) g_array_unref(replay->times_ns[side]);
    g_free(replay);
}

GHashTable *replays_new(void) {
    return g_hash_table_new_full(NULL, NULL, NULL, replay_free);
}

/* Those that look slower come first, in case the budget ends. */
static int by_suspicion(const void *left, const void *right) {
    const struct comparison_row *a = *(void *const *)left, *b = *(void *const *)right;
    return COMPARE(b->evidence.change.estimate, a->evidence.change.estimate);
}

/* One run captures one launch of each name. */
static GArray *choose(const struct runner *runner, const struct comparison *comparison) {
    GArray *chosen = g_array_new(false, false, sizeof(struct wanted));
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    g_ptr_array_sort(comparison->to_replay, by_suspicion);
    FOR_EACH (const struct comparison_row, row, comparison->to_replay) {
        if (chosen->len == SETTINGS_MAX_CAPTURES || !g_hash_table_add(names, (void *)row->name))
            continue;
        struct wanted wanted = {row, .replay = g_new0(struct replay, 1)};
        for (enum side side = BASE; side < SIDES; side++) {
            wanted.replay->times_ns[side] = g_array_new(false, false, sizeof(double));
            wanted.launches[side] = launch_to_capture(runner_folder(runner, side, 1), row, side);
        }
        g_hash_table_insert(comparison->replays, (void *)row_replay_key(row), wanted.replay);
        if (!g_regex_match_simple("\\A\\w{1,200}\\z", row->name, G_REGEX_RAW, 0))
            wanted.replay->refusal = "it cannot be captured by its name.";
        else if (!wanted.launches[BASE] || !wanted.launches[NEW])
            wanted.replay->refusal =
                "its launches are not in the timeline, or not alike in all processes.";
        else
            g_array_append_val(chosen, wanted);
    }
    return chosen;
}

static bool capture_side(const struct runner *runner, const GArray *chosen, enum side side,
                         const char *folder, GError **error) {
    g_autoptr(GString) list = g_string_new("");
    FOR_EACH_IN (const struct wanted, wanted, chosen)
        g_string_append_printf(list, "%s%s@%u", list->len ? "," : "", wanted->row->name,
                               wanted->launches[side]);
    return runner_record(runner, side, folder, list->str, error);
}

static bool replay_one(const struct runner *runner, const struct wanted *wanted,
                       const char *const folders[SIDES], uint64_t budget_ns, GError **error) {
    const struct comparison_row *row = wanted->row;
    struct capture captures[SIDES] = {0};
    bool is_good = true;
    for (enum side side = BASE; is_good && side < SIDES; side++) {
        const char *path = intern_printf("%s/captures/%s", folders[side], row->name);
        if (!g_file_test(path, G_FILE_TEST_IS_DIR))
            is_good = fail(error, "it could not be captured; %s/%s.log says why.", runner->folder,
                           side_names[side]);
        else if (launch_to_capture(folders[side], row, side) != wanted->launches[side])
            is_good = fail(error, "its launches come in another order in each run.");
        else
            is_good = capture_read(path, &captures[side], error);
    }
    if (is_good && g_strcmp0(captures[BASE].device, captures[NEW].device) != 0)
        is_good = fail(error, "the two sides launch it on different devices.");
    struct duel duel = {
        {&captures[BASE], &captures[NEW]}, row->threshold, row->error_rate, budget_ns / 2, false};
    is_good = is_good && trial_duel(&duel, wanted->replay, error);
    /* In the program, other kernels may have pushed its data out of the caches. */
    duel.is_cold = is_good && replay_disagreement(wanted->replay, &row->evidence);
    if (duel.is_cold) is_good = trial_duel(&duel, wanted->replay, error);
    for (enum side side = BASE; side < SIDES; side++) capture_clear(&captures[side]);
    return is_good;
}

void replays_add(const struct runner *runner, const struct comparison *comparison,
                 uint64_t end_ns) {
    g_autoptr(GArray) chosen = choose(runner, comparison);
    if (!chosen->len) return;
    show_progress("capturing %u kernel%s from both sides", chosen->len, PLURAL(chosen->len));
    g_autoptr(GError) failure = NULL;
    g_autofree char *scratch = scratch_folder_new(runner->folder, &failure);
    const char *folders[SIDES] = {NULL, NULL};
    for (enum side side = BASE; !failure && side < SIDES; side++)
        capture_side(runner, chosen, side,
                     folders[side] = intern_printf("%s/%s", scratch, side_names[side]), &failure);
    guint left = comparison->to_replay->len;
    FOR_EACH_IN (const struct wanted, wanted, chosen) {
        g_autoptr(GError) error = failure ? g_error_copy(failure) : NULL;
        uint64_t time_ns = now_ns();
        if (!error && time_ns >= end_ns) fail(&error, "the budget was spent.");
        if (!error) show_progress("replaying %s", wanted->row->title);
        /* Most are decided long before their share of the time, so each may take more. */
        if (!error)
            replay_one(runner, wanted, folders, (end_ns - time_ns) / MAX(left / 3, 1), &error);
        if (error)
            wanted->replay->refusal =
                intern_string((struct string){error->message, strcspn(error->message, "\n")});
        left--;
    }
    scratch_folder_remove(scratch);
}
