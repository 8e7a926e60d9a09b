#include "analyzer/path/history.h"

#include "analyzer/base/each.h"
#include "analyzer/json/values.h"

static const struct member history_pointers[] = {MEMBER(history, path), {0}};
static const struct member site_pointers[] = {MEMBER(history_site, site), {0}};
static const struct member tally_pointers[] = {MEMBER(tally, stack), MEMBER(tally, region), {0}};

static const struct array {
    const char *key;
    size_t offset, element_size;
    const struct member *pointers;
} arrays[] = {
    {"sites", offsetof(struct history, sites), sizeof(struct history_site), site_pointers},
    {"queues", offsetof(struct history, queues), sizeof(struct history_queue), NULL},
    {"last_ns", offsetof(struct history, last_ns), sizeof(uint64_t), NULL},
    {"overlaps", offsetof(struct history, overlaps), sizeof(bool), NULL},
    {"tallies", offsetof(struct history, tallies), sizeof(struct tally), tally_pointers},
};

#define FOR_EACH_ARRAY(name)                                                                       \
    for (const struct array *name = arrays; name < arrays + G_N_ELEMENTS(arrays); name++)
#define ARRAY_OF(history, array) G_STRUCT_MEMBER(GArray *, history, (array)->offset)

struct history *history_new(void) {
    struct history *history = g_new0(struct history, 1);
    FOR_EACH_ARRAY(array) ARRAY_OF(history, array) = g_array_new(false, true, array->element_size);
    history->spool = spool_new();
    return history;
}

void history_free(struct history *history) {
    FOR_EACH_ARRAY(array) g_array_unref(ARRAY_OF(history, array));
    spool_free(history->spool);
    g_free(history);
}

json_t *history_save(const struct history *history, struct catalog *catalog) {
    json_t *saved = struct_save(history, sizeof *history, history_pointers, catalog);
    json_object_set_new(saved, "spool", spool_save(history->spool));
    FOR_EACH_ARRAY(array) {
        json_t *rows = add_list(saved, array->key);
        const GArray *from = ARRAY_OF(history, array);
        for (guint i = 0; i < from->len; i++)
            json_array_append_new(rows, struct_save(from->data + i * array->element_size,
                                                    array->element_size, array->pointers, catalog));
    }
    return saved;
}

struct history *history_load(const json_t *saved, const struct catalog *catalog) {
    struct history *history =
        struct_load(saved, g_new(struct history, 1), sizeof *history, history_pointers, catalog);
    history->spool = spool_load(json_object_get(saved, "spool"));
    FOR_EACH_ARRAY(array) {
        GArray *to = ARRAY_OF(history, array) = g_array_new(false, true, array->element_size);
        FOR_EACH_JSON (row, json_object_get(saved, array->key)) {
            g_array_set_size(to, to->len + 1);
            struct_load(row, to->data + (to->len - 1) * array->element_size, array->element_size,
                        array->pointers, catalog);
        }
    }
    return history;
}

/* An action's first byte. */
enum { KIND = 3, SELECTED = 4, REFUSED = 8, TIMED = 16, MOVED = 32, CLASSED = 64, NUMBERED = 128 };

void action_write(struct action_cursor *cursor, const struct action *action) {
    uint8_t *out = spool_write_begin(&cursor->bytes);
    bool moved = action->thread != cursor->thread || action->queue != cursor->queue;
    *out++ = action->kind | action->selected * SELECTED | action->is_refused * REFUSED |
             action->is_timed * TIMED | moved * MOVED | (action->class ? CLASSED : 0) |
             (action->number ? NUMBERED : 0);
    out = varint_put(out, zigzag(action->time_ns - cursor->time_ns));
    cursor->time_ns = action->time_ns;
    if (moved)
        out = varint_put(varint_put(out, cursor->thread = action->thread),
                         cursor->queue = action->queue);
    if (action->class) out = varint_put(out, action->class);
    if (action->number) out = varint_put(out, action->number);
    if (action->kind != ACTION_LISTED)
        out = varint_put(varint_put(out, action->site), action->duration_ns);
    if (action->is_timed)
        out = varint_put(varint_put(out, action->start_ns - action->time_ns), action->run_ns);
    spool_write_end(&cursor->bytes, out);
}

bool action_read(struct action_cursor *cursor, struct action *action) {
    struct cursor in = spool_read_begin(&cursor->bytes);
    if (in.at == in.end) return false;
    uint8_t head = *in.at++;
    action->kind = head & KIND;
    action->selected = head & SELECTED;
    action->is_refused = head & REFUSED;
    action->is_timed = head & TIMED;
    action->time_ns = cursor->time_ns += unzigzag(varint_get(&in));
    if (head & MOVED) {
        cursor->thread = (uint32_t)varint_get(&in);
        cursor->queue = (uint32_t)varint_get(&in);
    }
    action->thread = cursor->thread;
    action->queue = cursor->queue;
    action->class = head & CLASSED ? (uint32_t)varint_get(&in) : 0;
    action->number = head & NUMBERED ? varint_get(&in) : 0;
    if (action->kind != ACTION_LISTED) {
        action->site = (uint32_t)varint_get(&in);
        action->duration_ns = varint_get(&in);
    }
    if (action->is_timed) {
        action->start_ns = action->time_ns + varint_get(&in);
        action->run_ns = varint_get(&in);
    }
    spool_read_end(&cursor->bytes, in);
    return true;
}
