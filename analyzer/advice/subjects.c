/* Gives a rule its subjects: each call path of a line alone, and then the sums of like ones. */
#include "analyzer/advice/rule.h"
#include "analyzer/base/each.h"
#include "analyzer/base/index.h"
#include "analyzer/profile/group.h"

enum { ALIKE_FACTOR = 4 }; /* between the savings for each command, of paths that are added up */

typedef void check_function(struct advisor *advisor, const struct subject *subject);

/* Call paths of one line, and what the rule says of them. */
struct paths {
    struct row *sum;
    uint64_t count;
    struct finding finding;
};

struct subject subject_of(const struct advisor *advisor, const struct row *group) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    struct subject subject = {.figures = &group->figures, .rows = group->members};
    uint64_t most_ns = 0;
    FOR_EACH (const struct row, row, group->members) {
        if (!subject.site || figures_total_ns(&row->figures) > most_ns) {
            subject.site = row->site;
            most_ns = figures_total_ns(&row->figures);
        }
        /* A site has a row for each thread, and one blame. */
        const struct site_blame *blame =
            index_find(advisor->explanation->site_index, &row->site, sizeof row->site);
        if (blame && g_hash_table_add(seen, (void *)row->site))
            site_blame_add(&subject.blame, blame);
    }
    return subject;
}

/* Whether the rule speaks. If so, sets the finding. */
static bool judge(struct advisor *advisor, check_function *check, struct paths *paths) {
    const struct figures *figures = &paths->sum->figures;
    if (!figures->count || figures->invalid || figures->inferred) return false;
    struct subject subject = subject_of(advisor, paths->sum);
    guint before = advisor->findings->len;
    check(advisor, &subject);
    if (advisor->findings->len == before) return false;
    paths->finding = g_array_index(advisor->findings, struct finding, before);
    g_array_set_size(advisor->findings, before);
    return paths->finding.saving_ns;
}

static void add_paths(struct paths *into, const struct paths *from) {
    if (into->sum) group_merge(into->sum, from->sum);
    into->sum = into->sum ?: from->sum;
    into->count += from->count;
}

static double saving_each_ns(const struct paths *paths) {
    return (double)paths->finding.saving_ns / (double)paths->sum->figures.count;
}

static int by_saving_each(const void *a, const void *b) {
    return COMPARE(saving_each_ns(b), saving_each_ns(a));
}

/* Paths that are nearly all of a line's work go by the line's name. */
static void keep(struct advisor *advisor, struct paths paths, const struct row *line) {
    bool is_line = paths.sum->figures.count == line->figures.count ||
                   (paths.count > 1 && paths.sum->figures.count >= line->figures.count / 10 * 9);
    paths.finding.paths = is_line ? 0 : paths.count;
    g_array_append_val(advisor->findings, paths.finding);
}

static void judge_line(struct advisor *advisor, check_function *check, const struct row *line) {
    g_autoptr(GPtrArray) groups = rows_group(line->members, ROWS_ALL, BY_CALLERS);
    g_autoptr(GArray) spoken = g_array_new(FALSE, FALSE, sizeof(struct paths));
    /* Paths that are each too rare to tell may do so together. */
    struct paths quiet = {0};
    FOR_EACH (struct row, group, groups) {
        struct paths path = {group, .count = 1};
        if (judge(advisor, check, &path))
            g_array_append_val(spoken, path);
        else
            add_paths(&quiet, &path);
    }
    if (quiet.count > 1 && judge(advisor, check, &quiet)) g_array_append_val(spoken, quiet);

    g_array_sort(spoken, by_saving_each);
    const struct paths *paths = (const struct paths *)spoken->data;
    for (guint first = 0, end = 0; first < spoken->len; first = end) {
        double least_ns = saving_each_ns(&paths[first]) / ALIKE_FACTOR;
        struct paths alike = {0};
        for (; end < spoken->len && (end == first || saving_each_ns(&paths[end]) >= least_ns);
             end++)
            add_paths(&alike, &paths[end]);
        if (end - first > 1 && judge(advisor, check, &alike))
            keep(advisor, alike, line);
        else
            for (guint i = first; i < end; i++) keep(advisor, paths[i], line);
    }
}

void for_each_subject(struct advisor *advisor, unsigned set, unsigned keys, check_function *check) {
    g_autoptr(GPtrArray) lines =
        rows_group(advisor->profile->rows, set, keys | BY_OP | BY_DEVICE | BY_USER_LINE);
    FOR_EACH (const struct row, line, lines) judge_line(advisor, check, line);
}
