#include "analyzer/html/messages.h"

#include "analyzer/base/each.h"
#include "analyzer/json/values.h"
#include "analyzer/ranks/ranks.h"

void page_add_matrix(struct page *page) {
    const struct job *job = profile_job(page->report->profile);
    if (!job || !job->flows->len || !job->ranks_per_end) return;
    json_t *matrix = add_object(page->data, "matrix"), *flows = add_list(matrix, "flows");
    set_number(matrix, "size", job->size);
    set_number(matrix, "per_row", job->ranks_per_end);
    FOR_EACH_IN (const struct flow, flow, job->flows)
        json_array_append_new(flows,
                              json_pack("[IIII]", (json_int_t)flow->from, (json_int_t)flow->to,
                                        (json_int_t)flow->count, (json_int_t)flow->bytes));
}
