#include "preload/base/definitions.h"

#include "format/hash.h"
#include "preload/base/intern.h"
#include "preload/base/tracer.h"

#include <stdlib.h>

/* Kept in its encoding, which is compact and owns its strings. */
struct definition {
    struct interned entry;
    struct definition *next_queued, *next_kept;
    uint32_t id; /* of one that is kept, whose bytes have 0 in its place */
    uint8_t bytes[];
};

struct stored_text {
    struct interned entry;
    uint32_t id;
    uint64_t hash;
};

static struct intern_table by_content, texts;
static struct definition *_Atomic kept; /* newest first; written under tracer.tables */
static _Atomic uint32_t last_ids[RECORD_FIRST_EVENT];

/* Texts are not kept in memory, so a forked child's trace lacks those up to this id. */
static uint32_t inherited_texts;

/* Newest first. It has no lock, which a thread could be holding when a signal ends the process.
 * enqueue() publishes a definition here, and definitions_take() takes the whole list. */
static struct definition *_Atomic queued;

uint32_t definitions_new_id(enum record_kind kind) {
    uint32_t id = last_ids[kind];
    while (id < TRACE_MAX_ID - 1)
        if (atomic_compare_exchange_weak(&last_ids[kind], &id, id + 1)) return id + 1;
    tracer_count_loss();
    return 0;
}

uint32_t definitions_last_id(enum record_kind kind) {
    return last_ids[kind];
}

static struct definition *encode(const struct record *record, struct intern_key *key) {
    uint8_t *bytes = malloc(record_max_size(record));
    struct definition *definition = NULL;
    if (bytes) {
        size_t size = record_encode(bytes, &(struct codec_state){0}, record) - bytes;
        *key = (struct intern_key){bytes, size, offsetof(struct definition, bytes),
                                   (uint32_t)hash_bytes(0, bytes, size)};
        definition = intern_new(key, &(struct definition){0});
        key->data = definition ? definition->bytes : NULL;
    }
    free(bytes);
    if (!definition) tracer_count_loss();
    return definition;
}

static void enqueue(struct definition *definition) {
    definition->next_queued = queued;
    while (!atomic_compare_exchange_weak(&queued, &definition->next_queued, definition)) continue;
}

uint32_t define(const struct record *record) {
    struct intern_key key;
    struct definition *fresh = encode(record, &key);
    if (!fresh) return 0;
    lock_acquire(&tracer.tables);
    struct definition *found = intern_find(&by_content, &key);
    if (!found && (fresh->id = definitions_new_id(record->kind))) {
        /* It is kept first, so that a forked child can define whatever it finds in the table. */
        fresh->next_kept = kept;
        kept = found = fresh;
        intern_publish(&by_content, &fresh->entry);
        enqueue(fresh);
    }
    lock_release(&tracer.tables);
    if (found != fresh) free(fresh);
    return found ? found->id : 0;
}

uint32_t define_function(struct function *function) {
    struct record record = {.kind = RECORD_FUNCTION, .function.name = string_of(function->name)};
    function->id = define(&record);
    return function->id;
}

void definitions_add(const struct record *record) {
    struct intern_key key;
    struct definition *definition = encode(record, &key);
    if (definition) enqueue(definition);
}

uint32_t define_text(const char *text, size_t size) {
    if (size == 0 || size > TRACE_MAX_TEXT) return 0;
    uint64_t hash = hash_bytes(0, text, size);
    struct intern_key key = {&hash, sizeof hash, offsetof(struct stored_text, hash),
                             (uint32_t)hash};
    const struct stored_text *stored = intern_find(&texts, &key);
    uint32_t id = stored ? 0 : definitions_new_id(RECORD_TEXT);
    if (id) stored = intern_add(&texts, &key, &(struct stored_text){.id = id});
    if (!stored) return 0;

    /* Of threads that race with the same text, the one whose id was taken writes it. */
    for (size_t at = 0; stored->id == id && at < size; at += TRACE_MAX_LIST) {
        struct list piece = {(const uint8_t *)text + at, MIN(size - at, TRACE_MAX_LIST)};
        definitions_add(&(struct record){.kind = RECORD_TEXT, .text = {id, size, at, piece}});
    }
    return stored->id;
}

/* What cannot be freed stays reachable, or a leak checker would report it. */
static void discard(struct definition *definition, bool exiting) {
    __attribute__((used)) static struct definition *unfreed;
    if (!exiting) {
        free(definition);
        return;
    }
    definition->next_queued = unfreed;
    unfreed = definition;
}

void definitions_take(void (*emit)(const struct record *record), bool exiting) {
    struct definition *definition = NULL;
    for (struct definition *newer = atomic_exchange(&queued, NULL), *older; newer; newer = older) {
        older = newer->next_queued;
        newer->next_queued = definition;
        definition = newer;
    }
    for (struct definition *next; definition; definition = next) {
        next = definition->next_queued;
        struct cursor in = cursor_over(definition->bytes, definition->entry.key_size);
        struct record record;
        record_decode(&in, &(struct codec_state){0}, &record);
        if (definition->id) record.id = definition->id;
        if (record.kind == RECORD_PROGRAM && record.program.source <= inherited_texts)
            record.program.source = 0;
        if (record.kind != RECORD_BUILD_LOG || record.build_log.log > inherited_texts)
            emit(&record);
        if (!definition->id) discard(definition, exiting);
    }
}

void definitions_after_fork(void) {
    for (struct definition *definition = kept; definition; definition = definition->next_kept)
        definition->next_queued = definition->next_kept;
    queued = kept;
    intern_clear(&texts);
    inherited_texts = last_ids[RECORD_TEXT];
}
