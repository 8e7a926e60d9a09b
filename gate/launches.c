#include "gate/launches.h"

#include "analyzer/base/each.h"
#include "analyzer/compare/callers.h"
#include "analyzer/model/names.h"
#include "analyzer/read/inputs.h"
#include "analyzer/timeline/timeline.h"
#include "analyzer/trace/open.h"

static bool is_in_group(const struct site *site, const struct kernel_figures *kernel,
                        const struct launch_group *group) {
    g_autofree char *path = NULL, *lines = NULL;
    stack_describe(site->stack, &path, &lines);
    return strcmp(site->kernel->program ? site->kernel->program->options : "", kernel->options) ==
               0 &&
           strcmp(extent_text(site->global, site->dimensions), group->global) == 0 &&
           strcmp(extent_text(site->local, site->local[0] ? site->dimensions : 0), group->local) ==
               0 &&
           strcmp(path, group->path) == 0 && strcmp(lines, group->lines) == 0;
}

/* A byte for each launch of a kernel of that name: whether it is in the group. */
static GByteArray *launches_in(const char *path, const struct kernel_figures *kernel,
                               const struct launch_group *group) {
    static const struct options options;
    GByteArray *launches = g_byte_array_new();
    struct trace *trace = trace_open(path, &options, NULL);
    if (!trace) return launches;
    enum { OTHER_KERNEL, OUTSIDE, INSIDE };
    guint8 *kinds = g_new0(guint8, trace->site_count);
    for (uint32_t id = 0; id < trace->site_count; id++) {
        const struct site *site = trace->sites[id].site;
        if (site && site->kernel && strcmp(site->kernel->name, kernel->name) == 0)
            kinds[id] = is_in_group(site, kernel, group) ? INSIDE : OUTSIDE;
    }
    struct timeline *timeline = timeline_open(trace, BY_ENQUEUE, NULL, NULL);
    for (const struct event *event; (event = timeline_next(timeline));)
        if (event->record.kind == RECORD_COMMAND && kinds[event->site_id])
            g_byte_array_append(launches, &(guint8){kinds[event->site_id] == INSIDE}, 1);
    g_free(kinds);
    timeline_close(timeline);
    trace_close(trace);
    return launches;
}

/* From 1; 0 for none. */
static guint middle_of(const GByteArray *launches) {
    guint count = 0, number = 0;
    for (guint i = 0; i < launches->len; i++) count += launches->data[i];
    for (guint seen = 0; count && seen <= count / 2; number++) seen += launches->data[number];
    return number;
}

guint launch_to_capture(const char *folder, const struct comparison_row *row, enum side side) {
    g_autoptr(GPtrArray) paths = inputs_in_folder(folder, NULL);
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func((GDestroyNotify)g_byte_array_unref);
    guint number = 0;
    for (guint i = 0; paths && i < paths->len; i++) {
        g_ptr_array_add(all, launches_in(paths->pdata[i], row->kernels[side], row->groups[side]));
        number = number ?: middle_of(all->pdata[i]);
    }
    FOR_EACH (const GByteArray, launches, all)
        if (number && number <= launches->len && !launches->data[number - 1]) return 0;
    return number;
}
