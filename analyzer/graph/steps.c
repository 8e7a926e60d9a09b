#include "analyzer/graph/steps.h"

#include "analyzer/base/each.h"
#include "analyzer/json/values.h"

enum { STEP_WORDS = sizeof((struct step *)0)->words / sizeof(uint64_t) };

void steps_free(struct steps *steps) {
    g_array_unref(steps->threads);
    g_array_unref(steps->terms);
    spool_free(steps->spool);
    g_free(steps);
}

static const struct member steps_pointers[] = {MEMBER(steps, host), {0}};
static const struct member term_pointers[] = {
    MEMBER(term, site), MEMBER(term, activity.name), MEMBER(term, communicator.members), {0}};

json_t *steps_save(const struct steps *steps, struct catalog *catalog) {
    json_t *saved = struct_save(steps, sizeof *steps, steps_pointers, catalog);
    json_object_set_new(saved, "spool", spool_save(steps->spool));
    json_t *terms = add_list(saved, "terms"), *threads = add_list(saved, "threads");
    FOR_EACH_IN (const uint32_t, id, steps->threads)
        json_array_append_new(threads, json_integer(*id));
    FOR_EACH_IN (const struct term, term, steps->terms)
        json_array_append_new(terms, struct_save(term, sizeof *term, term_pointers, catalog));
    return saved;
}

struct steps *steps_load(const json_t *saved, const struct catalog *catalog) {
    struct steps *steps =
        struct_load(saved, g_new(struct steps, 1), sizeof *steps, steps_pointers, catalog);
    steps->spool = spool_load(json_object_get(saved, "spool"));
    steps->threads = g_array_new(false, false, sizeof(uint32_t));
    FOR_EACH_JSON (id, json_object_get(saved, "threads"))
        g_array_append_vals(steps->threads, &(uint32_t){(uint32_t)number_of(id)}, 1);
    steps->terms = g_array_new(false, false, sizeof(struct term));
    FOR_EACH_JSON (row, json_object_get(saved, "terms")) {
        struct term term;
        g_array_append_vals(steps->terms,
                            struct_load(row, &term, sizeof term, term_pointers, catalog), 1);
    }
    return steps;
}

/* A byte has the kind and the number of words, of which the last zeros are left out. */
void step_write(struct step_cursor *cursor, const struct step *step) {
    unsigned count = STEP_WORDS;
    while (count && !step->words[count - 1]) count--;
    uint8_t *out = spool_write_begin(&cursor->bytes);
    *out++ = (uint8_t)(step->kind << 4 | count);
    out = varint_put(out, zigzag(step->time_ns - cursor->time_ns));
    for (unsigned i = 0; i < count; i++) out = varint_put(out, step->words[i]);
    cursor->time_ns = step->time_ns;
    spool_write_end(&cursor->bytes, out);
}

bool step_read(struct step_cursor *cursor, struct step *step) {
    struct cursor in = spool_read_begin(&cursor->bytes);
    if (in.at == in.end) return false;
    uint8_t head = *in.at++;
    *step = (struct step){head >> 4, .time_ns = cursor->time_ns += unzigzag(varint_get(&in))};
    for (unsigned i = 0; i < (head & 15U); i++) step->words[i] = varint_get(&in);
    spool_read_end(&cursor->bytes, in);
    return true;
}
