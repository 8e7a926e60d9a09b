/* A work-group size that is no multiple of what the device runs at once, so lanes stay empty. */
#include "analyzer/advice/rule.h"
#include "analyzer/profile/group.h"
#include "analyzer/profile/labels.h"

enum { LEAST_GROUPS = 4 };

static void check(struct advisor *advisor, const struct subject *subject) {
    const struct site *site = subject->site;
    uint64_t multiple = site->preferred_multiple, size = 1, items = 1;
    if (!site->dimensions || !site->local[0] || multiple < 2) return;
    for (int i = 0; i < MIN(site->dimensions, 3); i++) {
        size *= site->local[i];
        items *= site->global[i];
    }
    /* A launch of a few work items, such as the end of a reduction, cannot fill the lanes. */
    if (size % multiple == 0 || items / LEAST_GROUPS < multiple) return;

    uint64_t lanes = size - size % multiple + multiple;
    double share = share_of(lanes - size, lanes);
    /* A CPU runs the odd work items one by one, and only if it had vectorised the rest. */
    if (device_is_cpu(site->device)) share /= 2;
    advise(advisor, subject, (uint64_t)(share * (double)figures_total_ns(subject->figures)),
           (struct cut){.work = share},
           intern_printf("Make the work-group size of %s a multiple of %s.",
                         site_title(advisor->profile, site), COUNT(multiple)),
           intern_printf("groups of %s fill %s of the lanes that they take up, in %s of launches",
                         COUNT(size), SHARE(size, lanes), TOTAL(subject->figures)));
}

void advise_work_group(struct advisor *advisor) {
    for_each_subject(advisor, ROWS_KERNELS, BY_KERNEL | BY_SIZE, check);
}
